//! Bulk copies, plain and through tensor maps. Each is complete when its instruction is, so waiting takes nothing.

use crosswarp_ir::{
    Access, AtomicOp, Builder, Func, Function, Mark, Module, Op, Order, Queue, Space, Type, UnaryOp, Value, ssa,
};

use super::Guard::Branch;
use super::Row;
use super::atomic::{TYPES, operation};
use super::cluster::in_block;
use super::copy::{await_queue, chunk, commit_queue, copy_loop, each_step, enqueue};
use super::fragment::gather_warp;
use super::mbarrier::{COMPLETES_BYTES, complete_copy};
use super::memory::{ORDERS, SCOPES, cache_hints, space};
use crate::error::{Outcome, invalid, unsupported};
use crate::lower::{Instr, Place};
use crate::syntax::Operand;
use crate::tensor::{self, Field, TensorMap, Transfer};
use crate::types::Ty::{B32, B64};

pub(super) const ROWS: &[Row] = &[
    ("cp.async.bulk", Branch, copy),
    ("cp.reduce.async.bulk", Branch, reduce),
    ("cp.async.bulk.tensor", Branch, |i| copy_tensor(i, false)),
    ("cp.reduce.async.bulk.tensor", Branch, |i| copy_tensor(i, true)),
    ("cp.async.bulk.commit_group", Branch, |i| commit_queue(i, Queue::BulkCopies)),
    ("cp.async.bulk.wait_group", Branch, wait),
    ("st.bulk", Branch, clear),
    ("tensormap.replace", Branch, replace),
    ("tensormap.cp_fenceproxy", Branch, publish),
];

const CHUNK_BYTES: u8 = 16;
const MULTICAST: &str = "multicast::cluster";
pub const RANKS: &[(&str, usize)] = &[("1d", 1), ("2d", 2), ("3d", 3), ("4d", 4), ("5d", 5)];

fn wait(i: &Instr<'_, '_>) -> Outcome {
    i.flag("read");
    await_queue(i, Queue::BulkCopies)
}

fn signals(i: &Instr<'_, '_>) -> Outcome<bool> {
    i.choice(&[(COMPLETES_BYTES, true), ("bulk_group", false)])
}

/// Runs `copy`, which gives the bytes that it wrote at an address, for each block that `blocks` has a bit for, and tells
/// the barrier there.
fn deliver(
    i: &Instr<'_, '_>,
    to: Value,
    barrier: Option<&Operand<'_>>,
    blocks: Option<&Operand<'_>>,
    copy: impl Fn(Value) -> Value,
) -> Outcome {
    let (b, barrier) = (i.b, barrier.map(|barrier| i.memory(barrier, Space::Shared)).transpose()?);
    let deliver = |place: &dyn Fn(Value) -> Value| {
        let Some((_, barrier)) = barrier else {
            enqueue(b, Queue::BulkCopies, || copy(place(to)));
            return;
        };
        b.emit(Op::Mark(Mark::BulkCopy), &[], &[]);
        let bytes = copy(place(to));
        b.emit(Op::Mark(Mark::CompleteOn), &[place(barrier)], &[]);
        complete_copy(b, place(barrier), bytes);
    };
    let Some(blocks) = blocks else {
        deliver(&|address| address);
        return Ok(());
    };
    i.ensure(b.ty(to) == Type::I32)?;
    let left = b.add_var(Type::I32);
    b.set(left, b.resize_u(i.read(blocks, Type::I16)?, Type::I32));
    let next = || {
        let (blocks, block) = (b.get(left), b.unary(UnaryOp::TrailingZeros, b.get(left)));
        deliver(&|address| in_block(b, address, block));
        b.set(left, b.and(blocks, b.sub(blocks, 1)));
    };
    b.repeat_while(|| b.ne(b.get(left), 0), next);
    Ok(())
}

