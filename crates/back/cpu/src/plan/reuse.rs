//! Finds the factors that several vectors of a group read from the same lines of shared memory. The first of them unpacks such
//! a factor into a *cache* in the group's block, and the others use that.
//!
//! The addresses are computed from the thread's index and from uniform *keys*, such as the stage of a pipeline. Vectors are
//! *alike* if they agree in all that is computed from the index alone. With equal keys, they then have equal addresses. A cache
//! has a *way* for each kind of vector, which holds the keys and the factor. Any write to shared memory empties all ways.

use crosswarp_analysis::{Cfg, Shapes};
use crosswarp_back_lanes::Geometry;
use crosswarp_ir::{Function, Inst, Matrix, Op, Product, Space, Special, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::direct::Factor;
use super::sample::{Given, Sampler};
use crate::machine::tuning::FACTOR_CACHE_BYTES;
use crate::machine::{CACHE_LINE_BYTES, Machine};

#[derive(Default)]
pub struct Caches {
    /// Those of each product's left and right factor.
    pub of: FxHashMap<Inst, [Option<Cache>; 2]>,
    /// With a first line, whose first word has a bit for each way that is full.
    pub bytes: usize,
}

pub struct Cache {
    pub keys: Vec<Value>,
    /// The way of each vector.
    pub ways: Vec<usize>,
    pub first_bit: usize,
    pub start: usize,
    /// A way has a word for each key, and then the factor.
    pub key_bytes: usize,
    pub way_bytes: usize,
}

/// Whether it empties the caches.
pub fn may_write_shared(op: Op) -> bool {
    match op {
        Op::Store(access) | Op::Atomic(_, access) => matches!(access.space, Space::Shared | Space::Generic),
        _ => matches!(op, Op::Service(_)),
    }
}

impl Caches {
    pub fn new(
        function: &Function,
        cfg: &Cfg,
        shapes: &Shapes,
        factors: &FxHashMap<Inst, [Factor; 3]>,
        machine: &Machine,
        geometry: Geometry,
    ) -> Self {
        let (mut caches, mut bits, threads) = (Self::default(), 0, u64::from(geometry.vectors() * geometry.lanes));
        let mut sampler = Sampler::new(function, threads as usize, |value| {
            let is_index = function.producer(value)?.op == Op::Special(Special::ThreadIndex);
            is_index.then(|| Given::Sample((0..threads).collect()))
        });
        let slicer = Slicer::new(function, cfg, shapes);
        // A block that writes would mostly empty the caches before the next vector comes.
        let blocks = cfg.order().iter().filter(|&&it| !function.insts_of(it).any(|inst| may_write_shared(inst.op)));
        for &id in blocks.flat_map(|&block| &function.blocks[block].insts) {
            let Op::Matrix(Matrix::Product(product)) = function.insts[id].op else { continue };
            let mut cache = |factor: &Factor| {
                let Inputs { keys, by_thread } = slicer.inputs(factor)?;
                let samples = by_thread.into_iter().map(|value| sampler.of(value)).collect::<Option<Vec<_>>>()?;
                let lanes = geometry.lanes as usize;
                let kind = |vector| samples.iter().map(|it| &it[vector * lanes..][..lanes]).collect_vec();
                let mut kinds = IndexSet::new();
                let ways = (0..geometry.vectors() as usize).map(|it| kinds.insert_full(kind(it)).0).collect_vec();
                let key_bytes = (keys.len() * size_of::<u64>()).next_multiple_of(CACHE_LINE_BYTES);
                let way_bytes = key_bytes + factor.tiles.len() * unpacked_tile_bytes(product);
                let (first_bit, start) = (bits, caches.bytes.max(CACHE_LINE_BYTES));
                let (end, last_bit) = (start + kinds.len() * way_bytes, first_bit + kinds.len());
                (kinds.len() < ways.len() && end <= FACTOR_CACHE_BYTES && last_bit <= u64::BITS as usize).then(|| {
                    (caches.bytes, bits) = (end, last_bit);
                    Cache { keys: keys.into_iter().collect(), ways, first_bit, start, key_bytes, way_bytes }
                })
            };
            let [left, _, right] = &factors[&id];
            let unpacks_left = !product.is_sparse && !machine.product_block(product).is_by_fragments;
            let both = [unpacks_left.then(|| cache(left)).flatten(), cache(right)];
            caches.of.insert(id, both);
        }
        caches
    }

    pub fn keys(&self, product: Inst) -> impl Iterator<Item = Value> {
        self.of.get(&product).into_iter().flatten().flatten().flat_map(|cache| cache.keys.iter().copied())
    }
}

/// It is at most a word for each element.
fn unpacked_tile_bytes(product: Product) -> usize {
    product.layout.lanes() * product.left.run_length() * product.left.sum_type().bytes() as usize
}

/// Where the pure instructions behind a value start from, besides constants.
#[derive(Clone, Copy)]
struct Origin {
    index: bool,
    other: bool,
}

/// The last values behind some loads that depend on only one kind of origin.
#[derive(Default)]
struct Inputs {
    keys: IndexSet<Value>,
    by_thread: Vec<Value>,
}

struct Slicer<'a> {
    function: &'a Function,
    shapes: &'a Shapes,
    origins: FxHashMap<Value, Origin>,
}

impl<'a> Slicer<'a> {
    fn new(function: &'a Function, cfg: &Cfg, shapes: &'a Shapes) -> Self {
        let mut slicer = Self { function, shapes, origins: FxHashMap::default() };
        for inst in function.insts_in(cfg.order()).filter(|inst| inst.op.is_pure()) {
            let index = inst.op == Op::Special(Special::ThreadIndex);
            let own = Origin { index, other: !index && inst.args.is_empty() };
            let origins = inst.args.iter().map(|&arg| slicer.origin(arg));
            let origin = origins.fold(own, |a, b| Origin { index: a.index | b.index, other: a.other | b.other });
            slicer.origins.extend(inst.results.iter().map(|&result| (result, origin)));
        }
        slicer
    }

    fn inputs(&self, factor: &Factor) -> Option<Inputs> {
        factor.source.space.filter(|&space| space == Space::Shared)?;
        let operands = factor.loads().filter_map(|load| self.function.insts[load].memory());
        let mut values: IndexSet<Value> = operands.flat_map(|it| [it.address, it.predicate]).collect();
        let (mut inputs, mut next) = (Inputs::default(), 0);
        while let Some(&value) = values.get_index(next) {
            match self.origin(value) {
                Origin { other: false, .. } => inputs.by_thread.push(value),
                Origin { index: true, .. } => values.extend(self.function.producer(value)?.args.iter().copied()),
                _ if self.shapes.of(value).is_uniform() && !self.function.ty(value).is_float() => {
                    _ = inputs.keys.insert(value)
                }
                _ => return None,
            }
            next += 1;
        }
        Some(inputs)
    }

    fn origin(&self, value: Value) -> Origin {
        self.origins
            .get(&value)
            .copied()
            .unwrap_or(Origin { index: false, other: self.function.bits_of(value).is_none() })
    }
}
