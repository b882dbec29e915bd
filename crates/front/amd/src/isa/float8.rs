//! The two 8-bit float formats of gfx942. They have no infinity, and the pattern of -0 is their only NaN.

use crosswarp_ir::{Convert, Rounding, Type, Value};

use super::Table;
use super::kind::{B16, B32, B64, F32};
use crate::wave::Wave;
use crate::words;

const NAN: u32 = 0x80;

#[derive(Clone, Copy)]
struct Format {
    fraction_bits: u32,
    bias: u32,
}

pub fn rows(t: &mut Table) {
    for (name, format) in
        [("fp8", Format { fraction_bits: 3, bias: 8 }), ("bf8", Format { fraction_bits: 2, bias: 16 })]
    {
        t.vector(format!("v_cvt_f32_{name}"), F32, [B32], move |w, [word]| format.decode(w, word));
        t.vector(format!("v_cvt_pk_f32_{name}"), B64, [B32], move |w, [word]| {
            let [low, high] = [word, w.shr_u(word, 8)].map(|byte| words::as_int(w, format.decode(w, byte)));
            words::join(w, low, high)
        });
        t.vector(format!("v_cvt_pk_{name}_f32"), B16.merging(), [F32; 2], move |w, [low, high]| {
            w.resize_u(w.or(format.encode(w, low), w.shl(format.encode(w, high), 8)), Type::I16)
        });
    }
}

impl Format {
    /// How many more bits of fraction an `f32` has.
    const fn extra_bits(self) -> u32 {
        23 - self.fraction_bits
    }

    /// From the low byte of a word.
    fn decode(self, w: &Wave<'_>, word: Value) -> Value {
        // With the fields lined up, only the bias is wrong, for denormals too.
        let bits = w.or(w.shl(w.and(word, 0x80), 24), w.shl(w.and(word, 0x7f), self.extra_bits()));
        let number = w.fmul(w.bitcast(bits, Type::F32), 2_f64.powi(127 - self.bias as i32));
        w.select(w.ne(w.and(word, 0xff), NAN), number, f64::NAN)
    }

    /// Rounds to nearest. What is too large becomes NaN.
    fn encode(self, w: &Wave<'_>, x: Value) -> Value {
        let (bits, least_exponent) = (words::as_int(w, x), 128 - self.bias);
        let exponent = w.max_u(words::field(w, bits, 23, 8, false), least_exponent);
        let per_unit = w.shl(w.sub(w.number(Type::I32, 254 + self.fraction_bits), exponent), 23);
        let units = w.round(Rounding::Nearest, w.fmul(w.fabs(x), w.bitcast(per_unit, Type::F32)));
        let units = w.min_u(w.convert(Convert::FloatToUnsigned, units, Type::I32), NAN);
        let code = w.min_u(w.add(w.shl(w.sub(exponent, least_exponent), self.fraction_bits), units), NAN);
        w.select(w.and(w.lt_s(bits, 0), w.ne(code, 0)), w.or(code, 0x80), code)
    }
}
