//! The chain of calls that leads to an instruction, in the form that inlining gives to a span.

use std::cell::RefCell;

use crosswarp_ir::{CallSite, Sources, Span};
use rustc_hash::FxHashMap;

/// A tree of calls can have exponentially many paths. Those beyond this many get no chain.
const MAX_CHAINS: usize = 1 << 14;

type Chain = Option<CallSite>;

/// One worker's cache of [`Sources::inlined`].
pub struct Traces<'a> {
    sources: &'a Sources,
    /// By the chain within a function, and the span of that function's call.
    chains: RefCell<FxHashMap<(Chain, Span), Chain>>,
}

impl<'a> Traces<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, chains: RefCell::default() }
    }

    /// The span that code at `own` would have if its function were inlined at `call`.
    #[inline]
    pub fn span(&self, own: Span, call: Span) -> Span {
        if own == Span::NOWHERE || call == Span::NOWHERE {
            return own.or(call);
        }
        let (key, mut chains) = ((own.inlined_at, call), self.chains.borrow_mut());
        let inlined_at = match chains.get(&key) {
            Some(&known) => known,
            None if chains.len() == MAX_CHAINS => own.inlined_at,
            None => *chains.entry(key).or_insert(self.sources.inlined(own, call).inlined_at),
        };
        Span { inlined_at, ..own }
    }
}
