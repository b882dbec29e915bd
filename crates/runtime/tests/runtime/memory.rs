use std::collections::BTreeSet;
use std::sync::Mutex;

use crosswarp_ir::{EntityRef, Func, Global};
use crosswarp_runtime::{Memory, Place, Placement, RegionCache};

use crate::instance;

const SPARSE: Placement = Placement { sparse: true, read_only: false, straddles_4gib: false, align: 0, on_host: false };

/// Spacing depends on all buffers of the process, so the tests that make thousands run one at a time.
static CROWDED: Mutex<()> = Mutex::new(());

#[test]
fn thousands_of_large_buffers_are_zeroed_aligned_staggered_and_apart() {
    let _alone = CROWDED.lock();
    let memory = Memory::new();
    let buffers: Vec<_> = (0..5000).map(|_| memory.allocate("mram", 64 << 20, SPARSE).unwrap()).collect();
    let pinned = memory.pin();
    let mut cache = RegionCache::new(&pinned);
    for buffer in &buffers {
        let (start, last) = (buffer.address(), buffer.address() + buffer.size() - 8);
        assert!(start.is_multiple_of(256));
        let region = cache.find(last).unwrap();
        assert_eq!((region.start(), region.load(last, 8), region.load(last + 1, 8)), (start, Some(0), None));
        assert!(cache.find(start - 1).is_none() && cache.find(last + 8).is_none());
    }
    let starts = Vec::from_iter(buffers.iter().map(|buffer| buffer.address()).collect::<BTreeSet<_>>());
    assert!(starts.windows(2).all(|pair| pair[1] - pair[0] > 4 << 30));
    assert_eq!(starts.iter().map(|start| start % 4096).collect::<BTreeSet<_>>().len(), 16);
}

#[test]
fn more_buffers_than_the_system_has_mappings_are_zeroed_and_apart() {
    let _alone = CROWDED.lock();
    let memory = Memory::new();
    let sizes = [16, 300, 2048, 1, 5000].into_iter().cycle().take(100_000);
    let buffers: Vec<_> = sizes.map(|size| memory.allocate("node", size, Placement::default()).unwrap()).collect();
    assert!(std::fs::read_to_string("/proc/self/maps").unwrap().lines().count() < 20_000);
    let pinned = memory.pin();
    for buffer in &buffers {
        let (end, mut last) = (buffer.address() + buffer.size(), [1]);
        buffer.read(buffer.size() - 1, &mut last).unwrap();
        buffer.write(buffer.size() - 1, &[1]).unwrap();
        assert_eq!((buffer.address() % 256, last), (0, [0]));
        assert!([end, end + buffer.size() - 1, buffer.address() - 1].iter().all(|&gap| pinned.find(gap).is_none()));
    }
}

#[test]
fn placement_is_honoured() {
    let memory = Memory::new();
    let across = memory.allocate("across", 1000, Placement { straddles_4gib: true, ..SPARSE }).unwrap();
    assert_eq!(((across.address() + 999) >> 32) - (across.address() >> 32), 1);
    across.write(0, &[1; 1000]).unwrap();

    let fixed = memory.allocate("fixed", 4, Placement { read_only: true, align: 1 << 16, ..SPARSE }).unwrap();
    assert!(fixed.address().is_multiple_of(1 << 16));
    fixed.write(0, &[1, 2, 3, 4]).unwrap();
    let pinned = memory.pin();
    let region = pinned.find(fixed.address()).unwrap();
    assert_eq!(region.store(fixed.address(), 4, 0), None);
    assert_eq!(region.update(fixed.address(), 4, |_| 0), None);
    assert_eq!(region.load(fixed.address() + 1, 2), Some(0x0302));
}

#[test]
fn what_does_not_fit_is_refused() {
    let memory = Memory::new();
    assert!(memory.allocate("huge", u64::MAX, SPARSE).unwrap_err().to_string().contains("`huge`: the limit is"));
    let empty = memory.allocate("empty", 0, Placement::default()).unwrap();
    assert!(memory.pin().find(empty.address()).is_none());
    assert!(empty.read(0, &mut []).is_ok() && empty.read(0, &mut [0]).is_err() && empty.write(u64::MAX, &[0]).is_err());
}

#[test]
fn a_freed_buffer_stays_mapped_for_launches_that_found_it() {
    let memory = Memory::new();
    let buffer = memory.allocate("x", 8, Placement::default()).unwrap();
    let (address, first) = (buffer.address(), memory.pin());
    let region = first.find(address).unwrap();
    assert_eq!(memory.pin().epoch(), first.epoch());
    drop(buffer);
    let second = memory.pin();
    assert_ne!(second.epoch(), first.epoch());
    assert!(second.find(address).is_none());
    drop(second);
    assert_eq!((region.store(address, 8, 7), region.load(address, 8)), (Some(()), Some(7)));
}

#[test]
fn a_stray_address_is_blamed_on_the_nearest_buffer() {
    let memory = Memory::new();
    let [_, b, _] = &["a", "b", "c"].map(|name| memory.allocate(name, 100, Placement::default()).unwrap());
    for offset in [-4, 1 << 30] {
        let place = Place::Buffer { name: "b".to_owned(), size: 100, offset };
        assert_eq!(memory.nearest(b.address().wrapping_add_signed(offset)), Some(place));
    }
    assert_eq!(memory.nearest(16), None);
}

#[test]
fn variables_start_with_their_contents_and_addresses() {
    let text = "global @table size 32 align 8 = \"ab\", 8: @later -1, 16: @f +0
        constant @later size 1 align 1
        fn @f() {\nreturn\n}";
    let instance = instance(text, &Memory::new());
    let [table, later] = [0, 1].map(|index| instance.variable(Global::new(index)).unwrap());
    let mut bytes = [0; 32];
    table.read(0, &mut bytes).unwrap();
    assert_eq!(bytes, *[0x6261, later.address() - 1, Func::new(0).address(), 0].map(u64::to_le_bytes).as_flattened());
}
