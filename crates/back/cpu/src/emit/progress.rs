//! How values advance from one turn of a loop to the next.

use crosswarp_ir::{Block, Convert, Function, IntOp, Op, Type, Value};
use crosswarp_passes::induction;
use rustc_hash::FxHashSet;

const LONGEST_STEP: i64 = 1 << 16;
/// Expressions are followed this deep.
const DEPTH: u32 = 8;

pub struct Progress<'a> {
    function: &'a Function,
    blocks: &'a [Block],
    /// The values that the loop defines.
    pub inside: FxHashSet<Value>,
}

impl<'a> Progress<'a> {
    /// `blocks` are those of a loop, with the header first.
    pub fn new(function: &'a Function, blocks: &'a [Block]) -> Self {
        let data = || blocks.iter().map(|&block| &function.blocks[block]);
        let results = data().flat_map(|data| &data.insts).flat_map(|&inst| &function.insts[inst].results);
        Self { function, blocks, inside: data().flat_map(|data| &data.params).chain(results).copied().collect() }
    }

    /// What each turn adds to a value, as long as no index that is extended wraps.
    pub fn step(&self, value: Value) -> Option<i64> {
        self.step_within(value, DEPTH)
    }

    fn step_within(&self, value: Value, depth: u32) -> Option<i64> {
        if !self.inside.contains(&value) {
            return Some(0);
        }
        let step = match self.function.producer(value) {
            None => induction(self.function, self.blocks, value)?,
            Some(inst) => {
                let of = |index: usize| self.step_within(inst.args[index], depth.checked_sub(1)?);
                let constant = || self.function.bits_of(inst.args[1]).filter(|&bits| bits <= LONGEST_STEP as u64);
                match inst.op {
                    Op::Int(IntOp::Add) => of(0)? + of(1)?,
                    Op::Int(IntOp::Sub) => of(0)? - of(1)?,
                    Op::Int(IntOp::Mul) => of(0)? * constant()? as i64,
                    Op::Int(IntOp::Shl) => of(0)? << constant().filter(|&count| count < 16)?,
                    Op::Convert(Convert::Truncate, Type::I32) => of(0)?,
                    Op::Convert(Convert::ZeroExtend | Convert::SignExtend, _)
                        if self.function.ty(inst.args[0]) == Type::I32 =>
                    {
                        of(0)?
                    }
                    _ => return None,
                }
            }
        };
        (0..=LONGEST_STEP).contains(&step).then_some(step)
    }
}
