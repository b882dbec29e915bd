//! Shared virtual memory. A buffer's address on the device is its address in the process, so any buffer will do.

use std::collections::BTreeMap;
use std::ffi::c_void;

use opencl_sys::*;
use parking_lot::Mutex;

use crate::arguments::{Callback, FromC, Unused, Value, callback, counted, from_c};
use crate::buffer::{self, KERNEL_ACCESS};
use crate::command::Order;
use crate::context::Context;
use crate::device::{self, BASE_ALIGN};
use crate::object::{Handle, Ref};
use crate::place::{Address, Place};
use crate::queue::Queue;
use crate::{Result, mapping, require, transfer};

/// Those of a context, by address.
#[derive(Default)]
pub struct Allocations(Mutex<BTreeMap<usize, Place>>);

impl Allocations {
    pub fn holds(&self, address: Address) -> bool {
        self.around(address).is_some()
    }

    /// Bytes that may be anywhere in the process. If they start in an allocation, they must end in it.
    pub fn part(&self, address: Address, size: usize) -> Result<Place> {
        let place = self.around(address).map_or_else(|| address.onwards(), Ok)?;
        place.part(address.get() - place.range().start, size)
    }

    fn around(&self, address: Address) -> Option<Place> {
        let allocations = self.0.lock();
        let (_, place) = allocations.range(..=address.get()).next_back()?;
        place.range().contains(&address.get()).then(|| place.clone())
    }
}

pub fn allocate(context: Ref<Context>, flags: cl_svm_mem_flags, size: usize, align: cl_uint) -> Result<Address> {
    let sharing = flags & !KERNEL_ACCESS;
    let is_valid = [0, CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS]
        .contains(&sharing)
        && (flags & KERNEL_ACCESS).count_ones() <= 1
        && (1..=device::max_allocation()).contains(&size)
        && BASE_ALIGN.is_multiple_of(align.max(1) as usize);
    require(is_valid, CL_INVALID_VALUE)?;
    let place = buffer::allocate(&context, &buffer::new_name("SVM buffer"), flags, size)?;
    let address = place.address();
    context.svm.0.lock().insert(address.get(), place);
    Ok(address)
}

pub fn free(context: Ref<Context>, address: Address) -> Result {
    context.svm.0.lock().remove(&address.get());
    Ok(())
}

pub struct Pointers(Vec<Address>);

from_c!((count, pointers): (cl_uint, *mut *mut c_void) => Pointers { Self::from_c((count, pointers.cast::<*const c_void>())) });
from_c!((count, pointers): (cl_uint, *mut *const c_void) => Pointers {
    Ok(Self(counted(count, pointers)?.iter().map(|&pointer| FromC::from_c(pointer)).collect::<Result<_>>()?))
});

type FreeFunction = unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void);

from_c!((function, data): (Option<FreeFunction>, *mut c_void) => Option<Callback<(Handle, Pointers)>> {
    let call = |function: FreeFunction, (queue, Pointers(addresses)): (Handle, Pointers), data| {
        let mut pointers: Vec<_> = addresses.iter().map(|address| address.pointer().cast()).collect();
        function(queue.pointer(), pointers.len() as cl_uint, pointers.as_mut_ptr(), data);
    };
    Ok(callback(function, data, call).unwrap_or_default())
});

pub fn enqueue_free(
    queue: Ref<Queue>,
    pointers: Pointers,
    callback: Option<Callback<(Handle, Pointers)>>,
    order: Order,
) -> Result {
    let handle = queue.handle();
    Order { may_wait: callback.is_some(), ..order }.enqueue(&queue, CL_COMMAND_SVM_FREE, move |event| match callback {
        Some(callback) => {
            callback((handle, pointers));
            Ok(())
        }
        None => pointers.0.into_iter().try_for_each(|address| free(event.context.clone(), address)),
    })
}

pub fn copy(queue: Ref<Queue>, is_blocking: bool, to: Address, from: Address, size: usize, order: Order) -> Result {
    let (to, from) = (queue.context.svm.part(to, size)?, queue.context.svm.part(from, size)?);
    require(!from.overlaps(&to), CL_MEM_COPY_OVERLAP)?;
    order.blocking(is_blocking).enqueue(&queue, CL_COMMAND_SVM_MEMCPY, move |_| to.copy_from(&from))
}

pub fn fill(queue: Ref<Queue>, address: Address, pattern: Value<'_>, size: usize, order: Order) -> Result {
    let place = queue.context.svm.part(address, size)?;
    transfer::enqueue_fill(&queue, CL_COMMAND_SVM_MEMFILL, place, address.get(), &pattern, order)
}

pub fn map(
    queue: Ref<Queue>,
    is_blocking: bool,
    flags: cl_map_flags,
    address: Address,
    size: usize,
    order: Order,
) -> Result {
    queue.context.svm.part(address, size)?;
    mapping::require_valid(flags, size)?;
    order.blocking(is_blocking).enqueue(&queue, CL_COMMAND_SVM_MAP, |_| Ok(()))
}

pub fn unmap(queue: Ref<Queue>, address: Address, order: Order) -> Result {
    require(!address.is_null(), CL_INVALID_VALUE)?;
    order.enqueue(&queue, CL_COMMAND_SVM_UNMAP, |_| Ok(()))
}

pub fn migrate(
    queue: Ref<Queue>,
    Pointers(addresses): Pointers,
    _sizes: Unused,
    flags: cl_mem_migration_flags,
    order: Order,
) -> Result {
    require(!addresses.is_empty() && addresses.iter().all(|&at| queue.context.svm.holds(at)), CL_INVALID_VALUE)?;
    transfer::require_migration_flags(flags)?;
    order.enqueue(&queue, CL_COMMAND_SVM_MIGRATE_MEM, |_| Ok(()))
}
