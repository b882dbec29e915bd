//! Error codes, in CUDA's numbering.

use std::ffi::CStr;

use crosswarp::ir::Trap;
use crosswarp::{ErrorKind, FaultKind, Place};

use crate::abi::Error;
use crate::timeline::Failure;

/// How an error is spelt. The strings end in NUL.
pub struct Spelling {
    pub code: u32,
    pub driver_name: &'static str,
    pub runtime_name: &'static str,
    pub description: &'static CStr,
}

macro_rules! errors {
    ($($name:ident $code:literal $runtime:ident $description:literal,)*) => {
        $(#[allow(dead_code, reason = "programs ask for the names of errors that we never return")]
        pub const $name: Error = Error::new($code);)*

        const SPELLINGS: &[Spelling] = &[
            Spelling { code: 0, driver_name: "CUDA_SUCCESS\0", runtime_name: "cudaSuccess\0", description: c"no error" },
            $(Spelling {
                code: $code,
                driver_name: concat!("CUDA_ERROR_", stringify!($name), "\0"),
                runtime_name: concat!("cudaError", stringify!($runtime), "\0"),
                description: $description,
            },)*
        ];
    };
}

errors! {
    INVALID_VALUE 1 InvalidValue c"invalid argument",
    OUT_OF_MEMORY 2 MemoryAllocation c"out of memory",
    NOT_INITIALIZED 3 InitializationError c"the driver is not initialised",
    DEINITIALIZED 4 CudartUnloading c"the driver is shutting down",
    INVALID_CONFIGURATION 9 InvalidConfiguration c"invalid configuration argument",
    INVALID_SYMBOL 13 InvalidSymbol c"invalid device symbol",
    INVALID_MEMCPY_DIRECTION 21 InvalidMemcpyDirection c"invalid direction for a copy",
    MISSING_CONFIGURATION 52 MissingConfiguration c"a kernel was called without a launch configuration",
    INVALID_DEVICE_FUNCTION 98 InvalidDeviceFunction c"invalid device function",
    NO_DEVICE 100 NoDevice c"no device is available",
    INVALID_DEVICE 101 InvalidDevice c"no device has this number",
    INVALID_IMAGE 200 InvalidKernelImage c"the module's image is damaged",
    INVALID_CONTEXT 201 DeviceUninitialized c"no valid context is current",
    MAP_FAILED 205 MapBufferObjectFailed c"mapping failed",
    NO_BINARY_FOR_GPU 209 NoKernelImageForDevice c"the module has no PTX, which Crosswarp needs",
    UNSUPPORTED_LIMIT 215 UnsupportedLimit c"the device has no such limit",
    PEER_ACCESS_UNSUPPORTED 217 PeerAccessUnsupported c"peer access is not supported",
    INVALID_PTX 218 InvalidPtx c"the PTX cannot be compiled",
    UNSUPPORTED_PTX_VERSION 222 UnsupportedPtxVersion c"the PTX is too new",
    INVALID_SOURCE 300 InvalidSource c"the source is not valid",
    FILE_NOT_FOUND 301 FileNotFound c"the file cannot be read",
    OPERATING_SYSTEM 304 OperatingSystem c"a call to the operating system failed",
    INVALID_HANDLE 400 InvalidResourceHandle c"invalid resource handle",
    ILLEGAL_STATE 401 IllegalState c"the resource is in the wrong state for this",
    NOT_FOUND 500 SymbolNotFound c"named symbol not found",
    NOT_READY 600 NotReady c"the work has not finished",
    ILLEGAL_ADDRESS 700 IllegalAddress c"a kernel made an illegal memory access",
    LAUNCH_OUT_OF_RESOURCES 701 LaunchOutOfResources c"the launch needs too many resources",
    LAUNCH_TIMEOUT 702 LaunchTimeout c"the launch took too long",
    PEER_ACCESS_ALREADY_ENABLED 704 PeerAccessAlreadyEnabled c"peer access is on already",
    PEER_ACCESS_NOT_ENABLED 705 PeerAccessNotEnabled c"peer access is off",
    PRIMARY_CONTEXT_ACTIVE 708 SetOnActiveProcess c"the primary context is in use",
    CONTEXT_IS_DESTROYED 709 ContextIsDestroyed c"the current context has been destroyed",
    ASSERT 710 Assert c"an assertion failed in a kernel",
    HOST_MEMORY_ALREADY_REGISTERED 712 HostMemoryAlreadyRegistered c"a part of the memory is registered already",
    HOST_MEMORY_NOT_REGISTERED 713 HostMemoryNotRegistered c"the memory is not registered",
    HARDWARE_STACK_ERROR 714 HardwareStackError c"a kernel's stack overflowed",
    ILLEGAL_INSTRUCTION 715 IllegalInstruction c"a kernel ran an illegal instruction",
    MISALIGNED_ADDRESS 716 MisalignedAddress c"a kernel used a misaligned address",
    INVALID_PC 718 InvalidPc c"a kernel jumped to an invalid address",
    LAUNCH_FAILED 719 LaunchFailure c"a kernel failed",
    COOPERATIVE_LAUNCH_TOO_LARGE 720 CooperativeLaunchTooLarge c"the cooperative launch has too many blocks",
    NOT_PERMITTED 800 NotPermitted c"operation not permitted",
    NOT_SUPPORTED 801 NotSupported c"operation not supported",
    STREAM_CAPTURE_UNSUPPORTED 900 StreamCaptureUnsupported c"this cannot be done while the stream is captured",
    STREAM_CAPTURE_INVALIDATED 901 StreamCaptureInvalidated c"an earlier error spoilt the capture",
    STREAM_CAPTURE_MERGE 902 StreamCaptureMerge c"this would merge two captures",
    STREAM_CAPTURE_UNMATCHED 903 StreamCaptureUnmatched c"the capture began in another stream",
    STREAM_CAPTURE_ISOLATION 905 StreamCaptureIsolation c"captured work cannot wait for work outside the capture",
    CAPTURED_EVENT 907 CapturedEvent c"the event was last recorded in a capture",
    UNKNOWN 999 Unknown c"a bug in Crosswarp",
}

