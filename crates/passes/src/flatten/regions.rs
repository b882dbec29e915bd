//! Cuts a function into the runs of blocks between which its lanes may have to wait for a call to end.

use crosswarp_analysis::{Loop, Loops};
use crosswarp_ir::{Block, Edge, EntitySet, Function, Op, SecondaryMap};

/// A region is a run of blocks in [`Loops::order`] that is entered only at its first block, its *head*. It holds at
/// most one call, at its end.
pub(super) struct Regions {
    pub(super) loops: Loops,
    heads: SecondaryMap<Block, Option<Block>>,
    /// The loops that span several regions.
    cut: SecondaryMap<Loop, bool>,
}

/// Where a thread is suspended until the dispatch loop picks it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stop {
    Before(Block),
    /// It has taken a back edge to this header.
    Repeating(Block),
}

impl Regions {
    /// Also makes each call the end of a block, which passes the results on to a new one.
    pub(super) fn new(function: &mut Function) -> Self {
        let mut starts = vec![Function::ENTRY];
        function.expand(|b, inst| {
            let Op::Call(_) = inst.op else { return None };
            let types = b.function().types(&inst.results);
            let after = b.add_block();
            b.jump(Edge { block: after, args: b.emit_like(inst) });
            b.switch_to(after);
            starts.push(after);
            Some(types.iter().map(|&ty| b.add_param(after, ty)).collect())
        });
        let loops = Loops::of(function);
        starts.extend(loops.irreducible_edges().iter().map(|&(_, to)| to));
        let mut cut = SecondaryMap::new();
        starts.iter().flat_map(|&start| loops.around(start)).for_each(|around| cut[around] = true);
        for (_, data) in loops.loops.iter().filter(|&(around, _)| cut[around]) {
            starts.push(data.header);
            starts.extend(loops.order().get(data.range.end));
        }
        let mut is_start = EntitySet::new();
        is_start.extend(starts);

        let mut heads = SecondaryMap::new();
        // The first block that has an edge to each.
        let mut sources = SecondaryMap::<Block, Option<Block>>::new();
        let mut head = Function::ENTRY;
        for &block in loops.order() {
            if is_start.contains(block) || sources[block].is_some_and(|source| heads[source] != Some(head)) {
                head = block;
            }
            heads[block] = Some(head);
            for edge in function.blocks[block].terminator.edges() {
                sources[edge.block].get_or_insert(block);
            }
        }
        Self { loops, heads, cut }
    }

    pub(super) fn differ(&self, a: Block, b: Block) -> bool {
        self.heads[a] != self.heads[b]
    }

    /// Where a thread that takes an edge has to wait, if it does.
    pub(super) fn stop(&self, from: Block, to: Block) -> Option<Stop> {
        match self.loops.headed_by(to).filter(|&headed| self.loops.contains(headed, from)) {
            Some(repeated) => self.cut[repeated].then_some(Stop::Repeating(to)),
            None => (self.heads[to] == Some(to)).then_some(Stop::Before(to)),
        }
    }

    /// Every stop, in the order in which the lanes waiting there go on.
    pub(super) fn stops(&self) -> Vec<Stop> {
        let mut stops = Vec::new();
        for &block in self.loops.order() {
            stops.extend((self.heads[block] == Some(block)).then_some(Stop::Before(block)));
            let ended = self.loops.ending_at(block);
            stops.extend(
                ended.filter(|&around| self.cut[around]).map(|around| Stop::Repeating(self.loops.loops[around].header)),
            );
        }
        stops
    }
}
