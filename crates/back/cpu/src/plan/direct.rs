//! Chooses the loads whose data never passes through vectors: a copy, or a matrix operation, reads the memory directly.
//!
//! Such a load, and the store of a copy, is only *located*. It has its bounds check where it stands, and that gives a
//! pointer for each lane.
//!
//! Around a loop of matrix products, a kernel moves its many sums with long runs of accesses, which take far longer to
//! compile than to run. Those are located too, and *outlined*: routines move their data.

use crosswarp_analysis::{Cfg, Forwarded, Forwarding, Loops, Shapes};
use crosswarp_back_lanes::Geometry;
use crosswarp_ir::{
    Def, EntitySet, Function, Inst, InstData, Layout, Matrix, MemoryOperands, Op, Product, ProductOperands, Space,
    Value, View,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Accesses, Form};
use super::reuse::Caches;
use crate::machine::Machine;
use crate::machine::tuning::{COPIED_BYTES, COPYING_LANES, PITCHED_TILES};

#[derive(Default)]
pub struct Direct {
    pub located: EntitySet<Inst>,
    pub outlined: EntitySet<Inst>,
    /// For a store or a [`Matrix::Tiles`], the located load that it takes its data from.
    pub sources: FxHashMap<Inst, Forwarded>,
    /// For each product: its left factor, that factor's positions, and its right factor.
    pub factors: FxHashMap<Inst, [Factor; 3]>,
    /// The matrix operations that must check that their predicate is the same in all lanes.
    pub checked: EntitySet<Inst>,
    /// Whether transposed tiles are held as they were loaded. Only products use them, which would transpose them back.
    pub defers_transposing: bool,
    pub caches: Caches,
}

pub struct Factor {
    pub source: Source,
    pub tiles: Vec<Tile>,
}

/// Where the lines of tiles are read from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source {
    /// That of the located loads, if there are any.
    pub space: Option<Space>,
    pub is_transposed: bool,
}

impl Factor {
    pub fn held(&self) -> impl Iterator<Item = Value> {
        self.tiles.iter().filter_map(|&tile| if let Tile::Held(value) = tile { Some(value) } else { None })
    }

    pub fn loads(&self) -> impl Iterator<Item = Inst> {
        self.tiles.iter().filter_map(|&tile| if let Tile::Loaded(load, _) = tile { Some(load) } else { None }).unique()
    }

    /// The distance between the lines of each tile, if it is one constant for as long as the loads pass their range checks.
    pub fn pitch(&self, product: Product, accesses: &Accesses) -> Option<usize> {
        if usize::from(product.rows) * usize::from(product.columns) > PITCHED_TILES {
            return None;
        }
        let of_tile = |&tile: &Tile| {
            let Tile::Loaded(load, first) = tile else { return None };
            let Form::Located { range: Some((offsets, _)), .. } = accesses.forms.get(&load)? else { return None };
            let lines = (first..first + Matrix::LINES).map(|lane| offsets.at(lane));
            usize::try_from(lines.tuple_windows().map(|(a, b)| b - a).all_equal_value().ok()?).ok()
        };
        self.tiles.iter().map(of_tile).all_equal_value().ok()?
    }
}

#[derive(Clone, Copy)]
pub enum Tile {
    /// Its lines are at the pointers of a located load, from this lane on.
    Loaded(Inst, usize),
    Held(Value),
}

impl Direct {
    pub fn new(function: &Function, cfg: &Cfg, shapes: &Shapes, machine: &Machine, geometry: Geometry) -> Self {
        let mut direct = Self::default();
        if geometry.lanes < COPYING_LANES {
            return direct;
        }
        let forwarding = Forwarding::new(function, cfg);
        for (&user, &source) in &forwarding.sources {
            match (function.insts[source.load].memory(), function.insts[user].memory()) {
                (Some(load), Some(store)) if is_worth_copying(shapes, load, store) => direct.located.insert(user),
                (_, None) => true,
                _ => continue,
            };
            direct.located.insert(source.load);
            direct.sources.insert(user, source);
        }
        let deferred = transposed_factors(function, cfg).unwrap_or_default();
        direct.defers_transposing = !deferred.is_empty();
        for &block in cfg.order() {
            let mut predicates = FxHashSet::default();
            for &id in &function.blocks[block].insts {
                let View::Matrix { op, predicate, operands } = function.insts[id].view() else { continue };
                if !shapes.of(predicate).is_uniform() && predicates.insert(predicate) {
                    direct.checked.insert(id);
                }
                let Matrix::Product(product) = op else { continue };
                let operands = product.split(operands);
                let factor = |tiles| direct.factor(function, &forwarding, &deferred, id, product, tiles);
                direct.factors.insert(id, [operands.left, operands.positions, operands.right].map(factor));
            }
        }
        if !direct.factors.is_empty() {
            direct.outline(function);
            direct.caches = Caches::new(function, cfg, shapes, &direct.factors, machine, geometry);
        }
        direct
    }

