//! Every float operation, type and mode against `eval`. `CROSSWARP_SAMPLES` sets how many operands each gets.

use crosswarp_ir::{
    Builder, Convert, FloatCond, FloatMode, FloatOp, Function, InstData, Op, Rounding, SecondaryMap, Type, Value, eval,
    verify_function,
};
use crosswarp_testing::{Case, FLOAT_TYPES, Feature, INT_TYPES, ROUNDINGS, cases, check_pass, random_bits};
use fastrand::Rng;

use super::{expand_floats, is_half};

#[test]
fn arithmetic_keeps_its_bits() {
    use FloatOp::*;
    for op in [Add, Sub, Mul, Div, Fma, Sqrt, Neg, Abs, Min, Max, Round, Identity] {
        for (ty, rounding) in FLOAT_TYPES.into_iter().flat_map(|ty| ROUNDINGS.map(|rounding| (ty, rounding))) {
            for flush in [false, true] {
                check(Op::Float(op, FloatMode { rounding, flush, fusable: false }), &[ty; 3][..op.arity()], ty);
            }
        }
    }
}

#[test]
fn comparisons_and_conversions_keep_their_bits() {
    for ty in FLOAT_TYPES {
        for cond in [FloatCond::Eq, FloatCond::Ne, FloatCond::Lt, FloatCond::Le, FloatCond::Unordered] {
            check(Op::FloatCompare(cond), &[ty, ty], Type::I1);
        }
        let convert = |how, from, to| check(Op::Convert(how, to), &[from], to);
        for int in INT_TYPES.into_iter().chain([Type::I1]) {
            convert(Convert::FloatToSigned, ty, int);
            convert(Convert::FloatToUnsigned, ty, int);
            for rounding in ROUNDINGS {
                convert(Convert::SignedToFloat(rounding), int, ty);
                convert(Convert::UnsignedToFloat(rounding), int, ty);
            }
        }
        for from in FLOAT_TYPES.into_iter().filter(|&from| from != ty) {
            ROUNDINGS.into_iter().for_each(|rounding| convert(Convert::Float(rounding), from, ty));
        }
    }
}

#[test]
fn whole_kernels_keep_their_results() {
    let has_work =
        |case: &Case| [Feature::Halves, Feature::FloatModes].iter().any(|it| case.recipe.features.contains(it));
    check_pass(cases(0..60).filter(has_work), |_, module| module.functions.values_mut().for_each(expand_floats))
        .unwrap();
}

#[test]
fn common_cases_are_short() {
    let cases = [
        ("fmul.f16 x, x", "f16", 4),
        ("fadd.bf16 x, x", "bf16", 13),
        ("ffma.f16 x, x, x", "f16", 22),
        ("fadd.f32.flush x, x", "f32", 9),
    ];
    for (inst, ty, most) in cases {
        let mut module =
            crosswarp_ir::parse("f.ir", &format!("fn @f(x: {ty}) -> {ty} {{\ny = {inst}\nreturn y\n}}")).unwrap();
        let function = module.functions.values_mut().next().unwrap();
        expand_floats(function);
        let text = function.to_string();
        assert!(text.matches(" = ").count() - text.matches("bitcast").count() <= most, "{text}");
    }
}

#[test]
fn a_flushed_value_is_not_flushed_again() {
    let text = "fn @f(x: f32) -> f32 {\n y = fmul.f32.flush x, x\n z = fadd.f32.flush y, 1.0\n return z\n}";
    let mut module = crosswarp_ir::parse("f.ir", text).unwrap();
    let function = module.functions.values_mut().next().unwrap();
    expand_floats(function);
    assert_eq!(function.to_string().matches("select").count(), 3, "{function}");
}

