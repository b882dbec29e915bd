//! The chain of calls that leads to an instruction, in the form that inlining gives to a span.

use std::cell::RefCell;

use crosswarp_ir::{CallSite, Sources, Span};
use rustc_hash::FxHashMap;

/// A tree of calls can have exponentially many paths. Those beyond this many get no chain.
const MAX_CHAINS: usize = 1 << 14;

type Chain = Option<CallSite>;

/// The call that made a frame.
#[derive(Clone, Copy, Default)]
pub struct Caller {
    span: Span,
    /// The chain of the callee's own instructions, which most events need.
    chain: Chain,
}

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

    pub fn caller(&self, span: Span) -> Caller {
        Caller { span, chain: self.extend(span.without_callers(), span) }
    }

    /// The span that code at `own` would have if its function were inlined into its caller.
    #[inline]
    pub fn span(&self, own: Span, caller: &Caller) -> Span {
        match own.inlined_at {
            _ if own == Span::NOWHERE => caller.span,
            None => Span { inlined_at: caller.chain, ..own },
            Some(_) => Span { inlined_at: self.extend(own, caller.span), ..own },
        }
    }

    fn extend(&self, own: Span, call: Span) -> Chain {
        let (key, mut chains) = ((own.inlined_at, call), self.chains.borrow_mut());
        match chains.get(&key) {
            Some(&known) => known,
            None if chains.len() == MAX_CHAINS => own.inlined_at,
            None => *chains.entry(key).or_insert(self.sources.inlined(own, call).inlined_at),
        }
    }
}
