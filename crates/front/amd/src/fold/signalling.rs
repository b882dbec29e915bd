//! Drops the checks for signalling NaNs that minima and maxima have in IEEE mode, where they cannot matter.
//!
//! ```text
//! c = signals(x) ? NaN : max(x, x)
//! r = signals(c) | signals(y + 1) ? NaN : min(c, y + 1)   =>   r = min(max(x, x), y + 1)
//! ```
//!
//! The hardware's arithmetic gives only quiet NaNs, so a check of its result is false. The IR does not promise that, which
//! makes this pass necessary as well as quick. Compilers canonicalise any other operand with `max(x, x)` first; the IR's
//! minimum treats all NaNs alike, so it can skip that instruction's check too.

use crosswarp_analysis::Cfg;
use crosswarp_ir::eval::FloatFormat;
use crosswarp_ir::{
    Convert, Def, EntitySet, FloatOp, Func, Function, InstData, IntOp, Op, SecondaryMap, Type, Value, Values, View,
};
use crosswarp_math::amd::bits::SIGNALLING;
use rustc_hash::FxHashMap;

use super::idioms::Matcher;
use super::tidy;
use crate::isa::Step;
use crate::words;

pub fn drop_checks(function: &mut Function, steps: &FxHashMap<Func, Step>) {
    let checked = |f: &Function, inst: &InstData| checked_value(&Matcher { f, steps }, *inst.results.first()?);
    if !function.instructions().any(|inst| checked(function, inst).is_some()) {
        return;
    }
    let may_signal = may_signal(function);
    function.expand(|b, inst| {
        let value = checked(&b.function(), inst)?;
        let is_quiet = !may_signal.contains(value) && !is_signalling_constant(&b.function(), value);
        is_quiet.then(|| Values::from_elem(b.number(Type::I1, false), 1))
    });
    tidy(function);
    function.expand(|b, inst| {
        let View::Float(op @ (FloatOp::Min | FloatOp::Max), mode, &[x, y]) = inst.view() else { return None };
        let bypass = |operand| canonicalised(&Matcher { f: &b.function(), steps }, operand).unwrap_or(operand);
        let operands = [x, y].map(bypass);
        (operands != [x, y]).then(|| Values::from_elem(b.float(op, mode, &operands), 1))
    });
}

/// `x`, if `check` says whether `x` is a signalling NaN.
fn checked_value(matcher: &Matcher<'_>, check: Value) -> Option<Value> {
    let [x, classes] = matcher.step(check, Step::Class, 0)?;
    (matcher.f.bits_of(classes) == Some(SIGNALLING)).then_some(x)
}

/// `max(x, x)`, if `value` is that with its checks, which then only choose which NaN it is.
fn canonicalised(matcher: &Matcher<'_>, value: Value) -> Option<Value> {
    let [either, nan, extreme] = words::arguments(matcher.f, value, Op::Select)?;
    let View::Float(FloatOp::Min | FloatOp::Max, _, &[x, y]) = matcher.f.view(extreme)? else { return None };
    let checks: [Value; 2] = words::arguments(matcher.f, either, Op::Int(IntOp::Or))?;
    let checks_x = |check| checked_value(matcher, check).is_some_and(|checked| matcher.same(checked, x));
    (matcher.number(nan)?.is_nan() && matcher.same(x, y) && checks.into_iter().all(checks_x)).then_some(extreme)
}

/// The values whose bits may have come from anywhere but float arithmetic.
fn may_signal(function: &Function) -> EntitySet<Value> {
    let cfg = Cfg::new(function);
    let incoming = function.incoming(cfg.order());
    let (mut copies, mut pending) = (SecondaryMap::<Value, Vec<Value>>::new(), function.params().to_vec());
    for value in cfg.order().iter().flat_map(|&block| function.definitions(block)) {
        match function.view(value) {
            None
            | Some(View::Select { .. } | View::Convert(Convert::Bitcast, _))
            | Some(View::Float(FloatOp::Neg | FloatOp::Abs | FloatOp::Identity, ..)) => {
                for &source in function.inputs(&incoming, value).iter().filter(|&&it| function.ty(it) != Type::I1) {
                    copies[source].push(value);
                    pending.extend(is_signalling_constant(function, source).then_some(source));
                }
            }
            Some(View::Float(..) | View::Convert(..) | View::Call(..)) if function.ty(value).is_float() => {}
            Some(_) => pending.push(value),
        }
    }
    let mut found = EntitySet::new();
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.append(&mut copies[value]);
        }
    }
    found
}

/// An integer is taken as the float of its width.
fn is_signalling_constant(function: &Function, value: Value) -> bool {
    let float = [Type::F16, Type::F32, Type::F64].into_iter().find(|ty| ty.bits() == function.ty(value).bits());
    let (Some(ty), Def::Const(bits)) = (float, function.def(value)) else { return false };
    let format = FloatFormat::of(ty);
    (format.infinity() + 1..format.infinity() + format.min_normal() / 2).contains(&(bits & !ty.sign_bit()))
}
