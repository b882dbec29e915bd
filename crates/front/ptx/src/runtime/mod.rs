//! The functions that CUDA's driver and its device runtime supply to device code.

mod errors;
mod grid;
mod streams;

use crosswarp_ir::Type::{I32, I64};
use crosswarp_ir::{Access, Builder, Function, Module, Service, Space, Type, Value, Values};

use self::errors::Text;
use crate::lower::grid_workspace;

/// Our definition of an external function such as `vprintf`, `malloc` or `cudaLaunchDevice`. Any data that it needs is
/// added to `module`.
///
/// Pointers are generic, and a `dim3` is three `i32` parameters.
pub fn runtime_function(module: &mut Module, name: &str) -> Option<Function> {
    // The forms for a per-thread default stream need nothing more, as all work runs in order.
    let in_api = name.strip_suffix("_ptsz").unwrap_or(name).replacen("__cudaCDP2", "cuda", 1);
    let mut function = match in_api.as_str() {
        "vprintf" => define([I64; 2], |b, args| b.service(Service::Print, true, &args)),
        "__assertfail" => {
            define([I64, I64, I32, I64, I64], |b, [args @ .., _]| b.service(Service::AssertionFailed, true, &args))
        }
        "malloc" => define([I64], |b, bytes| b.service(Service::Allocate, true, &bytes)),
        "free" => define([I64], |b, block| b.service(Service::Free, true, &block)),
        "cudaMalloc" => define([I64; 2], |b, [out, bytes]| {
            let block = b.service(Service::Allocate, true, &[bytes])[0];
            give(b, out, block);
            errors::fail_if(b, b.eq(block, 0), errors::MEMORY_ALLOCATION)
        }),
        "cudaFree" => define([I64], |b, block| {
            b.service(Service::Free, true, &block);
            success(b)
        }),
        "cudaGetErrorName" => define([I32], |b, [code]| errors::text(module, b, code, Text::Name)),
        "cudaGetErrorString" => define([I32], |b, [code]| errors::text(module, b, code, Text::Description)),
        "cudaGetLastError" => define([], |b, []| errors::take_last(b)),
        "cudaPeekAtLastError" => define([], |b, []| errors::report(b, errors::take_last(b)[0])),
        "cudaGetDevice" => define([I64], |b, [out]| give(b, out, b.number(I32, 0))),
        "cudaGetDeviceCount" => define([I64], |b, [out]| give(b, out, b.number(I32, 1))),
        "cudaCGGetIntrinsicHandle" => define([I32], |b, _| Values::from_elem(grid_workspace(b, module), 1)),
        "cudaCGSynchronize" => define([I64, I32], |b, [workspace, _]| {
            grid::synchronize(b, workspace);
            success(b)
        }),
        // The handle is the address of the condition's value.
        "cudaGraphSetConditional" => define([I64, I32], |b, [handle, value]| {
            b.store(Access::new(Space::Global, I32), true, handle, &[value]);
            Values::new()
        }),

        "cudaGetParameterBuffer" => {
            define([I64; 2], |b, [_, bytes]| b.service(Service::ArgumentBuffer, true, &[bytes]))
        }
        "cudaLaunchDevice" => define([I64, I64, I32, I32, I32, I32, I32, I32, I32, I64], |b, [args @ .., stream]| {
            streams::launch(b, &args, stream)
        }),
        "cudaGetParameterBufferV2" => define(streams::LAUNCH, |b, args| streams::prepare_launch(b, &args)),
        "cudaLaunchDeviceV2" => define([I64; 2], |b, [buffer, stream]| streams::launch_prepared(b, buffer, stream)),
        "cudaDeviceSynchronize" | "__cudaDeviceSynchronizeDeprecationAvoidance" => {
            define([], |b, []| b.service(Service::AwaitLaunches, true, &[]))
        }
        "cudaStreamCreateWithFlags" | "cudaEventCreateWithFlags" => {
            define([I64, I32], |b, [out, _]| give(b, out, b.service(Service::CreateHandle, true, &[])[0]))
        }
        "cudaStreamDestroy" | "cudaEventDestroy" => define([I64], |b, _| success(b)),
        "cudaEventRecord" => define([I64; 2], |b, [_, stream]| streams::use_event(b, stream)),
        "cudaEventRecordWithFlags" => define([I64, I64, I32], |b, [_, stream, _]| streams::use_event(b, stream)),
        "cudaStreamWaitEvent" => define([I64, I64, I32], |b, [stream, ..]| streams::use_event(b, stream)),
        "cudaMemcpyAsync" => define([I64, I64, I64, I32, I64], |b, [to, from, bytes, kind, stream]| {
            streams::copy(b, &[to, bytes, from, bytes, bytes, b.number(I64, 1)], kind, stream)
        }),
        "cudaMemcpy2DAsync" => define([I64, I64, I64, I64, I64, I64, I32, I64], |b, [area @ .., kind, stream]| {
            streams::copy(b, &area, kind, stream)
        }),
        "cudaMemsetAsync" => define([I64, I32, I64, I64], |b, [to, byte, bytes, stream]| {
            streams::fill(b, &[to, bytes, byte, bytes, b.number(I64, 1)], stream)
        }),
        "cudaMemset2DAsync" => {
            define([I64, I64, I32, I64, I64, I64], |b, [area @ .., stream]| streams::fill(b, &area, stream))
        }
        _ => return None,
    };
    function.name = name.to_owned();
    Some(function)
}

fn define<const N: usize>(params: [Type; N], body: impl FnOnce(&Builder<'_>, [Value; N]) -> Values) -> Function {
    let mut function = Function::new("", &params, &[]);
    let b = Builder::new(&mut function);
    let results = body(&b, std::array::from_fn(|index| b.param(index)));
    b.ret(&results);
    function.returns = function.types(&results);
    function
}

fn success(b: &Builder<'_>) -> Values {
    Values::from_elem(b.number(I32, 0), 1)
}

/// Stores a call's result where the caller asked for it, and succeeds.
fn give(b: &Builder<'_>, address: Value, value: Value) -> Values {
    b.store(Access::new(Space::Generic, b.ty(value)), true, address, &[value]);
    success(b)
}
