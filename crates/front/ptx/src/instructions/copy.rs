//! Asynchronous copies. Each is complete when its instruction is, so waiting takes nothing.

use crosswarp_ir::{Access, Builder, Space, Type, Value, Values, View};

use super::Family;
use super::Guard::{Branch, Predicate};
use super::memory::{cache_hints, space};
use crate::error::{Outcome, invalid};
use crate::lower::Instr;

pub(super) const FAMILY: Family = Family {
    title: "asynchronous copies",
    floats_only: false,
    rows: &[
        ("cp.async", Branch, copy),
        ("cp.async.commit_group", Predicate, nothing::<0>),
        ("cp.async.wait_group", Predicate, nothing::<1>),
        ("cp.async.wait_all", Predicate, nothing::<0>),
        ("cp.async.bulk", Branch, copy_bulk),
        ("cp.async.bulk.commit_group", Predicate, nothing::<0>),
        ("cp.async.bulk.wait_group", Predicate, |i| {
            i.flag("read");
            nothing::<1>(i)
        }),
    ],
};

fn nothing<const OPERANDS: usize>(i: &Instr<'_, '_>) -> Outcome {
    i.operands::<OPERANDS>().map(drop)
}

/// An access to `bytes` aligned bytes.
fn chunk(space: Space, bytes: u8) -> Access {
    let ty = if bytes == 1 { Type::I8 } else { Type::I32 };
    Access { count: bytes / ty.bytes() as u8, align: bytes, ..Access::new(space, ty) }
}

/// Copies `bytes` bytes, `step` at a time.
fn copy_loop(b: &Builder<'_>, to: (Space, Value), from: (Space, Value), bytes: Value, step: u8) {
    b.count(b.number(Type::I32, 0), bytes, u32::from(step), |done| {
        let at = |base| b.add(base, b.resize_u(done, b.ty(base)));
        b.store(chunk(to.0, step), true, at(to.1), &b.load(chunk(from.0, step), true, at(from.1)));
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
    let is_whole = b.ge_u(limit, all);
    let loaded = b.load(chunk(from.0, size as u8), is_whole, from.1);
    let words: Values = loaded.into_iter().map(|word| b.select(is_whole, word, 0)).collect();
    b.store(chunk(to.0, size as u8), true, to.1, &words);
    if !is_all_or_nothing(b, limit, size) {
        copy_loop(b, to, from, b.select(b.not(is_whole), limit, 0), 1);
    }
    Ok(())
}

fn is_all_or_nothing(b: &Builder<'_>, limit: Value, size: u64) -> bool {
    let function = b.function();
    let is_either = |choice| function.bits_of(choice).is_some_and(|bytes| bytes == 0 || bytes == size);
    match function.view(limit) {
        Some(View::Select { if_true, if_false, .. }) => is_either(if_true) && is_either(if_false),
        _ => is_either(limit),
    }
}

fn copy_bulk(i: &Instr<'_, '_>) -> Outcome {
    let (to_space, from_space) = (space(i), space(i));
    let signals = i.choice(&[("mbarrier::complete_tx::bytes", true), ("bulk_group", false)])?;
    let ([to, from, bytes], rest) = i.operands_and(usize::from(signals) + cache_hints(i))?;
    let bytes = i.read(bytes, Type::I32)?;
    copy_loop(i.b, i.memory(to, to_space)?, i.memory(from, from_space)?, bytes, 16);
    match rest.first().filter(|_| signals) {
        Some(barrier) => super::mbarrier::complete_copy(i, barrier, bytes),
        None => Ok(()),
    }
}
