//! Turns the graph into nested statements, after Ramsey, "Beyond Relooper". What does not nest becomes a `goto`.

use crosswarp_analysis::{Cfg, Dominators, Loop, Loops};
use crosswarp_back_gpu::Refusal;
use crosswarp_ir::{Block, Edge, EntitySet, Function, SecondaryMap, Terminator, Value};
use itertools::Itertools;

use super::Printer;
use super::syntax::{Expr, Stmt};
use crate::lower::synchronizes;

/// Code is not nested deeper than this. Compilers have limits too.
const MAX_DEPTH: usize = 40;

/// Where each block is written.
pub struct Outline {
    loops: Loops,
    /// For a block that can stand where the only edge into it is taken, the block that has that edge.
    nested: SecondaryMap<Block, Option<Block>>,
    /// The others follow the block that dominates them, or the loop that they leave.
    after_block: SecondaryMap<Block, Vec<Block>>,
    after_loop: SecondaryMap<Loop, Vec<Block>>,
    /// The values that are live across a synchronisation point.
    pub live_across_sync: EntitySet<Value>,
}

impl Outline {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let mut entries = SecondaryMap::<Block, u32>::new();
        for &block in cfg.order() {
            let edges = function.blocks[block].terminator.edges().iter();
            edges.filter(|edge| !dominators.dominates(edge.block, block)).for_each(|edge| entries[edge.block] += 1);
        }
        let mut nested = SecondaryMap::new();
        let mut after_block = SecondaryMap::<Block, Vec<Block>>::new();
        let mut after_loop = SecondaryMap::<Loop, Vec<Block>>::new();
        // The lists are built last to first, as the stack of pending blocks wants them.
        for &block in loops.order().iter().rev().filter(|&&block| target(function, block) != Target::End) {
            let Some(parent) = dominators.parent(block) else { continue };
            let is_only_entry = entries[block] == 1;
            match loops.around(parent).take_while(|&inner| !loops.contains(inner, block)).last() {
                Some(left)
                    if after_loop[left].is_empty() || !is_only_entry || !dominators.children(block).is_empty() =>
                {
                    after_loop[left].push(block);
                }
                _ if is_only_entry => nested[block] = Some(parent),
                _ => after_block[parent].push(block),
            }
        }
        Self { loops, nested, after_block, after_loop, live_across_sync: live_across_sync(function, &cfg) }
    }
}

fn live_across_sync(function: &Function, cfg: &Cfg) -> EntitySet<Value> {
    let (mut live, mut regions, mut region) = (EntitySet::new(), SecondaryMap::<Value, u32>::new(), 0);
    for &block in cfg.order() {
        for inst in function.insts_of(block) {
            region += u32::from(synchronizes(inst));
            live.extend(inst.args.iter().copied().filter(|&arg| regions[arg] != region));
            inst.results.iter().for_each(|&result| regions[result] = region);
        }
        live.extend(function.blocks[block].terminator.uses().filter(|&value| regions[value] != region));
    }
    live
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Block(Block),
    /// The end of the thread.
    End,
}

fn target(function: &Function, block: Block) -> Target {
    let data = &function.blocks[block];
    if data.insts.is_empty() && data.terminator.edges().is_empty() { Target::End } else { Target::Block(block) }
}

/// Where control goes without a `goto`.
#[derive(Clone, Copy, Default)]
struct Exits {
    falling: Option<Target>,
    breaking: Option<Target>,
    continuing: Option<Target>,
}

