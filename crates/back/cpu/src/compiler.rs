//! From a kernel to machine code, by way of LLVM or the disk cache.

use std::ffi::CString;
use std::sync::Arc;

use crosswarp_cache::{Cache, Key};
use crosswarp_ir::{Diagnostic, KernelId, Module};
use crosswarp_libllvm::{Error, Llvm, Target};
use crosswarp_runtime::interrupt::{call_compiler, is_abandoned};

use crate::abi::ENTRY;
use crate::run::Executable;
use crate::variants::Assumptions;
use crate::{emit, lower};

/// Set to `x86-64-v3`, it limits code to AVX2.
pub const CPU_VARIABLE: &str = "CROSSWARP_CPU";

const AVX2_CPU: &str = "x86-64-v3";

/// LLVM recurses along the code.
const COMPILER_STACK_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct Compiler {
    llvm: &'static Llvm,
    target: Arc<Target>,
    cache: Option<Cache>,
}

impl Compiler {
    /// Loads LLVM, to compile for this machine.
    pub fn new(cache: Option<Cache>) -> Result<Self, Error> {
        let llvm = Llvm::get()?;
        let compiler = Self { llvm, target: Arc::new(llvm.host()), cache };
        match std::env::var_os(CPU_VARIABLE).filter(|cpu| !cpu.is_empty()) {
            None => Ok(compiler),
            Some(cpu) if cpu == AVX2_CPU => compiler.limited_to_avx2(),
            Some(cpu) => {
                Err(Error::Rejected(format!("{CPU_VARIABLE} is `{}`, and may only be `{AVX2_CPU}`", cpu.display())))
            }
        }
    }

    /// Compiles for AVX2 even where the processor has more. Fails where it has less.
    pub fn limited_to_avx2(self) -> Result<Self, Error> {
        match ["avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "movbe"]
            .into_iter()
            .find(|feature| !self.llvm.host().has(feature))
        {
            Some(missing) => {
                Err(Error::Rejected(format!("this processor cannot run code for {AVX2_CPU}, as it lacks {missing}")))
            }
            None => Ok(Self { target: Arc::new(Target { cpu: AVX2_CPU.to_owned(), features: String::new() }), ..self }),
        }
    }

    pub fn llvm(&self) -> &'static Llvm {
        self.llvm
    }

    pub fn cpu(&self) -> &str {
        &self.target.cpu
    }

    pub(crate) fn compile(
        &self,
        module: &Module,
        kernel: KernelId,
        assumptions: &Assumptions,
    ) -> Result<Executable, Diagnostic> {
        let features = emit::Features { avx512: self.target.has("avx512f") };
        let lowered = lower::lower(module, kernel, assumptions, features);
        let (text, interface) = emit::emit(module, lowered, features)?;
        let code = self.object(&text).and_then(|object| unless_abandoned(|| self.llvm.link(&object, ENTRY))).map_err(
            |error| {
                let kernel = &module.kernels[kernel];
                module
                    .sources
                    .diagnose(kernel.span, format!("LLVM cannot compile kernel `{}`", kernel.name))
                    .with_note(error.to_string())
            },
        )?;
        Ok(Executable::new(code, interface))
    }

    /// Our own passes have done the rest.
    fn passes(&self) -> CString {
        // From version 18 on, the plain pass aborts unless one run of it reaches a fixed point.
        let combine = if self.llvm.version()[0] >= 18 { "instcombine<no-verify-fixpoint>" } else { "instcombine" };
        CString::new(format!("always-inline,function(mem2reg,early-cse,{combine},simplifycfg)")).unwrap_or_default()
    }

    /// The text says everything about the code, so it is the key, with whatever decides how LLVM treats it.
    fn object(&self, text: &str) -> Result<Vec<u8>, Error> {
        let passes = self.passes();
        let version = format!("{:?}", self.llvm.version());
        let Target { cpu, features } = &*self.target;
        let key = Key::new([text, cpu, features, &version].map(str::as_bytes).into_iter().chain([passes.to_bytes()]));
        if let Some(object) = self.cache.as_ref().and_then(|cache| cache.get(key)) {
            return Ok(object);
        }
        let compile = || self.llvm.compile(text, &passes, &self.target, &is_abandoned);
        let object = unless_abandoned(|| stacker::grow(COMPILER_STACK_BYTES, compile))?;
        self.cache.iter().for_each(|cache| cache.put(key, &object));
        Ok(object)
    }
}

fn unless_abandoned<T>(call: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    call_compiler(call).unwrap_or(Err(Error::Abandoned))
}
