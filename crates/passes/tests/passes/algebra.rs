//! Random arithmetic of one thread, drawn from few types and constants so that the rules' patterns turn up often.
//! What it stores must not change, and every value must lie in its range. `CROSSWARP_PROGRAMS` sets how many run.

use crosswarp_analysis::Ranges;
use crosswarp_ir::{
    Access, Builder, Convert, Def, FloatCond, FloatMode, FloatOp, Function, IntCond, IntOp, Op, SecondaryMap, Space,
    Terminator, Type, UnaryOp, Value, Var, eval, ssa, verify_function,
};
use crosswarp_passes::{Facts, optimize};
use crosswarp_testing::{ROUNDINGS, random_bits};
use fastrand::Rng;

use Type::{F32, F64, I1, I8, I32, I64};

const PARAMS: [Type; 8] = [I32, I32, I32, I64, I64, I1, F32, I8];

#[test]
fn optimising_keeps_every_result() {
    let programs = std::env::var("CROSSWARP_PROGRAMS").map_or(1000, |count| count.parse().unwrap());
    for seed in 0..programs {
        let mut rng = Rng::with_seed(seed);
        let before = generate(&mut rng);
        let mut after = before.clone();
        optimize(&mut after, &Facts::default());
        verify_function(&after).unwrap_or_else(|flaw| panic!("seed {seed}: {flaw}\n{before}\n{after}"));
        let ranges = [&before, &after].map(|function| Ranges::new(function, &Facts::default()));
        for _ in 0..24 {
            let args = PARAMS.map(|ty| if ty == I1 { rng.u64(..2) } else { random_bits(&mut rng, ty) });
            let (expected, got) = (run(&before, &ranges[0], &args), run(&after, &ranges[1], &args));
            assert!(expected == got, "seed {seed}, on {args:x?}: {expected:x?} became {got:x?}\n{before}\n{after}");
        }
    }
}

/// The address and the bits of each store.
fn run(function: &Function, ranges: &Ranges, args: &[u64]) -> Vec<u64> {
    let mut values = SecondaryMap::<Value, u64>::new();
    let (mut block, mut passed, mut stored) = (Function::ENTRY, args.to_vec(), Vec::new());
    loop {
        let data = &function.blocks[block];
        data.params.iter().zip(passed).for_each(|(&param, bits)| values[param] = bits);
        let read = |values: &SecondaryMap<Value, u64>, value| {
            let bits = if let Def::Const(bits) = function.def(value) { bits } else { values[value] };
            let known = ranges.at(function, value, block);
            let inside = (known.umin..=known.umax).contains(&bits)
                && (known.smin..=known.smax).contains(&known.ty.signed(bits))
                && (bits & known.zeros | !bits & known.ones) == 0;
            assert!(inside, "{value} is {bits:x} in {block}, not {known:x?}\n{function:#}");
            bits
        };
        for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
            let args: Vec<u64> = inst.args.iter().map(|&arg| read(&values, arg)).collect();
            match eval::pure(inst.op, function.ty(inst.args[0]), &args) {
                Some(bits) => values[inst.results[0]] = bits,
                None if args[0] == 1 => {
                    let ty = function.ty(inst.args[2]);
                    stored.extend([
                        args[1],
                        if ty.is_float() && eval::to_f64(ty, args[2]).is_nan() { 0 } else { args[2] },
                    ]);
                }
                None => {}
            }
        }
        let edge = match &data.terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch(condition, edges) => &edges[1 - read(&values, *condition) as usize],
            _ => return stored,
        };
        (block, passed) = (edge.block, edge.args.iter().map(|&arg| read(&values, arg)).collect());
    }
}

fn generate(rng: &mut Rng) -> Function {
    let mut function = Function::new("random", &PARAMS, &[]);
    let visible = function.params().to_vec();
    let b = Builder::new(&mut function);
    let mut generator = Generator { b: &b, rng, visible, vars: Vec::new() };
    for ty in [I32, I32, I64, I1] {
        let var = b.add_var(ty);
        b.set(var, generator.operand(ty));
        generator.vars.push(var);
    }
    generator.statements(2);
    ssa::promote(&mut function);
    function
}

