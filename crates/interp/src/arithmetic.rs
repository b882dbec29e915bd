//! Loops that apply [`eval`] to rows. Common operations get a loop of their own, in which it folds to an instruction
//! or two.

use crosswarp_ir::{Convert, FloatCond, FloatMode, FloatOp, IntCond, IntOp, Op, OrBug, Rounding, Space, Type, eval};

use crate::Lanes;

/// Computes some lanes of a row from up to three others.
pub type RowLoop = fn(&mut [u64], &[&[u64]; 3], Lanes);

/// Returns a loop for `$body` if each variable is one of the values listed for it. There it is a constant.
macro_rules! specialise {
    (=> $args:pat => $body:expr) => {
        return Some(|out, rows, lanes| lanes.blend(out, rows, #[inline(always)] |_, $args| $body))
    };
    ($variable:ident as $constant:ident: $ty:ident in $values:tt, $($rest:tt)*) => {
        specialise!(@each $variable $constant $ty $values ($($rest)*))
    };
    (@each $variable:ident $constant:ident $ty:ident [$($value:ident),*] $rest:tt) => {
        $(if $variable == $ty::$value {
            const $constant: $ty = $ty::$value;
            specialise! $rest;
        })*
    };
}

/// The loop for a pure operation whose first argument has type `ty`, if it has its own.
///
/// These also run on other lanes than those asked for, whose words may have bits set above the type's width.
pub fn specialised(op: Op, ty: Type) -> Option<RowLoop> {
    use Convert::{Bitcast, SignExtend, SignedToFloat, Truncate, UnsignedToFloat, ZeroExtend};
    const NEAREST: Rounding = Rounding::Nearest;
    const EXACT: FloatMode = FloatMode::EXACT;
    const FLUSHING: FloatMode = FloatMode { flush: true, ..EXACT };
    match op {
        Op::Select => specialise!(=> [condition, a, b] => if condition != 0 { a } else { b }),
        Op::Int(op) => {
            // Bits above a value's width are zero and stay so, whatever the width.
            specialise!(op as OP: IntOp in [And, Or, Xor, MinU, MaxU], => [a, b, _] => eval::int(OP, Type::I64, a, b));
            specialise!(
                op as OP: IntOp in [
                    Add, Sub, Mul, MulHighS, MulHighU, DivS, DivU, RemS, RemU, Shl, ShrS, ShrU, MinS, MaxS
                ],
                ty as TY: Type in [I32, I64],
                => [a, b, _] => eval::int(OP, TY, a, b & TY.mask())
            );
        }
        Op::IntCompare(cond) => {
            specialise!(
                cond as COND: IntCond in [Eq, Ne, LtU, LeU],
                => [a, b, _] => eval::compare(COND, Type::I64, a, b).into()
            );
            specialise!(
                cond as COND: IntCond in [LtS, LeS],
                ty as TY: Type in [I32, I64],
                => [a, b, _] => eval::compare(COND, TY, a, b).into()
            );
        }
        Op::Float(op, FloatMode { rounding: NEAREST, flush: false, .. }) => {
            specialise!(
                op as OP: FloatOp in [Add, Sub, Mul, Div, Fma, Sqrt, Neg, Abs, Min, Max, Round],
                ty as TY: Type in [F32, F64],
                => args => eval::float(OP, EXACT, TY, args)
            );
        }
        Op::Float(op, FloatMode { rounding: NEAREST, flush: true, .. }) if ty == Type::F32 => {
            specialise!(
                op as OP: FloatOp in [Add, Sub, Mul, Fma, Identity],
                => args => eval::float(OP, FLUSHING, Type::F32, args)
            );
        }
        Op::FloatCompare(cond) => {
            specialise!(
                cond as COND: FloatCond in [Eq, Ne, Lt, Le, Unordered],
                ty as TY: Type in [F32, F64],
                => [a, b, _] => eval::float_compare(COND, TY, a, b).into()
            );
        }
        Op::Convert(ZeroExtend | Bitcast, _) => return Some(COPY),
        Op::Convert(Truncate, to) => {
            specialise!(to as TO: Type in [I1, I8, I16, I32], => [a, ..] => eval::convert(Truncate, Type::I64, TO, a));
        }
        Op::Convert(SignExtend, to) => {
            specialise!(
                ty as FROM: Type in [I1, I8, I16, I32],
                to as TO: Type in [I32, I64],
                => [a, ..] => eval::convert(SignExtend, FROM, TO, a)
            );
        }
        Op::Convert(Convert::Float(NEAREST), to) => {
            specialise!(
                ty as FROM: Type in [F32, F64],
                to as TO: Type in [F32, F64],
                => [a, ..] => eval::convert(Convert::Float(NEAREST), FROM, TO, a)
            );
        }
        Op::Convert(SignedToFloat(NEAREST), to) if ty == Type::I32 => {
            specialise!(
                to as TO: Type in [F32, F64],
                => [a, ..] => eval::convert(SignedToFloat(NEAREST), Type::I32, TO, a)
            );
        }
        Op::Convert(UnsignedToFloat(NEAREST), to) => {
            specialise!(
                to as TO: Type in [F32, F64],
                => [a, ..] => eval::convert(UnsignedToFloat(NEAREST), Type::I64, TO, a)
            );
        }
        Op::Convert(how, Type::I32) => {
            specialise!(
                how as HOW: Convert in [FloatToSigned, FloatToUnsigned],
                ty as FROM: Type in [F32, F64],
                => [a, ..] => eval::convert(HOW, FROM, Type::I32, a)
            );
        }
        Op::ToGeneric(space) => {
            specialise!(
                space as SPACE: Space in [Shared, Private],
                => [a, ..] => eval::pure(Op::ToGeneric(SPACE), Type::I32, &[a]).or_bug("the operation is pure")
            );
        }
        _ => {}
    }
    None
}

pub const COPY: RowLoop = |out, rows, lanes| lanes.blend(out, rows, |_, [a, ..]| a);

/// The loop for any pure operation. Some are slow, so neighbours with the same arguments share a result.
pub fn general(op: Op, ty: Type, arity: usize, out: &mut [u64], rows: [&[u64]; 3], lanes: Lanes) {
    let mut last = None;
    for lane in lanes {
        let args = [rows[0][lane], rows[1][lane], rows[2][lane]];
        out[lane] = match last {
            Some((last_args, result)) if last_args == args => result,
            _ => eval::pure(op, ty, &args[..arity]).or_bug("the operation is pure"),
        };
        last = Some((args, out[lane]));
    }
}
