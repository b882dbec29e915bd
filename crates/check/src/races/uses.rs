//! Whether a thread does anything with what it has loaded.
//!
//! Compilers move loads above the conditions that guard their use, and let spare threads repeat the loads of others. A race
//! with such a load changes nothing. Each subgroup notes which of its lanes ran each *sink*: an access, or a side of a select.
//! For a shuffle it notes the distances, by exclusive or, from lanes to those that they read. Only when a load races is it
//! asked which sinks its value reaches.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use crosswarp_analysis::Cfg;
use crosswarp_interp::Lanes;
use crosswarp_ir::{
    AtomicOp, Block, Func, Function, Inst, InstData, Module, Op, SecondaryMap, Slot, Space, Symbol, Value, View,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub type Place = (Func, Inst);
pub type ByPlace<T> = SecondaryMap<Func, SecondaryMap<Inst, T>>;
/// With whether it is the side of a select that a true condition chooses.
type Sink = (Place, bool);

/// For each subgroup of a group, the lanes that have run each sink.
#[derive(Default)]
pub struct Coverage(Vec<Vec<Lanes>>);

pub struct Uses {
    pub module: Arc<Module>,
    /// The number of each side of each sink that has run.
    sinks: ByPlace<[Option<u32>; 2]>,
    sink_count: u32,
    /// The coverage of the groups that have ended, most of which are alike.
    kinds: IndexSet<Vec<Vec<Lanes>>, FxBuildHasher>,
    ended: FxHashMap<u64, usize>,
    users: FxHashMap<Func, Rc<Users>>,
    reaches: FxHashMap<Place, Rc<Reach>>,
    only_computing: FxHashMap<Func, bool>,
}

/// Where a load's value goes.
#[derive(Default)]
pub struct Reach {
    /// To something that is no sink, which counts as a use.
    pub escapes: bool,
    /// To what a compare-and-swap expects. If that is stale, the swap fails and gives the present value.
    pub is_guess: bool,
    sinks: Vec<Sink>,
    /// The collectives that hand it to other lanes.
    exchanges: Vec<Place>,
}

impl Reach {
    pub fn is_empty(&self) -> bool {
        !self.escapes && self.sinks.is_empty() && self.exchanges.is_empty()
    }
}

#[derive(Default)]
struct Users {
    insts: FxHashMap<Value, Vec<Inst>>,
    params: FxHashMap<Value, Vec<Value>>,
    in_control: FxHashSet<Value>,
    slot_loads: FxHashMap<Slot, Vec<Value>>,
}

/// Only a select that has a loaded value at hand is a sink.
pub fn is_sink(function: &Function, inst: &InstData) -> bool {
    let is_loaded = |mut value| loop {
        match function.view(value) {
            Some(View::Convert(_, from)) => value = from,
            view => return matches!(view, Some(View::Load(load)) if load.access.space != Space::Private),
        }
    };
    matches!(inst.view(), View::Select { if_true, if_false, .. } if is_loaded(if_true) || is_loaded(if_false))
}

impl Uses {
    pub fn new(module: &Arc<Module>) -> Self {
        let (sinks, sink_count, kinds, ended, users, reaches, only_computing) = Default::default();
        Self { module: Arc::clone(module), sinks, sink_count, kinds, ended, users, reaches, only_computing }
    }

    #[inline]
    pub fn cover(&mut self, coverage: &mut Coverage, subgroup: usize, ((func, inst), side): Sink, lanes: Lanes) {
        let index = *self.sinks[func][inst][usize::from(side)].get_or_insert_with(|| {
            self.sink_count += 1;
            self.sink_count - 1
        }) as usize;
        if subgroup >= coverage.0.len() {
            coverage.0.resize_with(subgroup + 1, Vec::new);
        }
        let all = &mut coverage.0[subgroup];
        if index >= all.len() {
            all.resize(self.sink_count as usize, Lanes::NONE);
        }
        all[index] = all[index] | lanes;
    }

    pub fn end_group(&mut self, group: u64, coverage: Coverage) {
        self.ended.insert(group, self.kinds.insert_full(coverage.0).0);
    }

    /// Whether a lane has used what a load gave. That is known once its group has ended.
    pub fn has_used(&mut self, reach: Rc<Reach>, group: u64, subgroup: usize, lane: usize) -> Option<bool> {
        let (kind, mut seen) = (*self.ended.get(&group)?, FxHashSet::default());
        let mut pending = vec![(reach, Lanes(1 << lane))];
        while let Some((reach, holders)) = pending.pop() {
            if reach.escapes {
                return Some(true);
            }
            let covered = |((func, inst), side): Sink| {
                let index = self.sinks[func][inst][usize::from(side)];
                index.and_then(|index| self.kinds[kind].get(subgroup)?.get(index as usize).copied()).unwrap_or_default()
            };
            let receivers = |distances: Lanes| {
                let pairs = holders.into_iter().flat_map(|lane| distances.into_iter().map(move |by| lane ^ by));
                pairs.map(|lane| Lanes(1 << lane)).collect::<Lanes>()
            };
            let mut passed: Vec<_> =
                reach.exchanges.iter().map(|&place| (place, receivers(covered((place, true))))).collect();
            for &sink @ ((func, inst), _) in &reach.sinks {
                match covered(sink) & holders {
                    Lanes::NONE => {}
                    lanes if self.module.functions[func].insts[inst].op == Op::Select => {
                        passed.push(((func, inst), lanes))
                    }
                    _ => return Some(true),
                }
            }
            pending.extend(
                passed.into_iter().filter(|&it| seen.insert(it)).map(|(place, lanes)| (self.reach(place), lanes)),
            );
        }
        Some(false)
    }

    /// Whether a function does nothing but give results, as those of the math library do.
    fn only_computes(&mut self, func: Func) -> bool {
        let module = &self.module;
        *self.only_computing.entry(func).or_insert_with(|| {
            let is_quiet = |inst: &InstData| inst.op.is_pure() || matches!(inst.op, Op::Load(_) | Op::Call(_));
            module.reachable(func).into_iter().all(|symbol| match symbol {
                Symbol::Function(callee) => module.functions[callee].instructions().all(is_quiet),
                Symbol::Global(_) => true,
            })
        })
    }

    pub fn reach(&mut self, load: Place) -> Rc<Reach> {
        if let Some(known) = self.reaches.get(&load) {
            return Rc::clone(known);
        }
        let (module, mut reach, mut seen) = (Arc::clone(&self.module), Reach::default(), FxHashSet::default());
        // Past a sink or a call, the search only goes on for a compare-and-swap.
        let results = module.functions[load.0].insts[load.1].results.iter();
        let mut pending: Vec<_> = results.map(|&value| (load.0, value, true)).collect();
        while let Some(item @ (func, value, is_direct)) = pending.pop() {
            if !seen.insert(item) {
                continue;
            }
            let function = &module.functions[func];
            let users = Rc::clone(self.users.entry(func).or_insert_with(|| Rc::new(Users::new(function))));
            reach.escapes |= is_direct && users.in_control.contains(&value);
            pending.extend(users.params.get(&value).into_iter().flatten().map(|&param| (func, param, is_direct)));
            for &id in users.insts.get(&value).into_iter().flatten() {
                let inst = &function.insts[id];
                let mut sides = vec![];
                match (inst.view(), inst.memory()) {
                    (View::Select { condition, if_true, if_false }, _)
                        if condition != value && is_sink(function, inst) =>
                    {
                        sides.extend(
                            [(if_true, true), (if_false, false)].iter().filter(|it| it.0 == value).map(|it| it.1),
                        );
                        pending.push((func, inst.result(), false));
                    }
                    (
                        View::Shuffle { value: given, .. }
                        | View::Reduce { value: given, .. }
                        | View::Ballot { vote: given, .. },
                        _,
                    ) if given == value => {
                        reach.exchanges.extend(is_direct.then_some((func, id)));
                        pending.push((func, inst.result(), false));
                    }
                    _ if inst.op == Op::Mark(crosswarp_ir::Mark::Assigned) => {}
                    _ if let Op::Call(callee) = inst.op
                        && self.only_computes(callee) =>
                    {
                        pending.extend(inst.results.iter().map(|&result| (func, result, is_direct)));
                    }
                    _ if inst.op.is_pure() => pending.push((func, inst.result(), is_direct)),
                    (view, Some(memory)) if memory.access.space != Space::Private && memory.predicate != value => {
                        reach.is_guess |=
                            matches!(view, View::Atomic(AtomicOp::CompareExchange, _)) && memory.data[0] == value;
                        sides.push(true);
                    }
                    (_, memory) => {
                        reach.escapes |= is_direct;
                        let loads = memory.and_then(|it| users.slot_loads.get(&function.slot_at(it.address)?));
                        pending.extend(loads.into_iter().flatten().map(|&loaded| (func, loaded, false)));
                        if let Op::Call(callee) = inst.op {
                            let passed = inst.args.iter().zip(module.functions[callee].params());
                            pending
                                .extend(passed.filter(|&(&arg, _)| arg == value).map(|(_, &it)| (callee, it, false)));
                        }
                    }
                }
                reach.sinks.extend(sides.into_iter().filter(|_| is_direct).map(|side| ((func, id), side)));
            }
        }
        Rc::clone(self.reaches.entry(load).or_insert(Rc::new(reach)))
    }
}

impl Users {
    fn new(function: &Function) -> Self {
        let mut users = Self::default();
        let cfg = Cfg::new(function);
        for (own, block) in function.blocks.iter() {
            for &id in &block.insts {
                let inst = &function.insts[id];
                inst.args.iter().for_each(|&arg| users.insts.entry(arg).or_default().push(id));
                if let View::Load(load) = inst.view()
                    && let Some(slot) = function.slot_at(load.address)
                {
                    users.slot_loads.entry(slot).or_default().extend(&inst.results);
                }
            }
            match block.terminator.condition().and_then(|it| Some((it, chosen_params(function, &cfg, own)?))) {
                Some((condition, params)) => users.params.entry(condition).or_default().extend(params),
                None => users.in_control.extend(block.terminator.operands()),
            }
            for edge in block.terminator.edges() {
                let passed = edge.args.iter().zip(&function.blocks[edge.block].params);
                passed.for_each(|(&arg, &param)| users.params.entry(arg).or_default().push(param));
            }
        }
        users
    }
}

/// The parameters that a branch decides, if its sides only compute before they meet again. It is then a kind of select.
fn chosen_params(function: &Function, cfg: &Cfg, own: Block) -> Option<Vec<Value>> {
    const MOST_BLOCKS: usize = 32;
    let forward = |block: Block| {
        let targets = function.blocks[block].terminator.targets().map(|it| (cfg.position(it), it)).collect::<Vec<_>>();
        (!targets.is_empty() && targets.iter().all(|&(later, _)| later > cfg.position(block))).then_some(targets)
    };
    let (mut open, mut params) = (BTreeSet::from_iter(forward(own)?), Vec::new());
    for _ in 0..MOST_BLOCKS {
        let (_, block) = open.pop_first()?;
        params.extend(&function.blocks[block].params);
        if open.is_empty() {
            return Some(params);
        }
        open.extend(forward(block).filter(|_| function.insts_of(block).all(|inst| inst.op.is_pure()))?);
    }
    None
}
