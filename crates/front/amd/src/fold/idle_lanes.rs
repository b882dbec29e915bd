//! Drops the selects that keep a register's old value in lanes that never read it again.
//!
//! ```text
//! v = select exec, new, old; store if exec: v   =>   store if exec: new
//! ```
//!
//! This is liveness for each lane: a value is *needed* in the lanes where a formula over the function's conditions holds.
//! A store needs its operands where its predicate holds, and a select needs each side where it picks that side. Formulas
//! flow backwards, and an edge replaces the parameters in them by its arguments, so the masks of loops and of nested
//! branches need no rules of their own. A formula that is cut short only grows, so a use changes only in lanes that do
//! not need it.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Block, Def, Func, Function, Inst, IntOp, Op, SecondaryMap, Substitution, Type, Value};
use rustc_hash::FxHashMap;

use super::conditions::Conditions;
use super::formula::Formula;

/// Makes each use of a select take one side, if it needs only lanes that pick that side.
pub fn bypass_selects(function: &mut Function, is_lanewise: &dyn Fn(Func) -> bool) {
    let cfg = Cfg::new(function);
    let mut analysis = Analysis::new(function, &cfg, is_lanewise);
    analysis.replacements = Some(Replacements::default());
    cfg.order().iter().for_each(|&block| _ = analysis.visit(block));
    let Some(Replacements { uses, values }) = analysis.replacements else { return };
    if analysis.conditions.formulas.is_exhausted() {
        return;
    }
    for (place, value) in uses {
        let old = *place.slot(function);
        *place.slot(function) = value.unwrap_or_else(|| function.uninit(function.ty(old)));
    }
    values.apply(function);
}

/// The lanes in which each value is needed.
type Needs = FxHashMap<Value, Formula>;

/// Where a value is used.
#[derive(Clone, Copy)]
enum Use {
    Argument(Inst, usize),
    /// A block, one of its edges, and an argument of that.
    Edge(Block, usize, usize),
}

impl Use {
    fn slot(self, function: &mut Function) -> &mut Value {
        match self {
            Self::Argument(inst, index) => &mut function.insts[inst].args[index],
            Self::Edge(block, edge, index) => &mut function.blocks[block].terminator.edges_mut()[edge].args[index],
        }
    }
}

pub struct Analysis<'a> {
    function: &'a Function,
    is_lanewise: &'a dyn Fn(Func) -> bool,
    pub conditions: Conditions,
    /// What each block needs of its parameters and of earlier values.
    on_entry: SecondaryMap<Block, Needs>,
    /// Collected once the analysis has converged.
    replacements: Option<Replacements>,
}

#[derive(Default)]
struct Replacements {
    /// `None` stands for an uninitialised value.
    uses: Vec<(Use, Option<Value>)>,
    /// A use in a loop knows its lanes only as a parameter. Where the value is defined, they are known for all uses.
    values: Substitution,
}

impl<'a> Analysis<'a> {
    pub fn new(function: &'a Function, cfg: &Cfg, is_lanewise: &'a dyn Fn(Func) -> bool) -> Self {
        let conditions = Conditions::new(function, cfg);
        let mut analysis =
            Self { function, is_lanewise, conditions, on_entry: SecondaryMap::new(), replacements: None };
        let mut is_stale = SecondaryMap::<Block, bool>::with_default(true);
        while cfg.order().iter().any(|&block| is_stale[block]) && !analysis.conditions.formulas.is_exhausted() {
            analysis.conditions.formulas.spend(cfg.order().len());
            for &block in cfg.order().iter().rev() {
                if std::mem::take(&mut is_stale[block]) && analysis.visit(block) {
                    cfg.predecessors(block).iter().for_each(|&from| is_stale[from] = true);
                }
            }
        }
        analysis
    }

    /// Works back through a block, and says whether it needs more than it did.
    fn visit(&mut self, block: Block) -> bool {
        if self.conditions.formulas.is_exhausted() {
            return false;
        }
        let (data, mut needs) = (&self.function.blocks[block], Needs::default());
        for index in 0..data.terminator.edges().len() {
            self.visit_edge(block, index, &mut needs);
        }
        if data.terminator.edges().is_empty() {
            needs.extend(data.terminator.uses().map(|value| (value, Formula::TRUE)));
        }
        needs.extend(data.terminator.condition().map(|value| (value, Formula::TRUE)));
        data.insts.iter().rev().for_each(|&inst| self.visit_inst(inst, &mut needs));

        let after_params = self.conditions.atoms[block].after_params;
        let (formulas, mut changed) = (&mut self.conditions.formulas, false);
        formulas.spend(needs.len() / 8 + data.insts.len());
        for (value, need) in needs {
            let known = self.on_entry[block].entry(value).or_default();
            let need = formulas.or(*known, need);
            let need = formulas.forget(need, after_params);
            changed |= std::mem::replace(known, need) != need;
        }
        changed
    }

