//! Whether a lane that a wave only carries through a branch or a loop would come out as it went in.

use std::collections::{BTreeMap, BTreeSet};

use crosswarp_analysis::Loops;
use crosswarp_ir::{Block, Edge, EntitySet, Func, Function, InstData, IntOp, Mark, Op, Type, Value, View};
use rustc_hash::FxHashMap;

use super::conditions::{Conditions, VoteBranch};
use super::formula::Formula;

/// What is known of a value in the idle lane, in terms of the moment at which it could have left.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// It is what this value was then, where the formula held.
    Same(Value, Formula),
    /// An `i1` that holds where the first formula did, and only where the second did.
    Between(Formula, Formula),
    Unknown,
}

/// Follows a lane that did not vote along every path that the wave may take.
pub struct IdleLane<'a> {
    function: &'a Function,
    loops: &'a Loops,
    conditions: &'a mut Conditions,
    is_lanewise: &'a dyn Fn(Func) -> bool,
    /// The edge that the lane is carried along, and the one that it would take.
    edges: [&'a Edge; 2],
    from: Block,
    is_idle: Formula,
    /// The values that have been defined since.
    states: FxHashMap<Value, State>,
    /// Blocks to visit, by their position among the loops.
    pending: BTreeSet<usize>,
    /// What back edges pass to the loops around the branch, by the position of the header.
    next_iterations: BTreeMap<usize, Vec<Vec<State>>>,
    entered: EntitySet<Block>,
}

impl<'a> IdleLane<'a> {
    pub fn new(
        function: &'a Function,
        loops: &'a Loops,
        conditions: &'a mut Conditions,
        is_lanewise: &'a dyn Fn(Func) -> bool,
        from: Block,
        branch: VoteBranch,
    ) -> Self {
        let terminator = &function.blocks[from].terminator;
        let edges = [1 - branch.empty_edge, branch.empty_edge].map(|index| &terminator.edges()[index]);
        let is_idle = conditions.on_edge(function, terminator, branch.empty_edge);
        let (states, pending, next_iterations, entered) = Default::default();
        Self {
            function,
            loops,
            conditions,
            is_lanewise,
            edges,
            from,
            is_idle,
            states,
            pending,
            next_iterations,
            entered,
        }
    }

    /// `needs` says what matters after the edge that the lane would take.
    pub fn may_skip(mut self, needs: &FxHashMap<Value, Formula>) -> bool {
        let ([carried, skip], function) = (self.edges, self.function);
        let params = &function.blocks[skip.block].params;
        self.follow(self.from, carried);
        let mut arrives = false;
        while let Some(block) = self.next_block() {
            if block == skip.block {
                arrives = true;
            } else if self.conditions.formulas.is_exhausted() || !self.stays_idle(block) {
                return false;
            }
        }
        !arrives
            || needs.iter().all(|(&value, &need)| {
                let position = params.iter().position(|&param| param == value);
                let skipping = self.before(position.map_or(value, |position| skip.args[position]));
                let carried = self.now(value);
                self.agree(carried, skipping, need)
            })
    }

    fn agree(&mut self, carried: State, skipping: State, need: Formula) -> bool {
        let formulas = &mut self.conditions.formulas;
        match (carried, skipping) {
            (State::Between(a, may_a), State::Between(b, _)) => {
                let [a, may_a, b] = [a, may_a, b].map(|formula| formulas.and(need, formula));
                a == b && may_a == b
            }
            (State::Same(a, within), State::Same(b, _)) if a == b => formulas.implies(need, within),
            _ => need == Formula::FALSE,
        }
    }

    /// Visits a block, and says whether the wave goes through it the same without the lane.
    fn stays_idle(&mut self, block: Block) -> bool {
        let (function, loops, data) = (self.function, self.loops, &self.function.blocks[block]);
        let goal = &function.blocks[self.edges[1].block];
        let goal_is_end = goal.insts.is_empty() && goal.terminator.edges().is_empty();
        // The lane waits at the goal only for those in earlier blocks of the same iteration of each loop.
        let is_awaited = loops.position(block) < loops.position(self.edges[1].block)
            && loops.headed_by(block).is_none_or(|inner| !loops.contains(inner, self.edges[1].block))
            && !data.terminator.edges().is_empty();
        self.conditions.formulas.spend(data.insts.len() / 4 + 1);
        if !(is_awaited || goal_is_end) || !data.insts.iter().all(|&inst| self.is_unaffected(&function.insts[inst])) {
            return false;
        }
        data.terminator.edges().iter().for_each(|edge| self.follow(block, edge));
        true
    }

