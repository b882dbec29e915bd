//! What compiled code leaves to the host: services, faults, and accesses that miss their fast path.
//!
//! The code does not ask whether a call has failed, as a branch after each would cost it dearly. Instead a failure
//! empties the bounds of every site, and later calls do nothing. So every later check fails harmlessly, and the code
//! returns at the next iteration of a loop.

use std::cell::Cell;
use std::ffi::c_void;

use crosswarp_back_lanes::interleaved;
use crosswarp_ir::{Access, AtomicOp, Space, Span, Type, catch_bug, eval};
use crosswarp_runtime::{
    self as runtime, Cluster, Context, Direction, Error, FaultKind, Region, RegionCache, Stopped, ThreadMemory,
};

use crate::abi::{AccessKind, Bounds, Extent, Header, Interface, Part, ROW_BYTES, ShadowCopy, Site};

/// # Safety
/// `host` must point to the [`Host`] of the worker whose code calls this, and the rows must hold the site's operands.
pub unsafe extern "C" fn call(host: *mut c_void, site: u32, vector: u32, lanes: u64) {
    // SAFETY: passed on to the caller. The worker does not touch its host while the code runs.
    let host = unsafe { &mut *host.cast::<Host<'_>>() };
    host.vector = vector;
    if let Some(Site::Located { .. }) = host.interface.sites.get(site as usize) {
        (0..host.interface.geometry.lanes).for_each(|lane| host.write(1, Type::I32, lane, 0));
    }
    if lanes == 0 || host.has_failed {
        return;
    }
    // Compiled code cannot be unwound through, so a panic ends the launch as a fault does.
    let context = host.context;
    let subject = std::fmt::from_fn(|f| write!(f, "kernel `{}`", context.kernel().name));
    let outcome = catch_bug(subject, || host.run(site as usize, lanes));
    if outcome.unwrap_or_else(|bug| Err(context.fail(Error::Refused(bug)))).is_err() {
        host.has_failed = true;
        host.forget_bounds();
    }
}

pub struct Host<'a> {
    context: &'a Context<'a>,
    interface: &'a Interface,
    /// For each site, the argument that pointed into the buffer of its last miss.
    origins: &'a [Cell<Option<usize>>],
    /// Made on the first miss, which most launches never have.
    regions: Option<Box<RegionCache<'a>>>,
    /// The buffer of the last global access of this call.
    region: Region<'a>,
    shared_bytes: u32,
    cluster: Cluster,
    worker: *mut u8,
    pub group: *mut u8,
    vector: u32,
    has_failed: bool,
    /// Whether the code has used a service or global memory since [`Host::watch`].
    pub has_left_group: bool,
}

/// What a lane wants to touch.
#[derive(Clone, Copy)]
struct Request {
    extent: Extent,
    direction: Direction,
    bytes: u32,
    span: Span,
}

impl<'a> Host<'a> {
    pub fn new(
        context: &'a Context<'a>,
        interface: &'a Interface,
        origins: &'a [Cell<Option<usize>>],
        worker: *mut u8,
    ) -> Self {
        let (shared_bytes, group, region) = (context.shared_bytes(), std::ptr::null_mut(), Region::default());
        Self {
            context,
            interface,
            origins,
            regions: None,
            region,
            shared_bytes,
            cluster: context.cluster(),
            worker,
            group,
            vector: 0,
            has_failed: false,
            has_left_group: false,
        }
    }

    /// Gives each site the buffer that its argument points into now, if that `is_stale`. Programs
    /// swap their buffers from launch to launch, and a miss at every site would be much of a small launch's time.
    pub fn follow_arguments(&mut self, is_stale: impl Fn(usize) -> bool) {
        for (index, site) in self.interface.sites.iter().enumerate() {
            let Some(origin) = self.origins[index].get().filter(|&origin| is_stale(origin)) else { continue };
            let Some(extent) = site.extent() else { continue };
            let reads = matches!(
                site,
                Site::Access { kind: AccessKind::Load, .. } | Site::Located { writes: false, .. } | Site::Batch(_)
            );
            let direction = if reads { Direction::Read } else { Direction::Write };
            if self.look_up(direction, self.context.launch().args[origin], 1) {
                self.remember(index, extent);
            }
        }
    }

    /// Makes the next access to global memory miss, wherever it is, so that `has_left_group` shows it.
    pub fn watch(&mut self) {
        self.forget_bounds();
        self.has_left_group = false;
    }

    fn forget_bounds(&self) {
        (0..self.interface.sites.len()).for_each(|site| self.set_bounds(site, Bounds::default()));
    }

