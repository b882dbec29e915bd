//! Elementary functions as branch-light IR.
//!
//! Every reader calls this one library, so a sine is the same in each language and on each device. A routine is
//! written once for `f32` and `f64`, from polynomials and `fma`, and reads no memory: it runs as vector code, where a
//! table would be a gather. It branches only around work that few arguments need.

#![forbid(unsafe_code)]

pub mod amd;
mod bessel;
mod coefficients;
mod erf;
mod exact;
mod exp;
mod gamma;
pub mod image;
mod inverse_trig;
mod log;
mod logic;
mod number;
mod pair;
mod power;
mod root;
mod routine;
mod trig;

use std::collections::HashMap;

use crosswarp_ir::{Builder, Convert, FloatMode, Func, Function, Module, Op, Rounding, Type, Value, Values, eval};

pub use logic::by_truth_table;
use number::{Bundle, Float};
pub use routine::Routine;
use routine::{Body, Build};

/// The routines that one module has been given so far.
#[derive(Debug, Default)]
pub struct Library {
    added: HashMap<(Routine, Type), Func>,
    flushed_exp2: Option<Func>,
    images: HashMap<(image::Operation, image::Shape), Func>,
}

impl Library {
    /// Emits a call of `routine`, and adds it to `module` if it is not there yet. The arguments must have the types
    /// that [`Routine::params`] gives for some float type.
    pub fn call(&mut self, module: &mut Module, b: &Builder<'_>, routine: Routine, args: &[Value]) -> Values {
        if let Some(power) = small_power(b, routine, args) {
            return Values::from_elem(power, 1);
        }
        let ty = args.iter().map(|&arg| b.ty(arg)).find(|ty| ty.is_float()).unwrap_or(Type::F32);
        let (build, working) = match routine.body() {
            Body::Instruction(op, rounding) => {
                return Values::from_elem(b.float(op, FloatMode::rounded(rounding), args), 1);
            }
            Body::Formula(build) if ty != Type::F64 => (build, Type::F32),
            Body::Formula(build) | Body::Double(build) => (build, Type::F64),
            Body::AnyWidth(build) => (build, ty),
        };
        let returns = routine.results(working);
        let func = *self.added.entry((routine, working)).or_insert_with(|| {
            define(module, format!("crosswarp_{routine}_{working}"), &routine.params(working), &returns, build)
        });
        let args: Values = args.iter().map(|&arg| convert_floats(b, arg, working)).collect();
        b.emit(Op::Call(func), &args, &returns).into_iter().map(|result| convert_floats(b, result, ty)).collect()
    }

    /// The GPUs' own instruction for an `f32`, which flushes a subnormal result. It is cheaper than [`Routine::Exp2`].
    pub fn flushed_exp2(&mut self, module: &mut Module, b: &Builder<'_>, x: Value) -> Value {
        let (single, build): (_, Build) =
            (&[Type::F32], |b| exp::flushed_exp2(Float { b, value: b.param(0) }).values());
        let func = self
            .flushed_exp2
            .get_or_insert_with(|| define(module, "crosswarp_flushed_exp2".into(), single, single, build));
        b.emit(Op::Call(*func), &[x], single)[0]
    }
}

fn define(module: &mut Module, name: String, params: &[Type], returns: &[Type], build: Build) -> Func {
    let mut function = Function::new(name, params, returns);
    let b = Builder::new(&mut function);
    b.ret(&build(&b));
    module.functions.push(function)
}

/// Programs often spell a square or a cube as a call. Products have the same special cases.
fn small_power(b: &Builder<'_>, routine: Routine, args: &[Value]) -> Option<Value> {
    let (Routine::Pow | Routine::Pown, &[x, exponent]) = (routine, args) else { return None };
    let bits = b.bits_of(exponent)?;
    match if routine == Routine::Pow { eval::to_f64(b.ty(exponent), bits) } else { bits as f64 } {
        2.0 => Some(b.fmul(x, x)),
        3.0 => Some(b.fmul(b.fmul(x, x), x)),
        _ => None,
    }
}

fn convert_floats(b: &Builder<'_>, value: Value, to: Type) -> Value {
    if b.ty(value).is_float() { b.convert(Convert::Float(Rounding::Nearest), value, to) } else { value }
}
