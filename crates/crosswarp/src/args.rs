//! Arguments, and which of them each kind of parameter takes.

use crosswarp_ir::{ParamKind, Type};

use crate::scalar::{signed_range, unsigned_range};
use crate::{Buffer, Number, Scalar};

/// An argument of a kernel. Rust's numbers and `&Buffer` convert to it.
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    /// Converted to the parameter's declared type, which it must fit. A parameter that declares none takes only 0.
    Number(Number),
    /// Converted like a `Number` where the parameter declares a type, and otherwise passed as its bits.
    Value(Scalar),
    /// Exactly these bits, for any parameter of their size.
    Bits(Scalar),
    /// The address of a buffer, plus some bytes.
    Buffer(&'a Buffer, i64),
    /// An OpenCL `local` pointer to so many bytes.
    Local(u32),
    /// Exactly these little-endian bytes, for any parameter of their size, such as a struct passed by value.
    Bytes(&'a [u8]),
    /// Like `Bytes`, with what a buffer holds when the argument is bound.
    Contents(&'a Buffer),
}

impl<T: Into<Scalar>> From<T> for Arg<'_> {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

impl<'a> From<&'a Buffer> for Arg<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer, 0)
    }
}

/// A parameter's type, as messages spell it.
pub fn type_name(kind: ParamKind) -> String {
    match kind {
        ParamKind::Int(ty) => format!("{}-bit integer", ty.bits()),
        ParamKind::Signed(ty) | ParamKind::Float(ty) => ty.to_string(),
        ParamKind::Unsigned(ty) => format!("u{}", ty.bits()),
        ParamKind::Bits(ty) => format!("{} untyped bits", ty.bits()),
        ParamKind::Pointer | ParamKind::Banks => "pointer".to_owned(),
        ParamKind::Local => "local pointer".to_owned(),
        ParamKind::Bytes { size, .. } => format!("{size} bytes by value"),
    }
}

impl Arg<'_> {
    /// The bits of a parameter that is a number or a pointer, or the reason why this cannot be one.
    pub(crate) fn to_bits(self, kind: ParamKind) -> Result<u64, String> {
        use ParamKind::{Bits, Int, Pointer, Signed, Unsigned};
        match (self, kind) {
            (Self::Value(scalar), Bits(_)) => Self::Bits(scalar).to_bits(kind),
            (Self::Value(scalar), _) => convert(scalar.number(), kind),
            (Self::Number(number), _) => convert(number, kind),
            (
                Self::Buffer(..),
                Pointer | Int(Type::I64) | Signed(Type::I64) | Unsigned(Type::I64) | Bits(Type::I64),
            )
            | (Self::Bits(_) | Self::Bytes(_) | Self::Contents(_), _) => {
                let mut bytes = [0; 8];
                self.with_bytes(kind.ty().bytes(), |given| bytes[..given.len()].copy_from_slice(given))?;
                let bits = u64::from_le_bytes(bytes);
                if bits <= kind.ty().mask() { Ok(bits) } else { Err(format!("{bits} does not fit")) }
            }
            (Self::Buffer(..), _) => Err("it cannot hold a buffer's address".to_owned()),
            (Self::Local(_), _) => Err("it is not a local pointer".to_owned()),
        }
    }

    /// Shows `take` the argument's own bytes, if it has exactly `size` of them.
    pub(crate) fn with_bytes<T>(self, size: u32, take: impl FnOnce(&[u8]) -> T) -> Result<T, String> {
        let wrong_size = |given: u64| format!("it takes {size} bytes, not {given}");
        let exactly = |bytes: &[u8]| match bytes.len() == size as usize {
            true => Ok(take(bytes)),
            false => Err(wrong_size(bytes.len() as u64)),
        };
        match self {
            Self::Value(scalar) | Self::Bits(scalar) => exactly(scalar.as_bytes()),
            Self::Bytes(bytes) => exactly(bytes),
            Self::Buffer(buffer, offset) if size == 8 => {
                exactly(&buffer.address().wrapping_add_signed(offset).to_le_bytes())
            }
            Self::Contents(buffer) if buffer.len() != u64::from(size) => Err(wrong_size(buffer.len())),
            Self::Contents(buffer) => exactly(&buffer.to_vec().map_err(|error| error.message().to_owned())?),
            Self::Buffer(..) | Self::Number(_) | Self::Local(_) => {
                Err("give its contents, as in { bytes = \"name\" }".to_owned())
            }
        }
    }
}

