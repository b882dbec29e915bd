//! Making up for a side effect of auditing.
//!
//! With an auditor, glibc fixes the size of static thread-local storage before it has seen the program's libraries. One
//! that needs much of it, such as jemalloc or a sanitizer, then cannot load. A tunable reserves more, but takes that from
//! every thread's stack. So only a process that needs it starts again with it, before any of its code has run.

use std::env;
use std::sync::atomic::{AtomicU64, Ordering};

use object::read::elf::ProgramHeader;
use object::{NativeEndian, elf};

use crate::image::Image;
use crate::restart;

const VARIABLE: &str = "GLIBC_TUNABLES";
const TUNABLE: &str = "glibc.rtld.optional_static_tls=";
const DEFAULT_BYTES: u64 = 512;
const DF_STATIC_TLS: u64 = 0x10;

/// Takes a library that the program is linked to.
pub fn make_room(library: &Image<'_>) {
    static NEEDED: AtomicU64 = AtomicU64::new(0);
    let is_static = |_: &_| library.file.dynamic_value(elf::DT_FLAGS).is_some_and(|flags| flags & DF_STATIC_TLS != 0);
    let Some(storage) = library.file.segment(elf::PT_TLS).filter(is_static) else { return };
    let bytes = storage.p_memsz(NativeEndian).saturating_add(storage.p_align(NativeEndian));
    let needed = NEEDED.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes);
    let tunables = env::var(VARIABLE).unwrap_or_default();
    let (own, mut others): (Vec<_>, Vec<_>) = tunables.split_terminator(':').partition(|it| it.starts_with(TUNABLE));
    let reserved = own.last().and_then(|it| it[TUNABLE.len()..].parse().ok()).unwrap_or(DEFAULT_BYTES);
    if needed > reserved {
        let raised = format!("{TUNABLE}{}", needed.saturating_add(reserved));
        others.push(&raised);
        restart::with_variable(VARIABLE, others.join(":").as_ref());
    }
}
