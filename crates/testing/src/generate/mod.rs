//! Generating a kernel from a seed.
//!
//! A function is a tree of statements over a few variables, which it writes out at its end. `plan` settles the launch
//! and the memory; `values`, `control`, `memory`, `cooperation`, `calls` and `faults` each build one family of
//! statements. Results stay defined because every statement asks the [`Context`] what it may rely on.

mod calls;
mod control;
mod cooperation;
mod faults;
mod memory;
mod plan;
mod values;

use crosswarp_ir::{Block, Builder, Function, Kernel, Module, Type, Value, Var, ssa};
use fastrand::Rng;
use strum::{EnumIter, IntoEnumIterator};

use self::calls::Callee;
use self::plan::{Cells, Plan};
use crate::Case;

/// What a kernel may use beyond 32-bit arithmetic, branches, loops and global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum Feature {
    /// 8-bit and 16-bit integers.
    Narrow,
    /// 64-bit integers and floats.
    Wide,
    /// `f16` and `bf16`.
    Halves,
    /// Directed rounding and flushing.
    FloatModes,
    Switches,
    /// Threads that end early.
    Exits,
    Irreducible,
    Shared,
    Private,
    Generic,
    Atomics,
    Barriers,
    /// Barriers on both sides of a divergent branch.
    DivergentBarriers,
    NamedBarriers,
    Collectives,
    /// Collectives that meet across the sides of a divergent branch.
    DivergentCollectives,
    /// Exchange through shared memory with no barrier.
    LockStep,
    /// Spin locks and compare-and-exchange loops.
    Locks,
    Calls,
    IndirectCalls,
    Recursion,
    /// Printing and the heap.
    Services,
    /// Subgroups of 1 or 64, and padded ones.
    OtherSubgroups,
    /// In lock-step, several lanes write one cell at once, so that their order shows.
    LaneOrder,
}

/// All that decides a case.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub seed: u64,
    pub features: Vec<Feature>,
    /// Whether one thread may fault.
    pub may_fault: bool,
    omitted: Vec<u64>,
}

