//! Stopping launches, and watching their progress, from other threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;

use crate::Error;

/// A handle on every launch that runs with it in its [`Settings`](crate::Settings). Clones share them.
#[derive(Clone, Default)]
pub struct Control(Arc<Mutex<Watched>>);

#[derive(Default)]
struct Watched {
    cancelled: bool,
    is_never_cancelled: bool,
    running: Vec<Arc<Status>>,
}

/// The groups of the launches that are running, not counting grids launched from the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub groups_done: u64,
    pub groups: u64,
}

impl Control {
    pub fn new() -> Self {
        Self::default()
    }

    /// For a caller that will not cancel. Compiling then needs no thread of its own, unless there is a timeout.
    pub fn never_cancelled() -> Self {
        Self(Arc::new(Mutex::new(Watched { is_never_cancelled: true, ..Watched::default() })))
    }

    pub(crate) fn may_be_cancelled(&self) -> bool {
        !self.0.lock().is_never_cancelled
    }

    /// Ends the running launches with [`Error::Cancelled`], and later ones too until [`Control::resume`].
    pub fn cancel(&self) {
        let mut watched = self.0.lock();
        watched.cancelled = true;
        for status in &watched.running {
            status.stop(Error::Cancelled);
        }
    }

    pub fn resume(&self) {
        self.0.lock().cancelled = false;
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.lock().cancelled
    }

    pub fn progress(&self) -> Progress {
        self.0.lock().running.iter().fold(Progress::default(), |sum, status| Progress {
            groups_done: sum.groups_done + status.groups_done.0.load(Ordering::Relaxed),
            groups: sum.groups + status.groups,
        })
    }

    /// Runs a launch of so many groups, and gives the error that stopped it.
    pub(crate) fn watch(&self, groups: u64, run: impl FnOnce(&Status) -> Result<(), Stopped>) -> Result<(), Error> {
        let status = Arc::new(Status { groups, ..Status::default() });
        {
            let mut watched = self.0.lock();
            if watched.cancelled {
                return Err(Error::Cancelled);
            }
            watched.running.push(Arc::clone(&status));
        }
        let outcome = run(&status);
        self.0.lock().running.retain(|other| !Arc::ptr_eq(other, &status));
        outcome.map_err(|Stopped| status.error.lock().take().unwrap_or(Error::Cancelled))
    }
}

/// The launch is ending early. Its [`Context`](crate::Context) knows why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

/// A counter with a cache line to itself, so that changing it does not slow those who read its neighbours.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Counter(pub AtomicU64);

/// What a launch shares with the grids that it launches.
#[derive(Default)]
pub(crate) struct Status {
    pub stopping: AtomicBool,
    pub groups_done: Counter,
    groups: u64,
    error: Mutex<Option<Error>>,
}

impl Status {
    /// The first error is kept, except that of two faults the earlier group's wins, as it would on one core.
    pub fn stop(&self, error: Error) -> Stopped {
        let mut kept = self.error.lock();
        let replaces = match (&*kept, &error) {
            (None, _) => true,
            (Some(Error::Fault(old)), Error::Fault(new)) => new.group.iter().rev().lt(old.group.iter().rev()),
            (Some(_), _) => false,
        };
        if replaces {
            *kept = Some(error);
        }
        self.stopping.store(true, Ordering::Relaxed);
        Stopped
    }
}
