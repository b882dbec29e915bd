//! The [caches](crate::plan::reuse) of unpacked factors.

use crosswarp_ir::{Block, Function};
use itertools::Itertools;

use super::ops::*;
use super::text::{Reg, Ty};
use super::unit::Emitter;
use super::{GROUP, VECTOR};
use crate::plan::reuse::{Cache, may_write_shared};

impl Emitter<'_> {
    /// Gives where the unpacked factor is, and whether it has yet to be put there. If so, `on_miss` runs.
    pub fn look_up(&self, cache: &Cache, on_miss: impl FnOnce()) -> (Reg, Reg) {
        let (w, full) = (self.w, self.w.offset(GROUP, self.plan.interface.group.caches));
        let ways = w.table(Ty::I64, cache.ways.iter().map(|&way| way as i64));
        let number = w.load(Ty::I64, w.index(ways, VECTOR, size_of::<u64>() as u64));
        let way = w.index(w.offset(full, cache.start), number, cache.way_bytes as u64);
        let (bit, bits) = (w.binary(Shl, Ty::I64.constant(1 << cache.first_bit), number), w.load(Ty::I64, full));
        let key =
            |(index, &key)| (w.cast(ZExt, self.values.scalar(key), Ty::I64), w.offset(way, index * size_of::<u64>()));
        let keys = cache.keys.iter().enumerate().map(key).collect_vec();
        let differences = keys.iter().map(|&(key, place)| w.binary(Xor, key, w.load(Ty::I64, place)));
        let is_miss = w.icmp(Ne, differences.fold(w.and(w.not(bits), bit), |a, b| w.binary(Or, a, b)), 0);
        w.only_if(is_miss, || {
            w.store(w.binary(Or, bits, bit), full);
            keys.iter().for_each(|&(key, place)| w.store(key, place));
            on_miss();
        });
        (w.offset(way, cache.key_bytes), is_miss)
    }

    /// They are emptied as a vector starts, and before a block that writes shared memory, whose own products have none.
    pub fn empty_caches(&self, block: Block) {
        let writes = || self.values.function.insts_of(block).any(|inst| may_write_shared(inst.op));
        if self.plan.demand.direct.caches.bytes > 0 && (block == Function::ENTRY || writes()) {
            self.w.store(Ty::I64.constant(0), self.w.offset(GROUP, self.plan.interface.group.caches));
        }
    }
}