    fn outline(&mut self, function: &Function) {
        let loops = Loops::of(function);
        let (outside, inside): (Vec<_>, Vec<_>) = loops.order().iter().partition(|&&it| loops.innermost(it).is_none());
        if !function.insts_in(&inside).any(|inst| matches!(inst.op, Op::Matrix(Matrix::Product(_)))) {
            return;
        }
        for &id in outside.iter().flat_map(|&block| &function.blocks[block].insts) {
            if let Op::Load(access) | Op::Store(access) = function.insts[id].op
                && matches!(access.space, Space::Global | Space::Shared)
                && (access.ty.bytes(), access.count) == (4, 4)
                && !access.order.communicates()
                && self.located.insert(id)
            {
                self.outlined.insert(id);
            }
        }
    }

    fn factor(
        &self,
        function: &Function,
        forwarding: &Forwarding,
        deferred: &FxHashSet<Value>,
        user: Inst,
        product: Product,
        tiles: &[Value],
    ) -> Factor {
        let loaded = |value, is_transposed| {
            let Def::Result(id) = function.def(value) else { return None };
            let (inst, load) = (&function.insts[id], self.sources.get(&id)?.load);
            let index = inst.results.iter().position(|&result| result == value)?;
            (inst.op == Op::Matrix(Matrix::Tiles { transposed: is_transposed })
                && product.layout == Layout::Mma
                && forwarding.is_current(function, load, user))
            .then_some((load, index * Matrix::LINES))
        };
        let all_loaded = |is_transposed| {
            let loads = tiles.iter().map(|&tile| loaded(tile, is_transposed)).collect::<Option<Vec<_>>>()?;
            let space = loads
                .iter()
                .map(|&(load, _)| function.insts[load].op.access().map(|it| it.space))
                .all_equal_value()
                .ok()?;
            let tiles = loads.into_iter().map(|(load, lane)| Tile::Loaded(load, lane)).collect();
            Some(Factor { source: Source { space, is_transposed }, tiles })
        };
        all_loaded(false).or_else(|| all_loaded(true).filter(|_| takes_transposed(product))).unwrap_or_else(|| Factor {
            source: Source { space: None, is_transposed: tiles.iter().any(|tile| deferred.contains(tile)) },
            tiles: tiles.iter().map(|&tile| Tile::Held(tile)).collect(),
        })
    }

    /// The values that stand in for the data of a store, or for the operands of a matrix operation after its predicate.
    pub fn data(&self, function: &Function, id: Inst) -> Option<Vec<Value>> {
        match function.insts[id].view() {
            View::Matrix { op: Matrix::Product(product), operands, .. } => {
                let held = self.factors[&id].iter().flat_map(Factor::held);
                Some(held.chain(self.caches.keys(id)).chain(product.split(operands).sums.iter().copied()).collect())
            }
            View::Store(_) => {
                let Forwarded { load, condition } = *self.sources.get(&id)?;
                Some(function.insts[load].predicate().into_iter().chain(condition).collect())
            }
            _ => self.sources.contains_key(&id).then(Vec::new),
        }
    }
}

/// Transposing moves pieces of 16 bits, so an element must lie within one.
fn takes_transposed(product: Product) -> bool {
    product.layout == Layout::Mma && product.left.bits() <= 16
}

/// The transposed tiles and the parameters that they are passed to, if they are only used as whole factors.
fn transposed_factors(function: &Function, cfg: &Cfg) -> Option<FxHashSet<Value>> {
    let transposing =
        function.insts_in(cfg.order()).filter(|it| it.op == Op::Matrix(Matrix::Tiles { transposed: true }));
    let mut pending = transposing.flat_map(|inst| &inst.results).copied().collect_vec();
    pending.first()?;
    let edges = cfg.order().iter().flat_map(|&block| function.blocks[block].terminator.edges());
    let passed = edges
        .flat_map(|edge| edge.args.iter().copied().zip(function.blocks[edge.block].params.iter().copied()))
        .collect_vec();
    let (params, mut tiles) = (passed.iter().copied().into_group_map(), FxHashSet::default());
    while let Some(tile) = pending.pop() {
        if tiles.insert(tile) {
            pending.extend(params.get(&tile).into_iter().flatten());
        }
    }
    let are_apart = |inst: &InstData| match inst.view() {
        View::Matrix { op: Matrix::Product(product), operands, .. } if takes_transposed(product) => {
            let ProductOperands { left, positions, right, sums } = product.split(operands);
            [left, positions, right].iter().all(|factor| factor.iter().map(|it| tiles.contains(it)).all_equal())
                && !sums.iter().any(|it| tiles.contains(it))
        }
        _ => !inst.args.iter().any(|it| tiles.contains(it)),
    };
    let mut conditions = cfg.order().iter().filter_map(|&block| function.blocks[block].terminator.condition());
    let is_closed = passed.iter().all(|(arg, param)| tiles.contains(arg) == tiles.contains(param))
        && function.insts_in(cfg.order()).all(are_apart)
        && !conditions.any(|it| tiles.contains(&it));
    is_closed.then_some(tiles)
}

/// Between two spaces nothing overlaps, so the lanes can copy one after another.
fn is_worth_copying(shapes: &Shapes, load: MemoryOperands<'_>, store: MemoryOperands<'_>) -> bool {
    let spaces = [load.access.space, store.access.space];
    matches!(spaces, [Space::Global, Space::Shared] | [Space::Shared, Space::Global])
        && load.access.bytes() >= COPIED_BYTES
        && !shapes.of(store.address).is_uniform()
}
