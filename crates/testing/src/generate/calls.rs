//! Functions other than the kernel's, and calls to them.

use crosswarp_ir::{
    Access, Builder, Func, Function, Global, GlobalData, Module, Op, Relocation, Space, Storage, Symbol, Type, Value,
    ssa,
};
use fastrand::Rng;

use super::plan::{Base, Cells, Layout, Plan, Region};
use super::values::Spread;
use super::{Context, Feature, Generator, pick};

/// Takes the kernel's parameters, then `inputs`, a count of recursions left, and the generic address of a cell that
/// its caller owns. Returns its digest, then `outputs`.
pub(super) struct Callee {
    func: Func,
    inputs: Vec<Type>,
    outputs: Vec<Type>,
    /// What it needs of its caller's [`Context`].
    pub together: bool,
    settled: bool,
    /// Holds the address of every callee that can stand in for this one, itself included.
    table: Option<(Global, u32)>,
}

const MOST_RECURSIONS: u32 = 4;

/// Adds the callees to the module. Each may call those before it.
pub(super) fn generate(plan: &Plan<'_>, rng: &mut Rng, module: &mut Module, statements: &mut Vec<u64>) -> Vec<Callee> {
    let mut callees: Vec<Callee> = Vec::new();
    if ![Feature::Calls, Feature::IndirectCalls, Feature::Recursion].iter().any(|&feature| plan.has(feature)) {
        return callees;
    }
    for _ in 0..rng.u32(1..3) {
        let types = [&plan.types[..], &[Type::I1]].concat();
        let [inputs, outputs] = [(); 2].map(|()| (0..rng.u32(..3)).map(|_| pick(rng, &types)).collect::<Vec<_>>());
        let siblings = if plan.has(Feature::IndirectCalls) { rng.u32(2..4) } else { 1 };
        let together = siblings == 1 && rng.u32(..3) == 0;
        let func = module.functions.next_key();
        let mut callee = Callee { func, inputs, outputs, together, settled: rng.bool(), table: None };
        let mut relocations = Vec::new();
        for index in 0..siblings {
            callee.func = module.functions.next_key();
            let params = [&plan.param_types()[..], &callee.inputs, &[Type::I32, Type::I64]].concat();
            let returns = [&[Type::I32], &callee.outputs[..]].concat();
            let mut function = Function::new(format!("callee{}", module.functions.len()), &params, &returns);
            let builder = Builder::new(&mut function);
            let mut generator = Generator::new(&builder, plan, &callees, rng.fork());
            generator.callee_body(&callee);
            statements.append(&mut generator.statements);
            ssa::promote(&mut function);
            let symbol = Symbol::Function(module.functions.push(function));
            relocations.push(Relocation { offset: u64::from(index) * 8, symbol, addend: 0 });
        }
        if siblings > 1 {
            let (name, size) = (format!("callees{}", callees.len()), u64::from(siblings) * 8);
            let table =
                GlobalData { name, storage: Storage::Constant, size, align: 8, contents: Vec::new(), relocations };
            callee.table = Some((module.globals.push(table), siblings));
        }
        callees.push(callee);
    }
    callees
}

impl<'a> Generator<'a, '_> {
    fn callee_body(&mut self, callee: &'a Callee) {
        let b = self.b;
        self.callee = Some(callee);
        self.context = Context { together: callee.together, settled: callee.settled, depth: 2, ..self.context };
        let first = self.plan.params.len();
        let (recursions, borrowed) = (first + callee.inputs.len(), first + callee.inputs.len() + 1);
        let cell_bytes = self.plan.types.iter().map(|ty| ty.bytes()).fold(u32::MAX, u32::min);
        let region = Region { base: Base::Param(borrowed), space: Space::Generic, bytes: cell_bytes };
        self.declare_locals();
        self.owned.push(Cells { region, cell_bytes, rows: 1, layout: Layout::Alone });
        (first..recursions).for_each(|index| self.consume(b.param(index)));
        self.body();
        if self.plan.has(Feature::Recursion) && !callee.together {
            let left = b.param(recursions);
            self.either(b.ne(left, 0), self.apart(), |this, recurses| {
                if recurses {
                    this.call_with(callee, None, b.sub(left, 1));
                }
            });
            self.body();
        }
        self.return_from(callee);
    }

    pub(super) fn return_from(&mut self, callee: &Callee) {
        let outputs: Vec<Value> = callee.outputs.iter().map(|&ty| self.value(ty)).collect();
        self.b.ret(&[&[self.b.get(self.digest)], &outputs[..]].concat());
    }

    pub(super) fn call(&mut self) {
        let (b, callee) = (self.b, &self.callees[self.rng.usize(..self.callees.len())]);
        if (callee.together && !self.context.together) || (callee.settled && !self.context.settled) {
            return self.assignment();
        }
        let spread = self.pick(&[Spread::Uniform, Spread::Any]);
        let address = callee.table.map(|(table, length)| {
            let region = Region { base: Base::Global(table), space: Space::Global, bytes: length * 8 };
            let index = self.below(length, spread);
            let listed = b.load(Access::new(Space::Global, Type::I64), true, self.element(region, index, 8).address)[0];
            b.select(self.predicate(), listed, b.pure(Op::FunctionAddress(callee.func), &[], Type::I64))
        });
        // Recursion multiplies the work, so only a call that is made seldom gets any.
        let seldom = self.callee.is_none() && self.context.iterations <= 5;
        let recursions = self.below(if seldom { MOST_RECURSIONS } else { 1 }, spread);
        self.call_with(callee, address, recursions);
    }

    fn call_with(&mut self, callee: &Callee, address: Option<Value>, recursions: Value) {
        let b = self.b;
        let mut args: Vec<Value> =
            address.into_iter().chain((0..self.plan.params.len()).map(|index| b.param(index))).collect();
        args.extend(callee.inputs.iter().map(|&ty| self.value(ty)));
        let cell = self.own_cell();
        args.extend([recursions, self.generic(cell).address]);
        let op = if address.is_some() { Op::CallIndirect } else { Op::Call(callee.func) };
        for result in b.emit(op, &args, &[&[Type::I32], &callee.outputs[..]].concat()) {
            self.consume(result);
        }
    }
}
