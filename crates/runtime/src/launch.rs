//! The shape and arguments of one grid.

use crosswarp_ir::{Diagnostic, Kernel, KernelId, Space, Special, bug};

use crate::{Instance, limits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub kernel: KernelId,
    /// Groups along each axis.
    pub grid: [u32; 3],
    /// Threads of a group along each axis.
    pub block: [u32; 3],
    /// Groups of a cluster along each axis.
    pub cluster: Option<[u32; 3]>,
    /// Dynamic shared memory, the parts that `Local` parameters point to included.
    pub shared_bytes: u32,
    /// The index of each argument that points to such a part, and the part's size. Only a checker needs them.
    pub local_args: Vec<(usize, u32)>,
    pub global_offset: [u64; 3],
    /// How many axes the launch named, from 1 to 3.
    pub dimensions: u32,
    /// The bits of each parameter of the kernel's function, with zeros above.
    pub args: Vec<u64>,
}

impl Launch {
    /// A launch in three dimensions, with no dynamic shared memory and no offset.
    pub fn new(kernel: KernelId, grid: [u32; 3], block: [u32; 3], args: Vec<u64>) -> Self {
        Self {
            kernel,
            grid,
            block,
            cluster: None,
            shared_bytes: 0,
            local_args: Vec::new(),
            global_offset: [0; 3],
            dimensions: 3,
            args,
        }
    }

    /// Groups in the grid. Saturates.
    pub fn groups(&self) -> u64 {
        volume(self.grid)
    }

    /// Threads in a group, without padding. Saturates.
    pub fn threads(&self) -> u32 {
        u32::try_from(volume(self.block)).unwrap_or(u32::MAX)
    }

    /// The id of the group with this number. X varies fastest.
    pub fn group_id(&self, group: u64) -> [u32; 3] {
        coordinates(group, self.grid)
    }

    pub fn group_number(&self, id: [u32; 3]) -> u64 {
        let [[x, y, z], [width, height, _]] = [id, self.grid].map(|it| it.map(u64::from));
        (z * height + y) * width + x
    }

    /// The id of the thread with this index. That of a padding thread has a Z beyond the block.
    pub fn thread_id(&self, thread: u32) -> [u32; 3] {
        coordinates(thread.into(), self.block)
    }

    /// The value of a special that is the same for all of its threads.
    #[inline]
    pub fn special(&self, special: Special) -> u64 {
        match special {
            Special::GroupSize(axis) => self.block[axis as usize].into(),
            Special::GridSize(axis) => self.grid[axis as usize].into(),
            Special::ClusterSize(axis) => self.cluster.map_or(0, |size| size[axis as usize].into()),
            Special::GlobalOffset(axis) => self.global_offset[axis as usize],
            Special::Dimensions => self.dimensions.into(),
            Special::DynamicSharedBytes => self.shared_bytes.into(),
            Special::ThreadIndex | Special::ThreadId(_) | Special::GroupId(_) => {
                bug!("{special:?} differs between threads")
            }
        }
    }

    /// Fills in what the kernel itself says about the shape of its launches.
    #[must_use]
    pub fn shaped_by(mut self, kernel: &Kernel) -> Self {
        self.cluster = self.cluster.or(kernel.required_cluster);
        if let Some(cluster) = self.cluster.filter(|_| kernel.counts_clusters) {
            self.grid = std::array::from_fn(|axis| self.grid[axis].saturating_mul(cluster[axis]));
            self.block = kernel.required_block.filter(|_| self.block == [1; 3]).unwrap_or(self.block);
        }
        self
    }

