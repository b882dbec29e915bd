//! Binding a function at its first call, as a PLT does.
//!
//! No library can be loaded while the dynamic linker is calling its auditor. Waiting also means that a process which
//! never calls CUDA never loads Crosswarp's large library.

use std::arch::naked_asm;
use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicUsize, Ordering};

use crosswarp_stand_ins::{STATIC_PROGRAM, Slot};

use crate::{fail, path_at};

/// A slot for the function `name` of `library`.
pub fn slot(library: &'static CStr, name: &'static CStr) -> &'static Slot {
    let target = AtomicUsize::new(crosswarp_bind as *const () as usize);
    let slot = Box::leak(Box::new(Slot { target, library: 0, name: 0 }));
    let start = (&raw const *slot).addr();
    let distance = |text: &CStr| text.as_ptr().expose_provenance().wrapping_sub(start).cast_signed();
    (slot.library, slot.name) = (distance(library), distance(name));
    slot
}

extern "C" fn resolve(slot: &Slot) -> usize {
    if !has_dynamic_linker() {
        fail(format_args!("{} {STATIC_PROGRAM}", std::env::current_exe().unwrap_or_default().display()));
    }
    let text = |distance| (&raw const *slot).addr().wrapping_add_signed(distance) as *const c_char;
    // SAFETY: a slot leads to two C strings. The library is Crosswarp's own, and is never closed.
    unsafe {
        // An auditor's `dlopen` would load it into the auditor's namespace.
        let library = libc::dlmopen(libc::LM_ID_BASE, text(slot.library), libc::RTLD_LAZY);
        let function = if library.is_null() { library } else { libc::dlsym(library, text(slot.name)) };
        if function.is_null() {
            fail(path_at(libc::dlerror()).display());
        }
        slot.target.store(function.addr(), Ordering::Release);
        function.addr()
    }
}

/// A static program can open a stand-in, but crashes if that goes on to load Crosswarp's library.
fn has_dynamic_linker() -> bool {
    // SAFETY: the auxiliary vector gives the program's headers, which stay mapped.
    let segments = unsafe {
        let (start, count) = (libc::getauxval(libc::AT_PHDR), libc::getauxval(libc::AT_PHNUM));
        if start == 0 { &[] } else { std::slice::from_raw_parts(start as *const libc::Elf64_Phdr, count as usize) }
    };
    segments.iter().any(|segment| segment.p_type == libc::PT_INTERP)
}

/// Resolves the slot in `r11` and jumps to its function, with the caller's arguments and return address.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn crosswarp_bind() {
    naked_asm!(
        ".irp register, rdi, rsi, rdx, rcx, r8, r9, rax",
        "push \\register",
        ".endr",
        "sub rsp, 128",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movups [rsp + 16 * \\n], xmm\\n",
        ".endr",
        "mov rdi, r11",
        "call {resolve}",
        "mov r11, rax",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movups xmm\\n, [rsp + 16 * \\n]",
        ".endr",
        "add rsp, 128",
        ".irp register, rax, r9, r8, rcx, rdx, rsi, rdi",
        "pop \\register",
        ".endr",
        "jmp r11",
        resolve = sym resolve,
    )
}

/// Resolves the slot in `x16` and jumps to its function, with the caller's arguments and return address.
#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn crosswarp_bind() {
    naked_asm!(
        "stp x8, x30, [sp, -208]!",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "str x\\n, [sp, 16 + 8 * \\n]",
        "str q\\n, [sp, 80 + 16 * \\n]",
        ".endr",
        "mov x0, x16",
        "bl {resolve}",
        "mov x16, x0",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "ldr x\\n, [sp, 16 + 8 * \\n]",
        "ldr q\\n, [sp, 80 + 16 * \\n]",
        ".endr",
        "ldp x8, x30, [sp], 208",
        "br x16",
        resolve = sym resolve,
    )
}
