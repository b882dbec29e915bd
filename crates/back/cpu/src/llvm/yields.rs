//! Leaving a unit at a yield point, and coming back to it.

use std::mem::offset_of;

use crosswarp_ir::{Value, View};

use super::ops::*;
use super::text::{Reg, Ty};
use super::unit::Emitter;
use super::{FRAME, STATE};
use crate::abi::{Scheduling, VectorState};
use crate::machine::tuning::{SCALAR_SPIN_ITERATIONS, SPIN_ITERATIONS};
use crate::plan::yields::{Reason, YieldPoint};

impl Emitter<'_> {
    /// Ends the block before the yield point with this number.
    pub fn suspend(&self, point: &YieldPoint, number: usize) {
        let (w, values) = (self.w, &self.values);
        let mut resume = number as u32;
        match point.reason {
            Reason::NextUnit => resume |= VectorState::AT_ONCE,
            Reason::Waiting if values.lanes == 1 => self.yield_once_in(SCALAR_SPIN_ITERATIONS, point),
            Reason::Waiting => self.yield_once_in(SPIN_ITERATIONS, point),
            Reason::Interleaving(period) => self.yield_once_in(period, point),
            // A whole time slice follows, so a short loop in it does not yield and fall behind the other vectors.
            Reason::Yield => w.store(Ty::I32.constant(0), w.offset(STATE, offset_of!(VectorState, iterations))),
            Reason::Barrier(inst) => match values.function.insts[inst].view() {
                View::NamedBarrier { set, wait, id, threads, vote } => {
                    let votes = w.intrinsic(Ctpop, &[w.ballot(values.vector(vote))]);
                    let id = w.binary(And, values.scalar(id), i64::from(set.id_mask()));
                    let number = w.binary(Add, id, i64::from(set.first_number(wait)));
                    self.arrive([number, values.scalar(threads), w.cast(Trunc, votes, Ty::I32)]);
                    resume |= if wait { VectorState::WAITING } else { VectorState::ARRIVED };
                }
                _ if self.plan.interface.scheduling == Scheduling::Host => {
                    self.arrive([Ty::I32.constant(0); 3]);
                    resume |= VectorState::WAITING;
                }
                // Every vector runs to its next barrier in each round, so there is nothing to count.
                _ => {}
            },
        }
        self.spills(point).for_each(|(value, variable, slot)| w.store(w.load(values.kept_ty(value), variable), slot));
        self.leave(resume);
    }

    /// Goes straight on, except in one of so many iterations.
    fn yield_once_in(&self, period: u32, point: &YieldPoint) {
        let w = self.w;
        if period > 1 {
            let (counter, due) = (w.offset(STATE, offset_of!(VectorState, iterations)), w.label());
            let count = w.binary(Add, w.load(Ty::I32, counter), 1);
            w.store(count, counter);
            w.expect(w.icmp(Ne, w.binary(And, count, i64::from(period - 1)), 0), due);
            w.jump(self.labels[point.after]);
            w.start(due);
        }
    }

    /// Writes the way back from a yield.
    pub fn resume(&self, point: &YieldPoint) {
        let (w, values) = (self.w, &self.values);
        self.spills(point).for_each(|(value, variable, slot)| w.store(w.load(values.kept_ty(value), slot), variable));
        if let Reason::Barrier(inst) = point.reason
            && let Some(&result) = values.function.insts[inst].results.first()
        {
            values.define(result, w.load(Ty::I32, w.offset(STATE, offset_of!(VectorState, votes))));
        }
        w.jump(self.labels[point.after]);
    }

    pub fn leave(&self, resume: u32) {
        self.w.line(format_args!("ret i32 {resume}"));
    }

    /// The values that are spilled at this yield, each with its variable and its slot in the frame.
    fn spills<'p>(&'p self, point: &'p YieldPoint) -> impl Iterator<Item = (Value, Reg, Reg)> + 'p {
        let frame = &self.plan.frame;
        let spilled = point.live.iter().filter(|value| frame.spilled_at_yields.contains(value));
        spilled.map(|&value| (value, self.values.variable(value), self.w.offset(FRAME, frame.offsets[&value])))
    }

    fn arrive(&self, fields: [Reg; 3]) {
        let offsets =
            [offset_of!(VectorState, barrier), offset_of!(VectorState, threads), offset_of!(VectorState, votes)];
        fields.into_iter().zip(offsets).for_each(|(value, offset)| self.w.store(value, self.w.offset(STATE, offset)));
    }
}
