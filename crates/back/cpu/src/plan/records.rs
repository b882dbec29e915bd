//! A *record* is 16 bytes that each lane loads from an address of its own. Transposing the records gives a vector for
//! each word, several times faster than gathering the words. That serves `float4`, the fields of a structure, and a
//! thread that walks along a row.

use std::cell::LazyCell;

use crosswarp_analysis::{Guesses, LoopBody, Shapes, stride};
use crosswarp_back_lanes::Geometry;
use crosswarp_ir::{Access, Block, Function, InstData, Module, Op, Space};
use crosswarp_passes::unroll_partly;

use super::window::is_strided;
use crate::machine::tuning::LARGEST_UNROLLED;

pub const BYTES: u32 = 16;
pub const WORDS: u32 = BYTES / 4;

/// How many records a load is, if it is nothing else.
pub fn count(access: Access, lanes: u32) -> Option<u32> {
    (access.bytes().is_multiple_of(BYTES) && lanes >= WORDS && !access.order.communicates())
        .then_some(access.bytes() / BYTES)
}

/// Unrolls the loops in which each lane walks along a row of its own, so that one iteration reads a whole record: four
/// times for `sum += a[row + k]` on floats. Only the factor is chosen here, and any is sound. Tells if it unrolled any.
pub fn unroll_walks(module: &Module, function: &mut Function, geometry: Geometry) -> bool {
    let before = function.clone();
    let shapes = LazyCell::new(|| Shapes::new(&before, geometry));
    let guesses = LazyCell::new(|| Guesses::new(&before, module, &shapes));
    let factor = |function: &Function, blocks: &[Block]| {
        let body = LoopBody::new(function, blocks);
        let insts = function.insts_in(blocks);
        let walk = |inst: &InstData| {
            let Op::Load(access) = inst.op else { return None };
            let is_walk = access.space == Space::Global
                && stride(&body, inst.address()) == Some(access.bytes().into())
                && is_strided(&guesses, inst, geometry.lanes);
            is_walk.then_some(BYTES / access.bytes())
        };
        // Loads are not moved past anything that could change what they read.
        let only_reads = insts.clone().all(|inst| match inst.op {
            Op::Load(access) => !access.order.communicates(),
            Op::Store(access) => !access.order.communicates() && access.space != Space::Global,
            op => !op.has_effect(),
        });
        let factor = insts.clone().filter_map(walk).max().filter(|_| only_reads);
        factor.filter(|&factor| factor as usize * insts.count() <= LARGEST_UNROLLED).unwrap_or(1)
    };
    geometry.lanes >= WORDS && unroll_partly(function, factor)
}
