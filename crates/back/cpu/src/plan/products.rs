//! Merges the matrix products of a block that share a factor, so that each tile is unpacked once and the sums can be
//! blocked for registers.
//!
//! ```text
//! d = product a, b, c
//! e = product a, x, y        =>        d, e = product a, (b, x), (c, y)
//! ```
//!
//! Products are put off, with what is computed from them, until an effect or the end of the block. They then run in
//! levels, each of which depends only on earlier ones. A load of tiles waits for its first use, which can then read the
//! memory itself. Each sum is computed as before, and no access passes a store.

use crosswarp_analysis::{Cfg, Forwarding};
use crosswarp_ir::{
    Builder, Def, EntitySet, Format, Function, Inst, Matrix, Op, Product, Substitution, Summation, Value, Values, View,
    bug,
};
use crosswarp_passes::{Pass, Pipeline, merge_loads};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Whether the code has a routine for the operation. The others are rare, and are expanded.
pub fn has_routine(op: Matrix) -> bool {
    !matches!(op, Matrix::Product(Product { left: Format::B1, .. } | Product { summation: Summation::Rounded(_), .. }))
}

pub fn merge(function: &mut Function) {
    if function.instructions().any(|inst| matches!(inst.op, Op::Matrix(_))) {
        Pipeline::run(Pass::MergeProducts, function, run);
    }
}

fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    drop_repeats(function, &cfg);
    merge_loads(function);
    drop_repeats(function, &cfg);
    let mut of_tiles = EntitySet::new();
    for (user, source) in Forwarding::new(function, &cfg).sources {
        if matches!(function.insts[user].op, Op::Matrix(_)) {
            of_tiles.extend([source.load, user]);
        }
    }
    let mut substitution = Substitution::default();
    for &block in cfg.order() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let (loads, levels, level_of) = Default::default();
        let mut merger =
            Merger { b: Builder::at(function, block), substitution: &mut substitution, loads, levels, level_of };
        insts.into_iter().for_each(|inst| merger.add(inst, of_tiles.contains(inst)));
        merger.flush();
    }
    substitution.apply(function);
}

/// Within a block, lanes that have all met stay together, and equal words make equal tiles.
fn drop_repeats(function: &mut Function, cfg: &Cfg) {
    let mut substitution = Substitution::default();
    for &block in cfg.order() {
        let (mut insts, mut have_met, mut tiles) = (function.blocks[block].insts.clone(), false, FxHashMap::default());
        insts.retain(|&id| {
            let inst = &function.insts[id];
            match inst.view() {
                View::Sync { members, .. }
                    if have_met || function.bits_of(members).is_some_and(|it| it as u32 == u32::MAX) =>
                {
                    !std::mem::replace(&mut have_met, true)
                }
                View::Matrix { op: Matrix::Tiles { .. }, .. } => {
                    let first = *tiles.entry((inst.op, &inst.args)).or_insert(id);
                    inst.results
                        .iter()
                        .zip(&function.insts[first].results)
                        .for_each(|(&old, &new)| substitution.insert(old, new));
                    first == id
                }
                _ => true,
            }
        });
        function.blocks[block].insts = insts;
    }
    substitution.apply(function);
}

struct Merger<'a, 'f> {
    b: Builder<'f>,
    substitution: &'a mut Substitution,
    /// The loads of tiles that nothing has needed yet.
    loads: IndexSet<Inst>,
    levels: Vec<Level>,
    /// How many levels must have run before each value that has been put off exists.
    level_of: FxHashMap<Value, usize>,
}

#[derive(Default)]
struct Level {
    products: Vec<Inst>,
    /// Pure instructions that use their results.
    following: Vec<Inst>,
}

impl Merger<'_, '_> {
    fn add(&mut self, id: Inst, loads_tiles: bool) {
        let inst = self.b.function().insts[id].clone();
        let mut level = inst.args.iter().filter_map(|arg| self.level_of.get(arg)).fold(0, |a, &b| a.max(b));
        match inst.op {
            Op::Matrix(Matrix::Product(_)) => {
                level += 1;
                self.levels.resize_with(level.max(self.levels.len()), Level::default);
                self.levels[level - 1].products.push(id);
            }
            op if op.is_pure() && level > 0 => self.levels[level - 1].following.push(id),
            op => {
                let only_reads = op.is_pure() || matches!(op, Op::Load(access) if !access.order.communicates());
                if level > 0 || !(only_reads || loads_tiles) {
                    self.flush();
                }
                return if loads_tiles { _ = self.loads.insert(id) } else { self.place(id) };
            }
        }
        self.level_of.extend(inst.results.iter().map(|&result| (result, level)));
    }

