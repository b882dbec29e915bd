//! Reading, optimising and compiling modules. Each call has a context of its own, so threads do not interfere.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::null_mut;

use crate::api::{Handle, Owned};
use crate::isolate::{self, Limits};
use crate::{Error, Llvm};

const RETURN_STATUS: c_int = 2;
const DEFAULT_OPTIMISATION: c_int = 2;
const POSITION_INDEPENDENT: c_int = 2;
const SMALL_CODE_MODEL: c_int = 3;
const OBJECT_FILE: c_int = 1;

/// A processor to compile for, in LLVM's spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub cpu: String,
    /// Such as `+avx2,-avx512f`.
    pub features: String,
}

impl Target {
    pub fn has(&self, feature: &str) -> bool {
        self.features.split(',').any(|entry| entry.strip_prefix('+') == Some(feature))
    }

    /// Also turns off what implies the feature, since the last entry counts.
    #[must_use]
    pub fn without(self, feature: &str) -> Self {
        if self.has(feature) { Self { features: format!("{},-{feature}", self.features), ..self } } else { self }
    }
}

/// A module, which its context owns.
struct Module {
    handle: Handle,
    _context: Owned<c_void>,
}

impl Llvm {
    pub fn host(&self) -> Target {
        let api = &self.api;
        // SAFETY: both functions return a new message.
        unsafe {
            Target { cpu: api.take((api.LLVMGetHostCPUName)()), features: api.take((api.LLVMGetHostCPUFeatures)()) }
        }
    }

    /// LLVM trusts bitcode, and on a damaged file it may crash, loop or take all memory. So a child process reads it.
    pub fn bitcode_to_text(&self, bitcode: &[u8]) -> Result<String, Error> {
        let size = bitcode.len() as u64;
        let limits = Limits { bytes: (256 << 20) + 200 * size, cpu_seconds: 2 + (size >> 18) };
        let outcome = isolate::run(limits, || {
            let module = self.parse(bitcode).map_err(|error| error.to_string())?;
            // SAFETY: the module is live, and printing returns a new message.
            Ok(unsafe { self.api.take((self.api.LLVMPrintModuleToString)(module.handle)) })
        });
        let outcome = outcome.map_err(|error| Error::Rejected(format!("cannot start a process for it: {error}")))?;
        outcome.unwrap_or_else(|| Err("it is damaged, and LLVM's reader failed on it".into())).map_err(Error::Rejected)
    }

    /// Runs a pipeline of passes on textual IR, and gives an object file, unless `gives_up` holds between the two.
    pub fn compile(
        &self,
        text: &str,
        passes: &CStr,
        target: &Target,
        gives_up: &dyn Fn() -> bool,
    ) -> Result<Vec<u8>, Error> {
        let api = &self.api;
        let module = self.parse(text.as_bytes())?;
        let machine = self.machine(&module, target)?;
        let mut buffer = null_mut();
        // SAFETY: every handle is live, and passes only see a module that has been verified.
        unsafe {
            api.attempt(|message| (api.LLVMVerifyModule)(module.handle, RETURN_STATUS, message))?;
            let options =
                Owned { handle: (api.LLVMCreatePassBuilderOptions)(), dispose: api.LLVMDisposePassBuilderOptions };
            api.check((api.LLVMRunPasses)(module.handle, passes.as_ptr(), machine.handle, options.handle))?;
            if gives_up() {
                return Err(Error::Abandoned);
            }
            api.attempt(|message| {
                (api.LLVMTargetMachineEmitToMemoryBuffer)(
                    machine.handle,
                    module.handle,
                    OBJECT_FILE,
                    message,
                    &mut buffer,
                )
            })?;
            let buffer = Owned { handle: buffer, dispose: api.LLVMDisposeMemoryBuffer };
            let start = (api.LLVMGetBufferStart)(buffer.handle);
            Ok(std::slice::from_raw_parts(start.cast(), (api.LLVMGetBufferSize)(buffer.handle)).to_vec())
        }
    }

    fn parse(&self, bytes: &[u8]) -> Result<Module, Error> {
        let api = &self.api;
        let mut handle = null_mut();
        // SAFETY: the parser takes over the buffer, and leaves the module to the context.
        unsafe {
            let context = Owned { handle: (api.LLVMContextCreate)(), dispose: api.LLVMContextDispose };
            api.attempt(|message| (api.LLVMParseIRInContext)(context.handle, api.buffer(bytes), &mut handle, message))?;
            Ok(Module { handle, _context: context })
        }
    }

    /// A machine for `target`, whose triple and data layout the module gets.
    fn machine(&self, module: &Module, target: &Target) -> Result<Owned<c_void>, Error> {
        let api = &self.api;
        let c_text = |text: &str| CString::new(text).map_err(|error| Error::Rejected(error.to_string()));
        let (cpu, features) = (c_text(&target.cpu)?, c_text(&target.features)?);
        let mut architecture = null_mut();
        // SAFETY: every handle is live and every text ends in NUL. LLVM copies what it keeps.
        unsafe {
            let triple = Owned { handle: (api.LLVMGetDefaultTargetTriple)(), dispose: api.LLVMDisposeMessage };
            api.attempt(|message| (api.LLVMGetTargetFromTriple)(triple.handle, &mut architecture, message))?;
            let handle = (api.LLVMCreateTargetMachine)(
                architecture,
                triple.handle,
                cpu.as_ptr(),
                features.as_ptr(),
                DEFAULT_OPTIMISATION,
                POSITION_INDEPENDENT,
                SMALL_CODE_MODEL,
            );
            let layout = Owned { handle: (api.LLVMCreateTargetDataLayout)(handle), dispose: api.LLVMDisposeTargetData };
            (api.LLVMSetTarget)(module.handle, triple.handle);
            (api.LLVMSetModuleDataLayout)(module.handle, layout.handle);
            Ok(Owned { handle, dispose: api.LLVMDisposeTargetMachine })
        }
    }
}
