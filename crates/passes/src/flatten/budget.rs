//! How much code inlining may add. Each limit is linear in the code that the kernel reaches.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Function, Op, Space};

/// A callee this small costs no more inlined than called.
const TINY: usize = 16;
/// Back ends move such a word in pieces, with a bounds check for each.
const UNALIGNED_PRIVATE_WORD: usize = 48;
/// A call moves its arguments and results to the callee's variables and back.
const VALUES_PER_INSTRUCTION: usize = 4;

/// Limits on copying functions that are called from several places.
#[derive(Clone, Copy)]
pub struct InlineBudget {
    /// A callee that costs more stays a call.
    pub callee: usize,
    /// What all copies together may cost.
    pub growth: usize,
    /// What a caller may grow to.
    pub caller: usize,
}

impl InlineBudget {
    /// For leaving no call at all, which is worth much: constants then reach every callee, and nothing needs a stack.
    pub fn whole(input: usize) -> Self {
        Self { callee: usize::MAX, growth: (8192 + 64 * input).min(200_000), caller: 60_000 }
    }

    /// What may be copied where some calls stay anyway.
    pub(super) fn partial_growth(input: usize) -> usize {
        2048 + input + (3 * input).min(20_000)
    }

    /// What giving each remaining call of a kernel a loop of its own may copy.
    pub(super) fn dispatch_growth(input: usize) -> usize {
        4096 + input / 4
    }

    /// The budgets to try, in order, if [`InlineBudget::whole`] is exceeded. Each inlines smaller callees than the last.
    pub(super) fn partial(input: usize) -> [Self; 3] {
        // Beside a large callee's own work, a call costs little.
        let for_large = 2048 + input / 2;
        [(8192, for_large), (1024, for_large), (128, Self::partial_growth(input))].map(|(callee, growth)| Self {
            callee,
            growth,
            caller: usize::MAX,
        })
    }

    /// No call graph exceeds this one, and it adds a constant at most for each call.
    pub(super) const LEAST: Self = Self { callee: TINY, growth: usize::MAX, caller: usize::MAX };

    pub(super) fn is_tiny(cost: usize) -> bool {
        cost <= TINY
    }
}

/// About what it takes to compile a copy of the function, in instructions.
pub fn inline_cost(function: &Function) -> usize {
    let of_inst = |&inst| {
        let inst = &function.insts[inst];
        match inst.op {
            Op::Load(access) | Op::Store(access)
                if matches!(access.space, Space::Private | Space::Generic)
                    && u32::from(access.align) < access.ty.bytes().min(4) =>
            {
                UNALIGNED_PRIVATE_WORD * access.bytes().div_ceil(4) as usize
            }
            Op::Call(_) | Op::CallIndirect => 1 + (inst.args.len() + inst.results.len()) / VALUES_PER_INSTRUCTION,
            _ => 1,
        }
    };
    let of_block = |&block| 1 + function.blocks[block].insts.iter().map(of_inst).sum::<usize>();
    Cfg::new(function).order().iter().map(of_block).sum()
}
