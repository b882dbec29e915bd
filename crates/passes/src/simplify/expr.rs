//! A view of how a value is computed, shaped for the patterns of the rules.

use crosswarp_ir::{Convert, Def, FloatCond, FloatMode, FloatOp, Function, IntCond, IntOp, Op, Space, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Expr {
    Const(u64),
    Uninit,
    /// An integer operation on two values, the second not a constant.
    Bin(IntOp, Value, Value),
    /// An integer operation on a value and a constant.
    Imm(IntOp, Value, u64),
    Not(Value),
    /// An `i64` made of a low and a high `i32`.
    Join(Value, Value),
    Compare(IntCond, Value, Value),
    FloatCompare(FloatCond, Value, Value),
    Select(Value, Value, Value),
    Zext(Value),
    Sext(Value),
    Trunc(Value),
    Bitcast(Value),
    ToGeneric(Space, Value),
    /// A change to another float type.
    Resized(Value),
    /// A float operation on one value.
    Float(FloatOp, FloatMode, Value),
    Other,
}

impl Expr {
    pub(super) fn of(function: &Function, value: Value) -> Self {
        match Self::shallow(function, value) {
            Self::Bin(IntOp::Or, a, b) if let Some((low, high)) = halves(function, a, b) => Self::Join(low, high),
            expr => expr,
        }
    }

    fn shallow(function: &Function, value: Value) -> Self {
        let inst = match function.def(value) {
            Def::Const(bits) => return Self::Const(bits),
            Def::Uninit => return Self::Uninit,
            Def::Param(_) => return Self::Other,
            Def::Result(inst) => &function.insts[inst],
        };
        match (inst.op, inst.args.as_slice()) {
            (Op::Int(op), &[a, b]) => match function.bits_of(b) {
                Some(bits) if op == IntOp::Xor && bits == function.ty(b).mask() => Self::Not(a),
                Some(bits) => Self::Imm(op, a, bits),
                None => Self::Bin(op, a, b),
            },
            (Op::IntCompare(cond), &[a, b]) => Self::Compare(cond, a, b),
            (Op::FloatCompare(cond), &[a, b]) => Self::FloatCompare(cond, a, b),
            (Op::Select, &[condition, a, b]) => Self::Select(condition, a, b),
            (Op::Convert(Convert::ZeroExtend, _), &[a]) => Self::Zext(a),
            (Op::Convert(Convert::SignExtend, _), &[a]) => Self::Sext(a),
            (Op::Convert(Convert::Truncate, _), &[a]) => Self::Trunc(a),
            (Op::Convert(Convert::Bitcast, _), &[a]) => Self::Bitcast(a),
            (Op::Convert(Convert::Float(_), _), &[a]) => Self::Resized(a),
            (Op::ToGeneric(space), &[a]) => Self::ToGeneric(space, a),
            (Op::Float(op, mode), &[a]) => Self::Float(op, mode, a),
            _ => Self::Other,
        }
    }
}

/// The low and the high `i32` half, if `a` and `b`, in either order, are those moved to their places in an `i64`.
pub(super) fn halves(function: &Function, a: Value, b: Value) -> Option<(Value, Value)> {
    let half = |wide| match Expr::shallow(function, wide) {
        Expr::Zext(half) if function.ty(half) == Type::I32 => Some(half),
        _ => None,
    };
    [(a, b), (b, a)].into_iter().find_map(|(low, high)| {
        let Expr::Imm(IntOp::Shl, high, 32) = Expr::shallow(function, high) else { return None };
        half(low).zip(half(high))
    })
}
