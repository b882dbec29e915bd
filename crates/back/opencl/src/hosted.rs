//! One kernel, for a host that owns its variables and reads its [`log`].

use crosswarp_back_gpu::{LaunchShape, Request, compile};
use crosswarp_ir::{Diagnostic, KernelId, Module, OrBug, Span};
use crosswarp_passes::{Pass, Pipeline};

use crate::print::{self, Linkage, Prelude, Printed};
use crate::{identifiers, lower};

/// A program with one kernel. It takes the bits of each of the source's parameters as an integer, and then `extras`.
pub struct Hosted {
    pub text: String,
    /// The local size to launch it with.
    pub block: [u32; 3],
    pub extras: Vec<Extra>,
    /// What each number in the log stands for.
    pub requests: Vec<(Request, Span)>,
    /// The size of each record in the log.
    pub record_words: u32,
    /// The private memory of a thread.
    pub private_bytes: u64,
}

impl Hosted {
    pub const ENTRY: &str = "crosswarp_kernel";
}

/// A parameter that the source's kernel does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// A `local` pointer to all of the group's shared memory, static and dynamic.
    Shared,
    /// A `uint`: the size of the dynamic part.
    DynamicSharedBytes,
    /// A `ulong`: the address of a table with the address of each of the module's variables.
    Variables,
    /// A `ulong`: the address of the [`log`].
    Log,
}

/// Where threads leave what they print and why they fault, in words of 64 bits.
///
/// The first word counts the records, and must start as 0. Each record has the number of its request, the group, the
/// thread, the request's arguments and then, if the kernel prints, the thread's private memory.
pub mod log {
    pub const WORDS: u32 = 4 << 20;
    /// Where a record's arguments start.
    pub const ARGUMENTS: u32 = 3;
    /// Where its private memory starts.
    pub const PRIVATE: u32 = 7;

    /// How many records fit. A higher count means that some were lost.
    pub const fn capacity(record_words: u32) -> u32 {
        (WORDS - 1) / record_words
    }
}

/// Translates a kernel for a shape that has a block. `repeats_loads` is for a compiler that may repeat a load after a
/// barrier instead of keeping its value.
pub fn host(module: &Module, id: KernelId, shape: LaunchShape, repeats_loads: bool) -> Result<Hosted, Diagnostic> {
    compile(module, id, || {
        let mut lowered = lower::lower(module, id, shape)?;
        if repeats_loads {
            Pipeline::run(Pass::PinLoads, &mut lowered.function, lower::pin_loads);
        }
        let (mut prelude, mut names) = (Prelude::default(), identifiers::Scope::new());
        let name = names.claim(Hosted::ENTRY);
        let Printed { text, extras, requests, record_words, .. } =
            print::kernel(module, id, &name, &lowered, Linkage::Host, names, &mut prelude)?;
        let (block, private_bytes) = (lowered.group.physical.or_bug("a host gives the block"), lowered.private.bytes);
        Ok(Hosted { text: format!("{prelude}\n{text}"), block, extras, requests, record_words, private_bytes })
    })
}
