//! The part of cuFFT that plans and runs transforms on one device.

mod layout;
mod plan;
mod problem;
mod transform;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use parking_lot::Mutex;
use rustfft::FftDirection::{self, Forward, Inverse};

use self::plan::{Plan, plan};
use self::problem::{Kind, Problem};
use crate::library::{self, StreamHandle, Version};
use crosswarp_api::abi::{Error, In, Out, Result};
use crosswarp_api::entries;
use crosswarp_api::unsupported;

const INVALID_PLAN: Error = Error::new(1);
const ALLOC_FAILED: Error = Error::new(2);
const INVALID_TYPE: Error = Error::new(3);
const INVALID_VALUE: Error = Error::new(4);
const INTERNAL_ERROR: Error = Error::new(5);
const EXEC_FAILED: Error = Error::new(6);
const SETUP_FAILED: Error = Error::new(7);
const INVALID_SIZE: Error = Error::new(8);
const NOT_SUPPORTED: Error = Error::new(16);

const VERSION: Version = Version([11, 4, 1]);

/// What a `cufftHandle` stands for.
#[derive(Clone)]
struct Slot {
    plan: Option<Arc<dyn Plan>>,
    stream: StreamHandle,
    /// A hint that is only kept to be read back.
    patient_jit: bool,
}

static SLOTS: Mutex<BTreeMap<i32, Slot>> = Mutex::new(BTreeMap::new());

fn guard(_: &str, body: impl FnOnce() -> Result) -> Result {
    library::call([SETUP_FAILED, INTERNAL_ERROR], body)
}

fn with_slot<T>(handle: i32, act: impl FnOnce(&mut Slot) -> T) -> Result<T> {
    SLOTS.lock().get_mut(&handle).map(act).ok_or(INVALID_PLAN)
}

fn has_plan(handle: i32) -> Result<bool> {
    with_slot(handle, |slot| slot.plan.is_some())
}

fn create(out: Out<i32>, plan: Option<Arc<dyn Plan>>) -> Result {
    static NEXT: AtomicI32 = AtomicI32::new(1);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    out.put(handle).or(Err(INVALID_VALUE))?;
    SLOTS.lock().insert(handle, Slot { plan, stream: StreamHandle::NULL, patient_jit: false });
    Ok(())
}

/// A plan keeps its own memory, so it needs no work area.
fn put_work_bytes(work_bytes: Out<usize>) -> Result {
    work_bytes.put(0).or(Err(INVALID_VALUE))
}

/// A handle is given a plan only once.
fn make(handle: i32, problem: Result<Problem>, work_bytes: Out<usize>) -> Result {
    INVALID_PLAN.unless(!has_plan(handle)?)?;
    let plan = plan(problem?)?;
    put_work_bytes(work_bytes)?;
    with_slot(handle, |slot| slot.plan = Some(plan))
}

fn measure(handle: i32, problem: Result<Problem>, work_bytes: Out<usize>) -> Result {
    has_plan(handle).and(problem).and_then(|_| put_work_bytes(work_bytes))
}

/// As in cuFFT, the plan decides the type of the data, and the function's name only the direction.
fn execute(handle: i32, input: u64, output: u64, direction: Result<FftDirection>) -> Result {
    let Slot { plan, stream, .. } = with_slot(handle, |slot| slot.clone())?;
    plan.ok_or(INVALID_PLAN)?.submit(stream, input, output, direction?)
}

/// The sign of the exponent.
fn direction(sign: i32) -> Result<FftDirection> {
    match sign {
        -1 => Ok(Forward),
        1 => Ok(Inverse),
        _ => Err(INVALID_VALUE),
    }
}

/// The other `cufftProperty`, a number of host threads, is for several GPUs.
fn check_property(property: u32) -> Result {
    match property {
        1 => Ok(()),
        2 => Err(NOT_SUPPORTED),
        _ => Err(INVALID_VALUE),
    }
}

fn set_property(handle: i32, property: u32, value: i64) -> Result {
    NOT_SUPPORTED.unless(!has_plan(handle)?)?;
    check_property(property)?;
    with_slot(handle, |slot| slot.patient_jit = value != 0)
}

/// Exports the functions that take one description of a problem: two that give a handle its plan or measure one for
/// it, and optionally two that need no handle.
macro_rules! planners {
    ($make:ident $measure:ident $create:ident $estimate:ident ($($arg:ident: $ty:ty),*) $problem:expr) => {
        planners!($make $measure ($($arg: $ty),*) () $problem);
        entries!(
            fn $create(out: Out<i32>, $($arg: $ty),*) {
                create(out, Some(plan($problem?)?))
            }

            fn $estimate($($arg: $ty,)* work_bytes: Out<usize>) {
                $problem.and_then(|_| put_work_bytes(work_bytes))
            }
        );
    };
    ($make:ident $measure:ident ($($arg:ident: $ty:ty),*) ($($last:ident: $last_ty:ty)?) $problem:expr) => {
        entries!(
            fn $make(handle: i32, $($arg: $ty,)* work_bytes: Out<usize>, $($last: $last_ty)?) {
                make(handle, $problem, work_bytes)
            }

            fn $measure(handle: i32, $($arg: $ty,)* work_bytes: Out<usize>, $($last: $last_ty)?) {
                measure(handle, $problem, work_bytes)
            }
        );
    };
}

planners! {
    cufftMakePlan1d cufftGetSize1d cufftPlan1d cufftEstimate1d
    (size: i32, code: u32, batch: i32)
    Problem::basic(code, &[size], batch)
}

