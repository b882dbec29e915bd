//! NVML and `nvidia-smi`. They describe the driver's device without starting it, and ignore `CUDA_VISIBLE_DEVICES`.
//!
//! The device has no sensors. They read 0, as programs that only log them stop if a query fails.

mod fields;
mod nvml;
mod smi;
mod unsupported;

use crate::device::{BUS_ID, UUID};
use crate::lookup::VERSION;

/// The first for CUDA 13. Installers compare it with the least that they need.
const DRIVER_VERSION: &str = "580.65.06";

fn cuda_version() -> String {
    format!("{}.{}", VERSION / 1000, VERSION % 1000 / 10)
}

fn nvml_version() -> String {
    format!("{}.{DRIVER_VERSION}", VERSION / 1000)
}

fn uuid() -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    format!("GPU-{}", [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&UUID[part])).join("-"))
}

/// NVML writes the domain with eight digits.
fn bus_id() -> String {
    format!("0000{BUS_ID}")
}

fn is_bus_id(text: &str) -> bool {
    text.contains(':') && text.chars().all(|c| matches!(c, '0' | ':' | '.'))
}

/// The name of the model's family, and its `nvmlDeviceArchitecture_t`.
fn family() -> (&'static str, u32) {
    match crosswarp_api::model::Model::claimed().architecture {
        ..89 => ("Ampere", 7),
        89 => ("Ada Lovelace", 8),
        _ => ("Hopper", 9),
    }
}

/// The total, the free and the used bytes. Each process has the whole device, so only this one's allocations count.
fn memory() -> [u64; 3] {
    let (total, free) = (crosswarp_api::memory_bytes(), crosswarp_api::memory::free_bytes());
    [total, free, total - free]
}

/// In MHz.
fn clock(attribute: u32) -> u32 {
    crate::attributes::value(attribute).unwrap_or(0) / 1000
}