    fn run(&mut self, index: usize, lanes: u64) -> Result<(), Stopped> {
        self.region = Region::default();
        let extent = match self.interface.sites[index] {
            Site::Trap { trap, span } => {
                let lane = lanes.trailing_zeros();
                let kind = FaultKind::Trap(trap, self.read(0, Type::I64, lane));
                return Err(self.context.fault(self.thread(span, lane), kind));
            }
            Site::Service { service, span } => {
                self.has_left_group = true;
                return self.serve(service, span, lanes);
            }
            Site::Batch(ref batch) => {
                batch.parts.iter().try_for_each(|part| self.copy_to_shadow(batch, part, lanes))?;
                batch.extent
            }
            Site::Located { extent, writes, span } => {
                let direction = if writes { Direction::Write } else { Direction::Read };
                let request = Request { extent, direction, bytes: extent.lane_bytes as u32, span };
                for lane in each(lanes) {
                    self.locate_lane(request, lane)?;
                    self.write(1, Type::I32, lane, 1);
                }
                extent
            }
            Site::Access { extent, kind, access, span } => {
                let direction = if kind == AccessKind::Load { Direction::Read } else { Direction::Write };
                let request = Request { extent, direction, bytes: access.bytes(), span };
                match (kind, access.count, access.bytes()) {
                    (AccessKind::Atomic(op), 2, _) => {
                        each(lanes).try_for_each(|lane| self.exchange_pair(op, request, lane))?
                    }
                    (AccessKind::Atomic(op), ..) => {
                        each(lanes).try_for_each(|lane| self.atomic(op, access, request, lane))?
                    }
                    (_, 1, 4) => self.transfer::<4>(request, lanes)?,
                    (_, 1, 8) => self.transfer::<8>(request, lanes)?,
                    (_, 1, 1) => self.transfer::<1>(request, lanes)?,
                    _ => each(lanes).try_for_each(|lane| self.transfer_elements(access, request, lane))?,
                }
                extent
            }
        };
        if self.region.size() > 0 {
            self.has_left_group = true;
            self.remember(index, extent);
            self.origins[index].set(self.context.launch().args.iter().position(|&arg| self.region.holds(arg, 1)));
        }
        Ok(())
    }

    fn serve(&self, service: crosswarp_ir::Service, span: Span, lanes: u64) -> Result<(), Stopped> {
        if service == crosswarp_ir::Service::Clock {
            // Lanes read the clock together, and delay loops do little else.
            let lane = lanes.trailing_zeros();
            let time = self.context.serve(self.thread(span, lane), service, &[], &Lane { host: self, lane })?;
            each(lanes).for_each(|lane| self.write(1, Type::I64, lane, time));
            return Ok(());
        }
        let (operands, result) = service.signature();
        let read = |lane| operands.iter().enumerate().map(|(row, &ty)| self.read(row, ty, lane)).collect();
        // All are read first, as results replace them.
        let calls: Vec<(u32, Vec<u64>)> = each(lanes).map(|lane| (lane, read(lane))).collect();
        calls.into_iter().try_for_each(|(lane, args)| {
            let bits = self.context.serve(self.thread(span, lane), service, &args, &Lane { host: self, lane })?;
            result.into_iter().for_each(|ty| self.write(1, ty, lane, bits));
            Ok(())
        })
    }

    fn copy_to_shadow(&mut self, batch: &ShadowCopy, part: &Part, lanes: u64) -> Result<(), Stopped> {
        let request = Request { extent: batch.extent, direction: Direction::Read, bytes: part.bytes, span: part.span };
        let address_type = batch.extent.space.address_type();
        let (lowest, shadow) = (self.read(0, address_type, 0), self.header().shadow.wrapping_add(batch.shadow));
        each(lanes).try_for_each(|lane| {
            let distance = batch.lanes[lane as usize] + part.start;
            let indexed = distance as i64 - part.field;
            let correction = batch.index.map_or(0, |index| index.correction(self.read(1, index.ty, 0), indexed));
            let address = lowest.wrapping_add(distance).wrapping_add_signed(correction);
            let pointer = self.locate(request, address & address_type.mask(), lane)?;
            // SAFETY: the source has been located, and the shadow has room for the batch's whole reach.
            unsafe { copy(pointer, shadow.add(distance as usize), part.bytes as usize) };
            Ok(())
        })
    }

