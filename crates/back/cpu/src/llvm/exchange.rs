//! Collectives, which by now are among all lanes of the vector.

use crosswarp_ir::{Type, Value, View, bug};

use super::bounds::Indexed;
use super::ops::*;
use super::text::{Reg, Ty};
use super::values::Values;
use super::{lanewise, permute, row};
use crate::machine::{Machine, PERMUTE_WORDS};

pub fn collective(values: &Values<'_>, machine: &Machine, collective: View<'_>) -> Reg {
    let w = values.w;
    match collective {
        View::Ballot { vote, .. } if values.is_uniform(vote) => {
            w.select(values.scalar(vote), Ty::I64.constant((u64::MAX >> (64 - values.lanes)) as i64), 0)
        }
        View::Ballot { vote, .. } => w.ballot(values.vector(vote)),
        View::Reduce { op, value, .. } => w.reduce(Binary::of(op), values.vector(value)),
        View::Shuffle { value, .. } if values.is_uniform(value) => values.scalar(value),
        View::Shuffle { value, lane, .. } => shuffle(values, machine, values.vector(value), lane),
        _ => bug!("{collective:?} should have been lowered"),
    }
}

fn shuffle(values: &Values<'_>, machine: &Machine, vector: Reg, lane: Value) -> Reg {
    let (w, last) = (values.w, values.lanes - 1);
    match values.shapes.of(lane).affine() {
        Some(affine) if affine.offsets.are_zero() => {
            w.extract(vector, w.binary(And, values.scalar(lane), i64::from(last)))
        }
        Some(affine) if affine.is_known(Type::I32) => {
            w.shuffle(vector, vector, (0..values.lanes as usize).map(|lane| Some(affine.lane(lane, 32) as u32 & last)))
        }
        _ if machine.has_permute && values.lanes == PERMUTE_WORDS && vector.ty.bits() == 32 => {
            permute::permute(w, vector, values.vector(lane))
        }
        _ => {
            let is_narrow = vector.ty.bits() < 32;
            let words = if is_narrow { w.cast(ZExt, vector, Ty::I32) } else { vector };
            w.store(words, row(w, 0));
            let indices = w.binary(And, values.vector(lane), i64::from(last));
            let sources = Indexed { base: row(w, 0), indices, scale: words.ty.scalar().bytes() as u64 };
            let moved =
                lanewise::gather(w, machine, words.ty.scalar(), &sources, Ty::I1.times(values.lanes).constant(-1));
            w.cast(Trunc, moved, vector.ty)
        }
    }
}
