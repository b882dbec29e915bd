//! Changing a function's blocks and edges, and copying blocks.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::{Block, BlockData, Builder, Def, Edge, Function, InstData, Terminator, Type, Value};

impl Function {
    /// A builder at the end of `block`, with the span of its terminator.
    pub fn append_to(&mut self, block: Block) -> Builder<'_> {
        let span = self.blocks[block].terminator_span;
        let builder = Builder::at(self, block);
        builder.set_span(span);
        builder
    }

    /// Builds straight code in front of the instructions that the block has.
    pub fn prepend<T>(&mut self, block: Block, build: impl FnOnce(&Builder<'_>) -> T) -> T {
        let rest = std::mem::take(&mut self.blocks[block].insts);
        let built = build(&Builder::at(self, block));
        self.blocks[block].insts.extend(rest);
        built
    }

    /// Builds code that runs first. It may add blocks.
    pub fn prologue<T>(&mut self, build: impl FnOnce(&Builder<'_>) -> T) -> T {
        let rest = self.split_block(Self::ENTRY, 0);
        let b = Builder::new(self);
        let built = build(&b);
        b.jump(rest);
        built
    }

    /// Replaces every value that the block uses.
    pub fn map_uses(&mut self, block: Block, mut map: impl FnMut(Value) -> Value) {
        let block = &mut self.blocks[block];
        for &inst in &block.insts {
            self.insts[inst].args.iter_mut().for_each(|arg| *arg = map(*arg));
        }
        block.terminator.map_uses(map);
    }

    /// Makes the edges from `block` to `old` lead to `new`.
    pub fn redirect(&mut self, block: Block, old: Block, new: Block) {
        for edge in self.blocks[block].terminator.edges_mut().iter_mut().filter(|edge| edge.block == old) {
            edge.block = new;
        }
    }

    /// Leads the edges from `sources` to `target` through one new, empty block, such as a preheader or a latch.
    pub fn merge_edges(&mut self, sources: impl IntoIterator<Item = Block>, target: Block) -> Block {
        let middle = self.add_block();
        let args = self.types(&self.blocks[target].params).into_iter().map(|ty| self.add_param(middle, ty)).collect();
        self.blocks[middle].terminator = Terminator::Jump(Edge { block: target, args });
        for source in sources {
            self.blocks[middle].terminator_span = self.blocks[source].terminator_span;
            self.redirect(source, target, middle);
        }
        middle
    }

    /// Removes the block parameters that `keep` rejects, with their arguments. The function's own stay.
    pub fn retain_params(&mut self, cfg: &Cfg, keep: impl Fn(Value) -> bool) {
        for &block in cfg.order() {
            let mut terminator = std::mem::take(&mut self.blocks[block].terminator);
            for edge in terminator.edges_mut() {
                let mut params = self.blocks[edge.block].params.iter();
                edge.args.retain(|_| params.next().is_some_and(|&param| keep(param)));
            }
            self.blocks[block].terminator = terminator;
        }
        for &block in &cfg.order()[1..] {
            self.blocks[block].params.retain(|&param| keep(param));
        }
    }
}

/// Makes copies of blocks, and remembers which entity of the copy stands for which of the original.
#[derive(Default)]
pub struct Copier {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl Copier {
    /// Copies `blocks`, in which definitions come before uses, from `source`, or within `target` if there is none.
    /// A block that already has a counterpart is copied into it, and its parameters must have theirs.
    pub fn copy(&mut self, source: Option<&Function>, blocks: &[Block], target: &mut Function) {
        for &block in blocks {
            if let Entry::Vacant(entry) = self.blocks.entry(block) {
                let copy = *entry.insert(target.add_block());
                for param in source.unwrap_or(target).blocks[block].params.clone() {
                    let new = target.add_param(copy, source.unwrap_or(target).ty(param));
                    self.define(source, param, new, target);
                }
            }
        }
        for &block in blocks {
            let copy = self.blocks[&block];
            let BlockData { insts, mut terminator, terminator_span, .. } =
                source.unwrap_or(target).blocks[block].clone();
            for inst in insts {
                let InstData { op, mut args, results, span } = source.unwrap_or(target).insts[inst].clone();
                args.iter_mut().for_each(|arg| *arg = self.value(source, *arg, target));
                let types: SmallVec<[Type; 4]> = results.iter().map(|&old| source.unwrap_or(target).ty(old)).collect();
                let inst = target.add_inst(op, &args, &types, span);
                for (old, new) in results.into_iter().zip(target.insts[inst].results.clone()) {
                    self.define(source, old, new, target);
                }
                target.blocks[copy].insts.push(inst);
            }
            terminator.map_uses(|value| self.value(source, value, target));
            for edge in terminator.edges_mut() {
                edge.block = self.blocks.get(&edge.block).copied().unwrap_or(edge.block);
            }
            target.blocks[copy].terminator = terminator;
            target.blocks[copy].terminator_span = terminator_span;
        }
    }

    /// Copies all of `source` into the end of `entry`, with `args` for its parameters. Gives the new blocks.
    pub fn copy_body(source: &Function, args: &[Value], entry: Block, target: &mut Function) -> Vec<Block> {
        let mut copier = Self::default();
        copier.blocks.insert(Function::ENTRY, entry);
        copier.values.extend(source.params().iter().copied().zip(args.iter().copied()));
        let cfg = Cfg::new(source);
        copier.copy(Some(source), cfg.order(), target);
        cfg.order().iter().map(|block| copier.blocks[block]).collect()
    }

    fn define(&mut self, source: Option<&Function>, old: Value, new: Value, target: &mut Function) {
        self.values.insert(old, new);
        target.name_value(new, source.unwrap_or(target).value_name(old).cloned());
    }

    fn value(&self, source: Option<&Function>, value: Value, target: &mut Function) -> Value {
        match source.map(|source| (source.ty(value), source.def(value))) {
            Some((ty, Def::Const(bits))) => target.constant(ty, bits),
            Some((ty, Def::Uninit)) => target.uninit(ty),
            _ => self.values.get(&value).copied().unwrap_or(value),
        }
    }
}
