//! Asynchronous copies of a few bytes, and stores that tell a barrier.

use crosswarp_ir::{Access, Builder, Mark, Op, Order, Queue, Scope, Space, Type, Value, Values};

use super::Guard::Branch;
use super::Row;
use super::atomic::{TYPES, operation};
use super::mbarrier::{COMPLETES_BYTES, complete_copy};
use super::memory::{ORDERS, SCOPES, cache_hints, space, vector_length};
use crate::error::{Outcome, invalid};
use crate::lower::Instr;
use crate::types::STORABLE;

pub(super) const ROWS: &[Row] = &[
    ("cp.async", Branch, copy),
    ("cp.async.commit_group", Branch, |i| commit_queue(i, Queue::Stores)),
    ("cp.async.wait_group", Branch, |i| await_queue(i, Queue::Stores)),
    ("cp.async.wait_all", Branch, |i| i.operands().map(|[]| wait_all(i.b))),
    ("st.async", Branch, |i| update(i, false)),
    ("red.async", Branch, |i| update(i, true)),
];

pub fn wait_all(b: &Builder<'_>) {
    Queue::Stores.commit(b);
    Queue::Stores.wait(b, 0);
}

/// Marks what `work` accesses as the hardware's, until the thread has waited for the queue.
pub fn enqueue<T>(b: &Builder<'_>, queue: Queue, work: impl FnOnce() -> T) -> T {
    b.emit(Op::Mark(Mark::BulkCopy), &[], &[]);
    let outcome = work();
    b.emit(Op::Mark(Mark::Enqueue), &[b.number(Type::I32, queue as u32)], &[]);
    outcome
}

pub fn commit_queue(i: &Instr<'_, '_>, queue: Queue) -> Outcome {
    i.operands().map(|[]| queue.commit(i.b))
}

pub fn await_queue(i: &Instr<'_, '_>, queue: Queue) -> Outcome {
    let [pending] = i.operands()?;
    i.constant(pending).map(|pending| queue.wait(i.b, pending))
}

/// An access to `bytes` aligned bytes.
pub fn chunk(space: Space, bytes: u8) -> Access {
    let ty = if bytes == 1 { Type::I8 } else { Type::I32 };
    Access { count: bytes / ty.bytes() as u8, align: bytes, ..Access::new(space, ty) }
}

/// Builds a loop over `bytes` bytes, `step` at a time, which is given the place in each of two memories.
pub fn each_step(b: &Builder<'_>, starts: [Value; 2], bytes: Value, step: u32, body: impl FnOnce([Value; 2])) {
    b.count(b.number(Type::I32, 0), bytes, step, |done| {
        body(starts.map(|start| b.add(start, b.resize_u(done, b.ty(start)))))
    });
}

pub fn copy_loop(b: &Builder<'_>, to: (Space, Value), from: (Space, Value), bytes: Value, step: u8) {
    each_step(b, [to.1, from.1], bytes, step.into(), |[target, source]| {
        b.store(chunk(to.0, step), true, target, &b.load(chunk(from.0, step), true, source));
    });
}

/// Copies 4, 8 or 16 bytes, of which only the first few may be read; the rest are zeros.
fn copy(i: &Instr<'_, '_>) -> Outcome {
    let (b, spaces, policies) = (i.b, [space(i), space(i)], cache_hints(i));
    i.ensure(spaces == [Space::Shared, Space::Global])?;
    let has_limit = i.all_operands()?.len() > 3 + policies;
    let ([to, from, size], rest) = i.operands_and(usize::from(has_limit) + policies)?;
    let (to, from) = (i.memory(to, Space::Shared)?, i.memory(from, Space::Global)?);
    let size @ (4 | 8 | 16) = i.constant(size)? else { return invalid("the size must be 4, 8 or 16") };
    let all = b.number(Type::I32, size);
    let limit = match rest.first().filter(|_| has_limit) {
        None => all,
        Some(skip) if i.register_type(skip) == Some(Type::I1) => b.select(b.not(i.read(skip, Type::I1)?), all, 0),
        Some(limit) => i.read(limit, Type::I32)?,
    };
    // Mostly the limit is all or nothing, which its low bits show. The code for a part then goes away.
    let is_whole = b.ge_u(limit, all);
    let part = b.select(is_whole, b.number(Type::I32, 0), b.and(limit, size - 1));
    let (has_part, target) = (b.ne(part, 0), chunk(to.0, size as u8));
    let words: Values = b
        .load(chunk(from.0, size as u8), is_whole, from.1)
        .into_iter()
        .map(|word| b.select(is_whole, word, 0))
        .collect();
    b.store(Access { order: Order::Asynchronous, ..target }, b.not(has_part), to.1, &words);
    if b.bits_of(has_part) != Some(0) {
        b.when(has_part, || {
            b.store(target, true, to.1, &vec![b.number(Type::I32, 0); words.len()]);
            copy_loop(b, to, from, part, 1);
        });
    }
    Ok(())
}

fn update(i: &Instr<'_, '_>, reduces: bool) -> Outcome {
    let (b, space, length, ty) = (i.b, space(i), vector_length(i), i.ty(if reduces { TYPES } else { STORABLE })?);
    let op = reduces.then(|| i.take(|name| operation(name, ty)).ok_or_else(|| i.unknown_form())).transpose()?;
    let (signals, _, order) = (i.flag(COMPLETES_BYTES), i.flag("mmio"), i.option(ORDERS).unwrap_or(Order::Plain));
    let (scope, bytes) = (i.option(SCOPES).unwrap_or(Scope::Group), ty.bytes() * length as u32);
    i.ensure(ty.parts() == 1 && bytes <= 32 && (!reduces || length == 1 && !ty.is_float()))?;
    i.ensure(matches!(order, Order::Plain | Order::Relaxed | Order::Release))?;
    let ([address, source], barrier) = i.operands_and(signals.into())?;
    let ((space, address), values) = (i.memory(address, space)?, i.read_vector(source, ty.held_as(), length)?);
    let access = Access { space, ty: ty.held_as(), count: length as u8, align: bytes as u8, order, scope };
    match op {
        Some(op) => _ = b.atomic(op, access, true, address, &values),
        None => b.store(access, true, address, &values),
    }
    for barrier in barrier {
        complete_copy(b, b.resize_u(i.memory(barrier, space)?.1, Type::I32), b.number(Type::I32, bytes));
    }
    Ok(())
}
