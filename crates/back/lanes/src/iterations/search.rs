//! A loop's search for the first of its greatest or least elements.
//!
//! ```text
//! if best < x: best = x; found = i
//! ```
//!
//! Each lane searches its own iterations. The result is the best of theirs, and among equals the earliest.

use crosswarp_analysis::LoopBody;
use crosswarp_ir::{Builder, FloatCond, IntCond, IntOp, Op, Type, Value, View};

#[derive(Clone, Copy)]
pub struct Search {
    /// The positions among the header's parameters of the best element, and of the counter's value there.
    pub best: usize,
    pub found: usize,
    /// A strict comparison, and whether the new element is its first operand.
    compare: Op,
    seeks_least: bool,
}

impl Search {
    /// The search that keeps its position in the parameter at `found`. `next` is what the back edge passes.
    pub fn new(body: &LoopBody<'_>, next: &[Value], counter: Value, found: usize) -> Option<Self> {
        let (function, params) = (body.function, &body.function.blocks[body.header()].params);
        let View::Select { condition, if_true, if_false } = function.view(next[found])? else { return None };
        let test = function.producer(condition).filter(|_| (if_true, if_false) == (counter, params[found]))?;
        let [keeps_least, keeps_greatest] = match test.op {
            Op::IntCompare(IntCond::LtS) => [IntOp::MinS, IntOp::MaxS].map(Some),
            Op::IntCompare(IntCond::LtU) => [IntOp::MinU, IntOp::MaxU].map(Some),
            Op::FloatCompare(FloatCond::Lt) => [None; 2],
            _ => return None,
        };
        let [left, right] = test.operands();
        [(right, left, true), (left, right, false)].into_iter().find_map(|(old, new, seeks_least)| {
            let best = params.iter().position(|&param| param == old)?;
            let condition_uses = match function.view(next[best])? {
                View::Int(op, a, b) if [a, b] == [old, new] || [b, a] == [old, new] => {
                    (Some(op) == if seeks_least { keeps_least } else { keeps_greatest }).then_some(1)?
                }
                View::Select { condition: same, if_true, if_false } => {
                    ((same, if_true, if_false) == (condition, new, old)).then_some(2)?
                }
                _ => return None,
            };
            let uses = [(old, 2), (params[found], 1), (condition, condition_uses), (next[best], 1), (next[found], 1)];
            let is_alone = uses.into_iter().all(|(value, count)| super::legality::uses(body, value) == count);
            is_alone.then_some(Self { best, found, compare: test.op, seeks_least })
        })
    }

    /// Combines the `state` of all lanes into the best element and its position. The counter began at `start`.
    pub fn combine(self, b: &Builder<'_>, state: &[Value], start: Value, lane: Value, lanes: u32) -> [Value; 2] {
        let beats = |new, old| b.pure(self.compare, &if self.seeks_least { [new, old] } else { [old, new] }, Type::I1);
        let distances = (0..lanes.ilog2()).map(|power| 1_u32 << power);
        let combined = distances.fold([state[self.best], state[self.found]], |own @ [best, found], distance| {
            let [other, at] = own.map(|value| b.shuffle(value, b.xor(lane, distance)));
            let is_earlier = b.lt_u(b.sub(at, start), b.sub(found, start));
            let wins = b.or(beats(other, best), b.and(b.not(beats(best, other)), is_earlier));
            [b.select(wins, other, best), b.select(wins, at, found)]
        });
        combined.map(|value| b.shuffle(value, 0))
    }
}
