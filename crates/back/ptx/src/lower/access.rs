//! Splits loads and stores into those that PTX has: 1, 2 or 4 elements, of at most 16 bytes, aligned as a whole.
//!
//! ```text
//! a, b, c = load.f32.x3.align8 p     =>     a, b = load.f32.x2.align8 p
//!                                           c = load.f32 p + 8
//! ```
//!
//! The pieces cover the same bytes, and an access of several elements is not atomic as a whole.

use crosswarp_analysis::{Facts, Ranges};
use crosswarp_ir::{Access, Builder, Function, MemoryOperands, Op, Type, Value, Values, View};

const MAX_BYTES: u32 = 16;

pub fn split(function: &mut Function, facts: &Facts) {
    let ranges = Ranges::new(function, facts);
    function.expand(|b, inst| {
        let (View::Load(memory) | View::Store(memory)) = inst.view() else { return None };
        let MemoryOperands { access, predicate, address, data: stored } = memory;
        let known_zeros = ranges.of(&b.function(), address).trailing_zeros().min(MAX_BYTES.ilog2());
        let align = u32::from(access.align).clamp(1 << known_zeros, MAX_BYTES);
        let unit = Type::int(8 * align).filter(|_| align < access.ty.bytes()).unwrap_or(access.ty);
        let parts = access.ty.bytes() / unit.bytes();
        let stored: Values = stored.iter().flat_map(|&element| take_apart(b, element, unit)).collect();

        let (units, mut done, mut loaded) = (u32::from(access.count) * parts, 0, Vec::new());
        while done < units {
            let count = 1 << (align / unit.bytes()).min(4).min(units - done).ilog2();
            let piece = Access { ty: unit, count: count as u8, align: (count * unit.bytes()) as u8, ..access };
            let address = if done == 0 { address } else { b.add(address, done * unit.bytes()) };
            match inst.op {
                Op::Load(_) => loaded.extend(b.load(piece, predicate, address)),
                _ => b.store(piece, predicate, address, &stored[done as usize..][..count as usize]),
            }
            done += count;
        }
        Some(loaded.chunks(parts as usize).map(|parts| put_together(b, parts, access.ty)).collect())
    });
}

fn take_apart(b: &Builder<'_>, element: Value, unit: Type) -> Values {
    let ty = b.ty(element);
    if ty == unit {
        return Values::from_slice(&[element]);
    }
    (0..ty.bits())
        .step_by(unit.bits() as usize)
        .map(|shift| b.resize_u(b.shr_u(b.as_int(element), shift), unit))
        .collect()
}

fn put_together(b: &Builder<'_>, parts: &[Value], ty: Type) -> Value {
    if let &[whole] = parts {
        return whole;
    }
    let append = |high, &part| b.or(b.shl(high, b.ty(part).bits()), b.resize_u(part, ty.as_int()));
    b.bitcast(parts.iter().rfold(b.number(ty.as_int(), 0), append), ty)
}
