//! The part of cuFFT that plans and runs transforms on one device.

mod layout;
mod plan;
mod transform;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use parking_lot::Mutex;
use rustfft::FftDirection::{self, Forward, Inverse};

use self::layout::Spacing;
use self::plan::{C2C, C2R, D2Z, Plan, R2C, Z2D, Z2Z};
use crate::abi::{Error, Handle, In, Out, Result, contain, entries, unsupported};
use crate::driver::stream::Stream;

const INVALID_PLAN: Error = Error::new(1);
const ALLOC_FAILED: Error = Error::new(2);
const INVALID_TYPE: Error = Error::new(3);
const INVALID_VALUE: Error = Error::new(4);
const INTERNAL_ERROR: Error = Error::new(5);
const EXEC_FAILED: Error = Error::new(6);
const SETUP_FAILED: Error = Error::new(7);
const INVALID_SIZE: Error = Error::new(8);
const NOT_SUPPORTED: Error = Error::new(16);

const VERSION: i32 = 11400;

/// What a `cufftHandle` stands for.
#[derive(Clone)]
struct Slot {
    plan: Option<Arc<Plan>>,
    stream: Handle<Stream>,
}

static SLOTS: Mutex<BTreeMap<i32, Slot>> = Mutex::new(BTreeMap::new());

fn guard(body: impl FnOnce() -> Result) -> Result {
    crate::runtime::enter().or(Err(SETUP_FAILED))?;
    contain(INTERNAL_ERROR, body)
}

fn with_slot<T>(handle: i32, act: impl FnOnce(&mut Slot) -> T) -> Result<T> {
    SLOTS.lock().get_mut(&handle).map(act).ok_or(INVALID_PLAN)
}

fn create(out: Out<i32>, plan: Option<Plan>) -> Result {
    static NEXT: AtomicI32 = AtomicI32::new(1);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    out.put(handle).or(Err(INVALID_VALUE))?;
    SLOTS.lock().insert(handle, Slot { plan: plan.map(Arc::new), stream: Handle::NULL });
    Ok(())
}

/// A plan keeps its own memory, so it needs no work area.
fn make(handle: i32, plan: Plan, work_bytes: Out<usize>) -> Result {
    work_bytes.offer(0);
    with_slot(handle, |slot| slot.plan = Some(Arc::new(plan)))
}

fn count(number: i32) -> Result<usize> {
    usize::try_from(number).or(Err(INVALID_SIZE))
}

fn basic(kind: u32, sizes: &[i32], batch: i32) -> Result<Plan> {
    Plan::new(kind, sizes.iter().copied().map(count).collect::<Result<_>>()?, count(batch)?, None)
}

/// Each side is its embedding, stride and distance. With no embedding, the layout is the basic one.
fn advanced(kind: u32, rank: i32, sizes: In<i32>, sides: [(In<i32>, i32, i32); 2], batch: i32) -> Result<Plan> {
    INVALID_SIZE.unless(matches!(rank, 1..=3))?;
    let extents = |array: In<i32>| {
        array.all(rank as usize).or(Err(INVALID_VALUE))?.into_iter().map(count).collect::<Result<Vec<_>>>()
    };
    let spacing = |(embedding, stride, distance)| {
        Ok(Spacing { embedding: extents(embedding)?, stride: count(stride)?, distance: count(distance)? })
    };
    let is_basic = sides.iter().any(|(embedding, ..)| embedding.is_null());
    let spacings = if is_basic { None } else { Some([spacing(sides[0])?, spacing(sides[1])?]) };
    Plan::new(kind, extents(sizes)?, count(batch)?, spacings)
}

fn execute(handle: i32, kind: u32, input: u64, output: u64, direction: FftDirection) -> Result {
    let Slot { plan, stream } = with_slot(handle, |slot| slot.clone())?;
    let plan = plan.ok_or(INVALID_PLAN)?;
    INVALID_TYPE.unless(plan.kind == kind)?;
    let work = plan.work(input, output, direction)?;
    Stream::named(stream).and_then(|stream| stream.submit(work)).or(Err(EXEC_FAILED))
}

/// The sign of the exponent.
fn direction(sign: i32) -> Result<FftDirection> {
    match sign {
        -1 => Ok(Forward),
        1 => Ok(Inverse),
        _ => Err(INVALID_VALUE),
    }
}