fn copy(i: &Instr<'_, '_>) -> Outcome {
    let (b, spaces, signals, is_multicast, is_masked) =
        (i.b, [space(i), space(i)], signals(i)?, i.flag(MULTICAST), i.flag("cp_mask"));
    let margins = 2 * usize::from(i.flag("ignore_oob"));
    let options = usize::from(signals) + usize::from(is_multicast) + cache_hints(i) + usize::from(is_masked);
    let ([to, from, bytes], rest) = i.operands_and(margins + options)?;
    let (margins, rest) = rest.split_at(margins);
    let margins = margins.iter().map(|bytes| i.read(bytes, Type::I32)).collect::<Outcome<Vec<_>>>()?;
    let ((space, to), from, bytes) = (i.memory(to, spaces[0])?, i.memory(from, spaces[1])?, i.read(bytes, Type::I32)?);
    let mask = rest.last().filter(|_| is_masked).map(|mask| i.read(mask, Type::I16)).transpose()?;
    deliver(i, to, rest.first().filter(|_| signals), rest.get(1).filter(|_| is_multicast), |to| {
        if let [left, right] = margins[..] {
            copy_between(b, (space, to), from, left, b.sub(bytes, right));
            return bytes;
        }
        let Some(mask) = mask else {
            b.emit(Op::Call(copier(&mut i.module(), [space, from.0])), &[to, from.1, bytes], &[]);
            return bytes;
        };
        each_step(b, [to, from.1], bytes, 1, |[target, source]| {
            let is_copied = b.ne(b.and(b.shr_u(mask, b.resize_u(source, Type::I16)), 1), 0);
            b.store(chunk(space, 1), is_copied, target, &b.load(chunk(from.0, 1), is_copied, source));
        });
        bytes
    })
}

/// A function that takes the target, the source and the bytes. As a call, a copy can be given uniform operands.
fn copier(module: &mut Module, [to, from]: [Space; 2]) -> Func {
    let params = [to.address_type(), from.address_type(), Type::I32];
    helper(module, format!("%bulk.{to}.{from}"), &params, &[], |b, params| {
        copy_loop(b, (to, params[0]), (from, params[1]), params[2], CHUNK_BYTES);
        Vec::new()
    })
}

