//! The one device.

use crosswarp::Device;

use crosswarp_api::abi::{Out, Result, Text};
use crosswarp_api::context::Context;
use crosswarp_api::exports;
use crosswarp_api::status::{INVALID_DEVICE, INVALID_VALUE, NO_DEVICE};

use crate::attributes::{self, CAPABILITY};
use crate::call::guard;
use crate::properties::{self, Release};

pub const NAME: &str = "Crosswarp CPU";
pub const UUID: [u8; 16] = *b"Crosswarp CPU #0";
const BUS_ID: &str = "0000:00:00.0";

pub fn device() -> Result<&'static Device> {
    crosswarp_api::device().map_err(|_| NO_DEVICE)
}

/// A `CUdevice`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Ordinal(i32);

impl Ordinal {
    pub const ONLY: Self = Self(0);

    pub const fn check(self) -> Result {
        INVALID_DEVICE.unless(self.0 == 0)
    }
}

exports! {
    cuDeviceGetCount cudaGetDeviceCount (count: Out<i32>) => count.put(1);
    cuDeviceGet (out: Out<Ordinal>, device: Ordinal) => device.check().and_then(|()| out.put(device));
    cuDeviceGetName (name: Out<u8>, room: i32, device: Ordinal) => put_text(name, NAME, room, device);
    cuDeviceGetPCIBusId cudaDeviceGetPCIBusId (id: Out<u8>, room: i32, device: Ordinal) => put_text(id, BUS_ID, room, device);
    cuDeviceGetUuid cuDeviceGetUuid_v2 (uuid: Out<[u8; 16]>, device: Ordinal) => device.check().and_then(|()| uuid.put(UUID));
    cuDeviceTotalMem_v2 (bytes: Out<u64>, device: Ordinal) =>
        device.check().and_then(|()| bytes.put(crosswarp_api::memory_bytes()));
    cuDeviceGetAttribute cudaDeviceGetAttribute (value: Out<u32>, attribute: u32, device: Ordinal) =>
        device.check().and_then(|()| value.put(attributes::value(attribute).ok_or(INVALID_VALUE)?));
    cuDeviceComputeCapability (major: Out<u32>, minor: Out<u32>, device: Ordinal) =>
        device.check().and_then(|()| major.put(CAPABILITY[0]).and(minor.put(CAPABILITY[1])));
    cudaGetDeviceProperties_v2 (out: Out<u8>, device: Ordinal) =>
        device.check().and_then(|()| out.put_all(properties::bytes(Release::Twelve)));
    cudaGetDeviceProperties (out: Out<u8>, device: Ordinal) =>
        device.check().and_then(|()| out.put_all(properties::bytes(Release::Thirteen)));
    cuDeviceGetByPCIBusId (device: Out<Ordinal>, id: Text) => {
        INVALID_DEVICE.unless(id.get()?.chars().all(|c| matches!(c, '0' | ':' | '.')))?;
        device.put(Ordinal::ONLY)
    };
    cuDeviceCanAccessPeer cudaDeviceCanAccessPeer (can: Out<i32>, device: Ordinal, peer: Ordinal) =>
        device.check().and(peer.check()).and_then(|()| can.put(0));
    // With no profiler attached these do nothing, on a GPU too.
    cuProfilerStart cuProfilerStop cudaProfilerStart cudaProfilerStop () => Context::current().map(drop);
}

fn put_text(out: Out<u8>, text: &str, room: i32, device: Ordinal) -> Result {
    device.check().and_then(|()| out.put_text(text, room.max(0) as usize)).map(drop)
}