    /// What is needed after an edge, of its target's parameters and of earlier values, as formulas from before it.
    pub fn after_edge(&mut self, block: Block, index: usize) -> Needs {
        let function = self.function;
        let terminator = &function.blocks[block].terminator;
        let edge = &terminator.edges()[index];
        let fact = self.conditions.on_edge(function, terminator, index);
        let passed = edge.args.iter().filter(|&&arg| function.ty(arg) == Type::I1);
        let passed: Vec<Formula> = passed.map(|&arg| self.conditions.of(function, arg)).collect();
        let (first, mut done) = (self.conditions.atoms[edge.block].start, FxHashMap::default());

        let mut later = self.on_entry[edge.block].clone();
        for need in later.values_mut() {
            let substituted = self.conditions.formulas.substitute(*need, first, &passed, &mut done);
            *need = self.conditions.formulas.and(fact, substituted);
        }
        later
    }

    fn visit_edge(&mut self, block: Block, index: usize, needs: &mut Needs) {
        let (function, mut later) = (self.function, self.after_edge(block, index));
        let edge = &function.blocks[block].terminator.edges()[index];
        for (position, (param, &arg)) in function.blocks[edge.block].params.iter().zip(&edge.args).enumerate() {
            let need = later.remove(param).unwrap_or_default();
            self.record(Use::Edge(block, index, position), arg, need, needs);
        }
        later.into_iter().for_each(|(value, need)| self.add(value, need, needs));
    }

    fn visit_inst(&mut self, inst: Inst, needs: &mut Needs) {
        let (function, data) = (self.function, &self.function.insts[inst]);
        let mut need = Formula::FALSE;
        for result in &data.results {
            let of_result = needs.remove(result).unwrap_or_default();
            let of_result = self.conditions.formulas.forget(of_result, self.conditions.later_atoms[*result]);
            need = self.conditions.formulas.or(need, of_result);
        }
        if let (&[result], Some(_)) = (&data.results[..], &self.replacements) {
            let simpler = self.bypass(result, need);
            self.replacements.iter_mut().for_each(|all| all.values.insert(result, simpler));
        }
        // The first operand may be a condition that decides where the others are needed.
        let Some(first) = data.args.first().map(|&first| self.conditions.of(function, first)) else { return };
        for (index, &arg) in data.args.iter().enumerate() {
            let formulas = &mut self.conditions.formulas;
            let need = match (data.op, index) {
                (Op::Select, 1) => formulas.and(need, first),
                (Op::Select, 2) => formulas.choose(first, Formula::FALSE, need),
                (Op::Int(IntOp::And), 1) if function.ty(arg) == Type::I1 => formulas.and(need, first),
                (Op::Call(callee), _) if (self.is_lanewise)(callee) => need,
                (op, _) if op.is_pure() => need,
                (op, 1..) if op.is_predicated() => first,
                _ => Formula::TRUE,
            };
            self.record(Use::Argument(inst, index), arg, need, needs);
        }
    }

    fn add(&mut self, value: Value, need: Formula, needs: &mut Needs) {
        if need != Formula::FALSE && matches!(self.function.def(value), Def::Result(_) | Def::Param(_)) {
            let known = needs.entry(value).or_default();
            let both = self.conditions.formulas.or(*known, need);
            *known = self.conditions.formulas.forget(both, u32::MAX);
        }
    }

    fn record(&mut self, place: Use, value: Value, need: Formula, needs: &mut Needs) {
        self.add(value, need, needs);
        if self.replacements.is_some() {
            let simpler = (need != Formula::FALSE).then(|| self.bypass(value, need));
            self.replacements
                .iter_mut()
                .filter(|_| simpler != Some(value))
                .for_each(|all| all.uses.push((place, simpler)));
        }
    }

    /// The earliest value that equals `value` in the lanes where `need` holds.
    fn bypass(&mut self, mut value: Value, need: Formula) -> Value {
        while let Some(inst) = self.function.producer(value).filter(|_| !self.conditions.formulas.is_exhausted()) {
            let (condition, if_true, if_false) = match (inst.op, &inst.args[..]) {
                (Op::Select, &[condition, if_true, if_false]) => (condition, if_true, Some(if_false)),
                (Op::Int(IntOp::And), &[guard, other]) if self.function.ty(value) == Type::I1 => (guard, other, None),
                _ => break,
            };
            let (condition, formulas) = (self.conditions.of(self.function, condition), &mut self.conditions.formulas);
            formulas.spend(1);
            value = match if_false {
                _ if formulas.implies(need, condition) => if_true,
                Some(if_false) if formulas.and(need, condition) == Formula::FALSE => if_false,
                _ => break,
            };
        }
        value
    }
}
