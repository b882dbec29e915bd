//! Reads what a launch has left in its log: prints the text, and raises the first fault.

use crosswarp_back_opencl::{Hosted, Request, log};
use crosswarp_ir::Diagnostic;
use crosswarp_runtime::{Allocation, Context, CopyError, Error, FaultKind, Site, Stopped, ThreadMemory};

const WORD: usize = size_of::<u64>();

pub fn replay(context: &Context<'_>, hosted: &Hosted, log: &Allocation) -> Result<(), Stopped> {
    let fail = |why: String| context.fail(Error::Device(Diagnostic::new(why)));
    let (records, is_complete) = read(hosted, log).map_err(|error| fail(error.to_string()))?;
    for record in records.chunks(hosted.record_words as usize * WORD) {
        let (head, private) = record.split_at(log::PRIVATE as usize * WORD);
        let words: Vec<u64> = head.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect();
        let request = hosted.requests.get(words[0] as usize);
        let &(request, span) = request.ok_or_else(|| fail("a kernel has written outside its buffers".into()))?;
        let (site, args) = (Site { span, group: words[1], thread: words[2] as u32 }, &words[log::ARGUMENTS as usize..]);
        match request {
            Request::Trap(trap) => return Err(context.fault(site, FaultKind::Trap(trap, args[0]))),
            Request::Service(service) => context.serve(site, service, args, &Snapshot(private))?,
        };
    }
    if is_complete {
        return Ok(());
    }
    let (kernel, most) = (&context.kernel().name, log::capacity(hosted.record_words));
    Err(fail(format!("kernel `{kernel}` calls `printf` more than {most} times, which is its limit on OpenCL")))
}

/// Gives the records, and whether none was lost.
fn read(hosted: &Hosted, log: &Allocation) -> Result<(Vec<u8>, bool), CopyError> {
    let mut count = [0; 4];
    log.read(0, &mut count)?;
    let (count, capacity) = (u32::from_le_bytes(count), log::capacity(hosted.record_words));
    let mut records = vec![0; (count.min(capacity) * hosted.record_words) as usize * WORD];
    log.read(WORD as u64, &mut records)?;
    if count > 0 {
        log.write(0, &[0; WORD])?;
    }
    Ok((records, count <= capacity))
}

/// A thread's private memory, as it was.
struct Snapshot<'a>(&'a [u8]);

impl ThreadMemory for Snapshot<'_> {
    fn shared_byte(&self, _: u32) -> Option<u8> {
        None
    }

    fn private_byte(&self, address: u32) -> Option<u8> {
        self.0.get(address as usize).copied()
    }
}
