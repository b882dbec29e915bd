//! Runs one routine on numbers.

use crosswarp_ir::{Builder, Func, Function, Module, Op, Rounding, Terminator, Type, Value, Values, eval, verify};
use crosswarp_math::{Library, Routine};

pub struct Machine {
    module: Module,
    entry: Func,
}

impl Machine {
    pub fn new(routine: Routine, ty: Type) -> Self {
        Self::calling(routine, ty, |module, b, args| Library::default().call(module, b, routine, args))
    }

    /// For another entry to the library that has the signature of `routine`.
    pub fn calling(
        routine: Routine,
        ty: Type,
        call: impl FnOnce(&mut Module, &Builder<'_>, &[Value]) -> Values,
    ) -> Self {
        let mut module = Module::default();
        let mut function = Function::new("caller", &routine.params(ty), &routine.results(ty));
        let params = function.params().to_vec();
        let b = Builder::new(&mut function);
        b.ret(&call(&mut module, &b, &params));
        let entry = module.functions.push(function);
        verify(&module).unwrap_or_else(|error| panic!("{routine} on {ty}: {error}"));
        Self { module, entry }
    }

    /// Integers, too, come and go as doubles.
    pub fn run(&self, args: &[f64]) -> Vec<f64> {
        let function = &self.module.functions[self.entry];
        let encode = |(&param, &x): (&Value, &f64)| match function.ty(param) {
            Type::I32 => u64::from(x as i32 as u32),
            ty => eval::from_f64(ty, Rounding::Nearest, x),
        };
        let decode =
            |(&ty, bits): (&Type, u64)| if ty.is_float() { eval::to_f64(ty, bits) } else { (bits as i32).into() };
        let results = self.call(self.entry, function.params().iter().zip(args).map(encode).collect());
        function.returns.iter().zip(results).map(decode).collect()
    }

    fn call(&self, func: Func, mut passed: Vec<u64>) -> Vec<u64> {
        let function = &self.module.functions[func];
        let mut bits = vec![0; function.value_count()];
        let read = |bits: &[u64], values: &[Value]| -> Vec<u64> {
            values.iter().map(|&value| function.bits_of(value).unwrap_or(bits[value.as_u32() as usize])).collect()
        };
        let write = |bits: &mut [u64], values: &[Value], new: &[u64]| {
            values.iter().zip(new).for_each(|(value, &new)| bits[value.as_u32() as usize] = new);
        };
        let mut block = &function.blocks[Function::ENTRY];
        loop {
            write(&mut bits, &block.params, &passed);
            for inst in block.insts.iter().map(|&inst| &function.insts[inst]) {
                let args = read(&bits, &inst.args);
                match inst.op {
                    Op::Call(callee) => write(&mut bits, &inst.results, &self.call(callee, args)),
                    op => write(&mut bits, &inst.results, &[eval::pure(op, function.ty(inst.args[0]), &args).unwrap()]),
                }
            }
            let edge = match &block.terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch(condition, edges) => &edges[usize::from(read(&bits, &[*condition]) == [0])],
                Terminator::Return(values) => return read(&bits, values),
                other => panic!("a routine ends a block with {other:?}"),
            };
            passed = read(&bits, &edge.args);
            block = &function.blocks[edge.block];
        }
    }
}

/// The nearest float of a type.
pub fn round(ty: Type, x: f64) -> f64 {
    eval::to_f64(ty, eval::from_f64(ty, Rounding::Nearest, x))
}

/// Whether two numbers have the same bits, or are both NaN.
pub fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}
