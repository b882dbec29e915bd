//! How a running thread asks the host for a service, or tells it of a fault.
//!
//! One thread at a time takes a lock in the GPU's memory, writes its request in the host's, and waits. The host may
//! have it read its own shared or private memory any number of times before it answers. A thread that is told to
//! [`STOP`] raises the stop flag and ends, and so the launch winds down with no error in the driver's context.

/// Where the two halves lie, as the GPU sees them.
#[derive(Clone, Copy, Debug)]
pub struct Addresses {
    /// [`WORDS`] 64-bit words of the host's memory.
    pub words: u64,
    /// [`CONTROL_BYTES`] of the GPU's, which start as zeros.
    pub control: u64,
}

/// The word that says whether the host or the thread acts next.
pub const STATE: usize = 0;
/// An index into [`Hosted::requests`](crate::Hosted::requests).
pub const REQUEST: usize = 1;
pub const THREAD: usize = 2;
pub const GROUP: usize = 3;
/// The address to read, then the four bytes there, and in the end the answer.
pub const VALUE: usize = 4;
/// The first of the arguments after the predicate.
pub const ARGUMENTS: usize = 5;
pub const MAX_ARGUMENTS: usize = 9;
pub const WORDS: usize = ARGUMENTS + MAX_ARGUMENTS;

/// The state in which the host must answer.
pub const POSTED: u64 = 1;
pub const READ_SHARED: u64 = 2;
pub const READ_PRIVATE: u64 = 3;
pub const ANSWERED: u64 = 4;
pub const STOP: u64 = 5;

/// The offset of the 32-bit stop flag, which follows the lock. The host may raise it too.
pub const STOP_FLAG: u64 = 4;
pub const CONTROL_BYTES: usize = 8;

/// The name of a function of the request, the address of shared memory, and the arguments.
pub(crate) const ROUTINE: &str = "ask_host";

pub(crate) fn routine(Addresses { words, control }: Addresses) -> String {
    let word = |index: usize| format!("[%words+{}]", 8 * index);
    let [state, request, thread, group, value] = [STATE, REQUEST, THREAD, GROUP, VALUE].map(word);
    let params: String = (0..MAX_ARGUMENTS).map(|index| format!(", .reg .b64 %a{index}")).collect();
    let store = |index| format!("\tst.volatile.global.b64 {}, %a{index};\n", word(ARGUMENTS + index));
    let arguments: String = (0..MAX_ARGUMENTS).map(store).collect();
    let number = |ids: &str, sizes: &str, to: &str| {
        let step = |axis| {
            format!(
                "\tmov.u32 %r, {sizes}.{axis};\n\tcvt.u64.u32 %d, %r;\n\tmul.lo.u64 %value, %value, %d;\n\
                 \tmov.u32 %r, {ids}.{axis};\n\tcvt.u64.u32 %d, %r;\n\tadd.u64 %value, %value, %d;\n"
            )
        };
        format!("\tmov.u64 %value, 0;\n{}\tst.volatile.global.b64 {to}, %value;\n", ["z", "y", "x"].map(step).concat())
    };
    let (thread, group) = (number("%tid", "%ntid", &thread), number("%ctaid", "%nctaid", &group));
    format!(
        ".func (.reg .b64 %value) {ROUTINE}(.reg .b64 %request, .reg .b32 %shared{params})
{{
\t.reg .pred %p;
\t.reg .b32 %r;
\t.reg .b64 %d, %state, %words, %control;
\tmov.u64 %words, {words:#x};
\tmov.u64 %control, {control:#x};
$lock:
\tld.volatile.global.b32 %r, [%control+{STOP_FLAG}];
\tsetp.ne.b32 %p, %r, 0;
\t@%p exit;
\tatom.acquire.gpu.global.exch.b32 %r, [%control], 1;
\tsetp.eq.b32 %p, %r, 0;
\t@%p bra $write;
\tnanosleep.u32 2000;
\tbra $lock;
$write:
\tst.volatile.global.b64 {request}, %request;
{thread}{group}{arguments}$post:
\tfence.sc.sys;
\tst.volatile.global.b64 {state}, {POSTED};
$wait:
\tld.acquire.sys.global.b64 %state, {state};
\tsetp.eq.b64 %p, %state, {POSTED};
\t@%p bra $wait;
\tld.volatile.global.b64 %value, {value};
\tsetp.eq.b64 %p, %state, {ANSWERED};
\t@%p bra $unlock;
\tsetp.eq.b64 %p, %state, {STOP};
\t@%p st.volatile.global.b32 [%control+{STOP_FLAG}], 1;
\t@%p exit;
\tcvt.u32.u64 %r, %value;
\tsetp.eq.b64 %p, %state, {READ_SHARED};
\t@%p add.u32 %r, %r, %shared;
\t@%p ld.shared.b32 %r, [%r];
\t@!%p ld.local.b32 %r, [%r];
\tcvt.u64.u32 %d, %r;
\tst.volatile.global.b64 {value}, %d;
\tbra $post;
$unlock:
\tst.release.gpu.global.b32 [%control], 0;
\tret;
}}
"
    )
}
