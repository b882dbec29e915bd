//! The program's own resources, which graphs keep alive.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Graph;
use crate::abi::{Error, Handle, Object, Result};
use crate::status::INVALID_VALUE;
use crate::stream::HostFunction;

const MOVE: u32 = 1;

/// It is destroyed when neither the program nor a graph refers to it.
pub struct Resource {
    destroy: extern "C" fn(usize),
    data: usize,
}

impl Drop for Resource {
    fn drop(&mut self) {
        crosswarp::FloatMode::of_caller().call(|| (self.destroy)(self.data));
    }
}

/// What a graph refers to, by handle, and how many times.
pub type Held = BTreeMap<usize, (Arc<Resource>, u64)>;

pub struct UserObject {
    resource: Arc<Resource>,
    /// The program's own references. The handle ends with the last.
    references: Mutex<u64>,
}

impl Object for UserObject {
    const INVALID: Error = INVALID_VALUE;
}

pub fn create(data: usize, destroy: HostFunction, count: u32) -> Result<Handle<UserObject>> {
    let destroy = destroy.filter(|_| count > 0).ok_or(INVALID_VALUE)?;
    Ok(Handle::new(UserObject { resource: Arc::new(Resource { destroy, data }), references: Mutex::new(count.into()) }))
}

pub fn retain(handle: Handle<UserObject>, count: u32) -> Result {
    handle.get().map(|object| *object.references.lock() += u64::from(count))
}

pub fn release(handle: Handle<UserObject>, count: u32) -> Result {
    let object = handle.get()?;
    let mut references = object.references.lock();
    *references = references.checked_sub(count.into()).ok_or(INVALID_VALUE)?;
    if *references == 0 { handle.remove().map(drop) } else { Ok(()) }
}

pub fn retain_in(graph: &Graph, object: Handle<UserObject>, count: u32, flags: u32) -> Result {
    let resource = Arc::clone(&object.get()?.resource);
    graph.resources.lock().entry(object.number()).or_insert((resource, 0)).1 += u64::from(count);
    if flags == MOVE { release(object, count) } else { Ok(()) }
}

pub fn release_in(graph: &Graph, object: Handle<UserObject>, count: u32) -> Result {
    let mut held = graph.resources.lock();
    let (_, references) = held.get_mut(&object.number()).ok_or(INVALID_VALUE)?;
    *references = references.checked_sub(count.into()).ok_or(INVALID_VALUE)?;
    let last = (*references == 0).then(|| held.remove(&object.number()));
    // The program's destructor may take its own locks.
    drop((held, last));
    Ok(())
}
