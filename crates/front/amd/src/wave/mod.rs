//! A wave, seen from one of its lanes.
//!
//! Scalar registers and `exec` hold the same value in every lane, and branches are uniform, so the lanes never part.
//! A vector register is written with `select(my bit of exec, new, old)`, and a vector comparison is a ballot.

mod flow;
mod library;
mod mode;
mod operands;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Deref;

use crosswarp_ir::{Builder, FloatOp, OrBug, Space, Special, Type, UnaryOp, Value, Values, Var};
use crosswarp_math::Routine;
use rustc_hash::FxHashMap;

pub use flow::{LOCAL_CODE, RETURN_ADDRESS};
pub use mode::Mode;

use crate::abi::Target;
use crate::isa::Step;
use crate::program::Program;
use crate::syntax::{A0, EXEC, M0, Operand, Register, Term, V0, VCC};
use crate::words;

/// Where the code believes scratch to lie among flat addresses. Accesses move it to the slot that holds scratch.
pub const PRIVATE_APERTURE: u64 = Space::PRIVATE_WINDOW + (1 << 48);

/// The buffer resource for scratch: at address 0, swizzled, of any length, and indexed by the lane.
pub const SCRATCH_RESOURCE: [u32; 4] = [0, 1 << 31, u32::MAX, 0x00e0_0000];

/// Where the kernel's own memory lies. Functions get it from their callers.
#[derive(Clone, Copy)]
pub struct Bases {
    /// The private address of scratch.
    pub scratch: Value,
    /// The shared address of LDS.
    pub lds: Value,
}

/// Builds one function. It is also the [`Builder`] of that function.
pub struct Wave<'a> {
    builder: Builder<'a>,
    pub program: &'a Program<'a>,
    pub bases: Bases,
    pub mode: Cell<Mode>,

    registers: RefCell<FxHashMap<Register, Var>>,
    scc: Var,
    /// This lane's bit of `exec`, which is kept in no other form.
    active: Var,
    /// Vector registers written since `exec` last changed, with what their active lanes hold.
    unmerged: RefCell<BTreeMap<Register, Value>>,
    /// The address whose low half an instruction has just named, for the one that names its high half.
    last_address: Cell<Option<(String, Value)>>,
    /// The bytes of the instructions since the last `s_getpc_b64`.
    pub since_pc: Cell<i64>,
    flow: flow::Flow,
}

