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
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Target;

/// The types of the parameters and of the results.
type Signature = (Vec<Type>, Vec<Type>);

/// Adds a *dispatcher* to the module's functions for each signature that is called through a pointer. It takes the
/// pointer first, and calls the function that has this address.
pub(super) struct Lowering<'m> {
    module: &'m Module,
    target: Target,
    dispatchers: FxHashMap<Signature, Func>,
    signatures: Vec<Signature>,
    targets: Option<HashMap<Signature, Vec<Func>>>,
}

impl<'m> Lowering<'m> {
    pub(super) fn new(module: &'m Module, target: Target) -> Self {
        Self { module, target, dispatchers: FxHashMap::default(), signatures: Vec::new(), targets: None }
    }

    /// The function or dispatcher, with direct calls only, no needless marks, and constants for the addresses of functions.
    pub(super) fn function(&mut self, func: Func) -> Function {
        let Some(original) = self.module.functions.get(func) else {
            let signature = &self.signatures[func.index() - self.module.functions.len()];
            let targets = self.targets.get_or_insert_with(|| address_taken(self.module));
            return dispatcher(signature, targets.get(signature).map_or(&[], Vec::as_slice));
        };
        // Only a pointer that another kernel made leads here, or the kernel would have been refused.
        if !original.unsupported.is_empty() {
            let (params, returns) = signature(original);
            let mut function = Function::new(&original.name, &params, &returns);
            Builder::new(&mut function).trap(Trap::BadCodeAddress, true, func.address());
            return function;
        }
        let mut function = original.clone();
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
                let dispatcher = self.dispatcher_for((types(args), types(&inst.results)));
                let results = types(&inst.results);
                Some(b.emit(Op::Call(dispatcher), &inst.args, &results))
            }
            _ => None,
        });
        function
    }

    fn dispatcher_for(&mut self, signature: Signature) -> Func {
        *self.dispatchers.entry(signature).or_insert_with_key(|signature| {
            self.signatures.push(signature.clone());
            Func::new(self.module.functions.len() + self.signatures.len() - 1)
        })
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
