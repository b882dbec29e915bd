//! What a work-group does together: barriers, copies, broadcasts, reductions and scans.

use crosswarp_ir::{Axis, Builder, GlobalData, Mark, Op, Order, Queue, Scope, Space, Special, Storage, Type, Value};

use crate::Site;
use crate::argument::{Argument, Pointer};
use crate::atomic::{fence, scope};
use crate::scan::{Extent, Lanes, Scan, widen_truth};
use crate::work_item::group_threads;

/// The most work-items that a group can have on any device.
const MAX_THREADS: u32 = 1024;

/// No identifier of OpenCL C can clash with this.
const SCRATCH: &str = "work_group.scratch";

pub fn emit(site: &mut Site<'_, '_>, name: &str, args: &[Argument]) -> Option<Vec<Value>> {
    let b = site.b;
    match (name, args) {
        ("barrier" | "work_group_barrier", [flags]) => barrier_of(b, flags),
        // Each work-item has made its share of a copy by the time it waits.
        ("wait_group_events", [_, _]) => {
            Queue::Stores.wait(b, 0);
            Some(barrier(b))
        }
        ("work_group_barrier", [flags, reach]) => {
            if scope(b, reach) == Scope::Device {
                fence(b, flags, Order::AcquireRelease, Scope::Device);
            }
            barrier_of(b, flags)
        }
        ("async_work_group_copy", [to, from, count, event]) => {
            copy(b, to.pointer()?, from.pointer()?, count, b.constant(Type::I64, 1))?;
            Some(vec![event.index(b, site.size_type()?)?])
        }
        ("async_work_group_strided_copy", [to, from, count, stride, event]) => {
            copy(b, to.pointer()?, from.pointer()?, count, stride.index(b, Type::I64)?)?;
            Some(vec![event.index(b, site.size_type()?)?])
        }
        ("work_group_broadcast", [data, ids @ ..]) if matches!(ids.len(), 1..=3) => {
            let ids: Vec<Value> = ids.iter().map(|id| id.index(b, Type::I32)).collect::<Option<_>>()?;
            Some(vec![broadcast(site, data.vector()?.only()?, &ids)])
        }
        (_, [Argument::Vector(data)]) => {
            let scan = Scan::parse(b, name.strip_prefix("work_group_")?, data)?;
            Some(vec![widen_truth(b, combine(site, scan))])
        }
        _ => None,
    }
}

fn barrier_of(b: &Builder<'_>, flags: &Argument) -> Option<Vec<Value>> {
    b.emit(Op::Mark(Mark::Orders), &[flags.index(b, Type::I32)?], &[]);
    Some(barrier(b))
}

fn barrier(b: &Builder<'_>) -> Vec<Value> {
    b.emit(Op::Mark(Mark::GroupBarrier), &[], &[]);
    b.emit(Op::Barrier, &[], &[]).to_vec()
}

/// The elements are dealt to the work-items round-robin. `stride` applies to the side that is not local memory.
fn copy(b: &Builder<'_>, to: Pointer, from: Pointer, count: &Argument, stride: Value) -> Option<()> {
    (to.ty == from.ty && to.width == from.width).then_some(())?;
    let count = count.index(b, Type::I64)?;
    let [first, step] = [b.special(Special::ThreadIndex), group_threads(b)].map(|x| b.resize_u(x, Type::I64));
    // A vector of three is copied as one of four.
    let width = to.width.next_power_of_two();
    let [target, source] = [to, from].map(|side| b.resize_u(side.address, Type::I64));
    b.emit(Op::Mark(Mark::GroupCopy), &[target, source, count, stride], &[]);
    b.count(first, count, step, |index| {
        let [to, from] = [to, from].map(|side| {
            let index = if side.space == Space::Shared { index } else { b.mul(index, stride) };
            Pointer { width, ..side }.offset(b, index, width)
        });
        b.store(to.vector_access(), true, to.address, &b.load(from.vector_access(), true, from.address));
    });
    Queue::Stores.commit(b);
    Some(())
}

fn broadcast(site: &mut Site<'_, '_>, value: Value, ids: &[Value]) -> Value {
    let b = site.b;
    let source = ids.iter().zip(Axis::ALL).rev().fold(b.constant(Type::I32, 0), |outer, (&id, axis)| {
        b.add(b.mul(outer, b.special(Special::GroupSize(axis))), id)
    });
    let slot = scratch(site, b.ty(value));
    b.store(slot.access(), b.eq(b.special(Special::ThreadIndex), source), slot.address, &[value]);
    barrier(b);
    let result = b.load(slot.access(), true, slot.address)[0];
    barrier(b);
    result
}

/// Each subgroup scans its own values and publishes its total. Then it adds up the totals that it needs.
fn combine(site: &mut Site<'_, '_>, scan: Scan) -> Value {
    let b = site.b;
    let lanes = Lanes { b, size: site.call.subgroup_size, members: None };
    let ty = b.ty(scan.value);
    let (total, within, needed) = if scan.extent == Extent::All {
        (lanes.scan(scan), scan.identity(b), lanes.subgroups_for(group_threads(b)))
    } else {
        let inclusive = lanes.inclusive(scan);
        let total = lanes.finish(Scan { extent: Extent::All, ..scan }, inclusive);
        (total, lanes.finish(scan, inclusive), lanes.subgroup())
    };
    let total = widen_truth(b, total);
    let totals = scratch(site, b.ty(total));
    b.store(totals.access(), b.eq(lanes.own(), 0), totals.offset(b, lanes.subgroup(), 1).address, &[total]);
    barrier(b);
    let earlier = b.add_var(ty);
    b.set(earlier, scan.identity(b));
    b.count(b.number(Type::I32, 0), needed, 1, |index| {
        let total = b.load(totals.access(), true, totals.offset(b, index, 1).address)[0];
        b.set(earlier, scan.combine(b, b.get(earlier), b.resize_u(total, ty)));
    });
    barrier(b);
    scan.combine(b, b.get(earlier), within)
}

/// Shared memory with room for a value from each subgroup. Every use ends with a barrier, so all can share it.
fn scratch(site: &mut Site<'_, '_>, ty: Type) -> Pointer {
    let size = u64::from(MAX_THREADS / site.call.subgroup_size * Type::I64.bytes());
    let global = site.module.intern_global(GlobalData::new(SCRATCH, Storage::Shared, size, 8));
    let address = site.b.pure(Op::GlobalAddress(global), &[], Type::I32);
    Pointer { address, space: Space::Shared, ty, signed: false, width: 1 }
}
