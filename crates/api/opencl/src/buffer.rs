//! Buffers and sub-buffers.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering};

use crosswarp::BufferOptions;
use crosswarp::check::{Ban, Surroundings};
use crosswarp_api as api;
use opencl_sys::*;
use parking_lot::Mutex;

use crate::answer::Answer;
use crate::arguments::{Properties, from_c};
use crate::context::Context;
use crate::device::{self, BASE_ALIGN};
use crate::image::Image;
use crate::mapping::Mapping;
use crate::object::{Kind, Object, Ref};
use crate::place::{Address, Place};
use crate::queue::Queue;
use crate::{Result, require};

pub const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

pub struct Buffer {
    pub context: Ref<Context>,
    /// What kernels see.
    place: Place,
    /// The memory given with `CL_MEM_USE_HOST_PTR`. It is `place`, unless another buffer had a part of it first.
    host: Option<Place>,
    pub mappings: Mutex<Vec<Mapping>>,
    pub image: Option<Image>,
    /// With the offset in it.
    parent: Option<(Ref<Buffer>, usize)>,
    flags: cl_mem_flags,
    properties: Properties,
}

impl Kind for Buffer {
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.parent.is_none().then(|| api::checking::release(self.place.addresses().start));
    }
}

impl Buffer {
    pub fn address(&self) -> u64 {
        self.place.addresses().start
    }

    pub fn image(&self) -> Result<&Image> {
        self.image.as_ref().ok_or(CL_INVALID_MEM_OBJECT)
    }

    /// Whether kernels may use it with this access qualifier.
    pub fn allows(&self, access: &str) -> bool {
        !matches!(
            (self.flags & KERNEL_ACCESS, access),
            (CL_MEM_WRITE_ONLY, "read_only") | (CL_MEM_READ_ONLY, "write_only")
        )
    }
}

impl Object<Buffer> {
    /// Tells the checker what a kernel that has this as an argument must not do.
    pub fn restrict(&self, argument: usize, surroundings: &mut Surroundings) {
        surroundings.parts.extend(
            self.parent.as_ref().filter(|_| self.image.is_none()).map(|_| (argument, self.place.size() as u64)),
        );
        let mut ban = |range, of_writes, what| surroundings.bans.push(Ban { range, of_writes, what });
        match self.flags & KERNEL_ACCESS {
            CL_MEM_WRITE_ONLY => ban(self.place.addresses(), false, "a write-only buffer"),
            CL_MEM_READ_ONLY => ban(self.place.addresses(), true, "a read-only buffer"),
            _ => {}
        }
        for buffer in [self].into_iter().chain(self.parent.as_ref().map(|(parent, _)| &**parent)) {
            for mapping in buffer.mappings.lock().iter() {
                let start = buffer.place.addresses().start + mapping.offset as u64;
                let range = start..start + mapping.host.size() as u64;
                ban(range.clone(), true, "memory that the host has mapped");
                mapping.is_written.then(|| ban(range, false, "memory that the host has mapped for writing"));
            }
        }
    }

    /// Its bytes for a command of `queue`, which keep it alive.
    pub fn place(self: &Ref<Buffer>, queue: &Queue) -> Result<Place> {
        require(self.image.is_none(), CL_INVALID_MEM_OBJECT).and_then(|()| self.any_place(queue))
    }

    /// The same, also of an image.
    pub fn any_place(self: &Ref<Buffer>, queue: &Queue) -> Result<Place> {
        queue.require_context(&self.context)?;
        Ok(self.place.kept_by(self.clone()))
    }

    /// The bytes that a mapping gives.
    pub fn as_the_host_sees_it(&self) -> &Place {
        self.host.as_ref().unwrap_or(&self.place)
    }

    pub fn require_host_reads(&self) -> Result {
        require(self.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0, CL_INVALID_OPERATION)
    }

    pub fn require_host_writes(&self) -> Result {
        require(self.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) == 0, CL_INVALID_OPERATION)
    }
}

pub fn create(context: Ref<Context>, flags: cl_mem_flags, size: usize, host: Address) -> Result<Ref<Buffer>> {
    create_with_properties(context, Properties::default(), flags, size, host)
}

pub fn create_with_properties(
    context: Ref<Context>,
    properties: Properties,
    flags: cl_mem_flags,
    size: usize,
    host: Address,
) -> Result<Ref<Buffer>> {
    make(context, properties, flags, size, host, 1).map(Object::new)
}