    fn place(&mut self, id: Inst) {
        let args = self.b.function().insts[id].args.clone();
        self.place_loads_of(&args);
        self.b.place(id);
    }

    fn place_loads_of(&mut self, values: &[Value]) {
        for &value in values {
            let def = self.b.function().def(value);
            if let Def::Result(id) = def
                && self.loads.swap_remove(&id)
            {
                self.place(id);
            }
        }
    }

    fn flush(&mut self) {
        for level in std::mem::take(&mut self.levels) {
            let parts = level.products.into_iter().map(|id| Part::new(&self.b.function(), id));
            // Products that follow each other then have their sums in the same order.
            let parts = parts.sorted_by_key(|part| self.substitution.resolve(part.sums[0][0].0)).collect_vec();
            for merged in Part::one_above_another(Part::side_by_side(parts)) {
                self.place_product(merged);
            }
            level.following.into_iter().for_each(|id| self.place(id));
        }
        while let Some(id) = self.loads.pop() {
            self.place(id);
        }
        self.level_of.clear();
    }

    fn place_product(&mut self, Part { product, predicate, first, left, positions, right, sums }: Part) {
        let operands = [left, positions, right, sums.iter().flatten().map(|&(old, _)| old).collect()].concat();
        self.place_loads_of(&operands);
        self.b.set_span(self.b.function().insts[first].span);
        let results: Values = self.b.matrix(Matrix::Product(product), predicate, &operands);
        sums.iter().flatten().zip(results).for_each(|(&(_, old), new)| self.substitution.insert(old, new));
    }
}

/// A product while it is merged.
struct Part {
    product: Product,
    predicate: Value,
    first: Inst,
    left: Vec<Value>,
    positions: Vec<Value>,
    right: Vec<Value>,
    /// For each row of tiles, the sums before and after.
    sums: Vec<Vec<(Value, Value)>>,
}

impl Part {
    fn new(function: &Function, first: Inst) -> Self {
        let inst = &function.insts[first];
        let View::Matrix { op: Matrix::Product(product), predicate, operands } = inst.view() else {
            bug!("{:?} is no product", inst.op)
        };
        let operands = product.split(operands);
        let sums = operands.sums.iter().copied().zip(inst.results.iter().copied()).collect_vec();
        let [left, positions, right] = [operands.left, operands.positions, operands.right].map(<[_]>::to_vec);
        let sums = sums.chunks(product.layout.sums() * usize::from(product.columns)).map(<[_]>::to_vec).collect();
        Self { product, predicate, first, left, positions, right, sums }
    }

    fn side_by_side(mut parts: Vec<Self>) -> Vec<Self> {
        // So that each row has its columns in the same order.
        let columns: IndexSet<_> = parts.iter().map(|part| part.right.clone()).collect();
        parts.sort_by_key(|part| columns.get_index_of(&part.right));
        let key = |it: &Self| (Product { columns: 0, ..it.product }, [&it.left[..], &it.positions].concat());
        Self::join(
            parts,
            key,
            |product| &mut product.columns,
            |whole, part| {
                whole.right.extend(part.right);
                whole.sums.iter_mut().zip(part.sums).for_each(|(row, more)| row.extend(more));
            },
        )
    }

    fn one_above_another(parts: Vec<Self>) -> Vec<Self> {
        let key = |it: &Self| (Product { rows: 0, ..it.product }, it.right.clone());
        Self::join(
            parts,
            key,
            |product| &mut product.rows,
            |whole, part| {
                whole.left.extend(part.left);
                whole.positions.extend(part.positions);
                whole.sums.extend(part.sums);
            },
        )
    }

    /// Joins the parts with the same `key`, for as long as their `tiles` fit in one product.
    fn join(
        parts: Vec<Self>,
        key: impl Fn(&Self) -> (Product, Vec<Value>),
        tiles: fn(&mut Product) -> &mut u8,
        append: impl Fn(&mut Self, Self),
    ) -> Vec<Self> {
        let mut joined = IndexMap::<_, Vec<Self>>::new();
        for mut part in parts {
            let (alike, more) = (joined.entry((key(&part), part.predicate)).or_default(), *tiles(&mut part.product));
            match alike.last_mut() {
                Some(whole) if *tiles(&mut { whole.product }) + more <= Product::MOST_TILES => {
                    *tiles(&mut whole.product) += more;
                    append(whole, part);
                }
                _ => alike.push(part),
            }
        }
        joined.into_values().flatten().collect()
    }
}
