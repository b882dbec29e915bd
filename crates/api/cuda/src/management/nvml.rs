//! The common queries of NVML.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use crosswarp_api::abi::{Error, Out, Result, Text, enter};
use crosswarp_api::model::Model;
use crosswarp_api::{export, exports};

use super::{DRIVER_VERSION, bus_id, clock, family, is_bus_id, memory, nvml_version, uuid};
use crate::attributes::{self, CLOCK_RATE, GLOBAL_MEMORY_BUS_WIDTH, MEMORY_CLOCK_RATE};
use crate::device::{BUS_ID, NAME};

const UNINITIALIZED: Error = Error::new(1);
const INVALID_ARGUMENT: Error = Error::new(2);
pub const NOT_SUPPORTED: Error = Error::new(3);
const NOT_FOUND: Error = Error::new(6);
const INSUFFICIENT_SIZE: Error = Error::new(7);
const UNKNOWN: Error = Error::new(999);

/// The calls of `nvmlInit` that no `nvmlShutdown` has matched.
static USERS: AtomicUsize = AtomicUsize::new(0);

/// An `nvmlDevice_t`.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Device(usize);

impl Device {
    const ONLY: Self = Self(1);

    fn check(self) -> Result {
        INVALID_ARGUMENT.unless(self.0 == Self::ONLY.0)
    }

    fn answer<T>(self, out: Out<T>, value: T) -> Result {
        self.check().and_then(|()| put(out, value))
    }
}

#[repr(C)]
struct PciInfo {
    short_id: [u8; 16],
    /// The domain, bus and device, and the identifiers of the chip and the board.
    numbers: [u32; 5],
    id: [u8; 32],
}

fn guard(function: &str, body: impl FnOnce() -> Result) -> Result {
    let is_allowed = USERS.load(Ordering::Relaxed) > 0 || function.starts_with("nvmlInit");
    enter(Err(UNKNOWN), || UNINITIALIZED.unless(is_allowed).and_then(|()| body()))
}

