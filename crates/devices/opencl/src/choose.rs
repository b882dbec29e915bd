//! Finds a device that can give the IR's results.

#![allow(unsafe_code)]

use crosswarp_ir::Diagnostic;
use opencl_sys::*;

use crate::api::{Api, Handle, property, text};

/// More platforms, or devices of one, are not looked at.
const MOST: usize = 64;

pub const PLATFORM_ADVICE: &str =
    "install your GPU's OpenCL driver or, for the CPU, PoCL: `sudo apt install pocl-opencl-icd`";

pub struct Candidate {
    pub handle: Handle,
    pub description: String,
    pub is_cpu: bool,
    pub local_bytes: u64,
    /// PoCL 7 repeats a load after a barrier instead of keeping its value, though memory has changed by then.
    pub repeats_loads: bool,
    /// Why it will not do.
    lack: Option<&'static str>,
}

/// The first GPU that will do, or else the first other device, of the platforms that have `wanted` in their name.
pub fn choose(api: &Api, wanted: &str) -> Result<Candidate, Diagnostic> {
    // SAFETY: `list` gives room for so many handles.
    let platforms = list(|room, handles, count| unsafe { (api.clGetPlatformIDs)(room, handles, count) });
    // SAFETY: these are platforms.
    let name = |&platform: &Handle| text(&unsafe { property(api.clGetPlatformInfo, platform, CL_PLATFORM_NAME) });
    let names: Vec<String> = platforms.iter().map(name).collect();
    if names.is_empty() {
        let listing = match std::env::var("OCL_ICD_VENDORS") {
            Ok(vendors) => format!("the loader looks only in {vendors}, since OCL_ICD_VENDORS is set"),
            Err(_) => "the loader looks for `.icd` files in /etc/OpenCL/vendors, each naming a library".to_owned(),
        };
        return Err(Diagnostic::new("no OpenCL platform is installed").with_note(PLATFORM_ADVICE).with_note(listing));
    }

    let mut candidates = Vec::new();
    for (&platform, name) in platforms.iter().zip(&names).filter(|(_, name)| is_called(name, wanted)) {
        // SAFETY: as above.
        let devices = list(|room, handles, count| unsafe {
            (api.clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, room, handles, count)
        });
        candidates.extend(devices.into_iter().map(|device| describe(api, name, device)));
    }
    candidates.sort_by_key(|candidate| (candidate.lack.is_some(), candidate.is_cpu));
    match candidates.into_iter().next() {
        Some(Candidate { description, lack: Some(lack), .. }) => {
            Err(Diagnostic::new(format!("the OpenCL device {description} lacks {lack}")))
        }
        Some(candidate) => Ok(candidate),
        None => {
            let which = if wanted.is_empty() { String::new() } else { format!(" with `{wanted}` in its name") };
            let note = format!("the platforms are: {}", names.join("; "));
            Err(Diagnostic::new(format!("no OpenCL platform{which} has a device")).with_note(note))
        }
    }
}

fn is_called(name: &str, wanted: &str) -> bool {
    // PoCL spells its name out.
    let also = if name == "Portable Computing Language" { "pocl" } else { "" };
    [&name.to_lowercase(), also].iter().any(|name| name.contains(&wanted.to_lowercase()))
}

fn list(ask: impl Fn(u32, *mut Handle, *mut u32) -> i32) -> Vec<Handle> {
    let (mut handles, mut count) = (vec![Handle::default(); MOST], 0);
    let code = ask(MOST as u32, handles.as_mut_ptr(), &raw mut count);
    handles.truncate(if code == 0 { count as usize } else { 0 });
    handles
}

fn describe(api: &Api, platform: &str, handle: Handle) -> Candidate {
    // SAFETY: this is a device.
    let bytes = |name| unsafe { property(api.clGetDeviceInfo, handle, name) };
    let number = |name| bytes(name).iter().rfold(0, |number: u64, &byte| number << 8 | u64::from(byte));
    let floats = number(CL_DEVICE_SINGLE_FP_CONFIG);
    let has_addresses = number(CL_DEVICE_ADDRESS_BITS) == 64 && number(CL_DEVICE_ENDIAN_LITTLE) != 0;
    let demands = [
        (number(CL_DEVICE_SVM_CAPABILITIES) != 0, "shared virtual memory, so its buffers have no addresses"),
        (has_addresses, "little-endian, 64-bit addresses"),
        (floats & CL_FP_DENORM != 0, "subnormal numbers"),
        (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0, "correctly rounded division"),
    ];
    Candidate {
        handle,
        description: format!("{} ({platform} {})", text(&bytes(CL_DEVICE_NAME)), text(&bytes(CL_DRIVER_VERSION))),
        is_cpu: number(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU != 0,
        local_bytes: number(CL_DEVICE_LOCAL_MEM_SIZE),
        repeats_loads: is_called(platform, "pocl") && text(&bytes(CL_DRIVER_VERSION)).starts_with("7."),
        lack: demands.into_iter().find(|&(is_met, _)| !is_met).map(|(_, what)| what),
    }
}
