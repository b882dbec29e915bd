//! Collectives, which by now are among all lanes of the vector.

use crosswarp_ir::{Collective, Type, Value};

use super::arithmetic::int_name;
use super::permute::{self, Permuter};
use super::text::{Reg, Ty};
use super::values::Values;
use super::{lanewise, row};

pub fn collective(
    values: &Values<'_>,
    permuter: Option<Permuter>,
    collective: Collective,
    operands: &[Value],
) -> Option<Reg> {
    let w = values.w;
    Some(match (collective, operands) {
        (Collective::Ballot, &[vote]) if values.is_uniform(vote) => {
            w.select(values.scalar(vote), Ty::I64.constant((u64::MAX >> (64 - values.lanes)) as i64), 0)
        }
        (Collective::Ballot, &[vote]) => w.cast("zext", w.bits(values.vector(vote)), Ty::I64),
        (Collective::Reduce(op), &[value]) => w.reduce(int_name(op), values.vector(value)),
        (Collective::Shuffle, &[value, _]) if values.is_uniform(value) => values.scalar(value),
        (Collective::Shuffle, &[value, lane]) => shuffle(values, permuter, values.vector(value), lane),
        _ => return None,
    })
}

fn shuffle(values: &Values<'_>, permuter: Option<Permuter>, vector: Reg, lane: Value) -> Reg {
    let (w, last) = (values.w, values.lanes - 1);
    match values.shapes.of(lane).regular() {
        Some(regular) if regular.offsets.are_zero() => {
            w.extract(vector, w.binary("and", values.scalar(lane), i64::from(last)))
        }
        Some(regular) if regular.is_known(Type::I32) => {
            w.shuffle(vector, vector, (0..values.lanes as usize).map(|lane| Some(regular.lane(lane, 32) as u32 & last)))
        }
        _ if let Some(permuter) = permuter.filter(|_| values.lanes == permute::TABLE && vector.ty.bits() == 32) => {
            permuter.permute(w, vector, values.vector(lane))
        }
        _ => {
            let is_narrow = vector.ty.bits() < 32;
            let words = if is_narrow { w.cast("zext", vector, Ty::I32) } else { vector };
            w.store(words, row(w, 0));
            let sources =
                w.index(row(w, 0), w.binary("and", values.vector(lane), i64::from(last)), (words.ty.bits() / 8).into());
            let moved = lanewise::gather(w, words.ty, sources, Ty::I1.times(values.lanes).constant(-1));
            w.cast("trunc", moved, vector.ty)
        }
    }
}