/// The program's memory is used in place only if it starts at a multiple of `align`.
pub fn make(
    context: Ref<Context>,
    properties: Properties,
    flags: cl_mem_flags,
    size: usize,
    host: Address,
    align: usize,
) -> Result<Buffer> {
    require(properties.pairs().next().is_none(), CL_INVALID_PROPERTY)?;
    require_consistent(flags)?;
    require((1..=device::max_allocation()).contains(&size), CL_INVALID_BUFFER_SIZE)?;
    require(host.is_null() == (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) == 0), CL_INVALID_HOST_PTR)?;
    let given = (!host.is_null()).then(|| context.svm.part(host, size)).transpose().or(Err(CL_INVALID_BUFFER_SIZE))?;
    let used = given.clone().filter(|_| flags & CL_MEM_USE_HOST_PTR != 0);

    let name = new_name("buffer");
    let in_place =
        used.as_ref().filter(|_| host.get().is_multiple_of(align)).and_then(|used| match context.svm.holds(host) {
            true => Some(used.clone()),
            // The program's memory may be truly read-only.
            false => {
                used.adopted(context.device, &BufferOptions::named(&name).read_only(flags & CL_MEM_READ_ONLY != 0))
            }
        });
    let place = in_place.map_or_else(|| allocate(&context, &name, flags, size), Ok)?;
    api::checking::order::forget(place.addresses());
    given.is_none().then(|| api::checking::follow(place.addresses()));
    given.iter().try_for_each(|given| place.copy_from(given))?;
    Ok(Buffer { context, place, host: used, mappings: Mutex::default(), image: None, parent: None, flags, properties })
}

/// What faults call the next allocation.
pub fn new_name(kind: &str) -> String {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    format!("{kind} {}", COUNT.fetch_add(1, Ordering::Relaxed))
}

pub fn allocate(context: &Context, name: &str, flags: cl_mem_flags, size: usize) -> Result<Place> {
    // As with padding, only the checker is stricter than real devices.
    let options = BufferOptions::named(name).read_only(api::is_checking() && flags & CL_MEM_READ_ONLY != 0);
    let buffer = context.device.allocate_with(device::padded(size) as u64, &options).inspect_err(api::report);
    Place::of(buffer.or(Err(CL_MEM_OBJECT_ALLOCATION_FAILURE))?).part(0, size)
}

fn require_consistent(flags: cl_mem_flags) -> Result {
    let is_consistent = flags & !(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER) == 0
        && [KERNEL_ACCESS, HOST_ACCESS].iter().all(|choices| (flags & choices).count_ones() <= 1)
        && (flags & CL_MEM_USE_HOST_PTR == 0 || flags & HOST_POINTER == CL_MEM_USE_HOST_PTR);
    require(is_consistent, CL_INVALID_VALUE)
}

from_c!((kind, region): (cl_buffer_create_type, *const c_void) => cl_buffer_region {
    require(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
    region.cast::<Self>().as_ref().copied().ok_or(CL_INVALID_VALUE)
});

pub fn create_sub_buffer(parent: Ref<Buffer>, flags: cl_mem_flags, region: cl_buffer_region) -> Result<Ref<Buffer>> {
    require(parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    part_of(parent, flags, region.origin, region.size).map(Object::new)
}

pub fn part_of(parent: Ref<Buffer>, flags: cl_mem_flags, origin: usize, size: usize) -> Result<Buffer> {
    require(parent.image.is_none(), CL_INVALID_MEM_OBJECT)?;
    require_consistent(flags)?;
    // A sub-buffer may allow less than its parent, and never more.
    let narrowed = |choices, everything, nothing| match (parent.flags & choices, flags & choices) {
        (inherited, 0) => Ok(inherited),
        (inherited, own) if [0, everything, own].contains(&inherited) || own == nothing => Ok(own),
        _ => Err(CL_INVALID_VALUE),
    };
    require(flags & HOST_POINTER == 0, CL_INVALID_VALUE)?;
    let flags = narrowed(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0)?
        | narrowed(HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)?
        | parent.flags & HOST_POINTER;
    let place = parent.place.part(origin, size)?;
    require(size > 0, CL_INVALID_BUFFER_SIZE)?;
    require(origin.is_multiple_of(BASE_ALIGN), CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    Ok(Buffer {
        image: None,
        context: parent.context.clone(),
        place,
        host: parent.host.as_ref().map(|host| host.part(origin, size)).transpose()?,
        mappings: Mutex::default(),
        parent: Some((parent, origin)),
        flags,
        properties: Properties::default(),
    })
}

pub fn info(buffer: Ref<Buffer>, name: cl_mem_info, answer: Answer) -> Result {
    let (parent, offset) =
        buffer.parent.as_ref().map(|(parent, offset)| (parent.handle(), *offset)).unwrap_or_default();
    let host = buffer.host.as_ref().map(Place::address);
    match name {
        CL_MEM_TYPE => answer.is(buffer.image.as_ref().map_or(CL_MEM_OBJECT_BUFFER, |image| image.kind)),
        CL_MEM_FLAGS => answer.is(buffer.flags),
        CL_MEM_SIZE => answer.is(buffer.place.size()),
        CL_MEM_HOST_PTR => answer.is(host.map_or(0, Address::get)),
        CL_MEM_MAP_COUNT => answer.is(buffer.mappings.lock().len() as cl_uint),
        CL_MEM_REFERENCE_COUNT => answer.is(buffer.reference_count()),
        CL_MEM_CONTEXT => answer.is(buffer.context.handle()),
        CL_MEM_ASSOCIATED_MEMOBJECT => answer.is(parent),
        CL_MEM_OFFSET => answer.is(offset),
        CL_MEM_USES_SVM_POINTER => answer.is(host.is_some_and(|host| buffer.context.svm.holds(host))),
        CL_MEM_PROPERTIES => answer.is(&buffer.properties.0[..]),
        _ => Err(CL_INVALID_VALUE),
    }
}
