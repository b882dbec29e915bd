//! What is known of each value and each byte besides its bits.

use std::ops::Range;

use crosswarp_interp::{Lanes, Source};
use crosswarp_ir::Space;
use parking_lot::Mutex;

use super::objects::ObjectId;
use crate::{ByteSet, Shadow};

/// The tag of a value, or with `u8`, of a byte. The default is that of a plain, initialised number.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Tag<Bits = u64> {
    /// The bits that are uninitialised.
    pub unset: Bits,
    /// They have been through arithmetic, and not only copied.
    pub is_computed: bool,
    /// One more than the index of where they come from, or 0 if no instruction has used them yet.
    pub origin: u32,
    /// What the value points into.
    pub object: Option<ObjectId>,
}

impl Tag {
    pub const UNSET: Self = Self { unset: u64::MAX, is_computed: false, origin: 0, object: None };

    pub fn pointer(object: Option<ObjectId>) -> Self {
        Self { object, ..Self::default() }
    }

    #[inline]
    fn is_plain(self) -> bool {
        self.unset == 0 && self.object.is_none()
    }

    #[inline]
    fn byte(self, index: usize) -> Tag<u8> {
        let Self { unset, is_computed, origin, object } = self;
        Tag { unset: (unset >> (8 * index)) as u8, is_computed, origin, object }
    }

    #[inline]
    fn of_bytes(count: usize, byte: impl Fn(usize) -> Tag<u8>) -> Self {
        let mut tag = Self::pointer(byte(0).object.filter(|_| count >= 4));
        for index in 0..count {
            let Tag { unset, is_computed, origin, object } = byte(index);
            if unset != 0 {
                tag = Self { unset: tag.unset | u64::from(unset) << (8 * index), is_computed, origin, ..tag };
            }
            tag.object = tag.object.filter(|_| object == tag.object);
        }
        tag
    }
}

/// The tags of a subgroup's registers and private memory.
#[derive(Default)]
pub struct SubgroupTags {
    pub width: usize,
    registers: Vec<RegisterTags>,
    /// For each register, a tag of each lane.
    tags: Vec<Tag>,
    /// For each private address, the lanes in which that byte's tag is not plain.
    private: Vec<PrivateByte>,
    /// For each address, a byte of each lane.
    private_tags: Vec<Tag<u8>>,
    /// The lanes that wait at a shuffle: each with its result, the lane that it reads, and its tag if that is absent.
    pub shuffling: Vec<(usize, Source, Lanes, Tag)>,
}

/// The lanes of a register that are in neither set are plain.
#[derive(Clone, Copy, Default)]
struct RegisterTags {
    /// They have an entry in `tags`.
    listed: Lanes,
    /// They are initialised pointers into `object`, as most tagged values are.
    pointing: Lanes,
    object: Option<ObjectId>,
}

#[derive(Clone, Copy, Default)]
struct PrivateByte {
    /// Nothing has written it.
    fresh: Lanes,
    /// It has an entry in `private_tags`.
    tagged: Lanes,
}

impl SubgroupTags {
    #[cold]
    pub fn start(&mut self, spare: &mut Vec<Self>, width: usize) {
        *self = Self { width, ..spare.pop().unwrap_or_default() };
    }

    pub fn clear(&mut self) {
        self.registers.clear();
    }

    #[inline(always)]
    pub fn has_any(&self) -> bool {
        !self.registers.is_empty()
    }

    #[inline(always)]
    fn of(&self, source: Source) -> RegisterTags {
        match source {
            Source::Register(register) if register < self.registers.len() => self.registers[register],
            Source::Uninit => RegisterTags { listed: Lanes(u64::MAX), pointing: Lanes::NONE, object: None },
            _ => RegisterTags { listed: Lanes::NONE, pointing: Lanes::NONE, object: None },
        }
    }

    /// The lanes whose tags are not plain.
    #[inline(always)]
    pub fn tagged(&self, source: Source) -> Lanes {
        let tags = self.of(source);
        tags.listed | tags.pointing
    }

    #[inline]
    pub fn maybe_unset(&self, source: Source) -> Lanes {
        self.of(source).listed
    }

    /// An object, and lanes that are initialised pointers into it.
    #[inline]
    pub fn pointing(&self, source: Source) -> Option<(ObjectId, Lanes)> {
        let tags = self.of(source);
        Some((tags.object?, tags.pointing))
    }

    #[inline]
    pub fn get(&self, source: Source, lane: usize) -> Tag {
        let tags = self.of(source);
        match source {
            _ if tags.pointing.contains(lane) => Tag::pointer(tags.object),
            _ if !tags.listed.contains(lane) => Tag::default(),
            Source::Register(register) => self.tags[register * self.width + lane],
            _ => Tag::UNSET,
        }
    }

    #[inline(always)]
    pub fn set_plain(&mut self, target: Source, lanes: Lanes) {
        if let Source::Register(register) = target
            && let Some(tags) = self.registers.get_mut(register)
        {
            (tags.listed, tags.pointing) = (tags.listed - lanes, tags.pointing - lanes);
        }
    }