struct Generator<'g> {
    b: &'g Builder<'g>,
    rng: &'g mut Rng,
    visible: Vec<Value>,
    vars: Vec<Var>,
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn statements(&mut self, nesting: u32) {
        let (b, outer) = (self.b, self.visible.len());
        for _ in 0..self.rng.u32(1..5) {
            match self.rng.u32(..if nesting == 0 { 6 } else { 9 }) {
                0 | 1 => {
                    let var = self.pick(&self.vars.clone());
                    b.set(var, self.value(b.ty(b.get(var)), 3));
                }
                2..=5 => self.store(),
                6 | 7 => b.when(self.value(I1, 3), || self.statements(nesting - 1)),
                _ => {
                    let counter = b.add_var(I32);
                    b.set(counter, self.rng.i32(-2..2));
                    let limit = b.and(self.operand(I32), 7);
                    let body = || {
                        self.visible.push(b.get(counter));
                        self.statements(nesting - 1);
                        self.visible.pop();
                        b.set(counter, b.add(b.get(counter), self.rng.i32(1..3)));
                    };
                    b.repeat_while(|| b.lt_s(b.get(counter), limit), body);
                }
            }
        }
        self.store();
        self.visible.truncate(outer);
    }

    fn store(&mut self) {
        let ty = self.pick(&[I32, I32, I64, I64, F32, I8]);
        let predicate = if self.rng.bool() { self.value(I1, 3) } else { self.b.constant(I1, 1) };
        let (address, element) = (self.value(I64, 3), self.value(ty, 4));
        self.b.store(Access::new(Space::Global, ty), predicate, address, &[element]);
    }

    fn constant(&mut self, ty: Type) -> Value {
        const BITS: [i64; 20] =
            [0, 0, 1, 1, 2, 3, 4, 7, 8, 16, 24, 31, 32, 32, 255, -1, -4, 0xffff_ffff, 1 << 31, 3 << 32];
        match self.rng.u32(..8) {
            _ if ty.is_float() => self.b.number(ty, self.pick(&[0.0, -0.0, 1.0, -1.0, 2.0, 0.25, 3.0])),
            0 if ty != I1 => self.b.constant(ty, random_bits(self.rng, ty)),
            _ => self.b.number(ty, self.pick(&BITS)),
        }
    }

    /// A value that exists already, most often a recent one.
    fn operand(&mut self, ty: Type) -> Value {
        let b = self.b;
        let vars = self.vars.iter().map(|&var| b.get(var));
        let mut found: Vec<Value> =
            vars.chain(self.visible.iter().copied()).filter(|&value| b.ty(value) == ty).collect();
        if self.rng.bool() {
            found.drain(..found.len().saturating_sub(3));
        }
        if found.is_empty() || self.rng.u32(..10) == 0 { self.constant(ty) } else { self.pick(&found) }
    }

    fn value(&mut self, ty: Type, depth: u32) -> Value {
        if depth == 0 || self.rng.u32(..5) == 0 {
            return self.operand(ty);
        }
        let (b, depth) = (self.b, depth - 1);
        let value = match ty {
            _ if self.rng.u32(..8) == 0 => self.select(ty, depth),
            I1 => self.condition(depth),
            F32 | F64 => self.float(ty, depth),
            I64 if self.rng.u32(..5) == 0 => self.halves(depth),
            _ if self.rng.u32(..3) == 0 => {
                let from = self.pick(&[I1, I8, I32, I32, I32, I64, I64]);
                let source = self.value(from, depth);
                if self.rng.bool() { b.resize_s(source, ty) } else { b.resize_u(source, ty) }
            }
            _ => self.integer(ty, depth),
        };
        self.visible.push(value);
        value
    }

    fn pair(&mut self, ty: Type, depth: u32) -> (Value, Value) {
        (self.value(ty, depth), if self.rng.bool() { self.constant(ty) } else { self.value(ty, depth) })
    }

    fn comparison(&mut self, x: Value, y: Value) -> Value {
        use IntCond::*;
        let (x, y) = if self.rng.bool() { (x, y) } else { (y, x) };
        self.b.compare(self.pick(&[Eq, Ne, LtS, LtU, LeS, LeU]), x, y)
    }

    fn select(&mut self, ty: Type, depth: u32) -> Value {
        let (x, y) = self.pair(ty, depth);
        let condition = if ty == I32 && self.rng.bool() { self.comparison(x, y) } else { self.value(I1, depth) };
        if self.rng.bool() { self.b.select(condition, x, y) } else { self.b.select(condition, y, x) }
    }

    fn condition(&mut self, depth: u32) -> Value {
        let ty = self.pick(&[I1, I1, I1, I32, I32, I64, F32]);
        let (x, y) = self.pair(ty, depth);
        match ty {
            I1 => self.b.int(self.pick(&[IntOp::And, IntOp::Or, IntOp::Xor]), x, y),
            F32 => self.b.fcompare(self.pick(&[FloatCond::Eq, FloatCond::Ne, FloatCond::Lt, FloatCond::Le]), x, y),
            _ if self.rng.u32(..8) == 0 => self.b.resize_u(x, I1),
            _ => self.comparison(x, y),
        }
    }

    fn integer(&mut self, ty: Type, depth: u32) -> Value {
        use IntOp::*;
        let (x, y) = self.pair(ty, depth);
        let op = match self.rng.u32(..40) {
            0 => return self.b.unary(self.pick(&[UnaryOp::CountOnes, UnaryOp::LeadingZeros, UnaryOp::ReverseBits]), x),
            1..=8 => self.pick(&[MulHighS, MulHighU, DivS, DivU, RemS, RemU, MinS, MinU, MaxS, MaxU]),
            _ => self.pick(&[Add, Add, Add, Sub, Mul, And, And, Or, Xor, Shl, Shl, ShrS, ShrU]),
        };
        if self.rng.u32(..6) == 0 { self.b.int(op, y, x) } else { self.b.int(op, x, y) }
    }

    /// 64-bit arithmetic as a 32-bit machine does it, now and then with a wrong part.
    fn halves(&mut self, depth: u32) -> Value {
        let b = self.b;
        let [mut x, mut y] = [(); 2].map(|()| b.halves(self.value(I64, depth)));
        for half in x.iter_mut().chain(&mut y) {
            if self.rng.u32(..4) == 0 {
                *half = self.operand(I32);
            }
        }
        let flag = |p, q| b.resize_u(b.lt_u(p, q), I32);
        let (sum, condition) = (b.add(x[0], y[0]), self.operand(I1));
        let (low, high) = match self.rng.u32(..8) {
            0 => (sum, b.add(b.add(x[1], y[1]), flag(sum, self.pick(&[x[0], y[0], x[1]])))),
            1 => (b.sub(x[0], y[0]), b.sub(b.sub(x[1], y[1]), flag(x[0], y[0]))),
            2 => (b.select(condition, x[0], y[0]), b.select(condition, x[1], y[1])),
            3 => (b.mul(x[0], y[0]), b.int(self.pick(&[IntOp::MulHighS, IntOp::MulHighU]), x[0], y[0])),
            4 => (x[0], b.int(self.pick(&[IntOp::And, IntOp::Xor, IntOp::ShrS]), x[1], self.constant(I32))),
            5 => {
                let count = self.rng.u32(..4);
                let wide = if self.rng.bool() { b.resize_s(x[0], I64) } else { b.resize_u(x[0], I64) };
                (b.shl(x[0], count), b.halves(b.shl(wide, self.pick(&[count, count, 2])))[1])
            }
            6 => (sum, b.sub(x[1], b.sub(flag(x[0], y[0]), flag(sum, y[0])))),
            _ => (b.get(self.vars[0]), b.get(self.vars[1])),
        };
        b.join_halves(low, high)
    }

    fn float(&mut self, ty: Type, depth: u32) -> Value {
        use FloatOp::*;
        let rounding = self.pick(&ROUNDINGS);
        let (how, from) = match self.rng.u32(..12) {
            0 => (Convert::Float(rounding), if ty == F32 { F64 } else { F32 }),
            1 => (Convert::SignedToFloat(rounding), self.pick(&[I32, I64])),
            2 => (Convert::UnsignedToFloat(rounding), self.pick(&[I32, I64])),
            3 => (Convert::Bitcast, ty.as_int()),
            _ => {
                let op = self.pick(&[Add, Sub, Mul, Div, Fma, Neg, Neg, Abs, Min, Round, Identity]);
                let ((x, y), z) = (self.pair(ty, depth), self.operand(ty));
                let mode = FloatMode { rounding, flush: self.rng.u32(..4) == 0, fusable: false };
                return self.b.float(op, mode, &[x, y, z][..op.arity()]);
            }
        };
        self.b.pure(Op::Convert(how, ty), &[self.value(from, depth)], ty)
    }
}
