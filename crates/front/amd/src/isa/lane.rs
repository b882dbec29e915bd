//! Moving data between lanes.

use crosswarp_ir::{Type, UnaryOp, Value};
use crosswarp_math::amd::lanes;

use super::kind::B32;
use super::{Lifted, Table};
use crate::syntax::{Argument, EXEC, Instruction};
use crate::wave::{LANES, Wave};
use crate::{Refusal, words};

pub fn rows(t: &mut Table) {
    t.row("v_readlane_b32", |w, inst| {
        let [destination, source, lane] = inst.operands()?;
        w.write_scalar(destination, w.shuffle(w.all_lanes(w.vector_register(source, 1)?), w.scalar(lane, Type::I32)?))
    });
    t.row("v_readfirstlane_b32", |w, inst| {
        let [destination, source] = inst.operands()?;
        // With no lane active the count is 64, which names lane 0.
        let lane = w.resize_u(w.unary(UnaryOp::TrailingZeros, w.pair(EXEC)), Type::I32);
        w.write_scalar(destination, w.shuffle(w.all_lanes(w.vector_register(source, 1)?), lane))
    });
    t.row("v_writelane_b32", |w, inst| {
        let [destination, source, lane] = inst.operands()?;
        let register = w.vector_register(destination, 1)?;
        let is_mine = w.eq(words::lane(w), w.and(w.scalar(lane, Type::I32)?, LANES - 1));
        w.set_all_lanes(register, w.select(is_mine, w.scalar(source, Type::I32)?, w.all_lanes(register)));
        Ok(())
    });
    t.vector("v_mbcnt_lo_u32_b32", B32, [B32; 2], |w, [mask, sum]| w.add(count_below(w, mask, 0), sum));
    t.vector("v_mbcnt_hi_u32_b32", B32, [B32; 2], |w, [mask, sum]| w.add(count_below(w, mask, 32), sum));

    t.row("ds_swizzle_b32", |w, inst| {
        let [destination, source] = inst.operands()?;
        w.write_vector(destination, &[from_active_lane(w, w.word(source)?, swizzled_lane(w, inst)?)])
    });
    t.row("ds_bpermute_b32", |w, inst| permute(w, inst, from_active_lane));
    t.row("ds_permute_b32", |w, inst| permute(w, inst, to_lane));
}

/// How many of the lanes before this one have their bit set, in a mask of 32 lanes from `first` on.
fn count_below(w: &Wave<'_>, mask: Value, first: u32) -> Value {
    let before = w.min_s(w.max_s(w.sub(words::lane(w), first), 0), 32);
    if w.bits_of(mask) == Some(u32::MAX.into()) {
        return before;
    }
    let lanes = w.sub(w.shl(w.constant(Type::I64, 1), w.resize_u(before, Type::I64)), 1);
    w.unary(UnaryOp::CountOnes, w.and(mask, w.resize_u(lanes, Type::I32)))
}

/// An inactive lane gives 0.
fn from_active_lane(w: &Wave<'_>, value: Value, lane: Value) -> Value {
    w.shuffle(w.select(w.active(), value, 0), lane)
}

/// What the highest active lane that names this one sends, or 0.
fn to_lane(w: &Wave<'_>, value: Value, lane: Value) -> Value {
    let (sender, exists) = lanes::sender(w, LANES, words::lane(w), lane, |vote| w.vote(vote));
    w.select(exists, from_active_lane(w, value, sender), 0)
}

