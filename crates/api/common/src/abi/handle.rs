//! Handles are numbers that are never used twice, so one that is stale or of the wrong kind is an error and no crash.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Mutex, RwLock};

use super::{Error, Result};

pub trait Object: Any + Send + Sync {
    /// What a bad handle of this kind gives.
    const INVALID: Error;
}

impl<T: Object> Object for Mutex<T> {
    const INVALID: Error = T::INVALID;
}

#[repr(transparent)]
pub struct Handle<T>(usize, PhantomData<fn() -> T>);

struct Entry {
    object: Arc<dyn Any + Send + Sync>,
    /// The handle whose end is this one's too, or 0.
    owner: usize,
}

static OBJECTS: RwLock<BTreeMap<usize, Entry>> = RwLock::new(BTreeMap::new());

impl<T> Handle<T> {
    pub const NULL: Self = Self(0, PhantomData);

    /// One that stands for nothing yet. It looks like a pointer, since Go's runtime checks that.
    pub fn fresh() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0x6000_0000_0000);
        Self(NEXT.fetch_add(16, Ordering::Relaxed), PhantomData)
    }

    pub const fn number(self) -> usize {
        self.0
    }

    /// Ends the handles that this one owns.
    pub fn remove_owned(self) {
        let owned: Vec<_> = OBJECTS.write().extract_if(.., |_, entry| entry.owner == self.0).collect();
        // An object may end further handles, so the table must not be locked now.
        drop(owned);
    }
}

impl<T: Object> Handle<T> {
    pub fn new(object: T) -> Self {
        Self::fresh().bind(Arc::new(object), Self::NULL)
    }

    /// Makes a fresh handle stand for `object`, at most for as long as `owner` lasts.
    pub fn bind<U>(self, object: Arc<T>, owner: Handle<U>) -> Self {
        OBJECTS.write().insert(self.0, Entry { object, owner: owner.0 });
        self
    }

    pub fn get(self) -> Result<Arc<T>> {
        OBJECTS.read().get(&self.0).and_then(|entry| Arc::clone(&entry.object).downcast().ok()).ok_or(T::INVALID)
    }

    pub fn remove(self) -> Result<Arc<T>> {
        let object = self.get()?;
        OBJECTS.write().remove(&self.0).map(|_| object).ok_or(T::INVALID)
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// Later ones are greater.
impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
