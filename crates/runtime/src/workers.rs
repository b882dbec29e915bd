//! The thread pool that runs groups.
//!
//! A caller offers its work to idle helpers, starts on it at once, and withdraws the offer when it runs out. So a short
//! launch never waits for a helper to wake, nor for one that is busy with another launch.

#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::DefaultFloatMode;

/// How long an idle thread spins before it sleeps. Waking costs more than a small launch.
const SPIN: Duration = Duration::from_micros(100);
pub(crate) const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static NUMBER: Cell<usize> = const { Cell::new(0) };
}

/// This thread's number among the helpers of its pool, from 1, or else 0.
pub(crate) fn thread_number() -> usize {
    NUMBER.get()
}

/// A number of threads, of which the caller is one. Clones share the others, which start at their first use.
#[derive(Clone)]
pub struct Workers(Arc<Pool>);

struct Pool {
    count: usize,
    started: Once,
    queue: Arc<Queue>,
}

/// Which host launch a piece of work belongs to, and how many device-side launches down it is.
#[derive(Clone, Copy)]
pub(crate) struct Lineage {
    pub family: usize,
    pub depth: u32,
}

impl Workers {
    pub fn new(count: NonZeroUsize) -> Self {
        Self(Arc::new(Pool { count: count.get(), started: Once::new(), queue: Arc::default() }))
    }

    /// The process's one pool, with a thread for each core.
    pub fn all_cores() -> Self {
        static ALL: LazyLock<Workers> =
            LazyLock::new(|| Workers::new(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)));
        ALL.clone()
    }

    pub fn count(&self) -> usize {
        self.0.count
    }

    /// Calls `work` on this thread and on up to `workers - 1` others, and waits for all of the calls.
    pub(crate) fn share(&self, workers: usize, lineage: Lineage, work: &(dyn Fn() + Sync)) {
        let wanted = workers.min(self.count()).saturating_sub(1);
        if wanted == 0 {
            return work();
        }
        self.0.started.call_once(|| self.0.start());
        // SAFETY: `withdraw` is always reached, and returns only once no helper uses `work` or can start to.
        let work = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), Work>(work) };
        let id = self.0.queue.post(work, wanted, lineage);
        let own_panic = catch_unwind(AssertUnwindSafe(work)).err();
        if let Some(panic) = self.0.queue.withdraw(id, lineage).or(own_panic) {
            resume_unwind(panic);
        }
    }
}

impl Pool {
    fn start(&self) {
        for index in 1..self.count {
            let queue = Arc::clone(&self.queue);
            let builder = std::thread::Builder::new().name(format!("crosswarp-{index}")).stack_size(STACK_BYTES);
            if builder.spawn(move || queue.serve(index)).is_err() {
                // Those that did start, or the caller alone, do the work.
                break;
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut offers = self.queue.offers.lock();
        offers.closed = true;
        self.queue.notify();
    }
}

type Work = &'static (dyn Fn() + Sync);
type Panic = Box<dyn Any + Send>;

#[derive(Default)]
struct Queue {
    offers: Mutex<Offers>,
    changed: Condvar,
    /// Counts changes, for those who spin.
    changes: AtomicU64,
}

#[derive(Default)]
struct Offers {
    list: Vec<Offer>,
    last_id: u64,
    closed: bool,
}

struct Offer {
    id: u64,
    work: Work,
    lineage: Lineage,
    /// How many more helpers may join.
    wanted: usize,
    helpers: usize,
    panic: Option<Panic>,
}

impl Queue {
    fn serve(&self, number: usize) {
        NUMBER.set(number);
        let _mode = DefaultFloatMode::enter();
        let mut offers = self.offers.lock();
        while !offers.closed {
            self.help_or_wait(&mut offers, |_| true);
        }
    }

    fn post(&self, work: Work, wanted: usize, lineage: Lineage) -> u64 {
        let mut offers = self.offers.lock();
        offers.last_id += 1;
        let id = offers.last_id;
        offers.list.push(Offer { id, work, lineage, wanted, helpers: 0, panic: None });
        self.notify();
        id
    }

    /// Closes an offer and waits for its helpers, meanwhile helping with the grids that they launch.
    fn withdraw(&self, id: u64, own: Lineage) -> Option<Panic> {
        let mut offers = self.offers.lock();
        loop {
            let position = offers.list.iter().position(|offer| offer.id == id)?;
            offers.list[position].wanted = 0;
            if offers.list[position].helpers == 0 {
                return offers.list.remove(position).panic;
            }
            self.help_or_wait(&mut offers, |other| other.family == own.family && other.depth > own.depth);
        }
    }

    fn help_or_wait(&self, offers: &mut MutexGuard<'_, Offers>, suits: impl Fn(Lineage) -> bool) {
        let Some(offer) = offers.list.iter_mut().find(|offer| offer.wanted > 0 && suits(offer.lineage)) else {
            return self.wait(offers);
        };
        offer.wanted -= 1;
        offer.helpers += 1;
        let (id, work) = (offer.id, offer.work);
        let panic = MutexGuard::unlocked(offers, || catch_unwind(AssertUnwindSafe(work)).err());
        if let Some(offer) = offers.list.iter_mut().find(|offer| offer.id == id) {
            offer.helpers -= 1;
            offer.panic = offer.panic.take().or(panic);
        }
        self.notify();
    }

    /// Returns once the queue may have changed.
    fn wait(&self, offers: &mut MutexGuard<'_, Offers>) {
        let seen = self.changes.load(Ordering::SeqCst);
        let unchanged = || self.changes.load(Ordering::SeqCst) == seen;
        MutexGuard::unlocked(offers, || {
            let start = Instant::now();
            while unchanged() && start.elapsed() < SPIN {
                std::hint::spin_loop();
            }
        });
        if unchanged() {
            self.changed.wait(offers);
        }
    }

    /// The caller holds the lock, so that nobody falls asleep between the change and this.
    fn notify(&self) {
        self.changes.fetch_add(1, Ordering::SeqCst);
        self.changed.notify_all();
    }
}
