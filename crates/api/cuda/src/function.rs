//! Kernels, which the driver API knows both as `CUfunction` and as `CUkernel`.

use std::ffi::CString;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

use crosswarp::ir::{KernelId, Storage};
use crosswarp::{Kernel, KernelInfo, ParamKind};

use crate::attributes::{BLOCK_THREADS, PROCESSOR_REGISTERS, most_shared_bytes};
use crate::call::guard;
use crate::device::Ordinal;
use crate::module::Module;
use crosswarp_api::abi::{Error, Handle, Object, Out, Result};
use crosswarp_api::context::Context;
use crosswarp_api::entries;
use crosswarp_api::model::Model;
use crosswarp_api::status::{INVALID_CLUSTER_SIZE, INVALID_HANDLE, INVALID_VALUE, NOT_SUPPORTED};

const MAX_DYNAMIC_SHARED_BYTES: u32 = 8;
const SHARED_MEMORY_CARVEOUT: u32 = 9;
const NEEDS_CLUSTERS: u32 = 10;
const CLUSTER_WIDTH: u32 = 11;
const CLUSTER_DEPTH: u32 = 13;
const NON_PORTABLE_CLUSTERS: u32 = 14;
const CLUSTER_SCHEDULING: u32 = 15;
/// The blocks of a cluster that every GPU with clusters takes. Twice as many must be asked for.
const PORTABLE_CLUSTER: u32 = 8;
const SHARED_MEMORY_MODE: u32 = 17;
const LAST_ATTRIBUTE: u32 = 17;

pub struct Function {
    code: crosswarp::Module,
    id: KernelId,
    /// Where each parameter lies when they are packed.
    pub layout: Vec<Range<usize>>,
    pub static_shared_bytes: u32,
    module: Handle<Module>,
    /// Its place among the module's kernels.
    index: usize,
    name: CString,
    max_dynamic_shared_bytes: AtomicI32,
    carveout: AtomicI32,
    /// The attributes from `CLUSTER_WIDTH` to `CLUSTER_SCHEDULING`.
    about_clusters: [AtomicI32; 5],
    may_wait: OnceLock<bool>,
}

impl Object for Function {
    const INVALID: Error = INVALID_HANDLE;
}

impl Function {
    pub fn new(code: &crosswarp::Module, info: KernelInfo<'_>, (module, index): (Handle<Module>, usize)) -> Self {
        let layout = info.params().iter().scan(0, |end: &mut usize, param| {
            let (size, align) = match param.kind {
                ParamKind::Bytes { size, align } => (size, align),
                kind => (kind.ty().bytes(), kind.ty().bytes()),
            };
            let start = end.next_multiple_of(align as usize);
            *end = start + size as usize;
            Some(start..*end)
        });
        let (static_shared_bytes, [x, y, z]) =
            (info.static_shared_bytes(), info.ir().required_cluster.unwrap_or_default());
        Self {
            layout: layout.collect(),
            static_shared_bytes,
            module,
            index,
            name: CString::new(info.name()).unwrap_or_default(),
            max_dynamic_shared_bytes: AtomicI32::new(
                Model::claimed().block_shared_bytes.saturating_sub(static_shared_bytes) as i32,
            ),
            carveout: AtomicI32::new(-1),
            about_clusters: [x, y, z, 0, 0].map(|value| AtomicI32::new(value as i32)),
            may_wait: OnceLock::new(),
            code: code.clone(),
            id: info.id(),
        }
    }

    /// The kernel with the variables that it has in `context`.
    pub fn kernel_in(&self, context: &Context) -> Result<Kernel> {
        self.module.get()?.kernel_in(context, self.index, &self.code, self.info().name())
    }

    fn info(&self) -> KernelInfo<'_> {
        self.code.kernel_by_id(self.id)
    }

    pub fn max_threads(&self) -> u32 {
        let kernel = self.info().ir();
        let required = kernel.required_block.map(|shape| shape.into_iter().fold(1, u32::saturating_mul));
        required.or(kernel.max_threads).unwrap_or(BLOCK_THREADS).min(BLOCK_THREADS)
    }

    pub fn max_dynamic_shared_bytes(&self) -> u32 {
        self.max_dynamic_shared_bytes.load(Ordering::Relaxed) as u32
    }

    fn about_clusters(&self, attribute: u32) -> &AtomicI32 {
        &self.about_clusters[(attribute - CLUSTER_WIDTH) as usize]
    }

    pub fn largest_cluster(&self) -> u32 {
        PORTABLE_CLUSTER << self.about_clusters(NON_PORTABLE_CLUSTERS).load(Ordering::Relaxed)
    }

    /// The cluster of a launch that has `asked` for one, or has not.
    pub fn cluster(&self, asked: Option<[u32; 3]>, grid: [u32; 3]) -> Result<Option<[u32; 3]>> {
        let required = [0, 1, 2].map(|axis| self.about_clusters[axis].load(Ordering::Relaxed) as u32);
        let required = (required != [0; 3]).then_some(required);
        let Some(size) = asked.or(required) else {
            return INVALID_CLUSTER_SIZE.unless(!self.info().ir().needs_clusters).map(|()| None);
        };
        let fits = (1..=self.largest_cluster()).contains(&size.into_iter().fold(1, u32::saturating_mul));
        let is_valid = fits
            && required.is_none_or(|it| it == size)
            && (self.info().ir().counts_clusters || grid.iter().zip(size).all(|(blocks, size)| blocks % size == 0));
        INVALID_CLUSTER_SIZE.unless(is_valid).map(|()| Some(size))
    }

    pub fn may_wait(&self) -> bool {
        *self.may_wait.get_or_init(|| self.info().may_wait())
    }

    /// A `CUfunction_attribute`.
    pub fn attribute(&self, attribute: u32) -> Result<i32> {
        let narrow = |number: u64| i32::try_from(number).unwrap_or(i32::MAX);
        let variables = self.code.ir().globals.values();
        let architecture = self.info().ir().architecture.unwrap_or(Model::claimed().architecture);
        Ok(match attribute {
            0 => self.max_threads() as i32,
            1 => narrow(self.static_shared_bytes.into()),
            2 => narrow(variables.filter(|data| data.storage == Storage::Constant).map(|data| data.size).sum()),
            3 => narrow(self.info().private_bytes()),
            // Registers never limit occupancy here, so a thread has its even share of them.
            4 => (PROCESSOR_REGISTERS / Model::claimed().threads / 8 * 8) as i32,
            // CUB picks by this the launch shapes that the code was compiled for.
            5 => architecture as i32,
            6 => Model::claimed().architecture.max(architecture) as i32,
            MAX_DYNAMIC_SHARED_BYTES => self.max_dynamic_shared_bytes() as i32,
            SHARED_MEMORY_CARVEOUT => self.carveout.load(Ordering::Relaxed),
            NEEDS_CLUSTERS => self.info().ir().needs_clusters.into(),
            CLUSTER_WIDTH..=CLUSTER_SCHEDULING => self.about_clusters(attribute).load(Ordering::Relaxed),
            7..=LAST_ATTRIBUTE => 0,
            _ => return Err(INVALID_VALUE),
        })
    }
}

