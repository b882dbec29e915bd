//! Starting a grid, and serving its threads until it ends.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use crosswarp_back_ptx::{Request, mailbox};
use crosswarp_ir::Diagnostic;
use crosswarp_runtime::{Context, Error, FaultKind, Remote, Site, Stopped, ThreadMemory};

use crate::api::{self, Api, Handle, Status};
use crate::gpu::{Gpu, Loss};
use crate::occupancy::Search;
use crate::program::Variant;

/// After so long without a request, waiting sleeps instead of spinning.
const SPIN_TIME: Duration = Duration::from_millis(50);
const SLEEP: Duration = Duration::from_micros(200);
/// How long a kernel has to notice the stop flag.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);
/// The shared memory that a multiprocessor is asked to carve out of its cache when occupancy is limited. An H100
/// ignores a request for half as much.
const CARVEOUT_BYTES: u32 = 32 << 10;
/// Shared memory is handed out in such pieces.
const SHARED_UNIT: u32 = 128;

pub fn run(gpu: &Gpu, variant: &Variant, context: &Context<'_>) -> Result<(), String> {
    let (launch, function) = (context.launch(), variant.code.function);
    let shared = variant.hosted.shared_bytes + launch.shared_bytes;
    let _busy = gpu.reserve();
    gpu.enter(|api| {
        if !variant.hosted.may_limit_occupancy || shared > 0 {
            return run_with(gpu, variant, context, shared);
        }
        let known = variant.occupancy.lock().take().filter(|(grid, _)| *grid == launch.grid);
        let mut search = match known {
            Some((_, search)) => search,
            None => {
                let threads = variant.hosted.block.iter().product::<u32>() as i32;
                // SAFETY: the function is loaded, and the call writes only the count.
                Search::new(api.get(|out| unsafe { (api.resident_groups)(out, function, threads, 0) })? as u32)
            }
        };
        let (padding, start) = (limit_occupancy(api, gpu, function, search.limit())?, Instant::now());
        let outcome = run_with(gpu, variant, context, padding);
        search.record(start.elapsed());
        *variant.occupancy.lock() = Some((launch.grid, search));
        outcome.and(limit_occupancy(api, gpu, function, None).map(drop))
    })
}

/// Gives the shared memory that a group must ask for, so that a multiprocessor has room for only so many.
fn limit_occupancy(api: &Api, gpu: &Gpu, function: Handle, groups: Option<u32>) -> Result<u32, String> {
    let percent = groups.map_or(-1, |_| (100 * CARVEOUT_BYTES / gpu.limits.multiprocessor_shared_bytes.max(1)) as i32);
    // SAFETY: the function is loaded.
    api.check(unsafe { (api.set_function_attribute)(function, api::FUNCTION_SHARED_PERCENT, percent) })?;
    let share = groups.map_or(0, |groups| CARVEOUT_BYTES / groups / SHARED_UNIT * SHARED_UNIT);
    Ok(share.saturating_sub(gpu.limits.reserved_shared_bytes))
}

/// The GPU must be reserved, and its context current.
fn run_with(gpu: &Gpu, variant: &Variant, context: &Context<'_>, shared: u32) -> Result<(), String> {
    let (launch, function, no_extras) = (context.launch(), variant.code.function, std::ptr::null());
    let ([grid_x, grid_y, grid_z], [x, y, z]) = (launch.grid, variant.hosted.block);
    let args: Vec<*const u64> = launch.args.iter().chain(&launch.global_offset).map(std::ptr::from_ref).collect();
    gpu.words()[mailbox::STATE].store(mailbox::ANSWERED, Release);
    // SAFETY: there is a pointer for each parameter, to at least as many bytes as it has, the lowest first.
    gpu.api.check(unsafe {
        (gpu.api.launch)(function, grid_x, grid_y, grid_z, x, y, z, shared, gpu.kernels, args.as_ptr(), no_extras)
    })?;
    let outcome = Running { gpu, variant, context }.serve_until_done();
    gpu.invalidate_lines();
    outcome
}

