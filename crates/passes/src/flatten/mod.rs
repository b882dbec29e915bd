//! Makes one function without calls of a kernel and all that it calls, since no back end has calls.
//!
//! ```text
//! kernel: y = call f(x)            =>    kernel: y = add x, 1
//! f(a): return add a, 1
//! ```
//!
//! [`indirect`] makes all calls direct, [`inline`] copies callees as far as the [`budget`] allows, and [`dispatch`] runs
//! the calls that remain as a loop over a stack. Each keeps the order in which lanes run, as its page explains.

mod budget;
mod dispatch;
mod frame;
mod indirect;
mod inline;
mod regions;
mod stack;
mod waterfall;

use std::collections::BTreeMap;

use crosswarp_ir::{
    Builder, EntitySet, Func, Function, Kernel, KernelId, Module, Op, OrBug, PrimaryMap, SecondaryMap, Slot, SlotData,
    Sources, Space,
};

pub use self::budget::{InlineBudget, inline_cost};
use self::indirect::Lowering;
pub use self::inline::inline_calls;
use crate::{Facts, Pass, Pipeline, compact, promote_slots, simplify};

/// Inlining the only call of a function adds no code, but a long chain of them copies the same code again and again.
const MAX_MOVED: usize = 1_000_000;

/// Gives the kernel as a function with no calls and no function addresses, in which every thread ends with `Exit`.
///
/// Calls are inlined, callees first: all of them if the [budget](InlineBudget) allows, and else those of small
/// functions. The rest, and recursive functions, become a loop that keeps their frames on a stack in private memory.
pub fn flatten(module: &Module, kernel: KernelId, target: Target) -> Function {
    Pipeline::build(Pass::Flatten, || run(module, kernel, target))
}

/// What will run a flattened kernel.
#[derive(Clone, Copy)]
pub struct Target {
    /// The most that frames may take. A GPU reserves them for every thread that it can hold.
    pub stack_bytes: u32,
    /// Whether a branch that parts lanes becomes masks, so that all of its sides are visited. If not, it is a GPU, and the
    /// marks that wait for asynchronous stores stay.
    pub is_vector: bool,
    /// Whether other cores see its stores in order. If not, machine code that waits for its stores gets a fence there.
    pub keeps_order: bool,
}

impl Target {
    pub const CPU: Self = Self { stack_bytes: Space::PRIVATE_BYTES, is_vector: true, keeps_order: true };
}

fn run(module: &Module, kernel: KernelId, target: Target) -> Function {
    let Kernel { ref name, function: kernel, .. } = module.kernels[kernel];
    let graph = CallGraph::new(module, kernel, target);
    let input = graph.functions.iter().map(|(_, function)| inline_cost(function)).sum();
    let mut budgets = [InlineBudget::whole(input)].into_iter().chain(InlineBudget::partial(input));
    let fits = |program: &Program<'_>| program.cost_of_calls(kernel) <= input + InlineBudget::partial_growth(input);
    let fitting = budgets.find_map(|budget| Program::inline(&graph, budget).filter(fits));
    let program = fitting.or_else(|| Program::inline(&graph, InlineBudget::LEAST)).or_bug("the least budget is enough");
    let mut function = caller_of(module, kernel);
    inline_calls(&mut function, &module.sources, |func| {
        program.finished[func].as_ref().filter(|_| !graph.recursive.contains(func))
    });
    stack::remove_calls(&mut function, program, target, InlineBudget::dispatch_growth(input));
    function.name.clone_from(name);
    compact(&mut function);
    function
}

/// The functions that a kernel reaches.
#[derive(Default)]
struct CallGraph {
    sources: Sources,
    /// With direct calls only. Callees come before their callers, except where they recurse.
    functions: Vec<(Func, Function)>,
    /// The slots of all functions. Two inlined copies of a function never run at once, so they share theirs.
    slots: PrimaryMap<Slot, SlotData>,
    /// How many places call each function.
    sites: SecondaryMap<Func, u32>,
    /// At least one function of every cycle of calls.
    recursive: EntitySet<Func>,
}