    /// Tags lanes of a register in which it is plain.
    #[inline(always)]
    pub fn fill(&mut self, target: Source, lanes: Lanes, tag: Tag) {
        let (Source::Register(register), false) = (target, tag.is_plain() || lanes.is_empty()) else { return };
        if register >= self.registers.len() {
            self.grow(register + 1);
        }
        let tags = &mut self.registers[register];
        if tag.unset == 0 && (tags.pointing.is_empty() || tags.object == tag.object) {
            (tags.pointing, tags.object) = (tags.pointing | lanes, tag.object);
        } else {
            self.list(register, lanes, tag);
        }
    }

    #[cold]
    fn grow(&mut self, registers: usize) {
        self.registers.resize(registers, RegisterTags::default());
        self.tags.resize(self.tags.len().max(registers * self.width), Tag::default());
    }

    #[inline(never)]
    fn list(&mut self, register: usize, lanes: Lanes, tag: Tag) {
        self.registers[register].listed = self.registers[register].listed | lanes;
        lanes.fill(&mut self.tags[register * self.width..][..self.width], |_| tag);
    }

    #[inline]
    pub fn set(&mut self, target: Source, lane: usize, tag: Tag) {
        self.fill(target, Lanes(1 << lane), tag);
    }

    #[inline]
    pub fn copy(&mut self, lanes: Lanes, target: Source, source: Source) {
        let tags = self.of(source);
        self.set_plain(target, lanes);
        self.fill(target, lanes & tags.pointing, Tag::pointer(tags.object));
        for lane in lanes & tags.listed {
            self.set(target, lane, self.get(source, lane));
        }
    }

    pub fn unset_private(&mut self, lanes: Lanes, addresses: Range<u32>) {
        let (start, end) = (addresses.start as usize, addresses.end as usize);
        self.private.resize(self.private.len().max(end), PrivateByte::default());
        self.private[start..end].iter_mut().for_each(|byte| byte.fresh = byte.fresh | lanes);
    }

    /// The lanes in which some of these private bytes are not plain.
    #[inline]
    pub fn tagged_private(&self, offset: usize, bytes: usize) -> Lanes {
        let bytes = self.private.get(offset..offset + bytes).unwrap_or_default();
        bytes.iter().map(|byte| byte.fresh | byte.tagged).collect()
    }

    #[inline]
    pub fn set_private_plain(&mut self, lanes: Lanes, offset: usize, bytes: usize) {
        for byte in self.private.get_mut(offset..offset + bytes).unwrap_or_default() {
            *byte = PrivateByte { fresh: byte.fresh - lanes, tagged: byte.tagged - lanes };
        }
    }

    #[inline]
    fn load_private(&self, lane: usize, offset: usize, bytes: usize) -> Tag {
        Tag::of_bytes(bytes, |index| match self.private.get(offset + index) {
            Some(byte) if byte.fresh.contains(lane) => Tag::UNSET.byte(0),
            Some(byte) if byte.tagged.contains(lane) => self.private_tags[(offset + index) * self.width + lane],
            _ => Tag::default(),
        })
    }

    #[inline]
    fn store_private(&mut self, lane: usize, offset: usize, bytes: usize, tag: Tag) {
        self.set_private_plain(Lanes(1 << lane), offset, bytes);
        let end = self.private.len().min(offset + bytes);
        if tag.is_plain() || offset >= end {
            return;
        }
        self.private_tags.resize(self.private_tags.len().max(end * self.width), Tag::default());
        for address in offset..end {
            self.private[address].tagged.0 |= 1 << lane;
            self.private_tags[address * self.width + lane] = tag.byte(address - offset);
        }
    }
}

/// The tags of a group's shared memory.
pub struct SharedTags {
    /// A state for each byte, so that one word tells of a whole element.
    states: Vec<u8>,
    /// Those of the bytes that are [`LISTED`].
    tags: Vec<Tag<u8>>,
    /// Zones that are known to be plain, a bit for each 64 bytes.
    plain_zones: Vec<u64>,
}

const PLAIN: u8 = 0;
/// Nothing has written it.
const FRESH: u8 = 1;
const LISTED: u8 = 2;
const ZONE_BYTES: usize = 64;

impl SharedTags {
    pub fn unset(bytes: u32) -> Self {
        let zones = (bytes as usize + 8).div_ceil(ZONE_BYTES);
        Self { states: vec![FRESH; zones * ZONE_BYTES], tags: Vec::new(), plain_zones: vec![0; zones.div_ceil(64)] }
    }

    /// Whether up to 8 bytes at a generic address are known to be plain.
    #[inline]
    pub fn is_plain(&self, address: u64, bytes: usize) -> bool {
        let states = self.states.get(address.wrapping_sub(Space::SHARED_WINDOW) as usize..);
        states.and_then(<[u8]>::first_chunk).is_some_and(|&states| u64::from_le_bytes(states) << (64 - 8 * bytes) == 0)
    }

