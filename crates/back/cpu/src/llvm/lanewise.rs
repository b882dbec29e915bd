//! Accesses at unrelated addresses that have passed their bounds check: gathers and scatters.

use crosswarp_ir::{Access, Op, Type};

use super::bounds::Indexed;
use super::counted::over_bits;
use super::ops::*;
use super::row;
use super::text::{Reg, Ty, Writer};
use crate::machine::Machine;
use crate::machine::tuning::UNROLLED_LANES;
use crate::plan::access::is_indivisible;

pub fn access(
    w: &Writer,
    machine: &Machine,
    op: Op,
    access: Access,
    places: &Indexed,
    mask: Reg,
    operands: &[Reg],
) -> Vec<Reg> {
    let (element, size) = (Ty::of(access.ty), access.ty.bytes() as usize);
    let nth = |index: usize| Indexed { base: w.offset(places.base, index * size), ..*places };
    let whole = element.times(access.count.into());
    let position = |index: usize| Ty::I32.constant(index as i64);
    match op {
        Op::Load(_) if is_indivisible(access) => each_lane(w, places, mask, &[], |pointer, _| {
            let elements = w.load_volatile(whole, pointer);
            (0..access.count.into()).map(|index| w.extract(elements, position(index))).collect()
        }),
        Op::Store(_) if is_indivisible(access) => each_lane(w, places, mask, operands, |pointer, elements| {
            let elements = w.assemble(whole, elements.iter().copied());
            w.line(format_args!("store volatile {elements}, {pointer}, align 1"));
            Vec::new()
        }),
        Op::Load(_) | Op::Store(_) if let Some(word) = as_word(access) => {
            let (int, bits) = (element.as_int(), |index: usize| (index * size * 8) as i64);
            let widened = |(index, &value): (usize, &Reg)| {
                w.binary(Shl, w.cast(ZExt, w.cast(Bitcast, value, int), Ty::of(word.ty)), bits(index))
            };
            let packed = operands.iter().enumerate().map(widened).reduce(|a, b| w.binary(Or, a, b));
            let op = if packed.is_some() { Op::Store(word) } else { Op::Load(word) };
            let words = self::access(w, machine, op, word, places, mask, packed.as_slice());
            words.into_iter().flat_map(|word| unpack(w, access, word)).collect()
        }
        // The fourth byte shares an aligned pair with one of the three, and so is on the same page.
        Op::Load(_) if access.bytes() == 3 => {
            let addresses = w.cast(PtrToInt, w.index(places.base, places.indices, places.scale), Ty::I64);
            let pairs = Indexed { base: Ty::POINTER.constant(0), indices: w.binary(And, addresses, !1), scale: 1 };
            let (words, is_odd) = (gather(w, machine, Ty::I32, &pairs, mask), w.binary(And, addresses, 1));
            unpack(w, access, w.binary(LShr, words, w.binary(Shl, w.cast(Trunc, is_odd, Ty::I32), 3)))
        }
        Op::Load(_) if size >= 4 || !machine.has_masks => {
            (0..access.count.into()).map(|index| gather(w, machine, element, &nth(index), mask)).collect()
        }
        Op::Load(_) if size <= access.align.into() => {
            (0..access.count.into()).map(|index| gather_narrow(w, element, &nth(index), mask)).collect()
        }
        Op::Load(_) => each_lane(w, places, mask, &[], |pointer, _| {
            (0..access.count.into()).map(|index: usize| w.load(element, w.offset(pointer, index * size))).collect()
        }),
        _ => each_lane(w, places, mask, operands, |pointer, elements| {
            elements.iter().enumerate().for_each(|(index, &value)| w.store(value, w.offset(pointer, index * size)));
            Vec::new()
        }),
    }
}

/// The access as one integer, if its elements fill one.
fn as_word(access: Access) -> Option<Access> {
    Type::int(access.bytes() * 8).filter(|_| access.count > 1).map(|ty| Access { ty, count: 1, ..access })
}

/// The elements of an access, from the low bits of `words`.
pub fn unpack(w: &Writer, access: Access, words: Reg) -> Vec<Reg> {
    let element = Ty::of(access.ty);
    let part = |index: u8| w.binary(LShr, words, i64::from(u32::from(index) * access.ty.bytes() * 8));
    (0..access.count).map(|index| w.cast(Bitcast, w.cast(Trunc, part(index), element.as_int()), element)).collect()
}

/// It may overwrite the second row.
pub fn gather(w: &Writer, machine: &Machine, element: Ty, places: &Indexed, mask: Reg) -> Reg {
    match machine.has_masks {
        true => masked_gather(w, element, w.index(places.base, places.indices, places.scale), mask),
        false => load_each(w, element, places, mask),
    }
}