fn permute(w: &Wave<'_>, inst: &Instruction<'_>, exchange: fn(&Wave<'_>, Value, Value) -> Value) -> Lifted {
    let [destination, address, source] = inst.operands()?;
    let lane = w.shr_u(w.add(w.word(address)?, inst.number("offset")?.unwrap_or(0)), 2);
    w.write_vector(destination, &[exchange(w, w.word(source)?, lane)])
}

fn quad_pattern(places: &[Argument<'_>]) -> Result<i64, Refusal> {
    let packed = places.iter().try_rfold(0, |pattern: i64, place| match place {
        Argument::Number(place @ 0..4) if places.len() == 4 => Some(pattern << 2 | place),
        _ => None,
    });
    packed.ok_or_else(|| "expected four lanes from 0 to 3".into())
}

fn swizzled_lane(w: &Wave<'_>, inst: &Instruction<'_>) -> Result<Value, Refusal> {
    use Argument::{Number, Word};
    let unsupported = || "this swizzle pattern is not supported".into();
    let masks = |and: i64, or: i64, xor: i64| and & 31 | (or & 31) << 5 | (xor & 31) << 10;
    let pattern = match *inst.modifier("offset").unwrap_or(&[Number(0)]) {
        [Number(code)] => code,
        [Word("swizzle"), Word("QUAD_PERM"), ref places @ ..] => 0x8000 | quad_pattern(places)?,
        [Word("swizzle"), Word("SWAP"), Number(size)] => masks(31, 0, size),
        [Word("swizzle"), Word("REVERSE"), Number(size @ 2..=32)] => masks(31, 0, size - 1),
        [Word("swizzle"), Word("BROADCAST"), Number(size @ 2..=32), Number(lane)] => masks(32 - size, lane, 0),
        [Word("swizzle"), Word("BITMASK_PERM"), Word(letters)] if letters.len() == 5 => {
            let bits =
                |wanted: &str| letters.chars().fold(0, |bits, letter| bits << 1 | i64::from(wanted.contains(letter)));
            masks(bits("pi"), bits("1"), bits("i"))
        }
        _ => return Err(unsupported()),
    };
    lanes::swizzled(w, words::lane(w), pattern).ok_or_else(unsupported)
}

/// With a DPP control: the first source as another lane has it, and whether this lane writes its result.
pub fn data_parallel(w: &Wave<'_>, inst: &Instruction<'_>, value: Value) -> Result<Option<(Value, Value)>, Refusal> {
    let Some((source, in_range)) = source_lane(w, inst)? else { return Ok(None) };
    let found = w.and(in_range, w.ne(w.shuffle(w.resize_u(w.active(), Type::I32), source), 0));
    let moved = w.select(in_range, from_active_lane(w, value, source), 0);
    let mask = |name| Ok::<_, Refusal>(inst.number(name)?.unwrap_or(15));
    let unmasked = lanes::is_unmasked(w, words::lane(w), mask("row_mask")?, mask("bank_mask")?);
    // For historical reasons `bound_ctrl:0` and `bound_ctrl:1` both turn it on.
    Ok(Some((moved, w.and(unmasked, w.or(found, inst.flag("bound_ctrl"))))))
}

/// The lane that a DPP control reads, and whether there is one.
fn source_lane(w: &Wave<'_>, inst: &Instruction<'_>) -> Result<Option<(Value, Value)>, Refusal> {
    const CONTROLS: [&str; 12] = [
        "quad_perm",
        "row_shl",
        "row_shr",
        "row_ror",
        "wave_shl",
        "wave_shr",
        "wave_rol",
        "wave_ror",
        "row_mirror",
        "row_half_mirror",
        "row_bcast",
        "row_newbcast",
    ];
    let Some((control, arguments)) = CONTROLS.into_iter().find_map(|name| Some((name, inst.modifier(name)?))) else {
        return Ok(None);
    };
    let code = match (control, arguments) {
        ("quad_perm", places) => quad_pattern(places)?,
        ("row_shl", &[Argument::Number(by @ 1..16)]) => 0x100 + by,
        ("row_shr", &[Argument::Number(by @ 1..16)]) => 0x110 + by,
        ("row_ror", &[Argument::Number(by @ 1..16)]) => 0x120 + by,
        ("wave_shl", [Argument::Number(1)]) => 0x130,
        ("wave_rol", [Argument::Number(1)]) => 0x134,
        ("wave_shr", [Argument::Number(1)]) => 0x138,
        ("wave_ror", [Argument::Number(1)]) => 0x13c,
        ("row_mirror", []) => 0x140,
        ("row_half_mirror", []) => 0x141,
        ("row_bcast", [Argument::Number(15)]) => 0x142,
        ("row_bcast", [Argument::Number(31)]) => 0x143,
        ("row_newbcast", &[Argument::Number(column @ 0..16)]) => 0x150 + column,
        _ => return Err(format!("`{control}` does not take this value")),
    };
    Ok(lanes::data_parallel(w, words::lane(w), code))
}
