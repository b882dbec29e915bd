//! The generic intrinsics on floats.

use crosswarp_ir::{Builder, Convert, FloatCond, IntOp, Rounding, Type, Value, Values};
use crosswarp_math::Routine;
use crosswarp_math::amd::bits::is_in_class;

use crate::ast::{Expr, Meta, Operand};
use crate::lower::call::Builtin;
use crate::lower::cast::WIDEN;
use crate::lower::integer::Int;
use crate::lower::{Lowering, Result, mistyped, one};
use crate::types::Scalar;

impl<'m> Lowering<'_, 'm> {
    pub(super) fn float_intrinsic(&mut self, name: &str, call: &Builtin<'m>) -> Result<Option<Values>> {
        let b = self.b;
        let values = match name {
            "fmuladd" => self.routine(Routine::Fma, &call.operands::<3>()?),
            "copysign" => self.map_floats(call.operands()?, |[x, sign]| b.copysign(x, sign)),
            _ if let Some(combine) = extreme(name) => self.map_floats(call.operands()?, |[x, y]| combine(b, x, y)),
            "lround" | "llround" | "lrint" | "llrint" => {
                let routine = if name.ends_with("round") { Routine::Round } else { Routine::Rint };
                let (whole, bits) = (self.routine(routine, &call.operands::<1>()?)?, self.result_bits(call)?);
                Ok(whole.into_iter().flat_map(|x| self.float_to_int(x, true, bits).limbs).collect())
            }
            "fptosi.sat" | "fptoui.sat" => {
                let bits @ ..=64 = self.result_bits(call)? else { return Ok(None) };
                let floats = self.floats(call.operands::<1>()?[0])?.into_iter();
                Ok(floats
                    .map(|x| clamp(self.float_to_int(x, name == "fptosi.sat", 64), name == "fptosi.sat", bits))
                    .collect())
            }
            "is.fpclass" => {
                let classes = b.constant(Type::I32, call.literal(1)?.cast_unsigned());
                self.map_floats(call.operands()?, |[x]| is_in_class(b, [x, classes]))
            }
            "convert.to.fp16" => self.map_floats(call.operands()?, |[x]| b.as_int(b.convert(WIDEN, x, Type::F16))),
            "convert.from.fp16" => {
                let ([bits], &[to @ (Type::F32 | Type::F64)]) = (self.scalars(call, [Type::I16])?, call.results) else {
                    return mistyped();
                };
                Ok(one(b.convert(WIDEN, b.bitcast(bits, Type::F16), to)))
            }
            "fptrunc.round" => {
                let ([x, mode], (Scalar::Float(to), _)) = (call.operands()?, self.lanes(call.result)?) else {
                    return mistyped();
                };
                let Some(rounding) = rounding(mode) else { return Ok(None) };
                self.map_floats([x], |[x]| b.convert(Convert::Float(rounding), x, to))
            }
            _ if let Some((_, name)) = name.rsplit_once("vector.reduce.") => return self.reduce_floats(name, call),
            _ if let Ok(routine) = name.parse() => {
                self.routine(routine, &call.arguments.iter().map(|argument| &argument.operand).collect::<Vec<_>>())
            }
            _ => return Ok(None),
        };
        values.map(Some)
    }

    fn result_bits(&self, call: &Builtin<'m>) -> Result<u32> {
        if let (Scalar::Int(bits), _) = self.lanes(call.result)? { Ok(bits) } else { mistyped() }
    }

    /// A sum or a product starts from a first argument, and goes through the lanes in order.
    fn reduce_floats(&mut self, name: &str, call: &Builtin<'m>) -> Result<Option<Values>> {
        let combine: Combine = match name.trim_start_matches("v2.") {
            "fadd" => |b, x, y| b.fadd(x, y),
            "fmul" => |b, x, y| b.fmul(x, y),
            "fmin" => |b, x, y| b.fmin(x, y),
            "fmax" => |b, x, y| b.fmax(x, y),
            _ if let Some(combine) = name.strip_prefix('f').and_then(extreme) => combine,
            _ => return Ok(None),
        };
        let mut lanes = Values::new();
        for argument in call.arguments {
            lanes.extend(self.floats(&argument.operand)?);
        }
        if !lanes.iter().all(|&lane| call.results == [self.b.ty(lane)]) {
            return mistyped();
        }
        Ok(lanes.into_iter().reduce(|x, y| combine(self.b, x, y)).map(one))
    }

    /// Applies a routine to each lane. The leaves are all lanes of its first result, then of its second.
    pub(in crate::lower) fn routine(&mut self, routine: Routine, operands: &[&Operand<'m>]) -> Result<Values> {
        let mut shapes = operands.iter().filter_map(|operand| self.unit.types.lanes(operand.ty));
        let Some((Scalar::Float(ty), count)) = shapes.find(|(scalar, _)| matches!(scalar, Scalar::Float(_))) else {
            return mistyped();
        };
        let mut args = Vec::new();
        for operand in operands {
            args.push(match self.lanes(operand.ty)?.0 {
                Scalar::Int(_) => self.ints(operand)?.into_iter().map(|int| clamp(int, true, 32)).collect(),
                _ => self.floats(operand)?,
            });
        }
        let mut results = vec![Values::new(); routine.results(ty).len()];
        for lane in 0..count {
            // An exponent may be one scalar for all lanes.
            let args: Values = args.iter().map(|arg| arg[lane % arg.len()]).collect();
            if !self.have_types(&args, &routine.params(ty)) {
                return mistyped();
            }
            let values = self.cx.math.call(&mut self.cx.module, self.b, routine, &args);
            results.iter_mut().zip(values).for_each(|(lanes, value)| lanes.push(value));
        }
        Ok(results.into_iter().flatten().collect())
    }
}

type Combine = fn(&Builder<'_>, Value, Value) -> Value;

fn extreme(name: &str) -> Option<Combine> {
    Some(match name {
        "minnum" | "minimumnum" => |b, x, y| b.fmin(x, y),
        "maxnum" | "maximumnum" => |b, x, y| b.fmax(x, y),
        "minimum" => |b, x, y| propagating_nan(b, [x, y], b.fmin(x, y)),
        "maximum" => |b, x, y| propagating_nan(b, [x, y], b.fmax(x, y)),
        _ => return None,
    })
}

/// A NaN if either operand is one, else `result`.
pub fn propagating_nan(b: &Builder<'_>, [x, y]: [Value; 2], result: Value) -> Value {
    b.select(b.fcompare(FloatCond::Unordered, x, y), b.number(b.ty(x), f64::NAN), result)
}

/// The nearest number of a width of up to 64 bits.
pub fn clamp(int: Int<'_>, signed: bool, bits: u32) -> Value {
    if int.bits <= bits {
        return int.resize(signed, bits).value();
    }
    let unused = 64 - bits;
    let clamped = match signed {
        true => {
            int.binary(IntOp::MinS, &int.like(i64::MAX >> unused)).binary(IntOp::MaxS, &int.like(i64::MIN >> unused))
        }
        false => int.min_u(&int.like((u64::MAX >> unused).cast_signed())),
    };
    clamped.resize_u(bits).value()
}

fn rounding(mode: &Operand<'_>) -> Option<Rounding> {
    let Expr::Metadata(mode) = &mode.expr else { return None };
    match **mode {
        Meta::Text("round.tonearest") => Some(Rounding::Nearest),
        Meta::Text("round.towardzero") => Some(Rounding::Zero),
        Meta::Text("round.downward") => Some(Rounding::Down),
        Meta::Text("round.upward") => Some(Rounding::Up),
        _ => None,
    }
}