/// A scalar load for each lane, where LLVM would add a branch for each. Idle lanes repeat the first active one's, or
/// read the worker's own block if there is none.
fn load_each(w: &Writer, element: Ty, places: &Indexed, mask: Reg) -> Reg {
    let (&Indexed { mut base, mut indices, scale }, lanes) = (places, mask.ty.count());
    let index_ty = indices.ty.scalar();
    if mask.as_constant().is_none_or(|bits| bits == 0) {
        let any = w.any(mask);
        indices = w.select(mask, indices, w.splat(w.select(any, w.of_first_lane(indices, mask), 0), lanes));
        base = w.select(any, base, row(w, 0));
    }
    w.store(indices, row(w, 1));
    let loads = (0..lanes as usize).map(|lane| {
        // LLVM would otherwise take the indices out of their registers, which is slower.
        let cell = w.offset(row(w, 1), lane * index_ty.bytes());
        w.load(element, w.index(base, w.load_volatile(index_ty, cell), scale))
    });
    w.assemble(element.times(lanes), loads)
}

fn masked_gather(w: &Writer, element: Ty, pointers: Reg, mask: Reg) -> Reg {
    let ty = pointers.ty.with(element);
    w.call(MaskedGather, &[ty, pointers.ty], ty, &[pointers, Ty::I32.constant(1), mask, ty.constant(0)])
}

/// Processors gather nothing below a word. The aligned word around an element is on the same page.
fn gather_narrow(w: &Writer, element: Ty, places: &Indexed, mask: Reg) -> Reg {
    let (&Indexed { base, indices, scale }, lanes) = (places, mask.ty.count());
    // Indices of 32 bits stay that narrow, as gathers take twice as many of them.
    let excess = w.binary(And, w.cast(PtrToInt, base, Ty::I64), 3);
    let (start, excess) =
        (w.index(base, w.binary(Mul, excess, -1), 1), w.splat(w.cast(Trunc, excess, indices.ty), lanes));
    let (pointers, bytes) = if scale < 4 {
        let shift = i64::from(scale.ilog2());
        let elements = w.binary(Add, indices, w.binary(LShr, excess, shift));
        let bytes = w.binary(Add, w.binary(Shl, indices, shift), excess);
        (w.index(start, w.binary(AShr, elements, 2 - shift), 4), bytes)
    } else {
        (w.index(start, indices, scale), excess)
    };
    let words = masked_gather(w, Ty::I32, pointers, mask);
    let shifts = w.binary(Shl, w.binary(And, w.cast(Trunc, bytes, Ty::I32), 3), 3);
    w.cast(Trunc, w.binary(LShr, words, shifts), element)
}

/// Runs `body` on each active lane's pointer and operands, in order, and collects what it gives.
pub fn each_lane(
    w: &Writer,
    places: &Indexed,
    mask: Reg,
    operands: &[Reg],
    body: impl Fn(Reg, &[Reg]) -> Vec<Reg>,
) -> Vec<Reg> {
    let vectors = || std::iter::once(&places.indices).chain(operands).enumerate();
    vectors()
        .filter(|(_, vector)| vector.as_constant().is_none())
        .for_each(|(index, &vector)| w.store(vector, row(w, index)));
    let one_lane = |lane: Reg| {
        let cell = |index: usize, ty: Ty| w.index(row(w, index), lane, ty.scalar().bytes() as u64);
        let read = |(index, vector): (usize, &Reg)| match vector.as_constant() {
            Some(bits) => vector.ty.scalar().constant(bits),
            None => w.load(vector.ty.scalar(), cell(index, vector.ty)),
        };
        let scalars: Vec<Reg> = vectors().map(read).collect();
        let results = body(w.index(places.base, scalars[0], places.scale), &scalars[1..]);
        results.iter().enumerate().for_each(|(index, &result)| w.store(result, cell(index + 1, result.ty)));
        results
    };
    let (lanes, active) = (mask.ty.count(), w.bits(mask));
    let (full, partial, some, done) = (w.label(), w.label(), w.label(), w.label());
    let before = w.block();
    w.branch(w.icmp(Eq, active, -1), full, partial);

    w.start(full);
    let (following, step) = (w.reserve(Ty::I64), lanes.min(UNROLLED_LANES));
    let first = w.phi((Ty::I64.constant(0), before), (following, full));
    (0..step).for_each(|lane| _ = one_lane(w.binary(Add, first, i64::from(lane))));
    w.define(following, format_args!("{Add} {first}, {step}"));
    w.branch(w.icmp(Ult, following, i64::from(lanes)), full, done);

    w.start(partial);
    w.branch(w.icmp(Ne, active, 0), some, done);
    w.start(some);
    let results = over_bits(w, active, one_lane);
    w.jump(done);

    w.start(done);
    results.iter().enumerate().map(|(index, result)| w.load(mask.ty.with(result.ty), row(w, index + 1))).collect()
}
