//! Known bits and bounds of every value, and which blocks can run.
//!
//! This is conditional constant propagation (Wegman and Zadeck) over a richer domain: loops start from what enters
//! them and widen until they settle, and a comparison narrows its operands in the blocks that it guards.

mod guards;
mod known;
mod transfer;

use crosswarp_ir::analysis::{Cfg, Dominators, Loops};
use crosswarp_ir::{Block, Def, Function, Op, SecondaryMap, Terminator, Type, Value};
use smallvec::SmallVec;

use self::guards::Guard;
pub use self::guards::negated_and_swapped;
pub use self::known::{Bounds, Known, low_bits};
pub use self::transfer::{exact_bounds, transfer};
use crate::Facts;

/// More guards on one value are ignored, so that a look-up takes constant time.
const MAX_GUARDS: usize = 8;
/// After a loop has been visited this often, nothing is known about its parameters.
const MAX_VISITS: u8 = 6;
/// Nor is anything about those of a loop inside this many others.
const MAX_NESTING: usize = 8;

/// What holds each time that a value is defined. An uninitialised value may be anything.
pub struct Ranges {
    known: SecondaryMap<Value, Option<Known>>,
    guards: SecondaryMap<Value, Vec<(Block, Guard)>>,
    reached: SecondaryMap<Block, bool>,
    pub dominators: Dominators,
}

impl Ranges {
    pub fn new(function: &Function, facts: &Facts) -> Self {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let known = SecondaryMap::with_capacity(function.value_count());
        let mut this = Self { known, guards: SecondaryMap::new(), reached: SecondaryMap::new(), dominators };
        this.collect_guards(function, &cfg);
        this.solve(function, facts, &loops);
        this
    }

    /// What holds wherever `value` is used.
    pub fn of(&self, function: &Function, value: Value) -> Known {
        match function.def(value) {
            Def::Const(bits) => Known::exactly(function.ty(value), bits),
            _ => self.known[value].unwrap_or_else(|| Known::any(function.ty(value))),
        }
    }

    /// What holds for `value` in `block`, given the branches that lead there.
    pub fn at(&self, function: &Function, value: Value, block: Block) -> Known {
        let guards = self.guards[value].iter().filter(|(guarded, _)| self.dominators.dominates(*guarded, block));
        guards.fold(self.of(function, value), |known, (_, guard)| guard.narrow(known, |other| self.of(function, other)))
    }

    /// What holds for the result of `op` on `args` in `block`.
    pub fn result(&self, function: &Function, facts: &Facts, op: Op, args: &[Value], ty: Type, block: Block) -> Known {
        if let Op::SlotAddress(slot) = op {
            return Known::with_bits(ty, low_bits(function.slots[slot].align.trailing_zeros()), 0);
        }
        let args: SmallVec<[Known; 3]> = args.iter().map(|&arg| self.at(function, arg, block)).collect();
        transfer(op, &args, ty, facts)
    }

    pub fn set(&mut self, value: Value, known: Known) {
        self.known[value] = Some(known);
    }

    fn collect_guards(&mut self, function: &Function, cfg: &Cfg) {
        for &block in cfg.order() {
            let Terminator::Branch(condition, edges) = &function.blocks[block].terminator else { continue };
            for (edge, truth) in edges.iter().zip([true, false]) {
                let entries = cfg.predecessors(edge.block).iter();
                let mut others = entries.filter(|&&from| from != block);
                if edges[0].block == edges[1].block
                    || self.dominators.dominates(edge.block, block)
                    || others.any(|&from| !self.dominators.dominates(edge.block, from))
                {
                    continue;
                }
                for (value, guard) in guards::implied(function, *condition, truth) {
                    if self.guards[value].len() < MAX_GUARDS {
                        self.guards[value].push((edge.block, guard));
                    }
                }
            }
        }
    }

    fn solve(&mut self, function: &Function, facts: &Facts, loops: &Loops) {
        let mut visits = SecondaryMap::<Block, u8>::new();
        let deep = loops
            .loops
            .values()
            .map(|data| data.header)
            .filter(|&header| loops.around(header).nth(MAX_NESTING).is_some());
        deep.chain(loops.irreducible_edges().iter().map(|&(_, to)| to)).for_each(|block| visits[block] = MAX_VISITS);
        self.reached[Function::ENTRY] = true;
        let mut position = 0;
        while let Some(&block) = loops.order().get(position) {
            position += 1;
            if !self.reached[block] {
                continue;
            }
            let data = &function.blocks[block];
            for inst in function.insts_of(block).filter(|inst| inst.op.is_pure()) {
                let result = inst.result();
                self.set(result, self.result(function, facts, inst.op, &inst.args, function.ty(result), block));
            }
            let condition = data.terminator.condition().map(|condition| self.at(function, condition, block));
            for index in possible_edges(&data.terminator, condition) {
                let target = data.terminator.edges()[index].block;
                let backwards = loops.position(target) <= loops.position(block);
                if self.follow(function, block, index, visits[target], backwards) && backwards {
                    visits[target] = visits[target].saturating_add(1);
                    position = position.min(loops.position(target));
                }
            }
        }
    }

    /// Adds what an edge passes to its target's parameters, and says whether they changed. `visits` counts how often
    /// a backward edge has changed them.
    fn follow(&mut self, function: &Function, block: Block, index: usize, visits: u8, backwards: bool) -> bool {
        let terminator = &function.blocks[block].terminator;
        let edge = &terminator.edges()[index];
        let guards = match *terminator {
            Terminator::Branch(condition, _) if !edge.args.is_empty() => {
                guards::implied(function, condition, index == 0)
            }
            _ => SmallVec::new(),
        };
        let passed = edge.args.iter().map(|&arg| {
            let guards = guards.iter().filter(|(value, _)| *value == arg);
            guards.fold(self.at(function, arg, block), |known, (_, guard)| {
                guard.narrow(known, |other| self.of(function, other))
            })
        });
        let passed: SmallVec<[Known; 4]> = passed.collect();
        let mut changed = !std::mem::replace(&mut self.reached[edge.block], true);
        for (&param, passed) in function.blocks[edge.block].params.iter().zip(passed) {
            let known = match self.known[param] {
                _ if visits >= MAX_VISITS => Known::any(passed.ty),
                Some(old) if backwards => old.widened(passed),
                Some(old) => old.union(passed),
                None => passed,
            };
            changed |= self.known[param].replace(known) != Some(known);
        }
        changed
    }
}

/// The indices of the edges that a terminator can take, given what is known about its condition.
pub fn possible_edges(terminator: &Terminator, condition: Option<Known>) -> std::ops::Range<usize> {
    let count = terminator.edges().len();
    match (terminator, condition) {
        (Terminator::Branch(..), Some(known)) => usize::from(known.umax == 0)..2 - known.umin as usize,
        (Terminator::Switch(..), Some(known)) if count > 0 => {
            (known.umin as usize).min(count - 1)..(known.umax as usize).min(count - 1) + 1
        }
        _ => 0..count,
    }
}
