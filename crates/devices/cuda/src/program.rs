//! A module on the GPU: each kernel is compiled for each block shape that it is launched with.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::SystemTime;

use crosswarp_back_gpu::{Offloaded, refusal};
use crosswarp_back_ptx::{Hosted, Hosting, Request, Shape, host};
use crosswarp_ir::{Diagnostic, KernelId, Op, Service};
use crosswarp_runtime::interrupt::call_compiler;
use crosswarp_runtime::{Context, Error, Instance, Launch, Program, Stopped};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::gpu::{Code, Gpu};
use crate::launch;
use crate::residency::Search;

/// Groups along the Y or Z axis of a grid.
const MAX_GRID_YZ: u32 = 65_535;

#[derive(Clone)]
pub struct CudaProgram {
    gpu: Arc<Gpu>,
    instance: Arc<Instance>,
    cached: bool,
    variants: Arc<Mutex<FxHashMap<Key, Arc<Variant>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    kernel: KernelId,
    shape: Shape,
    has_offsets: bool,
}

impl Key {
    fn of(launch: &Launch) -> Self {
        let shape = Shape { block: launch.block, dimensions: launch.dimensions };
        Self { kernel: launch.kernel, shape, has_offsets: launch.global_offset != [0; 3] }
    }
}

pub(crate) struct Variant {
    pub code: Code,
    pub hosted: Hosted,
    /// For the grid of the last launch.
    pub residency: Mutex<Option<([u32; 3], Search)>>,
}

impl CudaProgram {
    /// The instance's memory is `gpu`. `cached` lets the driver use what it has compiled before.
    pub fn new(instance: Arc<Instance>, gpu: Arc<Gpu>, cached: bool) -> Offloaded<Self> {
        let program = Self { gpu, instance: Arc::clone(&instance), cached, variants: Arc::default() };
        Offloaded::new(instance, program, |op| op == Op::Service(Service::AwaitLaunches))
    }

    fn variant(&self, launch: &Launch) -> Result<Arc<Variant>, Diagnostic> {
        let key = Key::of(launch);
        let mut variants = self.variants.lock();
        let variant = match variants.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Arc::new(self.compile(key)?)),
        };
        let (bytes, most) = (variant.hosted.shared_bytes + launch.shared_bytes, self.gpu.limits.shared_bytes);
        let objection = if launch.grid[1..].iter().any(|&groups| groups > MAX_GRID_YZ) {
            format!("a GPU's grid has at most {MAX_GRID_YZ} groups along Y and Z, not {:?}", launch.grid)
        } else if bytes > most {
            format!("a group needs {bytes} bytes of shared memory, and this GPU has {most}")
        } else {
            return Ok(Arc::clone(variant));
        };
        Err(refusal(&self.instance, key.kernel, "launch", &objection))
    }

    fn compile(&self, key: Key) -> Result<Variant, Diagnostic> {
        let (instance, gpu) = (self.instance(), &self.gpu);
        let hosting = Hosting {
            architecture: gpu.limits.architecture,
            shape: key.shape,
            has_offsets: key.has_offsets,
            stack_bytes: gpu.limits.stack_bytes,
            address_of: &|global| instance.address(key.kernel, global),
            mailbox: gpu.mailbox,
        };
        let mut hosted = host(instance.module(), key.kernel, &hosting)?;
        let mut text = std::mem::take(&mut hosted.text);
        if !self.cached {
            // The driver's cache is keyed by the text, and only the environment can turn it off.
            text += &format!("// {:?}\n", SystemTime::now());
        }
        let allocates =
            |&(request, _): &_| matches!(request, Request::Service(Service::Allocate | Service::ArgumentBuffer));
        if hosted.requests.iter().any(allocates) {
            instance.memory().reserve_heap();
        }
        let code = call_compiler(|| gpu.compile(&text)).unwrap_or_else(|| Err("compiling was given up".into()));
        let code = code.map_err(|why| refusal(&self.instance, key.kernel, "compile", why.trim_end()))?;
        Ok(Variant { code, hosted, residency: Mutex::default() })
    }
}

impl Program for CudaProgram {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.variant(launch).map(drop)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        let refuse = |diagnostic| context.fail(Error::Refused(diagnostic));
        let is_compiled = self.variants.try_lock().is_some_and(|known| known.contains_key(&Key::of(context.launch())));
        if !is_compiled {
            let (program, launch) = (self.clone(), context.launch().clone());
            context.compile(move || program.variant(&launch))?.map_err(refuse)?;
        }
        let variant = self.variant(context.launch()).map_err(refuse)?;
        context.poll()?;
        launch::run(&self.gpu, &variant, context)
            .map_err(|why| refuse(refusal(&self.instance, context.launch().kernel, "launch", &why)))?;
        context.poll()
    }
}
