//! Runs accelerator kernels without the accelerator they were built for.
//!
//! Read a [`Module`], load it on a [`Device`], make [`Buffer`]s there, and launch a [`Kernel`]:
//!
//! ```
//! use crosswarp::{Device, Launch, Module};
//!
//! # fn main() -> crosswarp::Result<()> {
//! let ptx = "
//!     .version 7.0
//!     .target sm_70
//!     .address_size 64
//!     .entry scale(.param .u64 values, .param .f32 factor) {
//!         .reg .u32 %i;
//!         .reg .u64 %at;
//!         .reg .f32 %x, %k;
//!         ld.param.u64 %at, [values];
//!         ld.param.f32 %k, [factor];
//!         mov.u32 %i, %tid.x;
//!         mad.wide.u32 %at, %i, 4, %at;
//!         ld.global.f32 %x, [%at];
//!         mul.f32 %x, %x, %k;
//!         st.global.f32 [%at], %x;
//!         ret;
//!     }";
//! let device = Device::open("interp")?;
//! let scale = device.load(&Module::from_text("scale.ptx", ptx)?)?.kernel("scale")?;
//! let values = device.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
//!
//! scale.launch(Launch::new(1, 4), &[(&values).into(), 0.5.into()])?;
//! assert_eq!(values.to_vec::<f32>()?, [0.5, 1.0, 1.5, 2.0]);
//!
//! // One thread too many is an error, not a crash.
//! let error = scale.launch(Launch::new(1, 5), &[(&values).into(), 0.5.into()]).unwrap_err();
//! assert_eq!(error.fault().map(|fault| fault.thread), Some([4, 0, 0]));
//! # Ok(())
//! # }
//! ```
//!
//! Every handle is cheap to clone, keeps alive what it needs, and may be used from many threads at once. A launch
//! returns when its kernel has ended; [`RunOptions`] gives it a timeout, a place to print, and a [`Control`] through
//! which another thread can watch or cancel it. Both also cut compiling short.
//!
//! The calling thread's floating-point mode affects no result, and is left as it was, with its sticky flags.

#![warn(missing_docs)]

pub mod amd;
mod args;
mod backend;
mod bank;
mod buffer;
mod detect;
mod device;
#[doc(hidden)]
pub mod dpu;
mod error;
mod extract;
pub mod image;
mod kernel;
mod language;
mod launch;
mod llvm;
mod module;
mod names;
mod object;
mod opencl;
mod pasted;
mod pointee;
mod ptx;
mod scalar;
#[doc(hidden)]
pub mod snapshot;
mod source;
mod translation;
mod vector_code;

pub use args::{Arg, type_name};
pub use bank::GroupVariable;
pub use buffer::{Buffer, BufferOptions};
pub use bytemuck::Pod;
pub use crosswarp_check::{self as check, Checker, Finding};
#[doc(hidden)]
pub use crosswarp_device_cuda::DRIVER_VARIABLE as NVIDIA_DRIVER_VARIABLE;
pub use crosswarp_front_llvm::{DeclaredParam, Signature};
pub use crosswarp_front_ptx::tensor;
pub use crosswarp_ir::GRID_WORKSPACE;
pub use crosswarp_ir::mangling::{as_written, demangle};
pub use crosswarp_ir::{self as ir, Diagnostic, Param, ParamKind};
pub use crosswarp_profile::{self as profile, Profiler};
#[doc(hidden)]
pub use crosswarp_runtime::interrupt;
pub use crosswarp_runtime::{
    Control, DefaultFloatMode, Direction, Fault, FaultKind, FloatMode, Heap, Place, PrintSink, Progress, limits,
    physical_bytes,
};
pub use device::{Device, DeviceOptions, Instance, LoadOptions};
pub use error::{Error, ErrorKind, Result};
pub use kernel::{Call, Kernel};
pub use language::Language;
pub use launch::{Dim, Launch, RunOptions};
pub use llvm::{clang_path, describe_clang};
pub use module::{KernelInfo, Module, ReadOptions};
pub use names::suggest;
pub use object::Object;
pub use pointee::Pointee;
pub use scalar::{Number, Scalar, ScalarType};
pub use source::Source;
pub use translation::{Entry, ExtraArg, Translation};
pub use vector_code::{VectorForm, Vectorization};
