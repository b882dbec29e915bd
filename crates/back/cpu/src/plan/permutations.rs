//! Store-to-load forwarding for [strips](super::strips), where a group of one vector permutes values through shared memory.
//!
//! ```text
//! strip: a = ...; b = ...                     strip: a = ...; b = ...; scatter a, b to x, y
//! store p, a; store q, b              =>
//! x = load r; y = load s
//! ```
//!
//! All addresses are known, each stored element is loaded once, and the next stores overwrite them all. So the elements can go
//! straight to the lanes that load them. The loaded values lie end to end in an *image*.

use crosswarp_ir::{Def, Inst, MemoryOperands, Op, OrBug, Space, Type, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::schedule::Step;
use super::strips::{Item, Lifetime, Miner, Strip};

pub struct Permutation {
    pub stores: Vec<Inst>,
    pub loads: Vec<Inst>,
    pub image: Image,
    pub sent: Vec<Sent>,
    /// The elements in a register.
    pub length: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Image {
    first_load: Inst,
    pub bytes: usize,
}

/// A stored value, and the element of the image that each of its lanes becomes.
#[derive(Clone)]
pub struct Sent {
    pub value: Value,
    places: Vec<u32>,
}

/// A register of an image, which each iteration of a strip stores.
pub struct Scatter {
    pub image: Image,
    /// For each element, a value and its lane within the iteration.
    pub sources: Vec<(Value, u32)>,
    /// The first element, in each iteration.
    pub starts: Vec<u32>,
}

impl Permutation {
    /// The stores with which a strip of so many `lanes` can send these values, if they make whole registers, and in the same way in
    /// each iteration.
    pub fn scatters(&self, sent: &[Sent], lanes: u32) -> Option<Vec<Scatter>> {
        let elements = sent.iter().cartesian_product(0..lanes as usize);
        let elements = elements.sorted_by_key(|&(of, lane)| of.places[lane]).collect_vec();
        let scatter = |register: &[(&Sent, usize)]| {
            let start = |first_lane: usize| {
                let start = register[0].0.places[first_lane + register[0].1];
                let places = register.iter().map(|&(of, lane)| of.places[first_lane + lane]);
                (start.is_multiple_of(self.length) && places.eq(start..start + self.length)).then_some(start)
            };
            let starts = (0..register[0].0.places.len()).step_by(lanes as usize).map(start).collect::<Option<_>>()?;
            let sources = register.iter().map(|&(of, lane)| (of.value, lane as u32)).collect();
            Some(Scatter { image: self.image, sources, starts })
        };
        elements.chunks(self.length as usize).map(scatter).collect()
    }
}

/// A load or store that all lanes make, at addresses that are known to be right.
struct Known<'a> {
    inst: Inst,
    memory: MemoryOperands<'a>,
    addresses: Vec<u64>,
}

impl Known<'_> {
    fn is_store(&self) -> bool {
        !self.memory.data.is_empty()
    }

    /// For each of its values, the address of each lane.
    fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = u64>> {
        let size = u64::from(self.memory.access.ty.bytes());
        (0..self.memory.access.count.into())
            .map(move |index: u64| self.addresses.iter().map(move |first| first + index * size))
    }

    fn bytes(&self) -> impl Iterator<Item = u64> {
        self.addresses.iter().flat_map(|&first| first..first + u64::from(self.memory.access.bytes()))
    }
}

