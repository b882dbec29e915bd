//! Compiling the kernels that wait in a queue, on the cores that the commands before them may leave idle.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crosswarp::Call;
use crosswarp_api as api;

use crate::backlog::Backlog;

const MOST_THREADS: usize = 8;

/// Starts compiling. A failure shows when the launch compiles for itself.
pub fn compile(call: Call) {
    static THREADS: [OnceLock<Option<Backlog>>; MOST_THREADS] = [const { OnceLock::new() }; MOST_THREADS];
    static TURN: AtomicUsize = AtomicUsize::new(0);
    let turn = TURN.fetch_add(1, Ordering::Relaxed).checked_rem(MOST_THREADS.min(api::cores() - 1));
    if let Some(thread) = turn.and_then(|turn| THREADS[turn].get_or_init(|| Backlog::start().ok()).as_ref()) {
        thread.push(move || drop(call.compile()));
    }
}