    /// Moves one element for each lane. This is the common case, so it has a copy for each size.
    fn transfer<const BYTES: usize>(&mut self, request: Request, lanes: u64) -> Result<(), Stopped> {
        each(lanes).try_for_each(|lane| {
            let (pointer, cell) = (self.locate_lane(request, lane)?, self.cell(1, BYTES as u32, lane));
            let (from, to) = if request.direction == Direction::Read { (pointer, cell) } else { (cell, pointer) };
            // SAFETY: one has been located, and the other lies in a row.
            unsafe { copy(from, to, BYTES) };
            Ok(())
        })
    }

    fn transfer_elements(&mut self, access: Access, request: Request, lane: u32) -> Result<(), Stopped> {
        let (pointer, size) = (self.locate_lane(request, lane)?, access.ty.bytes());
        let mut whole = [0u64; Access::MAX_COUNT as usize];
        let whole = whole.as_mut_ptr().cast::<u8>();
        let elements = (0..access.count.into())
            .map(|index: usize| (whole.wrapping_add(index * size as usize), self.cell(1 + index, size, lane)));
        // SAFETY: `pointer` has been located, each cell lies in a row, and `whole` has room for any access.
        unsafe {
            if request.direction == Direction::Read {
                copy(pointer, whole, request.bytes as usize);
                elements.for_each(|(element, cell)| copy(element, cell, size as usize));
            } else {
                elements.for_each(|(element, cell)| copy(cell, element, size as usize));
                copy(whole, pointer, request.bytes as usize);
            }
        }
        Ok(())
    }

    fn atomic(&mut self, op: AtomicOp, access: Access, request: Request, lane: u32) -> Result<(), Stopped> {
        let pointer = self.locate_lane(request, lane)?;
        let operands = [1, 2].map(|row| self.read(row, access.ty, lane));
        let change = |old| eval::atomic(op, access.ty, old, operands);
        let old = self.region.update(pointer as u64, request.bytes, change).unwrap_or_else(|| {
            let mut old = 0u64;
            // SAFETY: `pointer` has been located. Only this core runs the group, so its memory needs no lock.
            unsafe {
                copy(pointer, (&raw mut old).cast(), request.bytes as usize);
                copy(change(old).to_le_bytes().as_ptr(), pointer, request.bytes as usize);
            }
            old
        });
        self.write(1, access.ty, lane, old);
        Ok(())
    }

    fn exchange_pair(&mut self, op: AtomicOp, request: Request, lane: u32) -> Result<(), Stopped> {
        let pointer = self.locate_lane(request, lane)?.cast::<u128>();
        let change = |old| eval::exchange_pair(op, old, |index| self.read(1 + index, Type::I64, lane));
        let old = self.region.update_pair(pointer as u64, change).unwrap_or_else(|| {
            // SAFETY: as in `atomic`.
            unsafe {
                let old = pointer.read_unaligned();
                pointer.write_unaligned(change(old));
                old
            }
        });
        (1..).zip([old, old >> 64]).for_each(|(row, bits)| self.write(row, Type::I64, lane, bits as u64));
        Ok(())
    }

    #[inline(always)]
    fn locate_lane(&mut self, request: Request, lane: u32) -> Result<*mut u8, Stopped> {
        // Each branch has a constant type, and so becomes one move.
        let is_wide = request.extent.space == Space::Global;
        let address = if is_wide { self.read(0, Type::I64, lane) } else { self.read(0, Type::I32, lane) };
        self.locate(request, address, lane)
    }

    /// Points to the bytes requested, which are in a pinned buffer or the group's block, or else faults.
    #[inline(always)]
    fn locate(&mut self, request: Request, address: u64, lane: u32) -> Result<*mut u8, Stopped> {
        let Request { extent: Extent { space, align, .. }, bytes, .. } = request;
        let pointer = match space {
            Space::Global => (self.region.holds(address, bytes) || self.look_up(request.direction, address, bytes))
                .then_some(address as *mut u8),
            _ => self.local(space, address, bytes),
        };
        pointer.filter(|_| address & u64::from(align - 1) == 0).ok_or_else(|| {
            self.context.bad_access(
                self.thread(request.span, lane),
                request.direction,
                space.window() + address,
                bytes,
                align.into(),
            )
        })
    }

    #[inline(never)]
    fn look_up(&mut self, direction: Direction, address: u64, bytes: u32) -> bool {
        let regions = self.regions.get_or_insert_with(|| Box::new(RegionCache::new(self.context.memory())));
        let allowed = |region: &Region<'_>| region.is_writable() || direction == Direction::Read;
        self.region = regions.find(address).filter(allowed).unwrap_or_default();
        self.region.holds(address, bytes)
    }

