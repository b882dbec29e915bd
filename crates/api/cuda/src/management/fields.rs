//! The fields of `nvidia-smi --query-gpu`.

use crosswarp_api::model::Model;

use super::{DRIVER_VERSION, bus_id, clock, memory, uuid};
use crate::attributes::{CLOCK_RATE, MEMORY_CLOCK_RATE};
use crate::device::NAME;

pub struct Field {
    /// The first heads its column.
    pub names: &'static [&'static str],
    pub value: String,
    pub unit: Option<&'static str>,
}

/// What the device lacks.
const ABSENT: &[&str] = &[
    "serial",
    "vbios_version",
    "pci.device_id",
    "pci.sub_device_id",
    "pcie.link.gen.current",
    "pcie.link.gen.max",
    "pcie.link.width.current",
    "pcie.link.width.max",
    "ecc.mode.current",
    "mig.mode.current",
    "temperature.memory",
    "power.max_limit",
];

pub fn all() -> Vec<Field> {
    let plain = |names, value: &str| Field { names, value: value.to_owned(), unit: None };
    let measured = |names, value: u64, unit| Field { names, value: value.to_string(), unit: Some(unit) };
    let watts = |names| Field { unit: Some("W"), ..plain(names, "0.00") };
    let ([total, free, used], architecture) = (memory().map(|bytes| bytes >> 20), Model::claimed().architecture);
    let [cores, memory] = [CLOCK_RATE, MEMORY_CLOCK_RATE].map(|attribute| clock(attribute).into());
    let known = [
        plain(&["timestamp"], &timestamp()),
        plain(&["driver_version"], DRIVER_VERSION),
        plain(&["count"], "1"),
        plain(&["index"], "0"),
        plain(&["name", "gpu_name"], NAME),
        plain(&["uuid", "gpu_uuid"], &uuid()),
        plain(&["pci.bus_id", "gpu_bus_id"], &bus_id()),
        plain(&["compute_cap"], &format!("{}.{}", architecture / 10, architecture % 10)),
        plain(&["compute_mode"], "Default"),
        plain(&["persistence_mode"], "Disabled"),
        plain(&["display_mode"], "Disabled"),
        plain(&["display_active"], "Disabled"),
        plain(&["pstate"], "P0"),
        plain(&["temperature.gpu"], "0"),
        measured(&["memory.total"], total, "MiB"),
        measured(&["memory.reserved"], 0, "MiB"),
        measured(&["memory.used"], used, "MiB"),
        measured(&["memory.free"], free, "MiB"),
        measured(&["utilization.gpu"], 0, "%"),
        measured(&["utilization.memory"], 0, "%"),
        measured(&["fan.speed"], 0, "%"),
        measured(&["clocks.current.graphics", "clocks.gr"], cores, "MHz"),
        measured(&["clocks.current.sm", "clocks.sm"], cores, "MHz"),
        measured(&["clocks.current.memory", "clocks.mem"], memory, "MHz"),
        measured(&["clocks.max.graphics", "clocks.max.gr"], cores, "MHz"),
        measured(&["clocks.max.sm"], cores, "MHz"),
        measured(&["clocks.max.memory", "clocks.max.mem"], memory, "MHz"),
        watts(&["power.draw"]),
        watts(&["power.limit"]),
        watts(&["enforced.power.limit"]),
    ];
    known.into_iter().chain(ABSENT.chunks(1).map(|names| plain(names, "[N/A]"))).collect()
}

#[allow(unsafe_code)]
fn timestamp() -> String {
    let now = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    // SAFETY: zeros are a valid `tm`, and `localtime_r` only fills it.
    let time = unsafe {
        let mut time = std::mem::zeroed::<libc::tm>();
        libc::localtime_r(&(now.as_secs() as libc::time_t), &mut time);
        time
    };
    let date = format!("{}/{:02}/{:02}", time.tm_year + 1900, time.tm_mon + 1, time.tm_mday);
    format!("{date} {:02}:{:02}:{:02}.{:03}", time.tm_hour, time.tm_min, time.tm_sec, now.subsec_millis())
}
