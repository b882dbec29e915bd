//! Makes an instruction act for the lanes of a mask alone, although all lanes run it.

use crosswarp_ir::{Builder, Collective, Function, InstData, IntOp, Meeting, Op, Type, UnaryOp, Value, Values, eval};
use smallvec::smallvec;

use crate::canonical::prepend;
use crate::{Geometry, Shapes};

/// Predicates a function whose lanes never part.
pub fn throughout(function: &mut Function, geometry: Geometry) {
    let mask = prepend(function, Function::ENTRY, |b| geometry.occupied(b));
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
    let mut args = inst.args.clone();
    match inst.op {
        Op::Collective(collective, _) => {
            let uniform = shapes.of(args[0]).is_uniform();
            return Some(Exchange { b, geometry, mask, members: args[0] }.build(collective, uniform, &args[1..]));
        }
        Op::NamedBarrier { .. } => {
            let first_lane = b.resize_u(b.unary(UnaryOp::TrailingZeros, b.ballot(mask)), Type::I32);
            for arg in args[..2].iter_mut().filter(|arg| b.bits_of(**arg).is_none()) {
                *arg = b.shuffle(*arg, first_lane);
            }
            args[2] = b.and(mask, args[2]);
        }
        op if op.is_predicated() => args[0] = b.and(mask, args[0]),
        _ => return None,
    }
    let results: Vec<Type> = inst.results.iter().map(|&result| b.ty(result)).collect();
    Some(b.emit(inst.op, &args, &results))
}

/// A collective among the active lanes, as collectives among all of them.
struct Exchange<'a, 'f> {
    b: &'a Builder<'f>,
    geometry: Geometry,
    mask: Value,
    members: Value,
}

impl Exchange<'_, '_> {
    fn build(&self, collective: Collective, members_are_uniform: bool, operands: &[Value]) -> Values {
        let b = self.b;
        let reduce = |op, value| b.collective(Collective::Reduce(op), Meeting::Converged, -1, &[value])[0];
        smallvec![match collective {
            Collective::Sync => return Values::new(),
            Collective::Ballot => b.and(b.ballot(b.and(self.mask, operands[0])), self.members),
            Collective::Shuffle => {
                let lane = b.and(operands[1], self.geometry.lanes - 1);
                let zero = b.constant(b.ty(operands[0]), 0);
                b.select(self.is_member(lane), b.shuffle(b.select(self.mask, operands[0], zero), lane), zero)
            }
            Collective::Reduce(op) if members_are_uniform => {
                let takes_part = b.and(self.mask, self.is_member(self.geometry.lane(b)));
                reduce(op, b.select(takes_part, operands[0], self.identity(op, b.ty(operands[0]))))
            }
            Collective::Reduce(op) => self.over_partners(op, b.ty(operands[0]), |lane| b.shuffle(operands[0], lane)),
            Collective::Match => self.over_partners(IntOp::Or, Type::I64, |lane| {
                b.select(b.eq(b.shuffle(operands[0], lane), operands[0]), b.constant(Type::I64, 1 << lane), 0)
            }),
        }]
    }

    fn identity(&self, op: IntOp, ty: Type) -> Value {
        self.b.constant(ty, eval::reduce_identity(op, ty).unwrap_or(0))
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