pub fn spelling(code: u32) -> Option<&'static Spelling> {
    SPELLINGS.iter().find(|spelling| spelling.code == code)
}

/// A GPU rounds each allocation up to a multiple of this, and does not notice an access to the rest.
const ALLOCATION_GRANULE: u64 = 512;

/// A fault is the end of a context, as on a GPU, unless it is one that a GPU would have missed.
pub fn of_failed_launch(error: &crosswarp::Error) -> Failure {
    match (code_of_fault(error), error.fault().and_then(|fault| fault.place.as_ref())) {
        (ILLEGAL_ADDRESS, Some(&Place::Buffer { size, offset, .. }))
            if (offset as u64) < size.next_multiple_of(ALLOCATION_GRANULE) =>
        {
            Failure::Passing(ILLEGAL_ADDRESS)
        }
        (code, _) => Failure::Lasting(code),
    }
}

fn code_of_fault(error: &crosswarp::Error) -> Error {
    match error.fault().map(|fault| &fault.kind) {
        Some(FaultKind::OutOfBounds { .. } | FaultKind::ReadOnly { .. } | FaultKind::Trap(Trap::OutOfBounds, _)) => {
            ILLEGAL_ADDRESS
        }
        Some(FaultKind::Misaligned { .. } | FaultKind::Trap(Trap::Misaligned, _)) => MISALIGNED_ADDRESS,
        Some(FaultKind::Assertion { .. }) => ASSERT,
        Some(FaultKind::Trap(Trap::StackOverflow, _)) => HARDWARE_STACK_ERROR,
        Some(FaultKind::Trap(Trap::BadCodeAddress, _)) => INVALID_PC,
        _ => LAUNCH_FAILED,
    }
}

/// Shows the user why a module or a launch is refused, and gives the code for the program.
pub fn refusal(error: crosswarp::Error) -> Error {
    crate::report(&error);
    match error.kind() {
        ErrorKind::Io => FILE_NOT_FOUND,
        ErrorKind::Module => INVALID_PTX,
        ErrorKind::Unsupported => NOT_SUPPORTED,
        ErrorKind::NotFound => NOT_FOUND,
        ErrorKind::OutOfMemory => OUT_OF_MEMORY,
        ErrorKind::Unavailable => NO_DEVICE,
        ErrorKind::Internal => UNKNOWN,
        _ => INVALID_VALUE,
    }
}
