//! The functions that CUDA's driver and its device runtime supply to device code.

mod errors;
mod grid;
mod streams;

use crosswarp_ir::Type::{I32, I64};
use crosswarp_ir::{Access, Builder, Function, Module, Service, Space, Type, Value, Values};

use self::errors::Text;
use crate::lower::grid_workspace;

type Definition = fn(&Builder<'_>, &[Value]) -> Values;

/// Our definition of an external function such as `vprintf`, `malloc` or `cudaLaunchDevice`. Any data that it needs is
/// added to `module`.
///
/// Pointers are generic, and a `dim3` is three `i32` parameters.
pub fn runtime_function(module: &mut Module, name: &str) -> Option<Function> {
    // The forms for a per-thread default stream need nothing more, as all work runs in order.
    let in_api = name.strip_suffix("_ptsz").unwrap_or(name).replacen("__cudaCDP2", "cuda", 1);
    let text = match in_api.as_str() {
        "cudaGetErrorName" => Text::Name,
        "cudaGetErrorString" => Text::Description,
        "cudaCGGetIntrinsicHandle" => {
            return Some(build(name, &[I32], &[I64], |b, _| [grid_workspace(b, module)].into_iter().collect()));
        }
        other => return definition(other).map(|(params, results, define)| build(name, params, results, define)),
    };
    Some(build(name, &[I32], &[I64], |b, args| errors::text(module, b, args[0], text)))
}

fn build(
    name: &str,
    params: &[Type],
    results: &[Type],
    define: impl FnOnce(&Builder<'_>, &[Value]) -> Values,
) -> Function {
    let mut function = Function::new(name, params, results);
    let args = function.params().to_vec();
    let b = Builder::new(&mut function);
    b.ret(&define(&b, &args));
    function
}

/// The types of a function's parameters and results, and its body.
fn definition(name: &str) -> Option<(&'static [Type], &'static [Type], Definition)> {
    Some(match name {
        "vprintf" => (&[I64, I64], &[I32], |b, args| b.service(Service::Print, true, args)),
        "__assertfail" => {
            (&[I64, I64, I32, I64, I64], &[], |b, args| b.service(Service::AssertionFailed, true, &args[..4]))
        }
        "malloc" => (&[I64], &[I64], |b, args| b.service(Service::Allocate, true, args)),
        "free" => (&[I64], &[], |b, args| b.service(Service::Free, true, args)),
        "cudaMalloc" => (&[I64, I64], &[I32], |b, args| {
            let block = b.service(Service::Allocate, true, &args[1..])[0];
            give(b, args[0], block);
            errors::fail_if(b, b.eq(block, 0), errors::MEMORY_ALLOCATION)
        }),
        "cudaFree" => (&[I64], &[I32], |b, args| {
            b.service(Service::Free, true, args);
            success(b, args)
        }),
        "cudaGetLastError" => (&[], &[I32], errors::take_last),
        "cudaPeekAtLastError" => (&[], &[I32], errors::peek_at_last),
        "cudaGetDevice" => (&[I64], &[I32], |b, args| give(b, args[0], b.number(I32, 0))),
        "cudaGetDeviceCount" => (&[I64], &[I32], |b, args| give(b, args[0], b.number(I32, 1))),
        "cudaCGSynchronize" => (&[I64, I32], &[I32], |b, args| {
            grid::synchronize(b, args[0]);
            success(b, args)
        }),
        // The handle is the address of the condition's value.
        "cudaGraphSetConditional" => (&[I64, I32], &[], |b, args| {
            b.store(Access::new(Space::Global, I32), true, args[0], &args[1..]);
            Values::new()
        }),

        "cudaGetParameterBuffer" => {
            (&[I64, I64], &[I64], |b, args| b.service(Service::ArgumentBuffer, true, &args[1..]))
        }
        "cudaLaunchDevice" => (&[I64, I64, I32, I32, I32, I32, I32, I32, I32, I64], &[I32], |b, args| {
            streams::launch(b, &args[..9], args[9])
        }),
        "cudaGetParameterBufferV2" => (&streams::LAUNCH, &[I64], streams::prepare_launch),
        "cudaLaunchDeviceV2" => (&[I64, I64], &[I32], |b, args| streams::launch_prepared(b, args[0], args[1])),
        "cudaDeviceSynchronize" | "__cudaDeviceSynchronizeDeprecationAvoidance" => {
            (&[], &[I32], |b, _| b.service(Service::AwaitLaunches, true, &[]))
        }
        "cudaStreamCreateWithFlags" | "cudaEventCreateWithFlags" => {
            (&[I64, I32], &[I32], |b, args| give(b, args[0], b.number(I64, streams::HANDLE)))
        }
        "cudaStreamDestroy" | "cudaEventDestroy" => (&[I64], &[I32], success),
        "cudaEventRecord" => (&[I64, I64], &[I32], |b, args| streams::use_event(b, args[1])),
        "cudaEventRecordWithFlags" => (&[I64, I64, I32], &[I32], |b, args| streams::use_event(b, args[1])),
        "cudaStreamWaitEvent" => (&[I64, I64, I32], &[I32], |b, args| streams::use_event(b, args[0])),
        "cudaMemcpyAsync" => (&[I64, I64, I64, I32, I64], &[I32], |b, args| {
            let (to, from, bytes) = (args[0], args[1], args[2]);
            streams::copy(b, &[to, bytes, from, bytes, bytes, b.number(I64, 1)], args[3], args[4])
        }),
        "cudaMemcpy2DAsync" => (&[I64, I64, I64, I64, I64, I64, I32, I64], &[I32], |b, args| {
            streams::copy(b, &args[..6], args[6], args[7])
        }),
        "cudaMemsetAsync" => (&[I64, I32, I64, I64], &[I32], |b, args| {
            let (to, byte, bytes) = (args[0], args[1], args[2]);
            streams::fill(b, &[to, bytes, byte, bytes, b.number(I64, 1)], args[3])
        }),
        "cudaMemset2DAsync" => {
            (&[I64, I64, I32, I64, I64, I64], &[I32], |b, args| streams::fill(b, &args[..5], args[5]))
        }
        _ => return None,
    })
}

fn success(b: &Builder<'_>, _: &[Value]) -> Values {
    [b.number(I32, 0)].into_iter().collect()
}

/// Stores a call's result where the caller asked for it, and succeeds.
fn give(b: &Builder<'_>, address: Value, value: Value) -> Values {
    b.store(Access::new(Space::Generic, b.ty(value)), true, address, &[value]);
    success(b, &[])
}
