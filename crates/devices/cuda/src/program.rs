//! Compiling a module's kernels for the GPU.

use std::sync::Arc;
use std::time::SystemTime;

use crosswarp_back_ptx::{Hosted, Hosting, Request, host};
use crosswarp_device::{Driver, Key, Offloaded, call_compiler};
use crosswarp_ir::{Diagnostic, Op, Service};
use crosswarp_runtime::{Context, Instance, Launch};
use parking_lot::Mutex;

use crate::gpu::{Code, Gpu};
use crate::launch;
use crate::occupancy::Search;

/// Groups along the Y or Z axis of a grid.
const MAX_GRID_YZ: u32 = 65_535;

pub struct CudaProgram {
    gpu: Arc<Gpu>,
    cached: bool,
}

pub struct Variant {
    pub(crate) code: Code,
    pub(crate) hosted: Hosted,
    /// For the grid of the last launch.
    pub(crate) occupancy: Mutex<Option<([u32; 3], Search)>>,
}

impl CudaProgram {
    /// The instance's memory is `gpu`. `cached` lets the driver use what it has compiled before.
    pub fn new(instance: Arc<Instance>, gpu: Arc<Gpu>, cached: bool) -> Offloaded<Self> {
        Offloaded::new(instance, Self { gpu, cached })
    }
}

impl Driver for CudaProgram {
    type Variant = Variant;

    fn needs_host(op: Op) -> bool {
        op == Op::Service(Service::AwaitLaunches)
    }

    fn compile(&self, instance: &Instance, key: Key) -> Result<Variant, Diagnostic> {
        let hosting = Hosting {
            architecture: self.gpu.limits.architecture,
            shape: key.shape,
            stack_bytes: self.gpu.limits.stack_bytes,
            address_of: &|global| instance.address(key.kernel, global),
            mailbox: self.gpu.mailbox,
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
        let code = call_compiler(instance, key.kernel, || self.gpu.compile(&text))?;
        Ok(Variant { code, hosted, occupancy: Mutex::default() })
    }

    fn objection(&self, _: &Instance, variant: &Variant, launch: &Launch) -> Option<String> {
        let (bytes, most) = (variant.hosted.shared_bytes + launch.shared_bytes, self.gpu.limits.shared_bytes);
        if launch.grid[1..].iter().any(|&groups| groups > MAX_GRID_YZ) {
            return Some(format!("a GPU's grid has at most {MAX_GRID_YZ} groups along Y and Z, not {:?}", launch.grid));
        }
        (bytes > most).then(|| format!("a group needs {bytes} bytes of shared memory, and this GPU has {most}"))
    }

    fn run(&self, variant: &Variant, context: &Context<'_>) -> Result<(), String> {
        launch::run(&self.gpu, variant, context)
    }
}