planners! {
    cufftMakePlan2d cufftGetSize2d cufftPlan2d cufftEstimate2d
    (rows: i32, columns: i32, code: u32)
    Problem::basic(code, &[rows, columns], 1)
}

planners! {
    cufftMakePlan3d cufftGetSize3d cufftPlan3d cufftEstimate3d
    (slices: i32, rows: i32, columns: i32, code: u32)
    Problem::basic(code, &[slices, rows, columns], 1)
}

planners! {
    cufftMakePlanMany cufftGetSizeMany cufftPlanMany cufftEstimateMany
    (rank: i32, sizes: In<i32>, in_embedding: In<i32>, in_stride: i32, in_distance: i32,
        out_embedding: In<i32>, out_stride: i32, out_distance: i32, code: u32, batch: i32)
    Kind::of_type(code).and_then(|kind| {
        let sides = [(in_embedding, in_stride, in_distance), (out_embedding, out_stride, out_distance)];
        Problem::advanced(kind, rank, sizes, sides, batch)
    })
}

planners! {
    cufftMakePlanMany64 cufftGetSizeMany64
    (rank: i32, sizes: In<i64>, in_embedding: In<i64>, in_stride: i64, in_distance: i64,
        out_embedding: In<i64>, out_stride: i64, out_distance: i64, code: u32, batch: i64)
    ()
    Kind::of_type(code).and_then(|kind| {
        let sides = [(in_embedding, in_stride, in_distance), (out_embedding, out_stride, out_distance)];
        Problem::advanced(kind, rank, sizes, sides, batch)
    })
}

planners! {
    cufftXtMakePlanMany cufftXtGetSizeMany
    (rank: i32, sizes: In<i64>, in_embedding: In<i64>, in_stride: i64, in_distance: i64, in_type: u32,
        out_embedding: In<i64>, out_stride: i64, out_distance: i64, out_type: u32, batch: i64)
    (execution_type: u32)
    Kind::of_data(in_type, out_type, execution_type).and_then(|kind| {
        let sides = [(in_embedding, in_stride, in_distance), (out_embedding, out_stride, out_distance)];
        Problem::advanced(kind, rank, sizes, sides, batch)
    })
}

entries!(
    fn cufftGetVersion(version: Out<i32>) {
        version.put(VERSION.number()).or(Err(INVALID_VALUE))
    }

    fn cufftGetProperty(property: u32, value: Out<i32>) {
        value.put(VERSION.property(property).ok_or(INVALID_TYPE)?).or(Err(INVALID_VALUE))
    }

    fn cufftCreate(out: Out<i32>) {
        create(out, None)
    }

    fn cufftDestroy(handle: i32) {
        // Programs mark a plan that they never made with -1, which cuFFT accepts.
        INVALID_PLAN.unless(SLOTS.lock().remove(&handle).is_some() || handle == -1)
    }

    fn cufftSetStream(handle: i32, stream: StreamHandle) {
        with_slot(handle, |slot| slot.stream = stream)
    }

    #[also(cufftSetAutoAllocation)]
    fn cufftSetWorkArea(handle: i32) {
        with_slot(handle, |_| ())
    }

    fn cufftGetSize(handle: i32, work_bytes: Out<usize>) {
        INVALID_PLAN.unless(has_plan(handle)?)?;
        put_work_bytes(work_bytes)
    }

    fn cufftXtSetWorkAreaPolicy(handle: i32, policy: u32, work_bytes: Out<usize>) {
        // cuFFT refuses `CUFFT_WORKAREA_USER` and `CUFFT_WORKAREA_PERFORMANCE`.
        INVALID_PLAN.unless(has_plan(handle)? && !matches!(policy, 1 | 2))?;
        work_bytes.offer(0);
        Ok(())
    }

    fn cufftSetPlanPropertyInt64(handle: i32, property: u32, value: i64) {
        set_property(handle, property, value)
    }

    fn cufftResetPlanProperty(handle: i32, property: u32) {
        set_property(handle, property, 0)
    }

    fn cufftGetPlanPropertyInt64(handle: i32, property: u32, value: Out<i64>) {
        let patient_jit = with_slot(handle, |slot| slot.patient_jit)?;
        check_property(property)?;
        value.put(patient_jit.into()).or(Err(INVALID_VALUE))
    }

    #[also(cufftExecC2C, cufftExecZ2Z)]
    fn cufftXtExec(handle: i32, input: u64, output: u64, sign: i32) {
        execute(handle, input, output, direction(sign))
    }

    #[also(cufftExecD2Z)]
    fn cufftExecR2C(handle: i32, input: u64, output: u64) {
        execute(handle, input, output, Ok(Forward))
    }

    #[also(cufftExecZ2D)]
    fn cufftExecC2R(handle: i32, input: u64, output: u64) {
        execute(handle, input, output, Ok(Inverse))
    }
);

fn refuse(name: &str) -> Error {
    NOT_SUPPORTED.lacking(name)
}

unsupported! { refuse:
    __cufftXtSetJITCallback_12_7 cufftXtClearCallback cufftXtExecDescriptor cufftXtExecDescriptorC2C
    cufftXtExecDescriptorC2R cufftXtExecDescriptorD2Z cufftXtExecDescriptorR2C cufftXtExecDescriptorZ2D
    cufftXtExecDescriptorZ2Z cufftXtFree cufftXtMakePlanGuru64 cufftXtMalloc cufftXtMemcpy cufftXtQueryPlan
    cufftXtSetCallback cufftXtSetCallbackSharedSize cufftXtSetGPUs cufftXtSetJITCallback cufftXtSetWorkArea
}
