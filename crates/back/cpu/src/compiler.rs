//! From a kernel to machine code, by way of LLVM or the disk cache.

use std::ffi::CStr;
use std::sync::{Arc, OnceLock};

use crosswarp_cache::{Cache, Key};
use crosswarp_ir::{Diagnostic, KernelId, Module};
use crosswarp_libllvm::{Code, Error, Llvm, Target};
use crosswarp_passes::Pipeline;
use crosswarp_runtime::Instance;
use crosswarp_runtime::interrupt::{call_compiler, is_abandoned};

use crate::abi::ENTRY;
use crate::description::Description;
use crate::entry;
use crate::machine::Machine;
use crate::run::Executable;
use crate::variants::Assumptions;

/// LLVM recurses along the code.
const COMPILER_STACK_BYTES: usize = 256 << 20;

/// A loaded module, which is digested when the cache is first asked about it.
pub(crate) struct Input {
    pub instance: Arc<Instance>,
    digest: OnceLock<Key>,
}

impl Input {
    pub fn new(instance: Arc<Instance>) -> Self {
        Self { instance, digest: OnceLock::new() }
    }

    pub fn module(&self) -> &Module {
        self.instance.module()
    }
}

#[derive(Clone)]
pub struct Compiler {
    llvm: &'static Llvm,
    machine: &'static Machine,
    target: Arc<Target>,
    cache: Option<Cache>,
    /// How many threads will run the code.
    cores: usize,
}

impl Compiler {
    /// Loads LLVM, to compile for this machine.
    pub fn new(cache: Option<Cache>) -> Result<Self, Error> {
        let llvm = Llvm::get()?;
        // LLVM 19 makes wrong code with these, and halves need only F16C's conversions.
        let target = Arc::new(llvm.host().without("avx512fp16"));
        let compiler = Self { llvm, machine: Machine::host(), target, cache, cores: 1 };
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

    /// Leaves work for so many threads, where it merges groups.
    #[must_use]
    pub fn for_cores(self, cores: usize) -> Self {
        Self { cores, ..self }
    }

    pub fn llvm(&self) -> &'static Llvm {
        self.llvm
    }

    pub fn cpu(&self) -> &str {
        &self.target.cpu
    }

    /// The code, if the cache has it.
    pub(crate) fn cached(&self, input: &Input, id: KernelId, assumptions: &Assumptions) -> Option<Executable> {
        let bytes = self.cache.as_ref().filter(|_| !Pipeline::is_dumping())?.get(self.key(input, id, assumptions))?;
        let (interface, object) = entry::decode(&bytes, &input.module().sources)?;
        Some(Executable::new(self.link(object).ok()?, interface))
    }

    pub(crate) fn compile(
        &self,
        input: &Input,
        id: KernelId,
        assumptions: &Assumptions,
    ) -> Result<Executable, Diagnostic> {
        let module = input.module();
        let description = Description::new(module, id, &assumptions.facts(module, id), self.machine, self.cores)?;
        let (text, interface) = (description.llvm_text()?, description.plan.interface);
        let (code, object) =
            self.object(&text).and_then(|object| Ok((self.link(&object)?, object))).map_err(|error| {
                let kernel = &module.kernels[id];
                let message = format!("LLVM cannot compile kernel `{}`", kernel.name);
                module.sources.diagnose(kernel.span, message).with_note(error.to_string())
            })?;
        if let Some(cache) = &self.cache
            && let Some(bytes) = entry::encode(&interface, &object, &module.sources)
        {
            cache.put(self.key(input, id, assumptions), &bytes);
        }
        Ok(Executable::new(code, interface))
    }

    fn key(&self, input: &Input, id: KernelId, assumptions: &Assumptions) -> Key {
        let Target { cpu, features } = &*self.target;
        let compiler = (env!("COMPILER_DIGEST"), self.llvm.version(), cpu, features, self.machine.name, self.cores);
        Key::of(&(compiler, input.digest.get_or_init(|| Key::of(input.module())), id, assumptions))
    }

    fn link(&self, object: &[u8]) -> Result<Code, Error> {
        unless_abandoned(|| self.llvm.link(object, ENTRY))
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

    /// This has a cache entry of its own, keyed by the text, which outlasts a change elsewhere in the module.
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
