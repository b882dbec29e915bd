//! From a kernel to machine code, by way of LLVM or the disk cache.

use std::ffi::CStr;
use std::sync::Arc;

use crosswarp_analysis::Facts;
use crosswarp_cache::{Cache, Key};
use crosswarp_ir::{Diagnostic, KernelId, Module};
use crosswarp_libllvm::{Error, Llvm, Target};
use crosswarp_runtime::interrupt::{call_compiler, is_abandoned};

use crate::abi::ENTRY;
use crate::description::Description;
use crate::machine::Machine;
use crate::run::Executable;

/// LLVM recurses along the code.
const COMPILER_STACK_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct Compiler {
    llvm: &'static Llvm,
    machine: &'static Machine,
    target: Arc<Target>,
    cache: Option<Cache>,
}

impl Compiler {
    /// Loads LLVM, to compile for this machine.
    pub fn new(cache: Option<Cache>) -> Result<Self, Error> {
        let llvm = Llvm::get()?;
        let compiler = Self { llvm, machine: Machine::host(), target: Arc::new(llvm.host()), cache };
        if Machine::requested().map_err(Error::Rejected)?.is_some() { compiler.limited_to_avx2() } else { Ok(compiler) }
    }

    /// Compiles for AVX2 even where the processor has more. Fails where it has less.
    pub fn limited_to_avx2(self) -> Result<Self, Error> {
        let (machine, host) = (Machine::AVX2, self.llvm.host());
        let cpu = machine.name.to_owned();
        match ["avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "movbe"].into_iter().find(|feature| !host.has(feature)) {
            Some(missing) => {
                Err(Error::Rejected(format!("this processor cannot run code for {cpu}, as it lacks {missing}")))
            }
            None => Ok(Self { machine, target: Arc::new(Target { cpu, features: String::new() }), ..self }),
        }
    }

    pub fn llvm(&self) -> &'static Llvm {
        self.llvm
    }

    pub fn cpu(&self) -> &str {
        &self.target.cpu
    }

    pub(crate) fn compile(&self, module: &Module, id: KernelId, facts: &Facts) -> Result<Executable, Diagnostic> {
        let description = Description::new(module, id, facts, self.machine)?;
        let text = description.llvm_text()?;
        let code = self.object(&text).and_then(|object| unless_abandoned(|| self.llvm.link(&object, ENTRY)));
        let code = code.map_err(|error| {
            let kernel = &module.kernels[id];
            let message = format!("LLVM cannot compile kernel `{}`", kernel.name);
            module.sources.diagnose(kernel.span, message).with_note(error.to_string())
        })?;
        Ok(Executable::new(code, description.plan.interface))
    }

    /// Our own passes have done the rest.
    fn passes(&self) -> &'static CStr {
        match self.llvm.version() {
            // From version 18 on, plain `instcombine` aborts unless one run of it reaches a fixed point.
            [major, ..] if major >= 18 => {
                c"always-inline,function(mem2reg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"
            }
            _ => c"always-inline,function(mem2reg,early-cse,instcombine,simplifycfg)",
        }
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
        let compile = || self.llvm.compile(text, passes, &self.target, &is_abandoned);
        let object = unless_abandoned(|| stacker::grow(COMPILER_STACK_BYTES, compile))?;
        self.cache.iter().for_each(|cache| cache.put(key, &object));
        Ok(object)
    }
}

fn unless_abandoned<T>(call: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    call_compiler(call).unwrap_or(Err(Error::Abandoned))
}
