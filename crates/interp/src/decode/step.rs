//! A decoded function.

use crosswarp_ir::{
    Access, AtomicOp, BarrierSet, Collective, Func, Inst, Mark, Matrix, Meeting, Op, SecondaryMap, Service, Span,
    Special, Trap, Type, Value,
};
use smallvec::SmallVec;

use crate::arithmetic::RowLoop;

pub struct Code {
    pub func: Func,
    pub steps: Vec<Step>,
    /// One for each step.
    pub origins: Vec<Origin>,
    /// The registers that each step touches, one step after another, for an observer to [skim](crate::Transfers).
    pub touched: Vec<Touched>,
    /// Rows that all subgroups share.
    pub constants: Vec<u64>,
    /// Where the arguments and results of instructions are.
    pub operands: SecondaryMap<Value, Operand>,
    pub params: Vec<Register>,
    /// How many registers a call takes.
    pub registers: usize,
    pub stack_bytes: u32,
    pub stack_align: u32,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub inst: Option<(Inst, Op)>,
    pub span: Span,
    /// The step before which the run of those that can be skipped ends.
    pub run_end: u32,
    /// The entries in [`Code::touched`] from here to there.
    pub touched: u32,
    pub touched_end: u32,
}

#[derive(Clone, Copy)]
pub struct Touched {
    pub register: Register,
    pub step: u32,
}

/// A row of the running call. A step's results never share a register with its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// A row of [`Code::constants`].
    Constant(u32),
}

impl Operand {
    /// A row of zeros that no constant shares.
    pub const UNINIT: Self = Self::Constant(0);
}

pub struct Instruction {
    /// `None` if there is none, or it is always true.
    pub predicate: Option<Operand>,
    /// The arguments after the predicate.
    pub args: SmallVec<[Operand; 2]>,
    pub results: SmallVec<[Register; 4]>,
}

impl Instruction {
    /// The address of an access or an indirect call, the members of a collective, or the detail of a trap.
    #[inline]
    pub fn first(&self) -> Operand {
        self.args[0]
    }

    /// The data of an access, or the arguments of an indirect call.
    #[inline]
    pub fn rest(&self) -> &[Operand] {
        &self.args[1..]
    }

    /// Up to three arguments. Spare ones repeat the last.
    #[inline]
    pub fn operands(&self) -> [Operand; 3] {
        std::array::from_fn(|index| self.args[index.min(self.args.len() - 1)])
    }
}

/// A slot that is accessed whole, as one aligned scalar.
#[derive(Clone, Copy)]
pub struct Variable {
    /// In the frame.
    pub offset: u32,
    pub bytes: u32,
    pub address: Operand,
}

pub struct Jump {
    /// Done one after another, these set the parameters of the block.
    pub moves: Box<[(Register, Operand)]>,
    pub target: usize,
}

/// An access `polls` if a thread could be using it to wait for another.
#[repr(u8)]
pub enum Step {
    /// A pure operation with a loop of its own. Spare arguments repeat the last.
    Compute {
        row_loop: RowLoop,
        args: [Operand; 3],
        result: Register,
    },
    /// Any other pure operation.
    Evaluate {
        op: Op,
        ty: Type,
        arity: usize,
        args: [Operand; 3],
        result: Register,
    },
    Special {
        special: Special,
        result: Register,
    },
    SlotAddress {
        offset: u32,
        result: Register,
    },
    /// That of a module's variable.
    GlobalAddress {
        address: u64,
        is_shared: bool,
        result: Register,
    },
    LoadVariable(Variable, Register),
    StoreVariable(Variable, Operand),
    Load {
        access: Access,
        polls: bool,
        instruction: Instruction,
    },
    Store {
        access: Access,
        instruction: Instruction,
    },
    Atomic {
        op: AtomicOp,
        access: Access,
        polls: bool,
        instruction: Instruction,
    },
    /// A fence or a spin hint. Both poll.
    Fence {
        orders: bool,
        polls_global: bool,
    },
    Yield,
    Mark {
        mark: Mark,
        instruction: Instruction,
    },
    /// Has the arguments of a named barrier.
    Barrier {
        set: BarrierSet,
        waits: bool,
        instruction: Instruction,
    },
    /// `ty` is that of the first operand.
    Collective {
        collective: Collective,
        meeting: Meeting,
        ty: Type,
        instruction: Instruction,
    },
    Matrix {
        op: Matrix,
        instruction: Instruction,
    },
    /// With no callee, the first argument is its address.
    Call {
        callee: Option<Func>,
        instruction: Instruction,
    },
    Service {
        service: Service,
        instruction: Instruction,
    },
    Trap {
        trap: Trap,
        instruction: Instruction,
    },
    Jump(Jump),
    Branch(Operand, [Jump; 2]),
    Switch(Operand, Box<[Jump]>),
    /// Where back edges lead, after the loop's last block. It stands for nothing in the IR.
    Repeat {
        header: usize,
    },
    Return(Box<[Operand]>),
    Exit,
}
