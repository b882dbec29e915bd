//! Memory that the host can only copy to and from.

use std::sync::Arc;

use super::Placement;

/// The memory of an accelerator. An error is a sentence for the user.
pub trait Remote: Send + Sync {
    /// The address of so many zeros, which is a multiple of 256.
    fn allocate(&self, bytes: u64) -> Result<u64, String>;
    /// The same, in memory of the host's that the device can reach.
    fn allocate_on_host(&self, _bytes: u64) -> Result<u64, String> {
        Err("this device cannot reach the host's memory".into())
    }
    fn free(&self, address: u64);
    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), String>;
    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), String>;
}

impl dyn Remote {
    #[cold]
    pub(super) fn load(&self, address: u64, bytes: u32) -> Option<u64> {
        let mut bits = [0; 8];
        self.read(address, bits.get_mut(..bytes as usize)?).ok()?;
        Some(u64::from_le_bytes(bits))
    }

    #[cold]
    pub(super) fn store(&self, address: u64, bytes: u32, bits: u64) -> Option<()> {
        self.write(address, bits.to_le_bytes().get(..bytes as usize)?).ok()
    }
}

pub struct RemoteBlock {
    remote: Arc<dyn Remote>,
    base: u64,
    start: u64,
}

impl RemoteBlock {
    pub fn new(remote: &Arc<dyn Remote>, size: u64, placement: Placement) -> Result<Self, String> {
        const FOUR_GIB: u64 = 1 << 32;
        let align = placement.alignment();
        let (boundary, below) = match placement.straddles_4gib {
            true => (FOUR_GIB, (size / 2).next_multiple_of(align)),
            false => (align, 0),
        };
        let bytes = size.max(1).saturating_add(boundary - super::ALIGNMENT);
        let base = if placement.on_host { remote.allocate_on_host(bytes) } else { remote.allocate(bytes) }?;
        Ok(Self { remote: Arc::clone(remote), base, start: (base + below).next_multiple_of(boundary) - below })
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn remote(&self) -> &dyn Remote {
        &*self.remote
    }
}

impl Drop for RemoteBlock {
    fn drop(&mut self) {
        self.remote.free(self.base);
    }
}
