//! Value numbering with no algebra, for the checker, which must see every bit that the source computes with.
//!
//! ```text
//! a = sign_extend.i32.i64 x; b = truncate.i64.i32 a      (uses of b become x)
//! c = add x, y; d = add x, y                       =>    c = add x, y      (uses of d become c)
//! ```
//!
//! Both keep which bits of a value are uninitialised, and which variable a pointer came from.

use crosswarp_analysis::{Cfg, Dominators};
use crosswarp_ir::{Block, Convert, Function, InstData, Op, Substitution, Value, Values, View};
use rustc_hash::FxHashMap;

use crate::{Pass, Pipeline, remove_dead_code_with};

/// Reuses the result of an equal pure instruction that dominates, and removes pure instructions that nothing uses.
pub fn merge_values(function: &mut Function) {
    Pipeline::run(Pass::MergeValues, function, run);
}

fn run(function: &mut Function) {
    let dominators = Dominators::new(&Cfg::new(function));
    let (mut numbers, mut substitution) =
        (FxHashMap::<(Op, Values), (Value, Block)>::default(), Substitution::default());
    for &block in dominators.preorder() {
        for index in 0..function.blocks[block].insts.len() {
            let inst = function.blocks[block].insts[index];
            function.insts[inst].args.iter_mut().for_each(|arg| *arg = substitution.resolve(*arg));
            let data = &function.insts[inst];
            if !data.op.is_pure() {
                continue;
            }
            let key = (data.op, data.args.clone());
            let earlier = numbers.get(&key).filter(|&&(_, home)| dominators.dominates(home, block));
            match before_extension(function, data).or(earlier.map(|&(value, _)| value)) {
                Some(value) => substitution.insert(data.result(), value),
                None => _ = numbers.insert(key, (data.result(), block)),
            }
        }
    }
    substitution.apply(function);
    remove_dead_code_with(function, |op| !op.is_pure());
}

/// The value that a truncation gives back, if it undoes an extension.
fn before_extension(function: &Function, inst: &InstData) -> Option<Value> {
    let View::Convert(Convert::Truncate, wide) = inst.view() else { return None };
    let View::Convert(Convert::ZeroExtend | Convert::SignExtend, narrow) = function.view(wide)? else { return None };
    (function.ty(narrow) == function.ty(inst.result())).then_some(narrow)
}
