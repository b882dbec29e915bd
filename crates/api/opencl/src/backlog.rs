//! Tasks that are ready to run, and the thread that runs them unless somebody else does.
//!
//! Whoever would wait for a task may run it instead, which saves waking two threads. While a program does that, waking the
//! thread would only take a core from the task, so it looks for tasks now and then instead.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crosswarp_api::Pending;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::host;

/// Tasks compile and run kernels.
const STACK_BYTES: usize = 64 << 20;
const LEAST_STACK_BYTES: usize = 4 << 20;
const POLLING_PERIOD: Duration = Duration::from_millis(1);

type Task = Box<dyn FnOnce() + Send>;

/// Whether this thread could run one.
pub fn has_stack_for_tasks() -> bool {
    host::stack_bytes() >= LEAST_STACK_BYTES
}

/// Its thread ends when it is dropped.
pub struct Backlog(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    needs_its_thread: Condvar,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<(Task, Pending)>,
    /// Some thread is running a task, and will look for more.
    is_served: bool,
    is_closed: bool,
    /// Another thread has offered to run tasks since its own last looked.
    was_helped: bool,
    is_polling: bool,
}

impl Backlog {
    pub fn start() -> std::io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let backlog = Self(Arc::clone(&shared));
        std::thread::Builder::new().name("crosswarp-queue".to_owned()).stack_size(STACK_BYTES).spawn(move || {
            let mut state = shared.state.lock();
            while !state.is_closed {
                shared.serve(&mut state, || true);
                state.is_polling = std::mem::take(&mut state.was_helped);
                if state.is_polling {
                    shared.needs_its_thread.wait_for(&mut state, POLLING_PERIOD);
                } else if !state.is_closed {
                    shared.needs_its_thread.wait(&mut state);
                }
            }
        })?;
        Ok(backlog)
    }

    pub fn push(&self, task: impl FnOnce() + Send + 'static) {
        let mut state = self.0.state.lock();
        state.tasks.push_back((Box::new(task), Pending::begin()));
        self.0.wake_if_needed(&state);
    }

    /// Runs tasks on this thread while `is_wanted` holds, unless another thread is at it.
    pub fn help(&self, is_wanted: impl Fn() -> bool) {
        if has_stack_for_tasks() {
            let mut state = self.0.state.lock();
            state.was_helped = true;
            self.0.serve(&mut state, is_wanted);
        }
    }
}

impl Drop for Backlog {
    fn drop(&mut self) {
        self.0.state.lock().is_closed = true;
        self.0.needs_its_thread.notify_one();
    }
}

impl Shared {
    fn serve(&self, state: &mut MutexGuard<'_, State>, is_wanted: impl Fn() -> bool) {
        if std::mem::replace(&mut state.is_served, true) {
            return;
        }
        while let Some((task, _pending)) = state.tasks.pop_front_if(|_| is_wanted()) {
            MutexGuard::unlocked(state, task);
        }
        state.is_served = false;
        self.wake_if_needed(state);
    }

    fn wake_if_needed(&self, state: &State) {
        if !state.is_served && !state.tasks.is_empty() && !state.is_polling {
            self.needs_its_thread.notify_one();
        }
    }
}