entries!(
    #[also(hipFuncGetAttribute)]
    fn cuFuncGetAttribute(value: Out<i32>, attribute: u32, function: Handle<Function>) {
        value.put(function.get()?.attribute(attribute)?)
    }

    fn cuKernelGetAttribute(value: Out<i32>, attribute: u32, kernel: Handle<Function>, device: Ordinal) {
        device.check().and(cuFuncGetAttribute(value, attribute, kernel))
    }

    fn cuFuncSetAttribute(function: Handle<Function>, attribute: u32, value: i32) {
        let function = function.get()?;
        let (setting, range) = match attribute {
            MAX_DYNAMIC_SHARED_BYTES => {
                let most = most_shared_bytes().saturating_sub(function.static_shared_bytes);
                (&function.max_dynamic_shared_bytes, 0..=most as i32)
            }
            SHARED_MEMORY_CARVEOUT => (&function.carveout, -1..=100),
            CLUSTER_WIDTH..=CLUSTER_DEPTH if function.info().ir().required_cluster.is_none() => {
                (function.about_clusters(attribute), 0..=i32::MAX)
            }
            NON_PORTABLE_CLUSTERS => (function.about_clusters(attribute), 0..=1),
            CLUSTER_SCHEDULING => (function.about_clusters(attribute), 0..=2),
            // No model has oversized shared memory, which Triton probes for.
            SHARED_MEMORY_MODE if value > 2 => return Err(INVALID_VALUE),
            16..=LAST_ATTRIBUTE => return Err(NOT_SUPPORTED.lacking(format_args!("function attribute {attribute}"))),
            _ => return Err(INVALID_VALUE),
        };
        INVALID_VALUE.unless(range.contains(&value)).map(|()| setting.store(value, Ordering::Relaxed))
    }

    fn cuKernelSetAttribute(attribute: u32, value: i32, kernel: Handle<Function>, device: Ordinal) {
        device.check().and_then(|()| cuFuncSetAttribute(kernel, attribute, value))
    }

    /// It is a preference, which a device may ignore.
    #[also(cuKernelSetCacheConfig, cuFuncSetSharedMemConfig)]
    fn cuFuncSetCacheConfig(function: Handle<Function>, config: u32) {
        function.get().and(INVALID_VALUE.unless(config <= 3))
    }

    fn cuKernelGetFunction(out: Out<Handle<Function>>, kernel: Handle<Function>) {
        kernel.get()?;
        out.put(kernel)
    }

    #[also(cuKernelGetLibrary)]
    fn cuFuncGetModule(out: Out<Handle<Module>>, function: Handle<Function>) {
        out.put(function.get()?.module)
    }

    #[also(cuKernelGetName)]
    fn cuFuncGetName(name: Out<*const std::ffi::c_char>, function: Handle<Function>) {
        name.put(function.get()?.name.as_ptr())
    }

    #[also(cuKernelGetParamCount)]
    fn cuFuncGetParamCount(function: Handle<Function>, count: Out<usize>) {
        count.put(function.get()?.layout.len())
    }

    #[also(cuKernelGetParamInfo)]
    fn cuFuncGetParamInfo(function: Handle<Function>, index: usize, offset: Out<usize>, size: Out<usize>) {
        let place = function.get()?.layout.get(index).cloned().ok_or(INVALID_VALUE)?;
        size.offer(place.len());
        offset.put(place.start)
    }

    fn cuFuncIsLoaded(is_loaded: Out<u32>, function: Handle<Function>) {
        function.get()?;
        is_loaded.put(1)
    }

    fn cuFuncLoad(function: Handle<Function>) {
        function.get().map(drop)
    }

    /// It only matters to `cuLaunchGrid`, which is not supported. PyCUDA calls it before every `cuLaunchKernel`.
    fn cuFuncSetBlockShape(function: Handle<Function>, x: u32, y: u32, z: u32) {
        INVALID_VALUE.unless((1..=function.get()?.max_threads()).contains(&x.saturating_mul(y).saturating_mul(z)))
    }
);