    fn is_unaffected(&mut self, inst: &InstData) -> bool {
        let never = State::Between(Formula::FALSE, Formula::FALSE);
        let is_harmless = match inst.view() {
            View::Ballot { vote, .. } => self.now(vote) == never,
            // The lanes that go on make the same scalar load.
            View::Load(load) if self.function.bits_of(load.predicate).is_some() => true,
            View::Call(callee, _) => (self.is_lanewise)(callee),
            View::Nullary(Op::Fence(..)) | View::Mark(Mark::Drained, _) => true,
            _ => inst.op.is_pure() || inst.predicate().is_some_and(|predicate| self.now(predicate) == never),
        };
        for &result in &inst.results {
            let state = self.result(inst, self.function.ty(result));
            self.record(result, state);
        }
        is_harmless
    }

    fn result(&mut self, inst: &InstData, ty: Type) -> State {
        let unknown = if ty == Type::I1 { State::Between(Formula::FALSE, self.is_idle) } else { State::Unknown };
        if inst.op != Op::Select && !(ty == Type::I1 && matches!(inst.op, Op::Int(_))) {
            return unknown;
        }
        let args: Vec<State> = inst.args.iter().map(|&arg| self.now(arg)).collect();
        let (formulas, all) = (&mut self.conditions.formulas, self.is_idle);
        match (inst.op, &args[..]) {
            (Op::Select, &[State::Between(_, Formula::FALSE), _, if_false]) => if_false,
            (Op::Select, &[State::Between(surely, _), if_true, _]) if surely == all => if_true,
            (Op::Select, &[State::Between(_, maybe), _, State::Same(value, within)]) => {
                State::Same(value, formulas.choose(maybe, Formula::FALSE, within))
            }
            (Op::Int(op), &[State::Between(a, may_a), State::Between(b, may_b)]) => match op {
                IntOp::And => State::Between(formulas.and(a, b), formulas.and(may_a, may_b)),
                IntOp::Or => State::Between(formulas.or(a, b), formulas.or(may_a, may_b)),
                _ => {
                    let mut one_only = |a, b, not_a, not_b| {
                        let only_b = formulas.choose(not_a, Formula::FALSE, b);
                        let only_a = formulas.choose(not_b, Formula::FALSE, a);
                        formulas.or(only_a, only_b)
                    };
                    State::Between(one_only(a, b, may_a, may_b), one_only(may_a, may_b, a, b))
                }
            },
            _ => unknown,
        }
    }

    fn before(&mut self, value: Value) -> State {
        if self.function.ty(value) != Type::I1 {
            return State::Same(value, Formula::TRUE);
        }
        let formula = self.conditions.of(self.function, value);
        let formula = self.conditions.formulas.and(self.is_idle, formula);
        State::Between(formula, formula)
    }

    fn now(&mut self, value: Value) -> State {
        self.states.get(&value).copied().unwrap_or_else(|| self.before(value))
    }

    /// Widens what is known of a value by one more case, and says whether that changed it.
    fn record(&mut self, value: Value, state: State) -> bool {
        let formulas = &mut self.conditions.formulas;
        let merged = match (self.states.get(&value).copied(), state) {
            (Some(State::Between(a, may_a)), State::Between(b, may_b)) => {
                State::Between(formulas.and(a, b), formulas.or(may_a, may_b))
            }
            (Some(State::Same(a, within)), State::Same(b, also)) if a == b => {
                State::Same(a, formulas.and(within, also))
            }
            (Some(_), _) => State::Unknown,
            (None, _) => state,
        };
        let merged = match merged {
            State::Between(a, b) if !(formulas.is_small(a) && formulas.is_small(b)) => {
                State::Between(Formula::FALSE, self.is_idle)
            }
            State::Same(_, within) if !formulas.is_small(within) => State::Unknown,
            small => small,
        };
        self.states.insert(value, merged) != Some(merged)
    }

    fn follow(&mut self, from: Block, edge: &Edge) {
        let passed = edge.args.iter().map(|&arg| self.now(arg)).collect();
        let [target, source, start] = [edge.block, from, self.from].map(|block| self.loops.position(block));
        if target <= start && target <= source {
            self.next_iterations.entry(target).or_default().push(passed);
        } else {
            // A change may reach later blocks through the values that they use, so only a back edge can end the search.
            let changed = self.enter(edge.block, passed);
            self.pending.extend((changed || target > source).then_some(target));
        }
    }

    /// Says whether the block is new, or gets anything new.
    fn enter(&mut self, block: Block, passed: Vec<State>) -> bool {
        let params = self.function.blocks[block].params.iter().zip(passed);
        params.fold(self.entered.insert(block), |changed, (&param, state)| self.record(param, state) | changed)
    }

    /// A loop around the branch defines values anew, so its next iteration waits until all that sees the old ones is done.
    fn next_block(&mut self) -> Option<Block> {
        while self.pending.is_empty() {
            let (header, arrivals) = self.next_iterations.pop_last()?;
            for passed in arrivals {
                let changed = self.enter(self.loops.order()[header], passed);
                self.pending.extend(changed.then_some(header));
            }
        }
        self.pending.pop_first().map(|position| self.loops.order()[position])
    }
}
