//! Turns calls through a pointer into direct calls.
//!
//! ```text
//! call_indirect p(x)               =>    if p == &f { call f(x) } else if p == &g { call g(x) } else { trap }
//! ```
//!
//! The candidates are the functions of that signature whose address the module takes. Any other address traps.

use std::collections::HashMap;

use crosswarp_ir::{
    Builder, EntityRef, Func, Function, Mark, Module, Op, Order, Queue, Scope, Symbol, Trap, Type, View,
};
use indexmap::IndexSet;
use itertools::Itertools;
use smallvec::smallvec;

use super::{Target, waterfall};

/// The types of the parameters and of the results.
type Signature = (Vec<Type>, Vec<Type>);

/// A function that is added after those of the module.
#[derive(PartialEq, Eq, Hash)]
enum Added {
    /// For each signature that is called through a pointer. It takes the pointer first, and calls the function that has this address.
    Dispatcher(Signature),
    /// For each function that makes a bulk copy.
    Waterfall(Func),
}

pub(super) struct Lowering<'m> {
    module: &'m Module,
    target: Target,
    added: IndexSet<Added>,
    targets: Option<HashMap<Signature, Vec<Func>>>,
}

impl<'m> Lowering<'m> {
    pub(super) fn new(module: &'m Module, target: Target) -> Self {
        Self { module, target, added: IndexSet::new(), targets: None }
    }

    /// The function, with direct calls only, no needless marks, and constants for the addresses of functions.
    pub(super) fn function(&mut self, func: Func) -> Function {
        let Some(original) = self.module.functions.get(func) else {
            return match &self.added[func.index() - self.module.functions.len()] {
                Added::Dispatcher(signature) => {
                    let targets = self.targets.get_or_insert_with(|| address_taken(self.module));
                    dispatcher(signature, targets.get(signature).map_or(&[], Vec::as_slice))
                }
                &Added::Waterfall(callee) => {
                    let (params, returns) = signature(&self.module.functions[callee]);
                    waterfall::around(callee, &params, &returns)
                }
            };
        };
        // Only a pointer that another kernel made leads here, or the kernel would have been refused.
        if !original.unsupported.is_empty() {
            let (params, returns) = signature(original);
            let mut function = Function::new(&original.name, &params, &returns);
            Builder::new(&mut function).trap(Trap::BadCodeAddress, true, func.address());
            return function;
        }
        let mut function = original.clone();
        if self.target.is_vector {
            self.make_copies_uniform(&mut function);
        }
        function.expand(|b, inst| match inst.view() {
            View::Nullary(Op::FunctionAddress(func)) => Some(smallvec![b.constant(Type::I64, func.address())]),
            // A GPU can complete a store late, and so needs the marks that wait for one.
            View::Mark(Mark::CommitQueue | Mark::AwaitQueue, &[queue, ..])
                if !self.target.is_vector && original.bits_of(queue) == Some(Queue::Stores as u64) =>
            {
                None
            }
            View::Mark(Mark::Drained, _) if !self.target.keeps_order => {
                Some(b.emit(Op::Fence(Order::Release, Scope::Device), &[], &[]))
            }
            View::Mark(_, args) => Some(args.iter().copied().take(inst.results.len()).collect()),
            View::CallIndirect { args, .. } => {
                let types = |values| b.function().types(values);
                let dispatcher = self.add(Added::Dispatcher((types(args), types(&inst.results))));
                let results = types(&inst.results);
                Some(b.emit(Op::Call(dispatcher), &inst.args, &results))
            }
            _ => None,
        });
        function
    }

    fn make_copies_uniform(&mut self, function: &mut Function) {
        for block in function.blocks.values() {
            let effects = block.insts.iter().copied().filter(|&inst| function.insts[inst].op.has_effect());
            for (mark, call) in effects.tuple_windows().collect_vec() {
                if let (Op::Mark(Mark::BulkCopy), Op::Call(callee)) = (function.insts[mark].op, function.insts[call].op)
                    && !signature(&self.module.functions[callee]).0.iter().any(|ty| ty.is_float())
                {
                    function.insts[call].op = Op::Call(self.add(Added::Waterfall(callee)));
                }
            }
        }
    }

    fn add(&mut self, function: Added) -> Func {
        Func::new(self.module.functions.len() + self.added.insert_full(function).0)
    }
}

fn signature(function: &Function) -> Signature {
    (function.types(function.params()), function.returns.clone())
}

/// The whole module counts, since one kernel may store a pointer that another calls.
fn address_taken(module: &Module) -> HashMap<Signature, Vec<Func>> {
    let relocations = module.globals.values().flat_map(|global| &global.relocations);
    let stored = |symbol| if let Symbol::Function(func) = symbol { Some(func) } else { None };
    let mut taken: Vec<Func> = relocations.filter_map(|relocation| stored(relocation.symbol)).collect();
    for function in module.functions.values() {
        let named = |op| if let Op::FunctionAddress(func) = op { Some(func) } else { None };
        taken.extend(function.instructions().filter_map(|inst| named(inst.op)));
    }
    taken.into_iter().sorted_unstable().dedup().into_group_map_by(|&func| signature(&module.functions[func]))
}

fn dispatcher((params, returns): &Signature, targets: &[Func]) -> Function {
    let mut function = Function::new("dispatch", &[&[Type::I64], params.as_slice()].concat(), returns);
    let (address, args) = (function.params()[0], function.params()[1..].to_vec());
    let b = Builder::new(&mut function);
    for &target in targets {
        let (found, next) = (b.add_block(), b.add_block());
        b.branch(b.eq(address, target.address()), found, next);
        b.switch_to(found);
        b.ret(&b.emit(Op::Call(target), &args, returns));
        b.switch_to(next);
    }
    b.trap(Trap::BadCodeAddress, true, address);
    function
}
