//! The one device.

use crosswarp::Device;

use super::status::{INVALID_DEVICE, INVALID_VALUE, NO_DEVICE};
use super::{attributes, guard};
use crate::abi::{Out, Result, Text, entries};

pub const NAME: &str = "Crosswarp CPU";
pub const UUID: [u8; 16] = *b"Crosswarp CPU #0";
const BUS_ID: &str = "0000:00:00.0";

pub fn device() -> Result<&'static Device> {
    crosswarp_guest::device().map_err(|_| NO_DEVICE)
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

entries!(
    fn cuDeviceGetCount(count: Out<i32>) {
        count.put(1)
    }

    fn cuDeviceGet(out: Out<Ordinal>, device: Ordinal) {
        device.check()?;
        out.put(device)
    }

    fn cuDeviceGetName(name: Out<u8>, room: i32, device: Ordinal) {
        device.check()?;
        name.put_text(NAME, room.max(0) as usize).map(drop)
    }

    #[also(cuDeviceGetUuid_v2)]
    fn cuDeviceGetUuid(uuid: Out<[u8; 16]>, device: Ordinal) {
        device.check()?;
        uuid.put(UUID)
    }

    fn cuDeviceTotalMem_v2(bytes: Out<u64>, device: Ordinal) {
        device.check()?;
        bytes.put(crosswarp_guest::memory_bytes())
    }

    fn cuDeviceGetAttribute(value: Out<u32>, attribute: u32, device: Ordinal) {
        device.check()?;
        value.put(attributes::value(attribute).ok_or(INVALID_VALUE)?)
    }

    fn cuDeviceComputeCapability(major: Out<u32>, minor: Out<u32>, device: Ordinal) {
        device.check()?;
        major.put(attributes::CAPABILITY[0])?;
        minor.put(attributes::CAPABILITY[1])
    }

    fn cuDeviceGetPCIBusId(id: Out<u8>, room: i32, device: Ordinal) {
        device.check()?;
        id.put_text(BUS_ID, room.max(0) as usize).map(drop)
    }

    fn cuDeviceGetByPCIBusId(device: Out<Ordinal>, id: Text) {
        INVALID_DEVICE.unless(id.get()?.chars().all(|c| matches!(c, '0' | ':' | '.')))?;
        device.put(Ordinal::ONLY)
    }

    fn cuDeviceCanAccessPeer(can: Out<i32>, device: Ordinal, peer: Ordinal) {
        device.check().and(peer.check())?;
        can.put(0)
    }

    /// With no profiler attached these do nothing, on a GPU too.
    #[also(cuProfilerStop)]
    fn cuProfilerStart() {
        super::context::Context::current().map(drop)
    }
);
