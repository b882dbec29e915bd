//! Synchronisation points: barriers and collectives, which lanes may reach at different instructions.
//!
//! All instructions of a kind share one copy, a fragment of its own. A lane leaves its operands in cells and goes there.

use crosswarp_ir::{Block, Builder, Function, InstData, Meeting, Op, Span, Substitution, Type, Value, Var};

use super::PARKED;
use super::cells::Cell;
use super::fragments::Wait;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kind {
    op: Op,
    args: Vec<Type>,
    results: Vec<Type>,
}

impl Kind {
    pub fn of(function: &Function, inst: &InstData) -> Self {
        Self { op: inst.op, args: function.types(&inst.args), results: function.types(&inst.results) }
    }
}

pub struct SyncPoint {
    pub pc: u32,
    pub block: Block,
    kind: Kind,
    span: Span,
    args: Vec<Cell>,
    results: Vec<Cell>,
    return_pc: Cell,
}

impl SyncPoint {
    pub fn new(b: &Builder<'_>, pc: u32, kind: Kind, span: Span) -> Self {
        let cells = |types: &[Type]| types.iter().map(|&ty| Cell::new(b, ty)).collect();
        let (args, results) = (cells(&kind.args), cells(&kind.results));
        Self { pc, block: b.add_block(), kind, span, args, results, return_pc: Cell::new(b, Type::I32) }
    }

    /// Replaces an instruction by a visit, after which the lane goes on at `return_pc`.
    pub fn replace(&self, function: &mut Function, wait: &Wait, return_pc: u32, substitution: &mut Substitution) {
        let inst = function.insts[wait.inst].clone();
        function.blocks[wait.after].insts.retain(|&other| other != wait.inst);
        let b = Builder::at(function, wait.before);
        self.args.iter().zip(inst.args).for_each(|(cell, arg)| cell.write(&b, arg));
        self.return_pc.write(&b, b.number(Type::I32, return_pc));
        for (cell, result) in self.results.iter().zip(inst.results) {
            substitution.insert(result, function.prepend(wait.after, |b| cell.read(b)));
        }
    }

    /// Builds the fragment. A lane goes through once all of its members that are `live` are here, and else parks.
    pub fn build(&self, b: &Builder<'_>, pc: Var, live: Value, done: Block) {
        b.switch_to(self.block);
        b.set_span(self.span);
        let args: Vec<Value> = self.args.iter().map(|cell| cell.read(b)).collect();
        let (op, members) = match (self.kind.op, &args[..]) {
            (Op::Collective(kind, _), &[members, ..]) => {
                (Op::Collective(kind, Meeting::Converged), b.and(members, live))
            }
            (barrier, _) => (barrier, live),
        };
        let missing = b.and(members, b.not(b.ballot(true)));
        b.set(pc, self.pc | PARKED);
        b.when(b.eq(missing, 0), || {
            let results = b.emit(op, &args, &self.kind.results);
            self.results.iter().zip(results).for_each(|(cell, result)| cell.write(b, result));
            b.set(pc, self.return_pc.read(b));
        });
        b.jump(done);
    }
}
