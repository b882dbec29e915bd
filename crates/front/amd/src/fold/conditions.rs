//! Merges equal conditions, which shows where `exec` is restored to what it was before.
//!
//! ```text
//! exec2 = (exec & c) | (exec & !c)   =>   exec2 = exec
//! ```
//!
//! Each `i1` gets a Boolean formula in a canonical form, over atoms that stand for all other conditions. Values with one
//! formula are equal whatever the atoms are, so a dominating one may replace the rest. If the work budget runs out,
//! nothing changes.

use crosswarp_analysis::{Cfg, Dominators};
use crosswarp_ir::{Block, Def, Function, IntOp, SecondaryMap, Substitution, Terminator, Type, Value, View};
use rustc_hash::FxHashMap;

use super::formula::{Atom, Formula, Formulas};
use super::tidy;
use crate::words;

/// The work allowed for each instruction. Real code takes a small part of it, and other code stays unfolded.
const STEPS_PER_INSTRUCTION: usize = 200;
/// Each round sees through one more level of nested loops and branches.
const MAX_ROUNDS: usize = 8;

/// Replaces each condition by a constant or an earlier condition that it always equals.
pub fn merge_equal(function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let cfg = Cfg::new(function);
        let (conditions, dominators) = (Conditions::new(function, &cfg), Dominators::new(&cfg));
        let mut earlier = FxHashMap::<Formula, (Option<Block>, Value)>::default();
        for (formula, bit) in [(Formula::FALSE, 0), (Formula::TRUE, 1)] {
            earlier.insert(formula, (None, function.constant(Type::I1, bit)));
        }
        let (mut substitution, mut changed) = (Substitution::default(), false);
        for &block in dominators.preorder() {
            for value in function.definitions(block).filter(|&value| function.ty(value) == Type::I1) {
                let formula = conditions.of(function, value);
                match earlier.get(&formula) {
                    Some(&(home, equal)) if home.is_none_or(|home| dominators.dominates(home, block)) => {
                        substitution.insert(value, equal);
                        changed = true;
                    }
                    _ => drop(earlier.insert(formula, (Some(block), value))),
                }
            }
        }
        if !changed || conditions.formulas.is_exhausted() {
            return;
        }
        substitution.apply(function);
        tidy(function);
    }
}

pub struct Conditions {
    pub formulas: Formulas,
    values: SecondaryMap<Value, Formula>,
    /// What an uninitialised condition stands for. Nothing is known of it.
    unknown: Formula,
    pub atoms: SecondaryMap<Block, Atoms>,
    /// For each parameter and result, the first atom that is defined after it. An `i1` has the one before.
    pub later_atoms: SecondaryMap<Value, Atom>,
}

/// Where a block's atoms start, where those of its parameters end, and where all of them end.
#[derive(Clone, Copy, Default)]
pub struct Atoms {
    pub start: Atom,
    pub after_params: Atom,
    end: Atom,
}

/// The atoms from 1 to this stand for what an edge passes to a block's first `i1` parameters.
const PASSED: Atom = 8;

