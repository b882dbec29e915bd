//! Leaving a unit at a pause, and coming back to it.

use std::mem::offset_of;

use crosswarp_ir::{Op, Value};

use super::body::Emitter;
use super::pauses::{Pause, Reason};
use super::text::{Reg, Ty};
use super::{FRAME, TURN};
use crate::abi::{Turn, Turns};

/// The turns of waiting loops that a vector takes for each pause.
const PATIENCE: u32 = 64;

impl Emitter<'_> {
    /// Ends the block before a pause. The vector will resume at `place`.
    pub fn pause(&self, pause: &Pause, place: usize) {
        let (w, values) = (self.w, &self.values);
        let flag = match pause.reason {
            Reason::NextUnit => Turn::AT_ONCE,
            Reason::Waiting => self.give_way_once_in(PATIENCE, pause),
            Reason::Yield => {
                // A whole turn follows, so a short loop in it does not pause and fall behind the other vectors.
                w.store(Ty::I32.constant(0), w.offset(TURN, offset_of!(Turn, waits)));
                0
            }
            Reason::Sweeping(turns) => self.give_way_once_in(turns, pause),
            Reason::Barrier(inst) => match (values.function.insts[inst].op, &values.function.insts[inst].args[..]) {
                (Op::NamedBarrier { wait }, &[id, threads, vote]) => {
                    let votes = w.intrinsic("ctpop", &[w.cast("zext", w.bits(values.vector(vote)), Ty::I64)]);
                    self.arrive([values.scalar(id), values.scalar(threads), w.cast("trunc", votes, Ty::I32)]);
                    if wait { Turn::WAITING } else { Turn::ARRIVED }
                }
                _ if self.kernel.turns == Turns::Host => {
                    self.arrive([Ty::I32.constant(0); 3]);
                    Turn::WAITING
                }
                _ => 0,
            },
        };
        self.saved(pause).for_each(|(value, variable, kept)| w.store(w.load(values.ty(value), variable), kept));
        self.leave(place as u32 | flag);
    }

    /// Goes straight on, except on one of so many turns. Gives the flags of the pause that is then due.
    fn give_way_once_in(&self, turns: u32, pause: &Pause) -> u32 {
        let w = self.w;
        if turns > 1 {
            let (counter, give_way) = (w.offset(TURN, offset_of!(Turn, waits)), w.label());
            let count = w.binary("add", w.load(Ty::I32, counter), 1);
            w.store(count, counter);
            w.expect(w.compare("icmp ne", w.binary("and", count, i64::from(turns - 1)), 0), give_way);
            w.jump(self.labels.borrow()[pause.after]);
            w.start(give_way);
        }
        0
    }

    /// Writes the way back from a pause.
    pub fn resume(&self, pause: &Pause) {
        let (w, values) = (self.w, &self.values);
        self.saved(pause).for_each(|(value, variable, kept)| w.store(w.load(values.ty(value), kept), variable));
        if let Reason::Barrier(inst) = pause.reason
            && let Some(&result) = values.function.insts[inst].results.first()
        {
            values.define(result, w.load(Ty::I32, w.offset(TURN, offset_of!(Turn, votes))));
        }
        w.jump(self.labels.borrow()[pause.after]);
    }

    pub fn leave(&self, resume: u32) {
        self.w.line(format_args!("ret i32 {resume}"));
    }

    /// The values that are saved at this pause, each with its variable and its place in the frame.
    fn saved<'p>(&'p self, pause: &'p Pause) -> impl Iterator<Item = (Value, Reg, Reg)> + 'p {
        let frame = &self.kernel.frame;
        let saved = pause.kept.iter().filter(|value| frame.rarely_saved.contains(value));
        saved.map(|&value| (value, self.values.variable(value), self.w.offset(FRAME, frame.offsets[&value])))
    }

    fn arrive(&self, fields: [Reg; 3]) {
        let offsets = [offset_of!(Turn, barrier), offset_of!(Turn, threads), offset_of!(Turn, votes)];
        fields.into_iter().zip(offsets).for_each(|(value, offset)| self.w.store(value, self.w.offset(TURN, offset)));
    }
}
