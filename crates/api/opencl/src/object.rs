//! Objects, and the handles that programs know them by.
//!
//! A handle points to a cell that holds only the dispatch table, which the loader reads. We never read through one,
//! but look it up. Cells are never freed, so even a handle that was released gets an error and not a crash.

use std::any::Any;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ops::Deref;
use std::sync::{Arc, LazyLock, Weak};

use opencl_sys::{cl_int, cl_uint};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::{Result, dispatch};

/// How many other objects end before a handle is given out again.
const QUARANTINE: usize = 4096;

/// No object may be dropped while this is locked.
static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

/// A type of OpenCL object.
pub trait Kind: Send + Sync + 'static {
    /// The error for a handle that is not of this kind.
    const INVALID: cl_int;
}

pub type Ref<T> = Arc<Object<T>>;

pub struct Object<T> {
    value: T,
    /// Dropped after the value, so that its farewells may free what the value borrows.
    identity: Identity,
}

struct Identity {
    handle: Handle,
    /// Run when the object ends, last first.
    farewells: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

/// The address of a cell, or 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Handle(pub usize);

#[derive(Default)]
struct Registry {
    live: FxHashMap<Handle, Entry>,
    retired: VecDeque<Handle>,
}

struct Entry {
    object: Weak<dyn Any + Send + Sync>,
    /// How often the program has retained the object. Ours are not counted, though they too keep it alive.
    count: cl_uint,
    /// Present while the count is not 0.
    held: Option<Arc<dyn Any + Send + Sync>>,
}

impl<T: Kind> Object<T> {
    pub fn new(value: T) -> Ref<T> {
        let mut registry = REGISTRY.lock();
        let reused = (registry.retired.len() > QUARANTINE).then(|| registry.retired.pop_front()).flatten();
        let handle = reused.unwrap_or_else(new_cell);
        let object = Arc::new(Self { value, identity: Identity { handle, farewells: Mutex::default() } });
        registry.live.insert(handle, Entry { object: Arc::<Self>::downgrade(&object), count: 0, held: None });
        object
    }

    pub fn find(handle: Handle) -> Result<Ref<T>> {
        let found = REGISTRY.lock().live.get(&handle).and_then(|entry| entry.object.upgrade());
        found.and_then(|object| object.downcast().ok()).ok_or(T::INVALID)
    }

    pub fn handle(&self) -> Handle {
        self.identity.handle
    }

    /// The handle, with a reference that the program must release.
    pub fn give(self: &Arc<Self>) -> Handle {
        if let Some(entry) = REGISTRY.lock().live.get_mut(&self.handle()) {
            entry.count = entry.count.saturating_add(1);
            entry.held.get_or_insert_with(|| Arc::<Self>::clone(self));
        }
        self.handle()
    }

    pub fn reference_count(&self) -> cl_uint {
        REGISTRY.lock().live.get(&self.handle()).map_or(0, |entry| entry.count).max(1)
    }

    pub fn when_dropped(&self, farewell: impl FnOnce() + Send + 'static) {
        self.identity.farewells.lock().push(Box::new(farewell));
    }
}

/// For a call that has nothing to do once its handle has been found valid.
pub fn check<T: Kind>(_: Ref<T>) -> Result {
    Ok(())
}

pub fn retain<T: Kind>(object: Ref<T>) -> Result {
    object.give();
    Ok(())
}

pub fn release<T: Kind>(object: Ref<T>) -> Result {
    // `object` outlives the lock, so `held` is not the last reference.
    let mut registry = REGISTRY.lock();
    let entry = registry.live.get_mut(&object.handle()).ok_or(T::INVALID)?;
    entry.count = entry.count.checked_sub(1).ok_or(T::INVALID)?;
    entry.held.take_if(|_| entry.count == 0);
    Ok(())
}

fn new_cell() -> Handle {
    Handle(Box::into_raw(Box::new(dispatch::table())).expose_provenance())
}

impl Handle {
    pub fn pointer(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Kind> PartialEq for Object<T> {
    fn eq(&self, other: &Self) -> bool {
        self.handle() == other.handle()
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        self.farewells.get_mut().drain(..).rev().for_each(|farewell| farewell());
        let mut registry = REGISTRY.lock();
        registry.live.remove(&self.handle);
        registry.retired.push_back(self.handle);
    }
}