exports! {
    nvmlInit nvmlInit_v2 nvmlInitWithFlags () => {
        USERS.fetch_add(1, Ordering::Relaxed);
        Ok(())
    };
    nvmlShutdown () =>
        USERS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |users| users.checked_sub(1)).map(drop).or(Err(UNINITIALIZED));
    nvmlSystemGetDriverVersion (out: Out<u8>, room: u32) => put_text(out, DRIVER_VERSION, room);
    nvmlSystemGetNVMLVersion (out: Out<u8>, room: u32) => put_text(out, &nvml_version(), room);
    nvmlSystemGetCudaDriverVersion nvmlSystemGetCudaDriverVersion_v2 (out: Out<i32>) => put(out, crate::lookup::VERSION);

    nvmlDeviceGetCount nvmlDeviceGetCount_v2 (out: Out<u32>) => put(out, 1);
    nvmlDeviceGetHandleByIndex nvmlDeviceGetHandleByIndex_v2 (index: u32, out: Out<Device>) =>
        INVALID_ARGUMENT.unless(index == 0).and_then(|()| put(out, Device::ONLY));
    nvmlDeviceGetHandleByUUID (name: Text, out: Out<Device>) => find(name, |name| name.eq_ignore_ascii_case(&uuid()), out);
    nvmlDeviceGetHandleByPciBusId nvmlDeviceGetHandleByPciBusId_v2 (id: Text, out: Out<Device>) => find(id, is_bus_id, out);

    nvmlDeviceGetName (device: Device, out: Out<u8>, room: u32) => device.check().and_then(|()| put_text(out, NAME, room));
    nvmlDeviceGetUUID (device: Device, out: Out<u8>, room: u32) => device.check().and_then(|()| put_text(out, &uuid(), room));
    nvmlDeviceGetPciInfo_v3 (device: Device, out: Out<PciInfo>) =>
        device.answer(out, PciInfo { short_id: padded(BUS_ID), numbers: [0; 5], id: padded(&bus_id()) });
    nvmlDeviceGetArchitecture (device: Device, out: Out<u32>) => device.answer(out, family().1);
    nvmlDeviceGetCudaComputeCapability (device: Device, major: Out<u32>, minor: Out<u32>) => {
        let architecture = Model::claimed().architecture;
        device.answer(major, architecture / 10).and_then(|()| put(minor, architecture % 10))
    };
    nvmlDeviceGetMemoryInfo (device: Device, out: Out<[u64; 3]>) => device.answer(out, memory());
    // The structure's version comes first, and the reserved bytes follow the total.
    nvmlDeviceGetMemoryInfo_v2 (device: Device, out: Out<u64>) => {
        let [total, free, used] = memory();
        INVALID_ARGUMENT.unless(!out.is_null()).and_then(|()| device.answer(out.at(1).cast(), [total, 0, free, used]))
    };
    nvmlDeviceGetMemoryBusWidth (device: Device, out: Out<u32>) =>
        device.answer(out, attributes::value(GLOBAL_MEMORY_BUS_WIDTH).unwrap_or(0));
    // The clocks are those of graphics, multiprocessors, memory and video.
    nvmlDeviceGetClockInfo nvmlDeviceGetMaxClockInfo (device: Device, kind: u32, out: Out<u32>) => {
        let attribute = [CLOCK_RATE, CLOCK_RATE, MEMORY_CLOCK_RATE, CLOCK_RATE].get(kind as usize).copied();
        device.answer(out, clock(attribute.ok_or(INVALID_ARGUMENT)?))
    };
    // For the modes and states, 0 is "default", "off" or "fastest".
    nvmlDeviceGetIndex nvmlDeviceGetMinorNumber nvmlDeviceGetBrand nvmlDeviceGetComputeMode nvmlDeviceGetPersistenceMode
    nvmlDeviceGetDisplayMode nvmlDeviceGetDisplayActive nvmlDeviceGetPerformanceState nvmlDeviceGetPowerState
    nvmlDeviceGetMultiGpuBoard nvmlDeviceIsMigDeviceHandle nvmlDeviceGetFanSpeed nvmlDeviceGetPowerUsage
    nvmlDeviceGetPowerManagementLimit nvmlDeviceGetEnforcedPowerLimit (device: Device, out: Out<u32>) => device.answer(out, 0);
    nvmlDeviceGetTemperature nvmlDeviceGetTemperatureThreshold (device: Device, sensor: u32, out: Out<u32>) =>
        device.answer(out, 0);
    nvmlDeviceGetCurrentClocksThrottleReasons nvmlDeviceGetCurrentClocksEventReasons (device: Device, out: Out<u64>) =>
        device.answer(out, 0);
    nvmlDeviceGetUtilizationRates (device: Device, out: Out<[u32; 2]>) => device.answer(out, [0; 2]);
    // There is one sample, which is an `unsigned int`, of this moment.
    nvmlDeviceGetSamples (device: Device, kind: u32, since: u64, value_type: Out<u32>, count: Out<u32>, samples: Out<[u64; 2]>) => {
        INVALID_ARGUMENT.unless(samples.is_null() || count.as_input().get().is_ok_and(|room| room > 0))?;
        device.answer(value_type, 1).and_then(|()| put(count, 1))?;
        samples.offer([SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64, 0]);
        Ok(())
    };
    nvmlDeviceGetComputeRunningProcesses nvmlDeviceGetComputeRunningProcesses_v2 nvmlDeviceGetComputeRunningProcesses_v3
    nvmlDeviceGetGraphicsRunningProcesses nvmlDeviceGetGraphicsRunningProcesses_v2 nvmlDeviceGetGraphicsRunningProcesses_v3
    (device: Device, count: Out<u32>) => device.answer(count, 0);
}

export!("nvmlErrorString", (status: Result) -> *const c_char, description(status).as_ptr());

fn description(status: Result) -> &'static CStr {
    match status {
        Ok(()) => c"Success",
        Err(UNINITIALIZED) => c"Uninitialized",
        Err(INVALID_ARGUMENT) => c"Invalid Argument",
        Err(NOT_SUPPORTED) => c"Not Supported",
        Err(NOT_FOUND) => c"Not Found",
        Err(INSUFFICIENT_SIZE) => c"Insufficient Size",
        Err(_) => c"Unknown Error",
    }
}

fn find(name: Text, is_ours: impl FnOnce(&str) -> bool, out: Out<Device>) -> Result {
    NOT_FOUND.unless(is_ours(&name.get().or(Err(INVALID_ARGUMENT))?)).and_then(|()| put(out, Device::ONLY))
}

fn put<T>(out: Out<T>, value: T) -> Result {
    out.put(value).or(Err(INVALID_ARGUMENT))
}

fn put_text(out: Out<u8>, text: &str, room: u32) -> Result {
    INSUFFICIENT_SIZE.unless(text.len() < room as usize)?;
    out.put_text(text, room as usize).map(drop).or(Err(INVALID_ARGUMENT))
}

fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0))
}