fn check(op: Op, args: &[Type], result: Type) {
    let mut function = Function::new("f", args, &[result]);
    let params = function.params().to_vec();
    let b = Builder::new(&mut function);
    b.ret(&b.emit(op, &params, &[result]));
    expand_floats(&mut function);
    verify_function(&function).unwrap();
    let insts: Vec<&InstData> =
        function.blocks[Function::ENTRY].insts.iter().map(|&inst| &function.insts[inst]).collect();
    assert!(insts.iter().all(|inst| is_ordinary(inst.op, function.ty(inst.args[0]))), "{function}");

    let mut values = SecondaryMap::<Value, u64>::new();
    let returned = function.blocks[Function::ENTRY].terminator.uses().next().unwrap();
    let mut rng = Rng::with_seed(1);
    for _ in 0..std::env::var("CROSSWARP_SAMPLES").map_or(600, |count| count.parse().unwrap()) {
        let operands = operands(&mut rng, op, args);
        params.iter().zip(&operands).for_each(|(&param, &bits)| values[param] = bits);
        for inst in &insts {
            let mut bits = [0; 3];
            for (bits, &arg) in bits.iter_mut().zip(&inst.args) {
                *bits = function.bits_of(arg).unwrap_or_else(|| values[arg]);
            }
            values[inst.result()] = eval::pure(inst.op, function.ty(inst.args[0]), &bits[..inst.args.len()]).unwrap();
        }
        let (got, expected) = (values[returned], eval::pure(op, args[0], &operands).unwrap());
        let is_nan = |bits| result.is_float() && eval::to_f64(result, bits).is_nan();
        let any_nan = !matches!(op, Op::Float(FloatOp::Neg | FloatOp::Abs, _));
        assert!(
            got == expected || (any_nan && is_nan(got) && is_nan(expected)),
            "{op:?} of {operands:x?} gave {got:x}, not {expected:x}\n{function}"
        );
    }
}

/// Random operands, often moved to where the result is nearly exact or nearly cancels.
fn operands(rng: &mut Rng, op: Op, types: &[Type]) -> Vec<u64> {
    let ty = types[0];
    let mut all: Vec<u64> = types.iter().map(|&ty| random_bits(rng, ty)).collect();
    let exact = |op, a, b| eval::float(op, FloatMode::EXACT, ty, [a, b, 0]);
    let (index, near) = match op {
        _ if rng.u32(..3) > 0 => return all,
        Op::Float(FloatOp::Add, _) => (1, all[0] ^ ty.sign_bit()),
        Op::Float(FloatOp::Sub, _) => (1, all[0]),
        Op::Float(FloatOp::Mul, _) => (0, exact(FloatOp::Div, all[0], all[1])),
        Op::Float(FloatOp::Div, _) => (0, exact(FloatOp::Mul, all[0], all[1])),
        Op::Float(FloatOp::Sqrt, _) => (0, exact(FloatOp::Mul, all[0], all[0])),
        Op::Float(FloatOp::Fma, _) => (2, exact(FloatOp::Mul, all[0], all[1]) ^ ty.sign_bit()),
        Op::Convert(Convert::Float(_), to) => {
            let below = random_bits(rng, to) & !1;
            (
                0,
                eval::from_f64(
                    ty,
                    Rounding::Nearest,
                    eval::to_f64(to, below).midpoint(eval::to_f64(to, below + rng.u64(..2))),
                ),
            )
        }
        _ => return all,
    };
    all[index] = near.wrapping_add_signed(rng.i64(-1..=1)) & ty.mask();
    all
}

fn is_ordinary(op: Op, from: Type) -> bool {
    match op {
        Op::Float(FloatOp::Identity, _) => false,
        Op::Float(FloatOp::Round, mode) => !is_half(from) && !mode.flush,
        Op::Float(_, mode) => !is_half(from) && mode == FloatMode::EXACT,
        Op::FloatCompare(_) | Op::Convert(Convert::FloatToSigned | Convert::FloatToUnsigned, _) => !is_half(from),
        Op::Convert(Convert::Float(rounding), to) => {
            let pair = (from.min(to), from.max(to));
            rounding == Rounding::Nearest && matches!(pair, (Type::F16, Type::F32) | (Type::F32, Type::F64))
        }
        Op::Convert(Convert::SignedToFloat(rounding) | Convert::UnsignedToFloat(rounding), to) => {
            rounding == Rounding::Nearest && from.bits() >= 32 && !is_half(to)
        }
        _ => true,
    }
}