    /// Lets the site's fast path use the last buffer from now on.
    fn remember(&self, site: usize, extent: Extent) {
        let start = self.region.start().next_multiple_of(extent.align.into());
        let places = |bytes: u64| (self.region.start() + self.region.size() + 1).saturating_sub(start + bytes);
        let vector_places = (places(extent.reach) + u64::from(extent.align) - 1) >> extent.align.ilog2();
        self.set_bounds(site, Bounds { start, vector_places, lane_places: places(extent.lane_bytes) });
    }

    fn set_bounds(&self, site: usize, bounds: Bounds) {
        // SAFETY: the worker's block has aligned bounds for each site.
        unsafe { self.worker.add(Header::bounds(site)).cast::<Bounds>().write(bounds) };
    }

    /// Points to some bytes of the group's shared memory or the vector's private memory, if they are all there.
    #[inline]
    fn local(&self, space: Space, address: u64, bytes: u32) -> Option<*mut u8> {
        let layout = &self.interface.group;
        let (start, size) = match space {
            Space::Shared => (layout.shared, self.cluster.shared_start(address) as usize + self.shared_bytes as usize),
            _ => (layout.private + self.vector as usize * layout.private_stride, layout.private_bytes),
        };
        (address + u64::from(bytes) <= size as u64).then(|| self.group.wrapping_add(start + address as usize))
    }

    fn thread(&self, span: Span, lane: u32) -> runtime::Site {
        site(self.context, self.interface, span, self.header().group_id, self.vector, lane)
    }

    fn header(&self) -> Header {
        // SAFETY: the worker wrote the header before it called the code.
        unsafe { self.worker.cast::<Header>().read() }
    }

    #[inline(always)]
    fn cell(&self, row: usize, bytes: u32, lane: u32) -> *mut u8 {
        self.worker.wrapping_add(Header::ROWS + row * ROW_BYTES + (lane * bytes) as usize)
    }

    #[inline(always)]
    fn read(&self, row: usize, ty: Type, lane: u32) -> u64 {
        let mut bits = 0u64;
        // SAFETY: a row has room for 64 lanes of any type, and the host is little-endian.
        unsafe { copy(self.cell(row, ty.bytes(), lane), (&raw mut bits).cast(), ty.bytes() as usize) };
        bits
    }

    fn write(&self, row: usize, ty: Type, lane: u32, bits: u64) {
        // SAFETY: as in `read`.
        unsafe { copy(bits.to_le_bytes().as_ptr(), self.cell(row, ty.bytes(), lane), ty.bytes() as usize) };
    }
}

/// The thread of the launch that a lane stands for.
pub fn site(
    context: &Context<'_>,
    interface: &Interface,
    span: Span,
    group: [u32; 3],
    vector: u32,
    lane: u32,
) -> runtime::Site {
    let (group, thread) = interface.mapping.thread(interface.geometry, group, vector, lane);
    runtime::Site { span, group: context.launch().group_number(group), thread }
}

fn each(mut lanes: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros())?;
        lanes &= lanes - 1;
        Some(lane)
    })
}

/// Moves up to 16 bytes as one, so that a thread on another core never sees a part of them.
///
/// # Safety
/// Both pointers must be valid for so many bytes, and not overlap.
#[inline(always)]
unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: passed on to the caller.
    unsafe {
        match bytes {
            4 => to.copy_from_nonoverlapping(from, 4),
            8 => to.copy_from_nonoverlapping(from, 8),
            1 => to.copy_from_nonoverlapping(from, 1),
            2 => to.copy_from_nonoverlapping(from, 2),
            16 => to.copy_from_nonoverlapping(from, 16),
            _ => to.copy_from_nonoverlapping(from, bytes),
        }
    }
}

/// A thread that calls a service.
struct Lane<'a, 'h> {
    host: &'a Host<'h>,
    lane: u32,
}

impl Lane<'_, '_> {
    fn byte(&self, space: Space, address: u64) -> Option<u8> {
        // SAFETY: `local` gives only pointers into the group's block.
        self.host.local(space, address, 1).map(|pointer| unsafe { pointer.read() })
    }
}

impl ThreadMemory for Lane<'_, '_> {
    fn shared_byte(&self, address: u32) -> Option<u8> {
        self.byte(Space::Shared, address.into())
    }

    fn private_byte(&self, address: u32) -> Option<u8> {
        self.byte(Space::Private, interleaved(address, self.lane, self.host.interface.geometry.lanes))
    }
}
