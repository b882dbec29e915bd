//! Which values the code has to compute, once addresses are sums of terms and known vectors are constants.

use std::rc::Rc;

use crosswarp_analysis::{Cfg, Guesses, Shapes};
use crosswarp_back_lanes::Geometry;
use crosswarp_ir::{Block, Def, Edge, EntitySet, Function, Inst, SecondaryMap, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::address::Address;
use super::batch::{self, Batch};
use super::combining::{self, Combined};
use super::direct::Direct;
use crate::machine::Machine;

/// Where an access gets its address from.
#[derive(Clone)]
pub enum Addressing {
    Alone(Address),
    /// A load of the batch with this index, at this distance from its first.
    Batched(usize, i64),
}

pub struct Demand {
    pub batches: Vec<Batch>,
    /// Under each of their stores.
    pub combined: FxHashMap<Inst, Rc<Combined>>,
    pub direct: Direct,
    addressing: SecondaryMap<Inst, Option<Addressing>>,
    demanded: EntitySet<Value>,
}

impl Demand {
    pub fn new(
        function: &Function,
        cfg: &Cfg,
        shapes: &Shapes,
        guesses: &Guesses<'_>,
        machine: &Machine,
        geometry: Geometry,
    ) -> Self {
        let (mut batches, mut combined, mut addressing) = (Vec::new(), FxHashMap::default(), SecondaryMap::new());
        let (direct, lanes) = (Direct::new(function, cfg, shapes, machine, geometry), geometry.lanes);
        for &block in cfg.order() {
            let insts = function.blocks[block].insts.iter().map(|&inst| {
                let data = &function.insts[inst];
                (inst, data.memory().map(|memory| Address::new(function, shapes, guesses, memory.address)))
            });
            let insts = insts.collect_vec();
            let is_located_load = |inst| direct.located.contains(inst) && !direct.sources.contains_key(&inst);
            let others = insts.iter().filter(|&&(inst, _)| !is_located_load(inst)).cloned().collect_vec();
            batches.extend(batch::find(function, shapes, lanes, &others));
            let unlocated = |(inst, address): &(Inst, Option<Address>)| {
                (*inst, address.clone().filter(|_| !direct.located.contains(*inst)))
            };
            for found in combining::find(function, shapes, lanes, &insts.iter().map(unlocated).collect_vec())
                .into_iter()
                .map(Rc::new)
            {
                combined.extend(found.stores().map(|store| (store, Rc::clone(&found))));
            }
            insts.into_iter().for_each(|(inst, address)| addressing[inst] = address.map(Addressing::Alone));
        }
        for (index, batch) in batches.iter().enumerate() {
            batch.loads.iter().for_each(|load| addressing[load.inst] = Some(Addressing::Batched(index, load.distance)));
        }
        let mut demand = Self { batches, combined, direct, addressing, demanded: EntitySet::new() };
        let (incoming, mut pending) = (function.incoming(cfg.order()), Vec::new());
        for block in cfg.order().iter().map(|&block| &function.blocks[block]) {
            let effects = block.insts.iter().filter(|&&inst| function.insts[inst].op.has_effect());
            pending
                .extend(effects.flat_map(|&inst| demand.operands(function, inst)).chain(block.terminator.condition()));
        }
        while let Some(value) = pending.pop() {
            let is_known = shapes.of(value).affine().is_some_and(|affine| affine.is_known(function.ty(value)));
            if !is_known && demand.demanded.insert(value) {
                match function.def(value) {
                    Def::Result(inst) => pending.extend(demand.operands(function, inst)),
                    _ => pending.extend(&incoming[value]),
                }
            }
        }
        demand
    }

    pub fn value(&self, value: Value) -> bool {
        self.demanded.contains(value)
    }

    pub fn inst(&self, function: &Function, inst: Inst) -> bool {
        function.insts[inst].op.has_effect() || function.insts[inst].results.iter().any(|&result| self.value(result))
    }

    pub fn addressing(&self, inst: Inst) -> Option<&Addressing> {
        self.addressing[inst].as_ref()
    }

    /// The parameters that an edge must assign, with their arguments.
    pub fn passed<'a>(&'a self, function: &'a Function, edge: &'a Edge) -> impl Iterator<Item = (Value, Value)> + 'a {
        let params = function.blocks[edge.block].params.iter().copied();
        params.zip(edge.args.iter().copied()).filter(|&(param, _)| self.value(param))
    }

    pub fn uses_in<'a>(&'a self, function: &'a Function, block: Block) -> impl Iterator<Item = Value> + 'a {
        let block = &function.blocks[block];
        let insts = block.insts.iter().filter(|&&inst| self.inst(function, inst));
        let passed = block.terminator.edges().iter().flat_map(|edge| self.passed(function, edge).map(|(_, arg)| arg));
        let uses =
            insts.flat_map(|&inst| self.operands(function, inst)).chain(passed).chain(block.terminator.condition());
        uses.filter(|&value| self.value(value))
    }

    /// Its operands, or for a combined store those of all its parts.
    pub fn reads(&self, function: &Function, inst: Inst) -> Vec<Value> {
        let parts = self.combined.get(&inst).map_or_else(|| vec![inst], |it| it.stores().collect());
        parts.into_iter().flat_map(|part| self.operands(function, part)).collect()
    }

    /// The values that the instruction uses: its own operands, with the terms of an address in place of that, and
    /// without what it reads [directly](Direct).
    pub fn operands(&self, function: &Function, inst: Inst) -> Vec<Value> {
        let (data, direct) = (&function.insts[inst], self.direct.data(function, inst));
        let (memory, address) = match data.memory().zip(self.addressing(inst)) {
            Some((memory, Addressing::Alone(address))) => (memory, address),
            Some((memory, &Addressing::Batched(index, _))) => (memory, &self.batches[index].address),
            None => {
                return direct
                    .map_or_else(|| data.args.to_vec(), |rest| data.predicate().into_iter().chain(rest).collect());
            }
        };
        let terms = address.terms.iter().map(|term| term.value);
        [memory.predicate]
            .into_iter()
            .chain(terms)
            .chain(direct.as_deref().unwrap_or(memory.data).iter().copied())
            .collect()
    }
}