struct Running<'a> {
    gpu: &'a Gpu,
    variant: &'a Variant,
    context: &'a Context<'a>,
}

impl Running<'_> {
    fn serve_until_done(&self) -> Result<(), String> {
        let (gpu, control) = (self.gpu, self.gpu.mailbox.control);
        let (mut last_request, mut stopping_since) = (Instant::now(), None);
        while self.is_running() {
            if self.is_posted() {
                let answer = self.context.poll().and_then(|()| self.serve());
                let (state, value) = answer.map_or((mailbox::STOP, 0), |value| (mailbox::ANSWERED, value));
                self.reply(state, value);
                last_request = Instant::now();
            } else if last_request.elapsed() > SPIN_TIME {
                std::thread::sleep(SLEEP);
            }
            match stopping_since {
                None if self.context.poll().is_err() => {
                    stopping_since = Some(Instant::now());
                    gpu.write(control + mailbox::STOP_FLAG, &1_u32.to_le_bytes())?;
                }
                Some(since) if since.elapsed() > STOP_TIMEOUT => {
                    gpu.lose(Loss::Abandoned);
                    return Ok(());
                }
                _ => {}
            }
        }
        stopping_since.map_or(Ok(()), |_| gpu.write(control, &[0; mailbox::CONTROL_BYTES]))
    }

    fn is_running(&self) -> bool {
        // SAFETY: the stream lives as long as the context, which is current.
        let status = unsafe { (self.gpu.api.query_stream)(self.gpu.kernels) };
        if status == Status::NOT_READY {
            return true;
        }
        if let Err(why) = self.gpu.api.check(status) {
            self.gpu.lose(Loss::Faulted);
            let kernel = self.context.kernel();
            let diagnostic =
                self.context.module().sources.diagnose(kernel.span, format!("kernel `{}` faulted: {why}", kernel.name));
            let diagnostic =
                diagnostic.with_note("the GPU does not tell where; the `cpu` device names the line and the thread");
            self.context.fail(Error::Device(
                diagnostic.with_note("after this, the driver lets the process use the GPU no more"),
            ));
        }
        false
    }

    fn is_posted(&self) -> bool {
        self.gpu.words()[mailbox::STATE].load(Acquire) == mailbox::POSTED
    }

    fn reply(&self, state: u64, value: u64) {
        self.gpu.words()[mailbox::VALUE].store(value, Relaxed);
        self.gpu.words()[mailbox::STATE].store(state, Release);
    }

    fn serve(&self) -> Result<u64, Stopped> {
        let words = self.gpu.words().each_ref().map(|word| word.load(Relaxed));
        let Some(&(request, span)) = self.variant.hosted.requests.get(words[mailbox::REQUEST] as usize) else {
            let why = "a kernel has overwritten memory that is not its own";
            return Err(self.context.fail(Error::Device(Diagnostic::new(why))));
        };
        let site = Site { span, group: words[mailbox::GROUP], thread: words[mailbox::THREAD] as u32 };
        let args = &words[mailbox::ARGUMENTS..];
        self.gpu.invalidate_lines();
        match request {
            Request::Service(service) => self.context.serve(site, service, args, self),
            Request::Trap(trap) => Err(self.context.fault(site, FaultKind::Trap(trap, args[0]))),
        }
    }

    /// Has the waiting thread read a byte of its own memory.
    fn peek(&self, order: u64, address: u32) -> Option<u8> {
        self.reply(order, (address & !3).into());
        while !self.is_posted() {
            self.is_running().then_some(())?;
        }
        Some(self.gpu.words()[mailbox::VALUE].load(Relaxed).to_le_bytes()[address as usize % 4])
    }
}

impl ThreadMemory for Running<'_> {
    fn shared_byte(&self, address: u32) -> Option<u8> {
        (address < self.context.shared_bytes()).then(|| self.peek(mailbox::READ_SHARED, address))?
    }

    fn private_byte(&self, address: u32) -> Option<u8> {
        self.peek(mailbox::READ_PRIVATE, address)
    }
}