entries!(
    fn cufftGetVersion(version: Out<i32>) {
        version.put(VERSION).or(Err(INVALID_VALUE))
    }

    fn cufftCreate(out: Out<i32>) {
        create(out, None)
    }

    fn cufftDestroy(handle: i32) {
        SLOTS.lock().remove(&handle).map(drop).ok_or(INVALID_PLAN)
    }

    fn cufftPlan1d(out: Out<i32>, size: i32, kind: u32, batch: i32) {
        create(out, Some(basic(kind, &[size], batch)?))
    }

    fn cufftPlan2d(out: Out<i32>, rows: i32, columns: i32, kind: u32) {
        create(out, Some(basic(kind, &[rows, columns], 1)?))
    }

    fn cufftPlan3d(out: Out<i32>, slices: i32, rows: i32, columns: i32, kind: u32) {
        create(out, Some(basic(kind, &[slices, rows, columns], 1)?))
    }

    fn cufftPlanMany(
        out: Out<i32>,
        rank: i32,
        sizes: In<i32>,
        in_embedding: In<i32>,
        in_stride: i32,
        in_distance: i32,
        out_embedding: In<i32>,
        out_stride: i32,
        out_distance: i32,
        kind: u32,
        batch: i32,
    ) {
        let sides = [(in_embedding, in_stride, in_distance), (out_embedding, out_stride, out_distance)];
        create(out, Some(advanced(kind, rank, sizes, sides, batch)?))
    }

    fn cufftMakePlan1d(handle: i32, size: i32, kind: u32, batch: i32, work_bytes: Out<usize>) {
        make(handle, basic(kind, &[size], batch)?, work_bytes)
    }

    fn cufftMakePlan2d(handle: i32, rows: i32, columns: i32, kind: u32, work_bytes: Out<usize>) {
        make(handle, basic(kind, &[rows, columns], 1)?, work_bytes)
    }

    fn cufftMakePlan3d(handle: i32, slices: i32, rows: i32, columns: i32, kind: u32, work_bytes: Out<usize>) {
        make(handle, basic(kind, &[slices, rows, columns], 1)?, work_bytes)
    }

    fn cufftSetStream(handle: i32, stream: Handle<Stream>) {
        with_slot(handle, |slot| slot.stream = stream)
    }

    #[also(cufftSetAutoAllocation)]
    fn cufftSetWorkArea(handle: i32) {
        with_slot(handle, |_| ())
    }

    fn cufftGetSize(handle: i32, work_bytes: Out<usize>) {
        with_slot(handle, |_| work_bytes.offer(0))
    }

    fn cufftExecC2C(handle: i32, input: u64, output: u64, sign: i32) {
        execute(handle, C2C, input, output, direction(sign)?)
    }

    fn cufftExecZ2Z(handle: i32, input: u64, output: u64, sign: i32) {
        execute(handle, Z2Z, input, output, direction(sign)?)
    }

    fn cufftExecR2C(handle: i32, input: u64, output: u64) {
        execute(handle, R2C, input, output, Forward)
    }

    fn cufftExecD2Z(handle: i32, input: u64, output: u64) {
        execute(handle, D2Z, input, output, Forward)
    }

    fn cufftExecC2R(handle: i32, input: u64, output: u64) {
        execute(handle, C2R, input, output, Inverse)
    }

    fn cufftExecZ2D(handle: i32, input: u64, output: u64) {
        execute(handle, Z2D, input, output, Inverse)
    }
);

fn refuse(name: &str) -> Error {
    NOT_SUPPORTED.lacking(name)
}

unsupported! { refuse:
    cufftEstimate1d cufftEstimate2d cufftEstimate3d cufftEstimateMany cufftGetPlanPropertyInt64 cufftGetProperty
    cufftGetSize1d cufftGetSize2d cufftGetSize3d cufftGetSizeMany cufftGetSizeMany64 cufftMakePlanMany
    cufftMakePlanMany64 cufftResetPlanProperty cufftSetPlanPropertyInt64 cufftXtClearCallback cufftXtExec
    cufftXtExecDescriptor cufftXtExecDescriptorC2C cufftXtExecDescriptorC2R cufftXtExecDescriptorD2Z
    cufftXtExecDescriptorR2C cufftXtExecDescriptorZ2D cufftXtExecDescriptorZ2Z cufftXtFree cufftXtGetSizeMany
    cufftXtMakePlanMany cufftXtMalloc cufftXtMemcpy cufftXtQueryPlan cufftXtSetCallback cufftXtSetCallbackSharedSize
    cufftXtSetGPUs cufftXtSetJITCallback cufftXtSetWorkArea cufftXtSetWorkAreaPolicy
}