impl Printer<'_> {
    pub(super) fn body(&mut self) -> Result<Vec<Stmt>, Refusal> {
        let mut out = Vec::new();
        self.sequence(Function::ENTRY, Exits { falling: Some(Target::End), ..Exits::default() }, &mut out)?;
        Ok(out)
    }

    pub(super) fn go_to(&mut self, label: &str) -> Stmt {
        self.targets.insert(label.to_owned());
        Stmt::Jump(format!("goto {label}"))
    }

    /// Writes `first` and all that is placed in or after it.
    fn sequence(&mut self, first: Block, exits: Exits, out: &mut Vec<Stmt>) -> Result<(), Refusal> {
        let mut pending = vec![first];
        while let Some(block) = pending.pop() {
            let falling = |pending: &[Block]| pending.last().map(|&next| Target::Block(next)).or(exits.falling);
            let here = Some(Target::Block(block));
            if let Some(inner) = self.outline.loops.headed_by(block).filter(|_| exits.continuing != here) {
                pending.extend(&self.outline.after_loop[inner]);
                if self.values.depth() < MAX_DEPTH {
                    let exits = Exits { falling: here, breaking: falling(&pending), continuing: here };
                    let body = self.scoped(|this, body| this.sequence(block, exits, body))?;
                    out.push(as_loop(body));
                    continue;
                }
            }
            pending.extend(&self.outline.after_block[block]);
            out.push(Stmt::Label(label(block)));
            self.values.block = block;
            for inst in self.function.insts_of(block) {
                self.instruction(inst, out)?;
            }
            let exits = Exits { falling: falling(&pending), ..exits };
            self.terminator(block, exits, &mut pending, out)?;
        }
        Ok(())
    }

    fn terminator(
        &mut self,
        block: Block,
        mut exits: Exits,
        pending: &mut Vec<Block>,
        out: &mut Vec<Stmt>,
    ) -> Result<(), Refusal> {
        let terminator = &self.function.blocks[block].terminator;
        let is_nested = |edge: &Edge| self.outline.nested[edge.block] == Some(block);
        let may_nest = self.values.depth() < MAX_DEPTH && terminator.condition().is_some();
        let nests = |edge: &Edge| may_nest && is_nested(edge);
        if !may_nest {
            pending.extend(terminator.edges().iter().rev().filter(|edge| is_nested(edge)).map(|edge| edge.block));
            exits.falling = pending.last().map(|&next| Target::Block(next)).or(exits.falling);
        }
        match terminator {
            Terminator::Jump(edge) => self.edge(edge, false, exits, out)?,
            Terminator::Branch(condition, edges) => {
                let condition = self.values.get(*condition);
                let leaves = |edge: &Edge| !is_nested(edge) && Some(target(self.function, edge.block)) != exits.falling;
                // After `if (...) break;` the other side goes on at the same depth.
                let early = (0..2).find(|&side| may_nest && leaves(&edges[side]) && is_nested(&edges[1 - side]));
                if let Some(side) = early {
                    let arm = self.scoped(|this, arm| this.edge(&edges[side], false, exits, arm))?;
                    out.push(Stmt::If(if side == 0 { condition } else { condition.not() }, arm, Vec::new()));
                    self.pass_arguments(&edges[1 - side], out);
                    pending.push(edges[1 - side].block);
                } else {
                    let then = self.scoped(|this, arm| this.edge(&edges[0], nests(&edges[0]), exits, arm))?;
                    let otherwise = self.scoped(|this, arm| this.edge(&edges[1], nests(&edges[1]), exits, arm))?;
                    branch(condition, then, otherwise, out);
                }
            }
            Terminator::Switch(choice, edges) => {
                let (choice, mut arms) = (self.values.get(*choice), Vec::new());
                let exits = Exits { falling: None, breaking: exits.falling, ..exits };
                for (edge, cases) in &edges.iter().enumerate().chunk_by(|&(_, edge)| edge) {
                    let cases = cases.map(|(index, _)| index).collect_vec();
                    let labels = match cases.contains(&(edges.len() - 1)) {
                        true => "default:".to_owned(),
                        false => cases.iter().map(|index| format!("case {index}:")).join(" "),
                    };
                    arms.push((labels, self.scoped(|this, arm| this.edge(edge, nests(edge), exits, arm))?));
                }
                out.push(Stmt::Switch(choice, arms));
            }
            Terminator::Return(_) | Terminator::Exit => self.jump(Target::End, exits, out),
        }
        Ok(())
    }

    fn scoped(
        &mut self,
        write: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<(), Refusal>,
    ) -> Result<Vec<Stmt>, Refusal> {
        let mut body = Vec::new();
        self.values.enter_scope();
        write(self, &mut body)?;
        self.values.leave_scope();
        Ok(body)
    }

    fn edge(&mut self, edge: &Edge, nests: bool, exits: Exits, out: &mut Vec<Stmt>) -> Result<(), Refusal> {
        self.pass_arguments(edge, out);
        if nests {
            return self.sequence(edge.block, exits, out);
        }
        self.jump(target(self.function, edge.block), exits, out);
        Ok(())
    }

    fn jump(&mut self, to: Target, exits: Exits, out: &mut Vec<Stmt>) {
        match to {
            _ if Some(to) == exits.falling => {}
            _ if Some(to) == exits.breaking => out.push(Stmt::Jump("break".into())),
            _ if Some(to) == exits.continuing => out.push(Stmt::Jump("continue".into())),
            Target::Block(block) => out.push(self.go_to(&label(block))),
            Target::End => out.extend(self.end("CW_ENDED")),
        }
    }

    /// Assigns the parameters as if all at once: a value that reads one that is assigned earlier is computed first.
    fn pass_arguments(&mut self, edge: &Edge, out: &mut Vec<Stmt>) {
        let params = self.function.blocks[edge.block].params.iter().zip(&edge.args);
        let (mut assigned, mut assignments) = (rustc_hash::FxHashSet::default(), Vec::new());
        for (&param, &arg) in params.filter(|(param, arg)| param != arg) {
            let (name, mut value) = (self.values.raw(param).to_string(), self.values.raw(arg).to_string());
            if value.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| assigned.contains(word)) {
                let saved = self.values.fresh_name();
                out.push(Stmt::Define(self.function.ty(param), saved.clone(), std::mem::replace(&mut value, saved)));
            }
            assignments.push(Stmt::Simple(format!("{name} = {value}")));
            assigned.insert(name);
        }
        out.extend(assignments);
    }
}

fn label(block: Block) -> String {
    format!("cw_{block}")
}

fn branch(condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>, out: &mut Vec<Stmt>) {
    let leaves = |arm: &[Stmt]| matches!(arm.last(), Some(Stmt::Jump(_)));
    let swaps = then.is_empty() || leaves(&otherwise) && (!leaves(&then) || otherwise.len() < then.len());
    let (condition, then, otherwise) =
        if swaps { (condition.not(), otherwise, then) } else { (condition, then, otherwise) };
    if leaves(&then) {
        out.push(Stmt::If(condition, then, Vec::new()));
        out.extend(otherwise);
    } else if !then.is_empty() {
        out.push(Stmt::If(condition, then, otherwise));
    }
}

/// A loop that starts with its exit condition becomes a `while`. Its label then stands before the condition.
fn as_loop(mut body: Vec<Stmt>) -> Stmt {
    if let [Stmt::Label(_), Stmt::If(condition, then, otherwise), ..] = &body[..]
        && matches!((&then[..], &otherwise[..]), ([Stmt::Jump(jump)], []) if jump == "break")
    {
        let condition = condition.clone().not();
        // Going to the end of the body does the same as going to its start.
        let label = body.drain(..2).next();
        body.extend(label);
        return Stmt::Loop(Some(condition), body);
    }
    Stmt::Loop(None, body)
}