    /// Refuses a launch that the kernel or the [`limits`] do not allow.
    pub fn validate(&self, instance: &Instance) -> Result<(), Diagnostic> {
        let module = instance.module();
        let kernel = module.kernels.get(self.kernel).ok_or_else(|| Diagnostic::new("the module has no such kernel"))?;
        if let Some(obstacle) = instance.obstacle(self.kernel) {
            return Err(obstacle.clone().with_note(format!("kernel `{}` reaches this line", kernel.name)));
        }
        let static_bytes = instance.shared_layout(self.kernel).static_bytes;
        let Some(objection) = self.shape_objection(kernel, static_bytes).or_else(|| self.argument_objection(kernel))
        else {
            return Ok(());
        };
        Err(module.sources.diagnose(kernel.span, format!("cannot launch kernel `{}`: {objection}", kernel.name)))
    }

    /// Why a kernel with so much static shared memory cannot have this shape, whatever its arguments.
    pub fn shape_objection(&self, kernel: &Kernel, static_bytes: u32) -> Option<String> {
        let Self { grid, block, dimensions, .. } = *self;
        let most_threads = kernel.max_threads.unwrap_or(u32::MAX).min(limits::GROUP_THREADS);
        let shared_bytes = u64::from(static_bytes) + u64::from(self.shared_bytes);
        Some(if grid.contains(&0) {
            format!("grid {grid:?} has no groups")
        } else if block.contains(&0) {
            format!("block {block:?} has no threads")
        } else if grid.iter().any(|&groups| groups > limits::GRID_AXIS) || self.groups() > limits::GRID_GROUPS {
            let (axis, all) = (limits::GRID_AXIS, limits::GRID_GROUPS);
            format!("grid {grid:?} is too large; the limits are {axis} groups along an axis and {all} in all")
        } else if self.threads() > most_threads {
            format!("block {block:?} has {} threads, and the limit is {most_threads}", volume(block))
        } else if let Some(required) = kernel.required_block.filter(|&required| required != block) {
            format!("it requires block {required:?}, not {block:?}")
        } else if shared_bytes > limits::SHARED_BYTES.into() {
            format!("a group needs {shared_bytes} bytes of shared memory, and the limit is {}", limits::SHARED_BYTES)
        } else if !(1..=3).contains(&dimensions) {
            format!("a launch has 1 to 3 dimensions, not {dimensions}")
        } else {
            return self.cluster_objection(kernel, shared_bytes);
        })
    }

    fn cluster_objection(&self, kernel: &Kernel, shared_bytes: u64) -> Option<String> {
        if let Some(required) = kernel.required_cluster.filter(|&required| Some(required) != self.cluster) {
            return Some(format!("it requires clusters of {required:?} groups"));
        }
        let (Some(size), grid) = (self.cluster, self.grid) else {
            return kernel.needs_clusters.then(|| "it requires clusters".into());
        };
        Some(if !(1..=limits::CLUSTER_GROUPS.into()).contains(&volume(size)) {
            format!("cluster {size:?} does not have from 1 to {} groups", limits::CLUSTER_GROUPS)
        } else if grid.iter().zip(size).any(|(groups, size)| groups % size != 0) {
            format!("grid {grid:?} is not a whole number of clusters of {size:?}")
        } else if shared_bytes > Space::CLUSTER_PITCH.into() {
            format!(
                "a group needs {shared_bytes} bytes of shared memory, and in a cluster the limit is {}",
                Space::CLUSTER_PITCH
            )
        } else {
            return None;
        })
    }

    fn argument_objection(&self, kernel: &Kernel) -> Option<String> {
        if self.args.len() != kernel.params.len() {
            return Some(format!("it takes {} arguments, not {}", kernel.params.len(), self.args.len()));
        }
        let (param, bits) =
            kernel.params.iter().zip(&self.args).find(|&(param, &bits)| bits > param.kind.ty().mask())?;
        Some(format!("{bits:#x} does not fit in `{}`, which has {} bits", param.name, param.kind.ty().bits()))
    }
}

/// The product of the extents. Saturates.
pub fn volume(shape: [u32; 3]) -> u64 {
    shape.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

/// The place of an index in a box, with X varying fastest.
pub fn coordinates(index: u64, shape: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = shape.map(|extent| u64::from(extent.max(1)));
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}
