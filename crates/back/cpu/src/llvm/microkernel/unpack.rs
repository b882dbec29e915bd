//! Turns the packed elements of a factor into the words that are multiplied.

use crosswarp_ir::{Format, Type};

use crate::llvm::ops::*;
use crate::llvm::text::{Element, Reg, Ty, Writer};

/// How the lines of a factor are cut up. They are moved in *granules*, and a granule unpacks to one or more words.
#[derive(Clone, Copy)]
pub struct Packing {
    bits: u32,
    /// Whether a word holds two neighbouring elements as 16-bit integers, for the processor's dot product of pairs.
    pub has_pairs: bool,
}

impl Packing {
    pub fn new(format: Format, is_sparse: bool) -> Self {
        Self { bits: format.bits(), has_pairs: matches!(format, Format::S8 | Format::U8) && !is_sparse }
    }

    pub fn granule(self) -> Ty {
        Ty::int(self.bits.max(16))
    }

    /// The granules in a run.
    pub fn granules(self) -> usize {
        if self.bits > 16 { 1 } else { 2 }
    }

    /// The words in a granule.
    pub fn words(self) -> usize {
        if self.has_pairs { 1 } else { (self.granule().bits() / self.bits) as usize }
    }

    /// A vector for each word of the granules.
    pub fn unpack(self, w: &Writer, format: Format, granules: Reg) -> Vec<Reg> {
        let single = Ty::of(Type::F32);
        let half = |bits| w.cast(FpExt, w.cast(Bitcast, bits, Ty { element: Element::Half, lanes: None }), single);
        let as_high_bytes = || [w.binary(Shl, granules, 8), w.binary(And, granules, 0xff00)];
        match format {
            Format::F64 => vec![w.cast(Bitcast, granules, Ty::of(Type::F64))],
            Format::Tf32 => vec![w.cast(Bitcast, w.binary(And, granules, -1 << 13), single)],
            Format::F16 => vec![half(granules)],
            Format::BF16 => vec![w.cast(Bitcast, w.binary(Shl, w.cast(ZExt, granules, Ty::I32), 16), single)],
            Format::E5M2 => as_high_bytes().map(half).into(),
            Format::E4M3 => {
                let decode = |byte| {
                    let (digits, is_nan) = (
                        w.binary(And, w.binary(AShr, byte, 1), 0xbf80),
                        w.icmp(Eq, w.binary(And, byte, 0x7f00), 0x7f00),
                    );
                    w.binary(
                        FMul,
                        half(w.binary(Or, digits, w.cast(SExt, is_nan, byte.ty))),
                        i64::from(256_f32.to_bits()),
                    )
                };
                as_high_bytes().map(decode).into()
            }
            _ => self.integers(w, granules, format.is_signed_integer()),
        }
    }

    pub fn integers(self, w: &Writer, granules: Reg, is_signed: bool) -> Vec<Reg> {
        let (extend, shift) = if is_signed { (SExt, AShr) } else { (ZExt, LShr) };
        let (count, width, bits) = (granules.ty.count(), i64::from(granules.ty.bits()), i64::from(self.bits));
        if self.has_pairs {
            let pairs = w.cast(extend, w.bitcast(granules, Ty::I8.times(2 * count)), Ty::int(16));
            return vec![w.bitcast(pairs, Ty::I32.times(count))];
        }
        let field = |end: i64| w.binary(shift, w.binary(Shl, granules, width - end * bits), width - bits);
        (1..=width / bits).map(|end| w.cast(extend, field(end), Ty::I32)).collect()
    }
}
