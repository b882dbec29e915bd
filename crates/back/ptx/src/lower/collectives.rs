//! Rewrites collectives as those of a warp.
//!
//! ```text
//! shuffle.f64 members, x, lane     =>     two shuffles of i32, and zero unless `lane` is in ballot(members, true)
//! reduce.add.i64 members, x        =>     five butterfly shuffles, or a loop over the partners if some may be missing
//! ```
//!
//! The reductions are associative and commutative, so their order does not matter. A subgroup of one lane has nobody to
//! exchange with, and one of 64 is a [`Wave`].

use crosswarp_back_gpu::Group;
use crosswarp_ir::{
    Builder, Collective, Edge, Function, IntOp, Meeting, Op, OrBug, Type, UnaryOp, Value, Values, eval, ssa,
};
use smallvec::smallvec;

use super::wave::Wave;
use crate::WARP;

/// The first architecture with `redux`.
const REDUCING_ARCHITECTURE: u32 = 80;

/// `is_converged` says that the function has been through `converge`, as it must unless its subgroups are warps. Gives
/// the bytes of scratch that it now needs.
pub fn lower(function: &mut Function, group: Group, is_converged: bool, architecture: u32) -> u32 {
    let exchanges = function.instructions().any(|inst| matches!(inst.op, Op::Collective(..)));
    let wave = (exchanges && group.lanes > WARP).then(|| Wave::new(function, group));
    function.expand(|b, inst| {
        let Op::Collective(collective, _) = inst.op else { return None };
        let (&members, operands) = inst.args.split_first()?;
        let is_whole = is_converged && group.is_whole;
        let warp = Warp { b, members, is_whole, has_reductions: architecture >= REDUCING_ARCHITECTURE };
        Some(match &wave {
            Some(wave) => wave.exchange(&warp, collective, operands),
            None if group.lanes == WARP => warp.exchange(collective, operands),
            None if collective == Collective::Ballot => smallvec![b.resize_u(operands[0], Type::I64)],
            None => operands.iter().copied().take(1).collect(),
        })
    });
    if let Some(wave) = &wave {
        wave.initialise(function);
        ssa::promote(function);
    }
    wave.map_or(0, |wave| wave.scratch_bytes())
}

pub struct Warp<'a, 'f> {
    pub b: &'a Builder<'f>,
    members: Value,
    /// Whether all 32 lanes are known to be partners.
    is_whole: bool,
    has_reductions: bool,
}

impl Warp<'_, '_> {
    pub fn exchange(&self, collective: Collective, operands: &[Value]) -> Values {
        let b = self.b;
        smallvec![match (collective, operands) {
            (Collective::Shuffle, &[value, lane]) if self.is_whole => self.fetch(value, lane),
            (Collective::Shuffle, &[value, lane]) => {
                let is_partner = b.ne(b.and(b.shr_u(self.partners(), lane), 1), 0);
                b.select(is_partner, self.fetch(value, lane), b.constant(b.ty(value), 0))
            }
            (Collective::Reduce(op), &[value]) => self.reduce(op, value),
            (Collective::Match, &[value]) =>
                self.native(collective, &[b.resize_u(value, b.ty(value).max(Type::I32))])[0],
            _ => return self.native(collective, operands),
        }]
    }

    fn native(&self, collective: Collective, operands: &[Value]) -> Values {
        self.b.collective(collective, Meeting::Members, self.members, operands)
    }

    fn partners(&self) -> Value {
        self.b.resize_u(self.native(Collective::Ballot, &[self.b.number(Type::I1, true)])[0], Type::I32)
    }

    /// The value that a partner holds.
    fn fetch(&self, value: Value, lane: Value) -> Value {
        let (b, ty) = (self.b, self.b.ty(value));
        let word = |word| self.native(Collective::Shuffle, &[word, lane])[0];
        let bits = if ty.bits() == 64 {
            let [low, high] = b.halves(b.as_int(value)).map(word);
            b.join_halves(low, high)
        } else {
            b.resize_u(word(b.resize_u(b.as_int(value), Type::I32)), ty.as_int())
        };
        b.bitcast(bits, ty)
    }

    fn reduce(&self, op: IntOp, value: Value) -> Value {
        let (b, ty) = (self.b, self.b.ty(value));
        if self.has_reductions && ty == Type::I32 {
            return self.native(Collective::Reduce(op), &[value])[0];
        }
        if self.is_whole {
            let lane = b.special(crosswarp_ir::Special::ThreadIndex);
            return (0..WARP.ilog2())
                .fold(value, |total, bit| b.int(op, total, self.fetch(total, b.xor(lane, 1 << bit))));
        }
        let (header, done) = (b.add_block(), b.add_block());
        let (left, total) = (b.add_param(header, Type::I32), b.add_param(header, ty));
        b.jump(Edge::new(
            header,
            &[self.partners(), b.constant(ty, eval::reduce_identity(op, ty).or_bug("not a reduction"))],
        ));
        b.switch_to(header);
        let total = b.int(op, total, self.fetch(value, b.unary(UnaryOp::TrailingZeros, left)));
        let left = b.and(left, b.sub(left, 1));
        b.branch(b.ne(left, 0), Edge::new(header, &[left, total]), done);
        b.switch_to(done);
        total
    }
}