impl<'a> Deref for Wave<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl<'a> Wave<'a> {
    pub fn new(builder: Builder<'a>, program: &'a Program<'a>, bases: Bases, mode: Mode) -> Self {
        Self {
            scc: builder.add_var(Type::I1),
            active: builder.add_var(Type::I1),
            builder,
            program,
            bases,
            mode: Cell::new(mode),

            registers: RefCell::default(),
            unmerged: RefCell::default(),
            last_address: Cell::default(),
            since_pc: Cell::default(),
            flow: flow::Flow::default(),
        }
    }

    pub const fn target(&self) -> Target {
        self.program.target
    }

    pub const fn lanes(&self) -> u32 {
        self.target().lanes
    }

    pub fn lane(&self) -> Value {
        self.and(self.special(Special::ThreadIndex), self.lanes() - 1)
    }

    /// With no lane active it is 64, which a shuffle takes for lane 0.
    pub fn first_active_lane(&self) -> Value {
        self.resize_u(self.unary(UnaryOp::TrailingZeros, self.ballot(self.active())), Type::I32)
    }

    pub const fn mask_type(&self) -> Type {
        if self.lanes() == 32 { Type::I32 } else { Type::I64 }
    }

    /// The one or two registers of a mask that an instruction names by itself.
    pub const fn mask_operand(&self, first: Register) -> Operand<'static> {
        Operand::plain(Term::Registers(first..first + self.lanes() as Register / 32))
    }

    /// The mask of all lanes in which `condition` holds.
    pub fn mask(&self, condition: Value) -> Value {
        self.resize_u(self.ballot(condition), self.mask_type())
    }

    pub fn exec(&self) -> Value {
        self.mask(self.active())
    }

    pub fn vcc(&self) -> Value {
        if self.lanes() == 32 { self.register(VCC) } else { self.pair(VCC) }
    }

    /// Runs `second` as if `first` had not yet written a vector register.
    pub fn at_once<T>(&self, register: Register, first: impl FnOnce() -> T, second: impl FnOnce() -> T) -> [T; 2] {
        let (old, first) = (self.register(register), first());
        let new = self.register(register);
        self.set_register(register, old);
        let second = second();
        self.set_register(register, new);
        [first, second]
    }

    fn var(&self, register: Register) -> Var {
        let name = std::fmt::from_fn(|f| match register {
            A0.. => write!(f, "a{}", register - A0),
            V0.. => write!(f, "v{}", register - V0),
            M0 => f.write_str("m0"),
            _ if register & !1 == VCC => f.write_str(["vcc_lo", "vcc_hi"][usize::from(register != VCC)]),
            _ if register & !1 == EXEC => f.write_str(["exec_lo", "exec_hi"][usize::from(register != EXEC)]),
            _ => write!(f, "s{register}"),
        });
        *self.registers.borrow_mut().entry(register).or_insert_with(|| self.add_register(name, Type::I32))
    }

    /// A register's value. That of a vector register is right only in the active lanes.
    pub fn register(&self, register: Register) -> Value {
        if register & !1 == EXEC {
            return words::halves(self, self.pair(EXEC))[usize::from(register & 1)];
        }
        let unmerged = self.unmerged.borrow().get(&register).copied();
        unmerged.unwrap_or_else(|| self.get(self.var(register)))
    }

    /// Writes a scalar register, or the active lanes of a vector register.
    pub fn set_register(&self, register: Register, value: Value) {
        if register >= V0 && crosswarp_ir::debug::is_recording() {
            self.merge(register, value);
        } else if register >= V0 {
            self.unmerged.borrow_mut().insert(register, value);
        } else if register & !1 == EXEC && self.lanes() == 32 {
            if register == EXEC {
                self.set_exec(value);
            }
        } else if register & !1 == EXEC {
            let mut exec = [EXEC, EXEC + 1].map(|half| self.register(half));
            exec[usize::from(register & 1)] = value;
            self.set_exec(words::join(self, exec[0], exec[1]));
        } else {
            self.set(self.var(register), value);
        }
    }

    /// A register's value, in inactive lanes too.
    pub fn all_lanes(&self, register: Register) -> Value {
        let unmerged = self.unmerged.borrow_mut().remove(&register);
        unmerged.inspect(|&value| self.merge(register, value));
        self.get(self.var(register))
    }

    /// Writes any register but `exec`, in inactive lanes too.
    pub fn set_all_lanes(&self, register: Register, value: Value) {
        self.unmerged.borrow_mut().remove(&register);
        self.set(self.var(register), value);
    }

    fn merge(&self, register: Register, value: Value) {
        let var = self.var(register);
        self.set(var, self.select(self.active(), value, self.get(var)));
    }

    fn merge_all(&self) {
        self.unmerged.take().into_iter().for_each(|(register, value)| self.merge(register, value));
    }

    pub fn scc(&self) -> Value {
        self.get(self.scc)
    }

    pub fn set_scc(&self, value: Value) {
        self.set(self.scc, value);
    }

    pub fn active(&self) -> Value {
        self.get(self.active)
    }

    pub fn pair(&self, first: Register) -> Value {
        if first == EXEC {
            self.ballot(self.active())
        } else {
            words::join(self, self.register(first), self.register(first + 1))
        }
    }

    pub fn set_exec(&self, mask: Value) {
        self.merge_all();

        self.set(self.active, words::own_bit(self, self.resize_u(mask, self.mask_type())));
    }

    /// Whether a mask has any bit set. It is put as a vote, so that the mask need not exist as a number.
    pub fn any(&self, mask: Value) -> Value {
        if self.ty(mask) != self.mask_type() {
            return self.ne(mask, 0);
        }
        self.ne(self.ballot(words::own_bit(self, mask)), 0)
    }

    /// The mask of the active lanes in which `condition` holds.
    pub fn vote(&self, condition: Value) -> Value {
        self.mask(self.and(self.active(), condition))
    }

    /// A float operation that follows the MODE register.
    pub fn arithmetic(&self, op: FloatOp, args: &[Value]) -> Value {
        let &first = args.first().or_bug("a float operation has operands");
        self.float(op, self.mode.get().float(self.ty(first)), args)
    }

    /// The float with a denormal flushed, if the MODE register says so.
    pub fn flushed(&self, value: Value) -> Value {
        if self.mode.get().float(self.ty(value)).flush { self.flush(value) } else { value }
    }

    pub fn step(&self, step: Step, args: &[Value]) -> Values {
        self.program.call_step(self, step, args)
    }

    pub fn routine(&self, routine: Routine, args: &[Value]) -> Value {
        self.program.call_routine(self, routine, args)[0]
    }

    pub fn flushed_exp2(&self, x: Value) -> Value {
        self.program.flushed_exp2(self, x)
    }
}
