//! The performance counter.
//!
//! Under a timing model it counts for the whole DPU. Otherwise a tasklet sees only its own instructions, so that the
//! count does not depend on the order in which tasklets run.

use crosswarp_ir::{Mark, Order, Type, Value};

use crate::memory::Control;
use crate::tasklet::{Register, Tasklet};

/// What is counted, one less than in a configuration, where 0 leaves it as it is.
const CYCLES: u32 = 0;
const INSTRUCTIONS: u32 = 1;
/// The least cycles from one instruction of a tasklet to its next.
const CYCLES_EACH: u32 = 11;
/// The low bits of the count, which a program does not see.
const HIDDEN_BITS: u32 = 4;

impl Tasklet<'_> {
    pub fn time(&self) -> Value {
        self.visible(self.counted())
    }

    /// Bit 0 of `configuration` resets the count, and the next two say what is counted. Gives the count before.
    pub fn configure_time(&self, configuration: Value) -> Value {
        let (count, choice) = (self.counted(), self.and(self.shr_u(configuration, 1), 3));
        let mode = self.select(self.eq(choice, 0), self.setting(Control::CounterMode, Type::I32), self.sub(choice, 1));
        let base = self.select(self.eq(self.and(configuration, 1), 0), count, 0);
        let origin = self.total(mode, self.number(Type::I64, 0));
        for (field, value) in [
            (Control::CounterMode, mode),
            (Control::CounterOwner, self.id()),
            (Control::CounterBase, base),
            (Control::CounterOrigin, origin),
        ] {
            self.store_ordered(Order::Relaxed, self.control(field), value);
        }
        self.visible(count)
    }

    fn counted(&self) -> Value {
        let origin = self.setting(Control::CounterOrigin, Type::I64);
        // Another tasklet's own total says nothing of this one's, which then counts from its start.
        let is_foreign = self.ne(self.setting(Control::CounterOwner, Type::I32), self.id());
        let total = self.total(self.setting(Control::CounterMode, Type::I32), self.select(is_foreign, origin, 0));
        self.add(self.setting(Control::CounterBase, Type::I64), self.sub(total, origin))
    }

    /// A model's total of what `mode` counts, or else the tasklet's own plus `offset`.
    fn total(&self, mode: Value, offset: Value) -> Value {
        let modelled = |mark, each: u32| {
            let own = self.add(self.mul(self.read(Register::ISSUED), each), offset);
            self.mark(mark, &[own])[0]
        };
        let instructions = self.select(self.eq(mode, INSTRUCTIONS), modelled(Mark::Issued, 1), 0);
        self.select(self.eq(mode, CYCLES), modelled(Mark::Cycles, CYCLES_EACH), instructions)
    }

    fn setting(&self, field: Control, ty: Type) -> Value {
        self.load_ordered(Order::Relaxed, ty, self.control(field))
    }

    fn visible(&self, count: Value) -> Value {
        self.resize_u(self.shr_u(count, HIDDEN_BITS), Type::I32)
    }
}
