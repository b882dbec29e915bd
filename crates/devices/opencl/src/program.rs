//! A module on the device: each kernel is compiled for each block shape that it is launched with.

use std::sync::Arc;
use std::time::SystemTime;

use crosswarp_back_gpu::{Offloaded, refusal};
use crosswarp_back_opencl::{Extra, Hosted, host, log};
use crosswarp_ir::{Diagnostic, KernelId, Op, Service};
use crosswarp_runtime::interrupt::call_compiler;
use crosswarp_runtime::{Allocation, Context, Error, Instance, Launch, Placement, Program, Stopped};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::device::{Argument, Code, OpenClDevice, Range};

/// A driver for the CPU keeps a whole group's private memory on one thread's stack.
const CPU_GROUP_PRIVATE_BYTES: u64 = 4 << 20;

#[derive(Clone)]
pub struct OpenClProgram {
    device: Arc<OpenClDevice>,
    instance: Arc<Instance>,
    cached: bool,
    variants: Arc<Mutex<FxHashMap<Key, Arc<Variant>>>>,
    /// What kernels have needed so far. A launch holds the lock, so that it has the log to itself.
    tables: Arc<Mutex<Tables>>,
}

/// A kernel, its block, and the axes that the launch names.
type Key = (KernelId, [u32; 3], u32);

fn key(launch: &Launch) -> Key {
    (launch.kernel, launch.block, launch.dimensions)
}

struct Variant {
    code: Code,
    hosted: Hosted,
}

#[derive(Default)]
struct Tables {
    variables: Option<Allocation>,
    log: Option<Allocation>,
}

impl OpenClProgram {
    /// The instance's memory is `device`. `cached` lets the driver use what it has compiled before.
    pub fn new(instance: Arc<Instance>, device: Arc<OpenClDevice>, cached: bool) -> Offloaded<Self> {
        let (variants, tables) = Default::default();
        let program = Self { device, instance: Arc::clone(&instance), cached, variants, tables };
        Offloaded::new(
            instance,
            program,
            |op| matches!(op, Op::Service(service) if service.uses_queue() || matches!(service, Service::ExchangeError | Service::IsArgument)),
        )
    }

    fn variant(&self, launch: &Launch) -> Result<Arc<Variant>, Diagnostic> {
        let (key, mut variants) = (key(launch), self.variants.lock());
        if let Some(known) = variants.get(&key) {
            return Ok(known.clone());
        }
        let variant = Arc::new(self.compile(launch)?);
        Ok(variants.entry(key).or_insert(variant).clone())
    }

    fn compile(&self, launch: &Launch) -> Result<Variant, Diagnostic> {
        let mut hosted = host(
            self.instance().module(),
            launch.kernel,
            launch.block,
            launch.dimensions,
            self.device.chosen.repeats_loads,
        )?;
        let private_bytes = u64::from(hosted.private_bytes) * u64::from(hosted.block.iter().product::<u32>());
        if self.device.chosen.is_cpu && private_bytes > CPU_GROUP_PRIVATE_BYTES {
            let why = format!(
                "a group needs {private_bytes} bytes of private memory, and the limit is {CPU_GROUP_PRIVATE_BYTES}"
            );
            return Err(self.refusal(launch, &why));
        }
        let mut text = std::mem::take(&mut hosted.text);
        if !self.cached {
            // A driver's cache is keyed by the text, which may have lost its comments.
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
            text += &format!("typedef int cw_built_at_{now};\n");
        }
        let code = call_compiler(|| self.device.compile(&text)).unwrap_or_else(|| Err("compiling was given up".into()));
        Ok(Variant { code: code.map_err(|why| self.refusal(launch, &why))?, hosted })
    }

    fn launch(&self, context: &Context<'_>, variant: &Variant, tables: &mut Tables) -> Result<(), String> {
        let (launch, hosted) = (context.launch(), &variant.hosted);
        let params = context.kernel().params.iter().zip(&launch.args);
        let mut args: Vec<Argument> =
            params.map(|(param, &bits)| Argument::Bits(bits, param.kind.ty().bytes())).collect();
        for extra in &hosted.extras {
            args.push(match extra {
                Extra::Shared => self.shared_memory(context.shared_bytes())?,
                Extra::DynamicSharedBytes => Argument::Bits(launch.shared_bytes.into(), 4),
                Extra::Variables => address_of(&mut tables.variables, || self.table_of_variables())?,
                Extra::Log => address_of(&mut tables.log, || self.allocate("the log", u64::from(log::WORDS) * 8))?,
            });
        }
        let range = Range {
            offset: launch.global_offset.map(|offset| offset as usize),
            global: std::array::from_fn(|axis| launch.grid[axis] as usize * hosted.block[axis] as usize),
            local: hosted.block.map(|threads| threads as usize),
        };
        self.device.run(&variant.code, &args, &range, &|| context.poll().is_err())
    }

    fn shared_memory(&self, bytes: u32) -> Result<Argument, String> {
        let most = self.device.chosen.local_bytes;
        if u64::from(bytes) > most {
            return Err(format!("a group needs {bytes} bytes of shared memory, and this device has {most}"));
        }
        Ok(Argument::Local(bytes.max(1).next_multiple_of(16)))
    }

    fn table_of_variables(&self) -> Result<Allocation, String> {
        let instance = self.instance();
        let addresses =
            instance.module().globals.keys().map(|global| instance.variable(global).map_or(0, |it| it.address()));
        let bytes: Vec<u8> = addresses.flat_map(u64::to_le_bytes).collect();
        let table = self.allocate("the addresses of variables", bytes.len() as u64)?;
        table.write(0, &bytes).map(|()| table).map_err(|error| error.to_string())
    }

    fn allocate(&self, name: &str, bytes: u64) -> Result<Allocation, String> {
        self.instance().memory().allocate(name, bytes, Placement::default()).map_err(|error| error.to_string())
    }

    fn refusal(&self, launch: &Launch, why: &str) -> Diagnostic {
        refusal(&self.instance, launch.kernel, "run", why)
    }
}

fn address_of(
    table: &mut Option<Allocation>,
    make: impl FnOnce() -> Result<Allocation, String>,
) -> Result<Argument, String> {
    let allocation = table.take().map_or_else(make, Ok)?;
    Ok(Argument::Bits(table.insert(allocation).address(), 8))
}

impl Program for OpenClProgram {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn prepare(&self, launch: &Launch) -> Result<(), Diagnostic> {
        self.variant(launch).map(drop)
    }

    fn run(&self, context: &Context<'_>) -> Result<(), Stopped> {
        let refuse = |diagnostic| context.fail(Error::Refused(diagnostic));
        let known = self.variants.try_lock().and_then(|variants| variants.get(&key(context.launch())).cloned());
        let variant = match known {
            Some(variant) => variant,
            None => {
                let (program, launch) = (self.clone(), context.launch().clone());
                context.compile(move || program.variant(&launch))?.map_err(refuse)?
            }
        };
        let mut tables = self.tables.lock();
        context.poll()?;
        self.launch(context, &variant, &mut tables).map_err(|why| refuse(self.refusal(context.launch(), &why)))?;
        context.poll()?;
        let log = tables.log.as_ref().filter(|_| variant.hosted.extras.contains(&Extra::Log));
        log.map_or(Ok(()), |log| crate::log::replay(context, &variant.hosted, log))
    }
}
