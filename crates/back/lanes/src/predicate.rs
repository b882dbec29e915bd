//! Makes an instruction act for the lanes of a mask alone, although all lanes run it.
//!
//! ```text
//! store address, x                 store if mask, address, x
//! b = ballot members, v     =>     b = and (ballot -1, (and mask, v)), members
//! ```
//!
//! An instruction with a false predicate does nothing. In a collective, an inactive lane contributes the identity, and
//! so counts as absent. As a pass, for a function with only uniform branches, the mask is of the lanes that have a thread.

use crosswarp_analysis::Shapes;
use crosswarp_ir::{
    Builder, Collective, Function, InstData, IntOp, Meeting, OrBug, Type, UnaryOp, Value, Values, View, eval,
};
use smallvec::smallvec;

use crate::Geometry;

pub fn run(function: &mut Function, geometry: Geometry) {
    let mask = function.prepend(Function::ENTRY, |b| geometry.occupied(b));
    let mut shapes = Shapes::new(function, geometry);
    function.expand(|b, inst| {
        let values = instruction(b, geometry, &shapes, inst, mask)?;
        // Later instructions are shown with these as arguments, and a value with no shape would count as uniform.
        inst.results.iter().zip(&values).for_each(|(&old, &new)| shapes.widen(new, &shapes.of(old).clone()));
        Some(values)
    });
}

/// Builds what replaces `inst` and gives its results, or gives `None` if it can stay.
pub fn instruction(
    b: &Builder<'_>,
    geometry: Geometry,
    shapes: &Shapes,
    inst: &InstData,
    mask: Value,
) -> Option<Values> {
    let among = |members| Exchange { b, geometry, mask, members };
    let emit = |args: &[Value]| {
        let types = b.function().types(&inst.results);
        b.emit(inst.op, args, &types)
    };
    Some(match inst.view() {
        View::Sync { .. } => Values::new(),
        View::Ballot { members, vote, .. } => smallvec![b.and(b.ballot(b.and(mask, vote)), members)],
        View::Shuffle { members, value, lane, .. } => smallvec![among(members).shuffle(value, lane)],
        View::Reduce { op, members, value, .. } if shapes.of(members).is_uniform() => {
            smallvec![among(members).reduce(op, value)]
        }
        View::Reduce { op, members, value, .. } => {
            smallvec![among(members).over_partners(op, b.ty(value), |lane| b.shuffle(value, lane))]
        }
        View::Match { members, value, .. } => smallvec![among(members).over_partners(IntOp::Or, Type::I64, |lane| {
            b.select(b.eq(b.shuffle(value, lane), value), b.constant(Type::I64, 1 << lane), 0)
        })],
        View::NamedBarrier { id, threads, vote, .. } => {
            let first_lane = b.resize_u(b.unary(UnaryOp::TrailingZeros, b.ballot(mask)), Type::I32);
            let uniform = |arg| if b.bits_of(arg).is_some() { arg } else { b.shuffle(arg, first_lane) };
            emit(&[uniform(id), uniform(threads), b.and(mask, vote)])
        }
        _ => {
            let (predicate, mut masked) = (inst.predicate()?, inst.clone());
            masked.set_predicate(b.and(mask, predicate));
            emit(&masked.args)
        }
    })
}

/// A collective among the active lanes, as collectives among all of them.
struct Exchange<'a, 'f> {
    b: &'a Builder<'f>,
    geometry: Geometry,
    mask: Value,
    members: Value,
}

impl Exchange<'_, '_> {
    fn shuffle(&self, value: Value, lane: Value) -> Value {
        let b = self.b;
        let (lane, zero) = (b.and(lane, self.geometry.lanes - 1), b.constant(b.ty(value), 0));
        b.select(self.is_member(lane), b.shuffle(b.select(self.mask, value, zero), lane), zero)
    }

    /// The members must be uniform.
    fn reduce(&self, op: IntOp, value: Value) -> Value {
        let b = self.b;
        let takes_part = b.and(self.mask, self.is_member(self.geometry.lane(b)));
        let contribution = b.select(takes_part, value, self.identity(op, b.ty(value)));
        b.collective(Collective::Reduce(op), Meeting::Converged, -1, &[contribution])[0]
    }

    fn identity(&self, op: IntOp, ty: Type) -> Value {
        self.b.constant(ty, eval::reduce_identity(op, ty).or_bug("a reduction has an identity"))
    }

    fn is_member(&self, lane: Value) -> Value {
        let b = self.b;
        if b.bits_of(self.members).is_some_and(|members| members.trailing_ones() >= self.geometry.lanes) {
            return b.number(Type::I1, true);
        }
        self.bit(self.members, lane)
    }

    fn bit(&self, lanes: Value, lane: Value) -> Value {
        let b = self.b;
        let ty = if self.geometry.lanes > 32 { Type::I64 } else { Type::I32 };
        b.ne(b.and(b.shr_u(b.resize_u(lanes, ty), b.resize_u(lane, ty)), 1), 0)
    }

    /// Combines what each of a lane's partners contributes, one lane after another.
    fn over_partners(&self, op: IntOp, ty: Type, contribution: impl Fn(u32) -> Value) -> Value {
        let b = self.b;
        let partners = b.and(b.ballot(self.mask), self.members);
        (0..self.geometry.lanes).fold(self.identity(op, ty), |total, lane| {
            b.select(self.bit(partners, b.number(Type::I32, lane)), b.int(op, total, contribution(lane)), total)
        })
    }
}
