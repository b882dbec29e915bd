//! The one platform.

use std::sync::LazyLock;

use opencl_sys::*;

use crate::Result;
use crate::answer::Answer;
use crate::arguments::Listing;
use crate::device;
use crate::object::{Handle, Kind, Object, Ref};

pub const NAME: &str = "Crosswarp";
pub const PROFILE: &str = "FULL_PROFILE";
pub const VERSION: &str = concat!("OpenCL 3.0 Crosswarp ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = make_version(3, 0, 0);

pub struct Platform;

impl Kind for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

pub fn handle() -> Handle {
    static PLATFORM: LazyLock<Ref<Platform>> = LazyLock::new(|| Object::new(Platform));
    PLATFORM.handle()
}

pub fn list(listing: Listing) -> Result {
    listing.answer_with(Ok(handle()))
}

/// Whether the loader was told of no other platform, as under `exec`. Among several, another may well have a GPU, and
/// the loader itself asks each for one, to sort them.
pub fn is_alone() -> bool {
    let Some(vendors) = std::env::var_os("OCL_ICD_VENDORS").filter(|vendors| !vendors.is_empty()) else { return false };
    // If it is no folder, it names one platform.
    let entries = std::fs::read_dir(vendors).into_iter().flatten().flatten();
    entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "icd")).count() <= 1
}

pub fn info(_: Option<Ref<Platform>>, name: cl_platform_info, answer: Answer) -> Result {
    match name {
        CL_PLATFORM_PROFILE => answer.is(PROFILE),
        CL_PLATFORM_VERSION => answer.is(VERSION),
        CL_PLATFORM_NUMERIC_VERSION => answer.is(NUMERIC_VERSION),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => answer.is(NAME),
        CL_PLATFORM_EXTENSIONS => answer.is(device::EXTENSIONS.join(" ")),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => answer.is(&device::versioned_extensions()[..]),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => answer.is(1_u64),
        CL_PLATFORM_ICD_SUFFIX_KHR => answer.is("CROSSWARP"),
        _ => Err(CL_INVALID_VALUE),
    }
}