impl Conditions {
    /// The parameters of a block are not independent. In a loop, the lanes that go on and those that are done add up
    /// to the lanes that entered. So each block has a *relation*, which holds for all that its edges pass, and its
    /// parameters get formulas that can take only such values.
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let size = function.size();
        let mut formulas = Formulas::new((size + 1000) * STEPS_PER_INSTRUCTION);
        let mut conditions = Self {
            unknown: formulas.atom(PASSED + 1),
            formulas,
            values: SecondaryMap::new(),
            atoms: SecondaryMap::new(),
            later_atoms: SecondaryMap::new(),
        };
        conditions.number_atoms(function, cfg);
        let (dominators, mut relations) = (Dominators::new(cfg), SecondaryMap::<Block, Formula>::new());
        let mut has_converged = false;
        while !has_converged && !conditions.formulas.is_exhausted() {
            has_converged = true;
            conditions.formulas.spend(size);
            for &block in cfg.order() {
                conditions.visit(
                    function,
                    block,
                    if block == Function::ENTRY { Formula::TRUE } else { relations[block] },
                );
                for edge in function.blocks[block].terminator.edges() {
                    let outer = dominators.parent(edge.block).map_or(0, |parent| conditions.atoms[parent].end);
                    let relation = conditions.widened(function, relations[edge.block], &edge.args, outer);
                    let has_grown = std::mem::replace(&mut relations[edge.block], relation) != relation;
                    has_converged &= !has_grown || cfg.position(edge.block) > cfg.position(block);
                }
            }
        }
        conditions
    }

    fn number_atoms(&mut self, function: &Function, cfg: &Cfg) {
        let mut next = PASSED + 2;
        for &block in cfg.order() {
            let (data, start) = (&function.blocks[block], next);
            for value in function.definitions(block) {
                next += u32::from(function.ty(value) == Type::I1);
                self.later_atoms[value] = next;
            }
            let after_params = data.params.last().map_or(start, |&last| self.later_atoms[last]);
            self.atoms[block] = Atoms { start, after_params, end: next };
        }
    }

    fn visit(&mut self, function: &Function, block: Block, mut relation: Formula) {
        let params = function.blocks[block].params.iter().filter(|&&param| function.ty(param) == Type::I1).count();
        let related = PASSED.min(params as Atom);
        for (passed, value) in (1..).zip(function.definitions(block).filter(|&value| function.ty(value) == Type::I1)) {
            let own = self.formulas.atom(self.later_atoms[value] - 1);
            let is_related = passed <= related && self.formulas.is_small(relation);
            let formula = if is_related {
                Some(self.allowed(relation, passed, related, own))
            } else {
                self.derive(function, value)
            };
            self.values[value] = formula.filter(|&formula| self.formulas.is_small(formula)).unwrap_or(own);
            if is_related {
                relation = self.formulas.given(relation, passed, self.values[value]);
            }
        }
    }

    /// `own`, wherever the relation leaves the atom `passed` a choice, whatever those after it up to `last` are.
    fn allowed(&mut self, relation: Formula, passed: Atom, last: Atom, own: Formula) -> Formula {
        let formulas = &mut self.formulas;
        let cases = |formulas: &mut Formulas, formula, atom| {
            [Formula::TRUE, Formula::FALSE].map(|bit| formulas.given(formula, atom, bit))
        };
        let possible = (passed + 1..=last).fold(relation, |relation, later| {
            let [high, low] = cases(formulas, relation, later);
            formulas.or(high, low)
        });
        let [may_hold, may_fail] = cases(formulas, possible, passed);
        let must_hold = formulas.not(may_fail);
        formulas.choose(own, may_hold, must_hold)
    }

    /// The relation, with what one more edge passes. It keeps only the atoms before `outer`.
    fn widened(&mut self, function: &Function, relation: Formula, args: &[Value], outer: Atom) -> Formula {
        let mut passes = Formula::TRUE;
        for (atom, &arg) in (1..=PASSED).zip(args.iter().filter(|&&arg| function.ty(arg) == Type::I1)) {
            let (atom, formula) = (self.formulas.atom(atom), self.of(function, arg));
            let differs = self.formulas.not(atom);
            let equal = self.formulas.choose(formula, atom, differs);
            passes = self.formulas.and(passes, equal);
        }
        let wider = self.formulas.or(relation, passes);
        self.formulas.forget(wider, outer)
    }

    pub fn of(&self, function: &Function, value: Value) -> Formula {
        match function.def(value) {
            Def::Const(0) => Formula::FALSE,
            Def::Const(_) => Formula::TRUE,
            Def::Uninit => self.unknown,
            _ => self.values[value],
        }
    }

    fn derive(&mut self, function: &Function, value: Value) -> Option<Formula> {
        let of = |value| self.of(function, value);
        let [condition, if_true, if_false] = match function.view(value)? {
            View::Int(IntOp::And, a, b) => [of(a), of(b), Formula::FALSE],
            View::Int(IntOp::Or, a, b) => [of(a), Formula::TRUE, of(b)],
            View::Int(IntOp::Xor, a, b) => {
                let (a, b) = (of(a), of(b));
                [a, self.formulas.not(b), b]
            }
            View::Select { condition, if_true, if_false } => [condition, if_true, if_false].map(of),
            _ => return None,
        };
        Some(self.formulas.choose(condition, if_true, if_false))
    }

    /// The value of a condition wherever `known` holds, if that decides it.
    pub fn decided(&mut self, function: &Function, known: Formula, value: Value) -> Option<bool> {
        let both = self.formulas.and(known, self.of(function, value));
        (both == known || both == Formula::FALSE).then_some(both == known)
    }

    /// What holds in every lane on an edge. A branch on a ballot has one edge on which no lane voted.
    pub fn on_edge(&mut self, function: &Function, terminator: &Terminator, index: usize) -> Formula {
        let empty = VoteBranch::of(function, terminator).filter(|branch| branch.empty_edge == index);
        empty.map_or(Formula::TRUE, |branch| self.formulas.not(self.of(function, branch.vote)))
    }
}

/// A branch on whether any lane votes.
#[derive(Clone, Copy)]
pub struct VoteBranch {
    pub vote: Value,
    /// The edge that is taken if none does.
    pub empty_edge: usize,
}

impl VoteBranch {
    pub fn of(function: &Function, terminator: &Terminator) -> Option<Self> {
        let Terminator::Branch(condition, _) = *terminator else { return None };
        let negated = words::with_constant(function, condition, IntOp::Xor, 1);
        let vote = words::any_vote(function, negated.unwrap_or(condition))?;
        Some(Self { vote, empty_edge: negated.is_none().into() })
    }
}