    /// The same for all the zones that a range of generic addresses touches.
    #[inline]
    pub fn are_plain(&mut self, range: Range<u64>) -> bool {
        let zone = |address| (address - Space::SHARED_WINDOW) as usize / ZONE_BYTES;
        let (mut next, end) = (zone(range.start), zone(range.end - 1) + 1);
        while let Some(known) = self.plain_zones.get_mut(next / 64).filter(|_| next < end) {
            let run = (*known >> (next % 64)).trailing_ones() as usize;
            let states = self.states.get(next * ZONE_BYTES..).and_then(<[u8]>::first_chunk::<ZONE_BYTES>);
            if run == 0 && states != Some(&[PLAIN; ZONE_BYTES]) {
                return false;
            }
            *known |= 1 << (next % 64);
            next += run;
        }
        next >= end
    }

    #[inline]
    pub fn set_plain(&mut self, address: u64, bytes: usize) {
        let states = self.states.get_mut(address.wrapping_sub(Space::SHARED_WINDOW) as usize..);
        if let Some(states) = states.and_then(<[u8]>::first_chunk_mut) {
            *states = (u64::from_le_bytes(*states) & !(u64::MAX >> (64 - 8 * bytes))).to_le_bytes();
        }
    }

    #[inline]
    fn load(&self, offset: usize, bytes: usize) -> Tag {
        let Some(states) = self.states.get(offset..offset + bytes) else { return Tag::default() };
        Tag::of_bytes(bytes, |index| match states[index] {
            PLAIN => Tag::default(),
            FRESH => Tag::UNSET.byte(0),
            _ => self.tags[offset + index],
        })
    }

    #[inline]
    fn store(&mut self, offset: usize, bytes: usize, tag: Tag) {
        let Some(states) = self.states.get_mut(offset..offset + bytes) else { return };
        states.fill(if tag.is_plain() { PLAIN } else { LISTED });
        if !tag.is_plain() {
            self.tags.resize(self.tags.len().max(offset + bytes), Tag::default());
            for address in offset..offset + bytes {
                self.tags[address] = tag.byte(address - offset);
                self.plain_zones[address / ZONE_BYTES / 64] &= !(1 << (address / ZONE_BYTES % 64));
            }
        }
    }
}

/// The tags of all that a subgroup can reach. An address outside its memory has a plain tag.
pub struct Tags<'a> {
    pub subgroup: &'a mut SubgroupTags,
    pub shared: &'a mut SharedTags,
    pub shadow: &'a Mutex<Shadow>,
    /// The bytes of other global memory to which this grid has copied uninitialised ones.
    pub holes: &'a mut ByteSet,
}

impl Tags<'_> {
    /// The tag of the element at a generic address.
    #[inline]
    pub fn load(&self, lane: usize, address: u64, bytes: usize) -> Tag {
        match Space::resolve(address) {
            (Space::Shared, offset) => self.shared.load(offset as usize, bytes),
            (Space::Private, offset) => self.subgroup.load_private(lane, offset as usize, bytes),
            _ => {
                let shadow = self.shadow.lock();
                let is_unset = |address| shadow.unwritten.contains(address) || self.holes.contains(address);
                Tag::of_bytes(bytes, |index| {
                    if is_unset(address.wrapping_add(index as u64)) { Tag::UNSET.byte(0) } else { Tag::default() }
                })
            }
        }
    }

    #[inline]
    pub fn store(&mut self, lane: usize, address: u64, bytes: usize, tag: Tag) {
        match Space::resolve(address) {
            (Space::Shared, offset) => self.shared.store(offset as usize, bytes, tag),
            (Space::Private, offset) => self.subgroup.store_private(lane, offset as usize, bytes, tag),
            _ => {
                let mut shadow = self.shadow.lock();
                let set = if shadow.follows(address) { &mut shadow.unwritten } else { &mut *self.holes };
                for index in 0..bytes {
                    let byte = address.saturating_add(index as u64)..address.saturating_add(index as u64 + 1);
                    if tag.byte(index).unset == u8::MAX { set.insert(byte) } else { set.remove(byte) }
                }
            }
        }
    }

    /// Does a whole access of global memory, and says so, if all that it moves is plain.
    pub fn move_plain(&mut self, shadow: &mut Shadow, ranges: &[Range<u64>], reads: bool) -> bool {
        [&mut shadow.unwritten, &mut *self.holes].into_iter().filter(|set| !set.is_empty()).all(|set| {
            ranges.iter().filter(|_| !reads).for_each(|range| set.remove(range.clone()));
            !reads || ranges.iter().all(|range| set.first_in(range.clone()).is_none())
        })
    }

    /// Makes a new block of a heap uninitialised.
    pub fn unset(&mut self, address: u64, bytes: u64) {
        match Space::resolve(address) {
            (Space::Global, _) => self.shadow.lock().allocate(address, bytes),
            (_, offset) => (0..bytes.min(self.shared.states.len() as u64))
                .for_each(|index| self.shared.store((offset + index) as usize, 1, Tag::UNSET)),
        }
    }
}
