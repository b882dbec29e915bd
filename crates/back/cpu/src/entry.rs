//! A compiled kernel as the disk cache holds it.

use crosswarp_ir::{Sources, Span};
use serde::{Deserialize, Serialize};

use crate::abi::Interface;

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    interface: Interface,
    /// For each span of the interface, the calls that it was inlined through, from the innermost outwards.
    callers: Vec<Vec<Span>>,
    object: &'a [u8],
}

pub fn encode(interface: &Interface, object: &[u8], sources: &Sources) -> Option<Vec<u8>> {
    let mut interface = interface.clone();
    let callers = interface.spans_mut().map(|span| sources.callers(*span).collect()).collect();
    postcard::to_stdvec(&Entry { interface, callers, object }).ok()
}

pub fn decode<'a>(bytes: &'a [u8], sources: &Sources) -> Option<(Interface, &'a [u8])> {
    let Entry { mut interface, callers, object } = postcard::from_bytes(bytes).ok()?;
    for (span, callers) in interface.spans_mut().zip(callers) {
        *span = sources
            .inlined(*span, callers.into_iter().rfold(Span::NOWHERE, |outer, call| sources.inlined(call, outer)));
    }
    Some((interface, object))
}
