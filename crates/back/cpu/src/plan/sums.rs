//! Finds the sums that pass from one product straight to the next. Their slots hold them in the order of the microkernel's
//! registers, row by row. They are *regrouped* by the products at the ends of such a chain, or if it is all that touches them in a
//! loop, on the edges into and out of that.

use std::cell::LazyCell;

use crosswarp_analysis::{Cfg, Dominators, Loop, Loops};
use crosswarp_ir::{Block, EntitySet, Function, Inst, Layout, Matrix, Product, Type, Value, View};
use itertools::{Itertools, Position};
use rustc_hash::FxHashMap;
use strum::VariantArray;

use crate::machine::Machine;

/// The values that are regrouped together: those of two tiles side by side.
pub const BUNDLE: usize = 2 * Layout::Mma.sums();

/// How the slots hold a product's sums.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sums {
    Fragments,
    Rows,
    /// As its [`Link`] says.
    Chained,
}

/// A product's place in its chain.
#[derive(Clone, Copy, PartialEq, Eq, VariantArray)]
pub enum Link {
    /// The first, if the old sums are all zero.
    FromZero,
    First,
    Middle,
    Last,
}

#[derive(Default)]
pub struct SumsByRows {
    /// The products of the chains that fill a loop, and of the others.
    looping: EntitySet<Inst>,
    pub links: FxHashMap<Inst, Link>,
    /// By the edge: the parameters that are regrouped after it assigns them, and the sums that are before.
    pub entering: FxHashMap<(Block, Block), Vec<Value>>,
    pub leaving: FxHashMap<(Block, Block), Vec<Value>>,
}

/// Products of which each adds to the results of the one before, which nothing else uses.
struct Chain<'a> {
    products: Vec<Inst>,
    first: &'a [Value],
    /// Whether nothing else uses the first old sums.
    owns_first: bool,
    last: &'a [Value],
    last_block: Block,
}

impl SumsByRows {
    pub fn new(function: &Function, cfg: &Cfg, machine: &Machine) -> Self {
        let (mut sums, chains) = (Self::default(), chains(function, cfg, machine));
        if chains.is_empty() {
            return sums;
        }
        let dominators = Dominators::new(cfg);
        let loops = Loops::new(cfg, &dominators);
        for chain in chains {
            let Some(inner) = loops.innermost(chain.last_block).filter(|&it| chain.fills(function, cfg, &loops, it))
            else {
                sums.links.extend(chain.links(function));
                continue;
            };
            let header = loops.blocks(inner)[0];
            sums.looping.extend(chain.products);
            for &from in cfg.predecessors(header).iter().unique().filter(|&&from| !loops.contains(inner, from)) {
                sums.entering.entry((from, header)).or_default().extend(chain.first);
            }
            for &from in loops.blocks(inner).iter().filter(|&&from| dominators.dominates(chain.last_block, from)) {
                let targets = function.blocks[from].terminator.edges().iter().map(|edge| edge.block);
                for to in targets.unique().filter(|&to| !loops.contains(inner, to)) {
                    sums.leaving.entry((from, to)).or_default().extend(chain.last);
                }
            }
        }
        sums
    }

    pub fn of(&self, product: Inst) -> Sums {
        match (self.looping.contains(product), self.links.contains_key(&product)) {
            (true, _) => Sums::Rows,
            (_, true) => Sums::Chained,
            _ => Sums::Fragments,
        }
    }
}

fn chains<'a>(function: &'a Function, cfg: &Cfg, machine: &Machine) -> Vec<Chain<'a>> {
    let suits = |product: Product| {
        product.layout == Layout::Mma
            && product.columns.is_multiple_of(2)
            && product.left.sum_type() != Type::F64
            && !machine.product_block(product).is_by_fragments
    };
    let (mut chains, uses) = (Vec::<Chain<'_>>::new(), LazyCell::new(|| function.use_counts(cfg.order())));
    let mut ending_with = FxHashMap::<&[Value], usize>::default();
    for &block in cfg.order() {
        for &id in &function.blocks[block].insts {
            let View::Matrix { op: Matrix::Product(product), operands, .. } = function.insts[id].view() else {
                continue;
            };
            let (old, new) = (product.split(operands).sums, &function.insts[id].results[..]);
            if !suits(product) {
                continue;
            }
            let is_only_user = old.iter().all(|&sum| uses[sum] == 1);
            let index = ending_with.get(old).copied().filter(|_| is_only_user).unwrap_or_else(|| {
                chains.push(Chain {
                    products: Vec::new(),
                    first: old,
                    owns_first: is_only_user,
                    last: new,
                    last_block: block,
                });
                chains.len() - 1
            });
            chains[index].products.push(id);
            (chains[index].last, chains[index].last_block) = (new, block);
            ending_with.insert(new, index);
        }
    }
    chains
}

impl Chain<'_> {
    /// It has none if regrouping at its ends would cost as much as in each product.
    fn links(&self, function: &Function) -> impl Iterator<Item = (Inst, Link)> {
        let is_zero = self.first.iter().all(|&sum| function.bits_of(sum) == Some(0));
        let pays = self.products.len() > if is_zero { 1 } else { 2 };
        self.products.iter().filter(move |_| pays).with_position().map(move |(position, &product)| match position {
            Position::First if is_zero => (product, Link::FromZero),
            Position::First => (product, Link::First),
            Position::Middle => (product, Link::Middle),
            Position::Last | Position::Only => (product, Link::Last),
        })
    }

    /// Whether the loop's only use of its results is to pass them to its first product.
    fn fills(&self, function: &Function, cfg: &Cfg, loops: &Loops, inner: Loop) -> bool {
        let (blocks, header) = (loops.blocks(inner), loops.blocks(inner)[0]);
        let latches = cfg.predecessors(header).iter().filter(|&&from| loops.contains(inner, from));
        let edges = latches.flat_map(|&from| function.blocks[from].terminator.edges());
        let Ok(back_edge) = edges.filter(|edge| edge.block == header).exactly_one() else { return false };
        let passed: FxHashMap<&Value, &Value> = function.blocks[header].params.iter().zip(&back_edge.args).collect();
        let edges = blocks.iter().flat_map(|&block| function.blocks[block].terminator.edges());
        let inside = edges.filter(|edge| loops.contains(inner, edge.block)).flat_map(|edge| &edge.args);
        let conditions = blocks.iter().filter_map(|&block| function.blocks[block].terminator.condition());
        let uses =
            function.insts_in(blocks).flat_map(|inst| &inst.args).chain(inside).copied().chain(conditions).counts();
        self.owns_first
            && self.first.iter().zip(self.last).all(|(param, sum)| passed.get(param) == Some(&sum) && uses[sum] == 1)
    }
}