fn convert(number: Number, kind: ParamKind) -> Result<u64, String> {
    let bits = match kind {
        // Compilers declare `int` as unsigned, so both readings are allowed.
        ParamKind::Int(ty) => number.to_int(ty, *signed_range(ty).start()..=*unsigned_range(ty).end()),
        ParamKind::Signed(ty) => number.to_int(ty, signed_range(ty)),
        ParamKind::Unsigned(ty) => number.to_int(ty, unsigned_range(ty)),
        ParamKind::Float(ty) => number.to_float(ty),
        // Zero has the same bits in every type.
        _ if number.to_f64().to_bits() == 0 => Some(0),
        ParamKind::Bits(ty) => {
            let letter = if matches!(number, Number::Int(_)) { 'i' } else { 'f' };
            return Err(format!("give {number} a type, as in {{ {letter}{} = {number} }}", ty.bits()));
        }
        _ => return Err(format!("it takes a buffer, not {number}")),
    };
    bits.ok_or_else(|| format!("{number} does not fit"))
}

#[cfg(test)]
mod tests {
    use ParamKind::{Bits, Float, Int, Pointer, Signed, Unsigned};
    use Type::{F16, F32, I1, I8, I32, I64};

    use super::*;

    #[test]
    fn an_argument_is_converted_or_refused() {
        let (int, float) = (|value| Arg::Number(Number::Int(value)), |value| Arg::Number(Number::Float(value)));
        let cases = [
            (int(-1 << 31), Int(I32), Some(0x8000_0000)),
            (int((-1 << 31) - 1), Int(I32), None),
            (int(0xffff_ffff), Int(I32), Some(0xffff_ffff)),
            (int(1 << 32), Int(I32), None),
            (int(u64::MAX.into()), Int(I64), Some(u64::MAX)),
            (int(128), Signed(I8), None),
            (int(-1), Unsigned(I64), None),
            (float(3.0), Int(I32), Some(3)),
            (float(2.5), Int(I32), None),
            (float(f64::NAN), Int(I32), None),
            (float(f64::INFINITY), Int(I64), None),
            (int(2), Float(F32), Some(0x4000_0000)),
            // Just above a tie, which a detour through a wider float would land on.
            (int((1 << 60) + (1 << 36) + 1), Float(F32), Some(0x5d80_0001)),
            (float(1.0 + 2f64.powi(-11) + 2f64.powi(-50)), Float(F16), Some(0x3c01)),
            (float(1e39), Float(F32), None),
            (float(f64::NEG_INFINITY), Float(F32), Some(0xff80_0000)),
            (int(0), Pointer, Some(0)),
            (int(24), Pointer, None),
            (int(2), Bits(I32), None),
            (float(-0.0), Bits(I32), None),
            (2.0f32.into(), Bits(I32), Some(0x4000_0000)),
            (2.0f64.into(), Bits(I32), None),
            (2.0f64.into(), Float(F32), Some(0x4000_0000)),
            (Arg::Bits(2.0f32.into()), Int(I32), Some(0x4000_0000)),
            (Arg::Bits(2u8.into()), Int(I1), None),
            (Arg::Bytes(&[1, 2, 3, 4]), Float(F32), Some(0x0403_0201)),
            (Arg::Bytes(&[0; 9]), Pointer, None),
            (Arg::Local(4), Pointer, None),
        ];
        for (arg, kind, bits) in cases {
            assert_eq!(arg.to_bits(kind).ok(), bits, "{arg:?} as {kind:?}");
        }
    }
}