impl CallGraph {
    fn new(module: &Module, kernel: Func, target: Target) -> Self {
        let (mut graph, mut lowering) =
            (Self { sources: module.sources.clone(), ..Self::default() }, Lowering::new(module, target));
        let (mut stack, mut open) = (Vec::new(), EntitySet::new());
        let mut called = Some(kernel);
        loop {
            match called {
                Some(func) => {
                    graph.sites[func] += 1;
                    if graph.sites[func] == 1 {
                        let mut function = lowering.function(func);
                        let own = std::mem::take(&mut function.slots);
                        inline::append_slots(&mut graph.slots, &own, function.insts.values_mut());
                        open.insert(func);
                        stack.push((func, callees(&function).into_iter(), function));
                    } else if open.contains(func) {
                        graph.recursive.insert(func);
                    }
                }
                None => graph.functions.extend(stack.pop().map(|(func, _, function)| {
                    open.remove(func);
                    (func, function)
                })),
            }
            let Some((_, pending, _)) = stack.last_mut() else { return graph };
            called = pending.next();
        }
    }
}

/// One attempt at inlining.
struct Program<'g> {
    graph: &'g CallGraph,
    /// Functions whose calls have been inlined as far as they will be.
    finished: SecondaryMap<Func, Option<Function>>,
    costs: SecondaryMap<Func, usize>,
    slots: PrimaryMap<Slot, SlotData>,
}

impl<'g> Program<'g> {
    /// Gives `None` as soon as the budget is not enough.
    fn inline(graph: &'g CallGraph, budget: InlineBudget) -> Option<Self> {
        let mut program =
            Self { graph, finished: SecondaryMap::new(), costs: SecondaryMap::new(), slots: graph.slots.clone() };
        let (mut growth, mut moved, mut fits) = (0, 0, true);
        for (func, original) in &graph.functions {
            let (mut function, mut cost) = (original.clone(), inline_cost(original));
            inline_calls(&mut function, &graph.sources, |callee| {
                let added = program.costs[callee];
                let is_tiny = added <= budget::TINY;
                let is_moved = graph.sites[callee] == 1;
                let is_too_large = if is_moved { moved + added > MAX_MOVED } else { added > budget.callee };
                if graph.recursive.contains(callee) || is_too_large && !is_tiny {
                    return None;
                }
                cost += added;
                if is_moved {
                    moved += added;
                } else {
                    growth += added;
                    fits &= is_tiny || growth <= budget.growth && cost <= budget.caller;
                }
                program.finished[callee].as_ref().filter(|_| fits)
            });
            if !fits {
                return None;
            }
            // A function with one caller is cleaned as part of it.
            if graph.sites[*func] > 1 {
                std::mem::swap(&mut function.slots, &mut program.slots);
                promote_slots(&mut function);
                simplify(&mut function, &Facts::default());
                std::mem::swap(&mut function.slots, &mut program.slots);
            }
            program.costs[*func] = inline_cost(&function);
            program.finished[*func] = Some(function);
        }
        Some(program)
    }

    /// The functions that calls of `first` reach, those too.
    fn reached(&self, first: &[Func]) -> BTreeMap<Func, &Function> {
        let (mut reached, mut pending) = (BTreeMap::new(), first.to_vec());
        while let Some(func) = pending.pop() {
            if let Some(function) = &self.finished[func]
                && reached.insert(func, function).is_none()
            {
                pending.extend(callees(function));
            }
        }
        reached
    }

    /// The cost of the functions that `func` still calls, at any depth.
    fn cost_of_calls(&self, func: Func) -> usize {
        let called = self.finished[func].as_ref().map(callees).unwrap_or_default();
        self.reached(&called).into_keys().map(|func| self.costs[func]).sum()
    }
}

fn callees(function: &Function) -> Vec<Func> {
    let callee = |op| if let Op::Call(callee) = op { Some(callee) } else { None };
    function.instructions().filter_map(|inst| callee(inst.op)).collect()
}

/// A root of our own, since a kernel's function may be called like any other.
fn caller_of(module: &Module, kernel: Func) -> Function {
    let callee = &module.functions[kernel];
    let mut function = Function::new(&callee.name, &callee.types(callee.params()), &[]);
    let args = function.params().to_vec();
    Builder::new(&mut function).emit(Op::Call(kernel), &args, &callee.returns);
    function
}
