//! Contexts. All share the process's one device.

use std::ffi::{CString, c_char, c_void};

use crosswarp_api as api;
use itertools::Itertools;
use opencl_sys::*;

use crate::answer::Answer;
use crate::arguments::{Callback, Properties, callback, from_c};
use crate::device::{self, Device};
use crate::object::{Kind, Object, Ref};
use crate::svm::Allocations;
use crate::{Result, platform, require};

pub struct Context {
    pub device: &'static crosswarp::Device,
    pub svm: Allocations,
    properties: Properties,
    on_error: Option<Callback<CString>>,
}

impl Kind for Context {
    const INVALID: cl_int = CL_INVALID_CONTEXT;
}

type ErrorFunction = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

from_c!((function, data): (Option<ErrorFunction>, *mut c_void) => Option<Callback<CString>> {
    callback(function, data, |function, text: CString, data| function(text.as_ptr(), std::ptr::null(), 0, data))
});

impl Context {
    /// Tells the program's callback of an error that came after its call had returned.
    pub fn notify(&self, error: &crosswarp::Error) {
        if let (Some(callback), Ok(text)) = (&self.on_error, CString::new(error.to_string())) {
            callback(text);
        }
    }
}

pub fn create(
    properties: Properties,
    devices: Vec<Ref<Device>>,
    on_error: Option<Callback<CString>>,
) -> Result<Ref<Context>> {
    require(!devices.is_empty(), CL_INVALID_VALUE)?;
    create_from_type(properties, CL_DEVICE_TYPE_ALL, on_error)
}

pub fn create_from_type(
    properties: Properties,
    types: cl_device_type,
    on_error: Option<Callback<CString>>,
) -> Result<Ref<Context>> {
    require(properties.pairs().map(|(name, _)| name).all_unique(), CL_INVALID_PROPERTY)?;
    properties.pairs().try_for_each(|(name, value)| match name as cl_context_properties {
        CL_CONTEXT_PLATFORM => require(value == platform::handle().0 as u64, CL_INVALID_PLATFORM),
        CL_CONTEXT_INTEROP_USER_SYNC => require(value <= 1, CL_INVALID_PROPERTY),
        _ => Err(CL_INVALID_PROPERTY),
    })?;
    device::of_type(types)?;
    let device = api::device().or(Err(CL_DEVICE_NOT_AVAILABLE))?;
    Ok(Object::new(Context { device, svm: Allocations::default(), properties, on_error }))
}

pub fn info(context: Ref<Context>, name: cl_context_info, answer: Answer) -> Result {
    match name {
        CL_CONTEXT_REFERENCE_COUNT => answer.is(context.reference_count()),
        CL_CONTEXT_NUM_DEVICES => answer.is(1_u32),
        CL_CONTEXT_DEVICES => answer.is(device::handle()),
        CL_CONTEXT_PROPERTIES => answer.is(&context.properties.0[..]),
        _ => Err(CL_INVALID_VALUE),
    }
}