impl Recipe {
    /// Most seeds get few features, so that the plain paths of a compiler are tested too.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let share = pick(&mut rng, &[0.05, 0.15, 0.15, 0.3, 0.3, 0.7]);
        let features = Feature::iter().filter(|_| rng.f32() < share).collect();
        Self { seed, features, may_fault: false, omitted: Vec::new() }
    }

    pub fn generate(&self) -> Case {
        let mut rng = Rng::with_seed(self.seed);
        let mut module = Module::default();
        let plan = Plan::new(self, &mut rng, &mut module);
        let mut statements = Vec::new();
        let callees = calls::generate(&plan, &mut rng, &mut module, &mut statements);

        let mut function = Function::new("main", &plan.param_types(), &[]);
        let builder = Builder::new(&mut function);
        let mut generator = Generator::new(&builder, &plan, &callees, rng.fork());
        generator.kernel();
        statements.splice(0..0, generator.statements);
        ssa::promote(&mut function);

        let kernel = Kernel::new("main", module.functions.push(function), plan.params.clone());
        module.kernels.push(Kernel {
            subgroup_size: plan.subgroup_size,
            pads_subgroups: plan.pads_subgroups,
            promises_lock_step: plan.has(Feature::LockStep),
            ..kernel
        });
        let Plan { launch, arguments, buffers, .. } = plan;
        Case { recipe: self.clone(), module, launch, arguments, buffers, statements }
    }

    /// The same kernel less one statement.
    pub(crate) fn without(&self, statement: u64) -> Self {
        Self { omitted: [&self.omitted[..], &[statement]].concat(), ..self.clone() }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// What holds where a statement stands.
#[derive(Clone, Copy)]
struct Context {
    /// Every thread of the group that has not ended comes here, equally often.
    together: bool,
    /// The IR says which lanes are converged here.
    settled: bool,
    /// How many statements are around this one, a callee counting as one.
    depth: u32,
    /// A bound on how often one call of the function comes here.
    iterations: u32,
    innermost_loop: Option<LoopExits>,
    outer_loop: Option<LoopExits>,
}

#[derive(Clone, Copy)]
struct LoopExits {
    latch: Block,
    after: Block,
    /// The body counts on being [`Context::together`], so only the whole group may leave it.
    together: bool,
}

/// Builds one function.
struct Generator<'a, 'f> {
    b: &'a Builder<'f>,
    plan: &'a Plan<'a>,
    callees: &'a [Callee],
    /// The function being built, unless it is the kernel's.
    callee: Option<&'a Callee>,
    rng: Rng,
    context: Context,
    vars: Vec<(Var, Type)>,
    /// An `i32` that values are mixed into, so that they matter even if they are overwritten.
    digest: Var,
    /// The counters of the loops around, with their bounds, and whether the whole group shares them.
    counters: Vec<(Value, u32, bool)>,
    /// The memory that each thread has cells of its own in.
    owned: Vec<Cells>,
    lock_step_sites: usize,
    statements: Vec<u64>,
}

type Statement<'a, 'f> = fn(&mut Generator<'a, 'f>);

impl<'a, 'f> Generator<'a, 'f> {
    fn new(b: &'a Builder<'f>, plan: &'a Plan<'a>, callees: &'a [Callee], rng: Rng) -> Self {
        let context =
            Context { together: true, settled: true, depth: 0, iterations: 1, innermost_loop: None, outer_loop: None };
        let digest = b.add_var(Type::I32);
        b.set(digest, 0);
        Self {
            b,
            plan,
            callees,
            callee: None,
            rng,
            context,
            vars: Vec::new(),
            digest,
            counters: Vec::new(),
            owned: plan.owned.clone(),
            lock_step_sites: 0,
            statements: Vec::new(),
        }
    }

    fn kernel(&mut self) {
        self.initialise_shared();
        self.declare_locals();
        for _ in 0..self.rng.u32(3..14) {
            self.statement();
        }
        if self.plan.recipe.may_fault {
            self.fault();
        }
        self.observe_shared_totals();
        self.write_results();
        self.b.ret(&[]);
    }

    /// Each statement has random numbers of its own, so that leaving one out does not change the others.
    fn statement(&mut self) {
        let id = self.rng.u64(..);
        if self.plan.recipe.omitted.contains(&id) {
            return;
        }
        self.statements.push(id);
        let outer = std::mem::replace(&mut self.rng, Rng::with_seed(id));
        let choices = self.choices();
        let weighted: Vec<_> = choices.iter().flat_map(|&(weight, build)| std::iter::repeat_n(build, weight)).collect();
        pick(&mut self.rng, &weighted)(self);
        self.rng = outer;
    }

    /// The statements that may stand here, with their weights.
    fn choices(&self) -> Vec<(usize, Statement<'a, 'f>)> {
        use Feature::*;
        let Context { together, settled, depth, iterations, innermost_loop, .. } = self.context;
        let has = |feature| self.plan.has(feature);
        let (nests, in_kernel) = (depth < 4, self.callee.is_none());
        let repeats = nests && iterations * control::MAX_ITERATIONS <= if in_kernel { 125 } else { 5 };
        let all: [(bool, usize, Statement<'a, 'f>); _] = [
            (true, 8 + 2 * depth as usize, Self::assignment),
            (true, 3, Self::read_input),
            (true, 5, Self::access_own_cell),
            (nests, 5, Self::conditional),
            (repeats, 4, Self::counted_loop),
            (innermost_loop.is_some(), 4, Self::leave_loop),
            (true, 1, Self::idle_trap),
            (self.plan.recipe.may_fault, 1 + depth as usize, Self::fault),
            (has(Switches) && nests, 3, Self::switch),
            (has(Exits) && (in_kernel || !together), 2, Self::early_end),
            (has(Irreducible) && repeats, 3, Self::irreducible_loop),
            (has(Atomics), 3, Self::add_to_total),
            (has(Atomics), 2, Self::atomic_on_own_cell),
            (has(Barriers) && together, 7, Self::exchange),
            (has(DivergentBarriers) && together && nests, 5, Self::exchange_in_branches),
            (has(NamedBarriers) && together, 5, Self::named_barrier),
            (has(Collectives) && (settled || together), 7, Self::collective),
            (has(DivergentCollectives) && settled && in_kernel, 5, Self::collective_in_branches),
            (has(LockStep) && settled && in_kernel, 6, Self::lock_step_exchange),
            (has(Locks) && depth == 0, 6, Self::contend),
            (!self.callees.is_empty() && iterations <= 25, 5, Self::call),
            (has(Services) && iterations <= 5 && in_kernel, 2, Self::service),
        ];
        all.into_iter().filter(|choice| choice.0).map(|(_, weight, build)| (weight, build)).collect()
    }

    /// Builds something inside the current statement.
    fn inside(&mut self, context: Context, build: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, Context { depth: context.depth + 1, ..context });
        build(self);
        self.context = outer;
    }

    /// A few statements.
    fn body(&mut self) {
        for _ in 0..self.rng.u32(1..=5u32.saturating_sub(self.context.depth).max(2)) {
            self.statement();
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        pick(&mut self.rng, choices)
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }
}