impl Miner<'_> {
    /// Those among the instructions of a block.
    pub(super) fn permutations(&self, insts: impl Iterator<Item = Inst>) -> Vec<Permutation> {
        let may_see_shared = |&inst: &Inst| match self.function.insts[inst].op {
            Op::Barrier | Op::Fence(..) => false,
            op => op.access().map_or(op.has_effect(), |it| matches!(it.space, Space::Shared | Space::Generic)),
        };
        let accesses = insts.filter(may_see_shared).map(|inst| self.known(inst));
        let runs = accesses.chunk_by(|access| access.as_ref().map(Known::is_store));
        let runs = runs.into_iter().map(|(_, run)| run.collect::<Option<Vec<_>>>()).collect_vec();
        let permutation =
            |(stores, loads, next): (&Option<Vec<Known<'_>>>, &Option<Vec<_>>, &Option<Vec<Known<'_>>>)| {
                let (stores, loads) = (stores.as_ref().filter(|run| run[0].is_store())?, loads.as_ref()?);
                let overwritten: FxHashSet<u64> = next.as_ref()?.iter().flat_map(Known::bytes).collect();
                let are_dead = stores.iter().flat_map(Known::bytes).all(|byte| overwritten.contains(&byte));
                self.permutation(stores, loads).filter(|_| are_dead)
            };
        runs.iter().tuple_windows().filter_map(permutation).collect()
    }

    /// The strips that compute the stored values scatter them where they can, and a strip of its own does the rest.
    pub(super) fn forward(&self, of: &Permutation, items: &mut Vec<Item>, strips: &mut Vec<Strip>) {
        if of.scatters(&of.sent, of.length).is_none() {
            return;
        }
        let mut rest = of.sent.clone();
        for &(step, _) in &*items {
            let Step::Strip(index) = step else { continue };
            let strip = &mut strips[index];
            let is_own = |value| matches!(self.function.def(value), Def::Result(inst) if strip.insts.contains(&inst));
            let (own, others): (Vec<_>, Vec<_>) = rest.iter().cloned().partition(|sent| is_own(sent.value));
            if let Some(scatters) = of.scatters(&own, strip.lanes).filter(|_| strip.lanes >= of.length) {
                strip.scatters.extend(scatters);
                rest = others;
            }
        }
        let mut start = 0;
        items.retain_mut(|item| match item.0 {
            Step::Run(load) if of.loads.contains(&load) => {
                *item = (Step::Receive(load, of.image, start, Lifetime::Borrowed), IndexSet::new());
                start += self.lanes * self.function.insts[load].results.len() as u32;
                true
            }
            Step::Run(store) if of.stores.last() == Some(&store) && !rest.is_empty() => {
                let scatters = of.scatters(&rest, of.length).or_bug("whole registers are left");
                *item = (Step::Strip(strips.len()), rest.iter().map(|sent| sent.value).collect());
                strips.push(Strip { insts: Vec::new(), lanes: of.length, outputs: FxHashMap::default(), scatters });
                true
            }
            Step::Run(inst) => !of.stores.contains(&inst),
            _ => true,
        });
    }

    fn known(&self, inst: Inst) -> Option<Known<'_>> {
        let data = &self.function.insts[inst];
        let memory @ MemoryOperands { access, address, predicate, .. } = data.memory()?;
        let affine = self.shapes.of(address).affine().filter(|affine| affine.is_known(Type::I32))?;
        let addresses = (0..self.lanes as usize).map(|lane| affine.lane(lane, u32::BITS)).collect_vec();
        let is_right = |&address: &u64| {
            address.is_multiple_of(access.ty.bytes().max(access.align.into()).into())
                && address + u64::from(access.bytes()) <= self.own_shared_bytes.into()
        };
        (matches!(data.op, Op::Load(_) | Op::Store(_))
            && access.space == Space::Shared
            && self.function.bits_of(predicate) == Some(1)
            && !self.demand.direct.located.contains(inst)
            && addresses.iter().all(is_right))
        .then_some(Known { inst, memory, addresses })
    }

    fn permutation(&self, stores: &[Known<'_>], loads: &[Known<'_>]) -> Option<Permutation> {
        let ty = stores.iter().chain(loads).map(|it| it.memory.access.ty).all_equal_value().ok()?;
        let loaded = loads.iter().flat_map(Known::rows).flatten().collect_vec();
        let mut places: FxHashMap<u64, u32> = loaded.iter().copied().zip(0..).collect();
        let is_each_loaded_once = places.len() == loaded.len();
        let stored = stores.iter().flat_map(|store| store.memory.data.iter().zip(store.rows()));
        let sent = stored.map(|(&value, row)| {
            Some(Sent { value, places: row.map(|address| places.remove(&address)).collect::<Option<_>>()? })
        });
        let sent = sent.collect::<Option<Vec<_>>>()?;
        let [stores, loads] = [stores, loads].map(|run| run.iter().map(|it| it.inst).collect_vec());
        let mut combined = stores.iter().filter_map(|store| self.demand.combined.get(store)).flat_map(|it| it.stores());
        let is_whole = is_each_loaded_once && places.is_empty() && combined.all(|store| stores.contains(&store));
        let image = Image { first_load: loads[0], bytes: loaded.len() * ty.bytes() as usize };
        let length = self.machine.register_elements(ty.bytes()).min(self.lanes);
        is_whole.then_some(Permutation { stores, loads, image, sent, length })
    }
}