/// The module's function with this name, which `build` defines at its first use.
pub fn helper(
    module: &mut Module,
    name: String,
    params: &[Type],
    returns: &[Type],
    build: impl FnOnce(&Builder<'_>, &[Value]) -> Vec<Value>,
) -> Func {
    if let Some((func, _)) = module.functions.iter().rev().find(|(_, function)| function.name == name) {
        return func;
    }
    let mut function = Function::new(name, params, returns);
    let (params, b) = (function.params().to_vec(), &Builder::new(&mut function));
    b.ret(&build(b, &params));
    ssa::promote(&mut function);
    module.functions.push(function)
}

/// Copies the bytes from `start` to `end` alone, in whole chunks where it can.
fn copy_between(b: &Builder<'_>, to: (Space, Value), from: (Space, Value), start: Value, end: Value) {
    let low_bits = u32::from(CHUNK_BYTES) - 1;
    let first = b.min_u(b.and(b.add(start, low_bits), !low_bits), end);
    let last = b.max_u(b.and(end, !low_bits), first);
    for (start, end, step) in [(start, first, 1), (first, last, CHUNK_BYTES), (last, end, 1)] {
        let [to, from] = [to, from].map(|(space, address)| (space, b.add(address, b.resize_u(start, b.ty(address)))));
        copy_loop(b, to, from, b.sub(b.max_u(end, start), start), step);
    }
}

fn reduce(i: &Instr<'_, '_>) -> Outcome {
    let (b, spaces, signals, ty) = (i.b, [space(i), space(i)], signals(i)?, i.ty(TYPES)?);
    let op = i.take(|name| operation(name, ty)).filter(|&op| op != AtomicOp::CompareExchange && ty.lanes() == 1);
    let (op, _) = (op.ok_or_else(|| i.unknown_form())?, i.flag("noftz"));
    let ([to, from, bytes], rest) = i.operands_and(usize::from(signals) + cache_hints(i))?;
    let ((space, to), from, bytes) = (i.memory(to, spaces[0])?, i.memory(from, spaces[1])?, i.read(bytes, Type::I32)?);
    deliver(i, to, rest.first().filter(|_| signals), None, |to| {
        reduce_loop(b, op, ty.element(), (space, to), from, bytes);
        bytes
    })
}

pub fn reduce_loop(b: &Builder<'_>, op: AtomicOp, ty: Type, to: (Space, Value), from: (Space, Value), bytes: Value) {
    each_step(b, [to.1, from.1], bytes, ty.bytes(), |[target, source]| {
        let operand = b.load(Access::new(from.0, ty), true, source);
        b.atomic(op, Access { order: Order::Relaxed, ..Access::new(to.0, ty) }, true, target, &operand);
    });
}

fn copy_tensor(i: &Instr<'_, '_>, reduces: bool) -> Outcome {
    let (b, rank, spaces, signals) = (i.b, i.choice(RANKS)?, [space(i), space(i)], signals(i)?);
    let transfer = match spaces {
        [Space::Shared, Space::Global] if signals && !reduces => Transfer::Load,
        [Space::Global, Space::Shared] if !signals && !reduces => Transfer::Store,
        [Space::Global, Space::Shared] if !signals => {
            Transfer::Reduce(i.choice(&tensor::REDUCTIONS.map(|it| (it, it)))?)
        }
        _ => return Err(i.unknown_form()),
    };
    let is_im2col = !i.flag("tile") && i.flag(if signals { "im2col" } else { "im2col_no_offs" });
    let (is_multicast, _) = (signals && i.flag(MULTICAST), i.flag("cta_group::1"));
    i.ensure(!is_im2col || rank > 2)?;
    let offsets = usize::from(is_im2col && signals);
    let ([first, second], rest) =
        i.operands_and(usize::from(signals) + offsets + usize::from(is_multicast) + cache_hints(i))?;
    let (shared, map) = if signals { (first, second) } else { (second, first) };
    let Operand::Address(map) = map else { return invalid("expected a tensor map and coordinates, in brackets") };
    let [map, coordinates] = &map[..] else { return invalid("expected a tensor map and its coordinates") };
    let mut args = vec![match i.place(&Operand::Address(vec![map.clone()]), Space::Generic)? {
        Place::Memory(space, address) => b.to_generic(space, address),
        Place::Argument(address) => address,
        Place::Words(..) => return invalid("this parameter cannot be a tensor map"),
    }];
    args.extend(i.read_vector(coordinates, Type::I32, rank)?);
    if offsets > 0 {
        args.extend(i.read_vector(&rest[1], Type::I16, rank - 2)?.into_iter().map(|it| b.resize_u(it, Type::I32)));
    }
    let func = tensor::routine(&mut i.module(), transfer, rank, is_im2col);
    deliver(
        i,
        i.memory(shared, Space::Shared)?.1,
        rest.first().filter(|_| signals),
        rest.get(1 + offsets).filter(|_| is_multicast),
        |shared| b.emit(Op::Call(func), &[&[shared], &args[..]].concat(), &[Type::I32])[0],
    )
}

fn clear(i: &Instr<'_, '_>) -> Outcome {
    let (b, _, space, [address, bytes, value]) = (i.b, i.flag("weak"), space(i), i.operands()?);
    let bytes = b.resize_u(i.read(bytes, i.register_type(bytes).unwrap_or(Type::I64))?, Type::I32);
    if i.constant(value)? != 0 {
        return invalid("the value must be 0");
    }
    let ((space, address), zero) = (i.memory(address, space)?, b.number(Type::I64, 0));
    each_step(b, [address; 2], bytes, 8, |[at, _]| b.store(Access::new(space, Type::I64), true, at, &[zero]));
    Ok(())
}

fn replace(i: &Instr<'_, '_>) -> Outcome {
    i.require("tile").and(i.require("b1024"))?;
    let (b, space, field, ty) = (i.b, space(i), i.parse::<Field>()?, i.ty(&[B32, B64])?.element());
    let ([map], rest) = i.operands_and(if field.count() > 1 { 2 } else { 1 })?;
    let index = if let [index, _] = rest { i.constant(index)? as usize } else { 0 };
    if index >= field.count() {
        return invalid("a tensor map has no such dimension");
    }
    let ((space, map), value) = (i.memory(map, space)?, i.read(&rest[rest.len() - 1], ty)?);
    if field.largest().is_some_and(|largest| b.bits_of(value).is_none_or(|value| value > largest)) {
        return unsupported("a tensor map can have only the values that sm_90 knows in this field");
    }
    b.store(
        Access::new(space, field.ty()),
        true,
        b.add(map, field.offset(index) as u32),
        &[b.resize_u(value, field.ty())],
    );
    Ok(())
}

/// Copies a tensor map from shared memory, a word for each lane.
fn publish(i: &Instr<'_, '_>) -> Outcome {
    let (b, spaces, order, scope) = (i.b, [space(i), space(i)], i.choice(ORDERS)?, i.choice(SCOPES)?);
    ["tensormap::generic", "sync", "aligned"].into_iter().try_for_each(|name| i.require(name))?;
    let [to, from, bytes] = i.operands()?;
    i.ensure(order == Order::Release && i.constant(bytes)? == TensorMap::BYTES as u64)?;
    gather_warp(i);
    let word =
        |(space, start): (Space, Value)| (chunk(space, 4), b.add(start, b.resize_u(b.shl(i.lane(), 2), b.ty(start))));
    let ((to, target), (from, source)) = (word(i.memory(to, spaces[0])?), word(i.memory(from, spaces[1])?));
    b.store(to, true, target, &b.load(from, true, source));
    gather_warp(i);
    b.emit(Op::Fence(order, scope), &[], &[]);
    Ok(())
}
