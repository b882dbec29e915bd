//! Finds the parameter or variable that each global address is an offset from.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Def, Function, Global, IntOp, Op, SecondaryMap, Space, Type, Value, View};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Param(usize),
    Variable(Global),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Number,
    OffsetFrom(Root),
    Unknown,
}

pub struct Roots {
    /// A value has none while nothing but uninitialised values reaches it.
    origins: SecondaryMap<Value, Option<Origin>>,
    accessed: FxHashSet<Root>,
    /// The roots that are used for more than loading.
    escaping: FxHashSet<Root>,
}

impl Roots {
    pub fn new(function: &Function) -> Self {
        let mut roots = Self { origins: SecondaryMap::new(), accessed: <_>::default(), escaping: <_>::default() };
        for (index, &param) in function.params().iter().enumerate() {
            let is_wide = function.ty(param) == Type::I64;
            roots.origins[param] = Some(if is_wide { Origin::OffsetFrom(Root::Param(index)) } else { Origin::Number });
        }
        let cfg = Cfg::new(function);
        while roots.propagate(function, &cfg) {}
        roots.classify_uses(function, &cfg);
        roots
    }

    pub fn of(&self, value: Value) -> Option<Root> {
        if let Some(Origin::OffsetFrom(root)) = self.origins[value] { Some(root) } else { None }
    }

    /// Whether some access is at an offset from it, which makes it an address.
    pub fn is_accessed(&self, root: Root) -> bool {
        self.accessed.contains(&root)
    }

    /// Whether it is only ever loaded from, so that it may lie in any space.
    pub fn is_only_read(&self, root: Root) -> bool {
        !self.escaping.contains(&root)
    }

    /// Says whether anything changed.
    fn propagate(&mut self, function: &Function, cfg: &Cfg) -> bool {
        let mut changed = false;
        for &block in cfg.order() {
            for inst in function.insts_of(block) {
                let of = |value| self.origin(function, value);
                let origin = match inst.view() {
                    _ if inst.results.first().is_none_or(|&it| function.ty(it) != Type::I64) => Some(Origin::Number),
                    View::Nullary(Op::GlobalAddress(global)) => Some(Origin::OffsetFrom(Root::Variable(global))),
                    View::Select { if_true, if_false, .. } => either(of(if_true), of(if_false)),
                    View::Int(op @ (IntOp::Add | IntOp::Sub), a, b) => {
                        of(a).zip(of(b)).map(|operands| match operands {
                            (base, Origin::Number) => base,
                            (Origin::Number, base) if op == IntOp::Add => base,
                            _ => Origin::Unknown,
                        })
                    }
                    _ => Some(if inst.op.is_pure() { Origin::Number } else { Origin::Unknown }),
                };
                inst.results.iter().for_each(|&result| changed |= self.widen(result, origin));
            }
            for edge in function.blocks[block].terminator.edges() {
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    changed |= self.widen(param, self.origin(function, arg));
                }
            }
        }
        changed
    }

    fn origin(&self, function: &Function, value: Value) -> Option<Origin> {
        if let Def::Const(_) = function.def(value) { Some(Origin::Number) } else { self.origins[value] }
    }

    fn widen(&mut self, value: Value, origin: Option<Origin>) -> bool {
        let widened = either(self.origins[value], origin);
        std::mem::replace(&mut self.origins[value], widened) != widened
    }

    fn classify_uses(&mut self, function: &Function, cfg: &Cfg) {
        for inst in function.instructions() {
            for &arg in &inst.args {
                let Some(root) = self.of(arg) else { continue };
                let is_address = inst.memory().is_some_and(|it| it.address == arg && it.access.space == Space::Global);
                let is_read = is_address && matches!(inst.op, Op::Load(access) if !access.order.communicates());
                self.accessed.extend(is_address.then_some(root));
                if !is_read && inst.results.first().is_none_or(|&result| self.of(result) != Some(root)) {
                    self.escaping.insert(root);
                }
            }
        }
        for edge in cfg.order().iter().flat_map(|&block| function.blocks[block].terminator.edges()) {
            for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                self.escaping.extend(self.of(arg).filter(|&root| self.of(param) != Some(root)));
            }
        }
    }
}

fn either(a: Option<Origin>, b: Option<Origin>) -> Option<Origin> {
    match (a, b) {
        (Some(a), Some(b)) if a != b => Some(Origin::Unknown),
        _ => a.or(b),
    }
}
