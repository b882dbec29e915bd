//! Drops the streams and events that a kernel creates, since its PTX launches into the block's null stream.
//!
//! ```text
//! stream = service.create_handle     =>     stream = 0x100
//! ```
//!
//! The null stream keeps all of a block's work in order, which satisfies any stream or event that only that block uses.
//! Handles belong to a grid, so another block could only get one through global memory. That is refused.

use crosswarp_analysis::Cfg;
use crosswarp_back_gpu::Refusal;
use crosswarp_ir::{EntitySet, Function, Op, Service, Space, Type};
use smallvec::smallvec;

const CREATE: Op = Op::Service(Service::CreateHandle);

/// Says whether there were any. The function has no generic accesses.
pub fn drop_handles(function: &mut Function) -> Result<bool, Refusal> {
    if !function.instructions().any(|inst| inst.op == CREATE) {
        return Ok(false);
    }
    refuse_escapes(function)?;
    function.expand(|b, inst| (inst.op == CREATE).then(|| smallvec![b.constant(Type::I64, Service::HANDLE)]));
    Ok(true)
}

/// Follows what is stored in global memory back to its sources. A load may give anything that is stored in its space.
fn refuse_escapes(function: &Function) -> Result<(), Refusal> {
    let accesses = function.instructions().filter_map(|inst| Some((inst.span, inst.memory()?)));
    let accesses_in = |space| accesses.clone().filter(move |(_, memory)| memory.access.space == space);
    let incoming = function.incoming(Cfg::new(function).order());
    let (mut seen, mut searched) = (EntitySet::new(), vec![Space::Global]);
    for (span, store) in accesses_in(Space::Global) {
        let mut pending = store.data.to_vec();
        while let Some(value) = pending.pop() {
            match function.producer(value).map(|inst| inst.op) {
                _ if function.ty(value) == Type::I1 || !seen.insert(value) => {}
                Some(CREATE) => {
                    let why = "a stream or event that may reach another block cannot be translated";
                    return Err((span, format!("{why}; the `cuda` device runs it")));
                }
                Some(op) if let Some(access) = op.access().filter(|access| !searched.contains(&access.space)) => {
                    searched.push(access.space);
                    pending.extend(accesses_in(access.space).flat_map(|(_, memory)| memory.data));
                }
                Some(op) if op.is_predicated() => {}
                _ => pending.extend(function.inputs(&incoming, value)),
            }
        }
    }
    Ok(())
}
