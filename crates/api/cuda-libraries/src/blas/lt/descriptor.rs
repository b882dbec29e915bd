//! cuBLASLt's descriptors. A program may keep one in its own memory and copy it, so each is plain bytes: a tag that
//! tells its kind, then its attributes.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crosswarp_api::abi::{In, Out, Result};
use crosswarp_api::exports;

use crate::blas::{INVALID_VALUE, guard};

/// Points to a descriptor.
pub type Opaque = Out<u8>;

/// An attribute's number, its size in bytes, and its default.
type Attribute = (u32, usize, i64);

pub struct Kind {
    tag: u32,
    name: &'static str,
    attributes: &'static [Attribute],
}

/// Declares a kind, and a module with a constant for each attribute that we read.
macro_rules! kinds {
    ($($kind:ident $module:ident $tag:literal $name:literal {
        $($attribute:ident $number:literal: $ty:ty = $default:expr,)*
        $(; $($hint:literal: $hint_ty:ty = $hint_default:expr,)*)?
    })*) => {$(
        pub const $kind: Kind = Kind {
            tag: u32::from_le_bytes(*$tag),
            name: $name,
            attributes: &[
                $(($number, size_of::<$ty>(), $default),)*
                $($(($hint, size_of::<$hint_ty>(), $hint_default),)*)?
            ],
        };
        pub mod $module {
            $(pub const $attribute: u32 = $number;)*
        }
    )*};
}

// What follows a semicolon is only kept to be read back. With its tag, a product's descriptor must fit in 256 bytes,
// and each of the others in 64.
kinds! {
    LAYOUT layout b"LtLa" "a matrix layout" {
        TYPE 0: u32 = 0, ORDER 1: u32 = 0, ROWS 2: u64 = 0, COLUMNS 3: u64 = 0, LEADING 4: i64 = 0, MEMBERS 5: i32 = 1,
        STRIDE 6: i64 = 0, PLANE_OFFSET 7: i64 = 0, BATCH_MODE 8: u32 = 0,
    }
    MATMUL matmul b"LtMm" "a product's descriptor" {
        COMPUTE_TYPE 0: u32 = 0, SCALE_TYPE 1: u32 = 0, POINTER_MODE 2: u32 = 0, OP_A 3: u32 = 0, OP_B 4: u32 = 0,
        OP_C 5: u32 = 0, FILL_MODE 6: u32 = 2, EPILOGUE 7: u32 = 1, BIAS 8: u64 = 0, BIAS_STRIDE 10: i64 = 0,
        AUX 11: u64 = 0, AUX_LEADING 12: i64 = 0, AUX_STRIDE 13: i64 = 0, ALPHA_STRIDE 14: i64 = 0,
        A_SCALE 17: u64 = 0, B_SCALE 18: u64 = 0, C_SCALE 19: u64 = 0, D_SCALE 20: u64 = 0, D_MAXIMUM 21: u64 = 0,
        AUX_TYPE 22: i32 = -1, AUX_SCALE 23: u64 = 0, AUX_MAXIMUM 24: u64 = 0, BIAS_TYPE 26: i32 = -1,
        IN_COUNTERS 29: u64 = 0, OUT_COUNTERS 30: u64 = 0, D_OUT_SCALE 36: u64 = 0,
        ; 15: i32 = 0, 25: i8 = 0, 27: i32 = 0, 28: i32 = 0, 31: i32 = 0, 32: i32 = 0, 33: i32 = 0, 34: i32 = 0,
        35: i32 = 0, 37: i32 = 0,
    }
    TRANSFORM transform b"LtTr" "a transform's descriptor" {
        SCALE_TYPE 0: u32 = 0, POINTER_MODE 1: u32 = 0, OP_A 2: u32 = 0, OP_B 3: u32 = 0,
    }
    PREFERENCE preference b"LtPr" "a preference" {
        ; 0: u32 = 0, 1: u64 = 0, 3: u32 = 7, 5: u32 = 256, 6: u32 = 256, 7: u32 = 256, 8: u32 = 256, 9: f32 = 0,
            12: u64 = -1,
    }
    ALGORITHM algorithm b"LtAl" "an algorithm" {
        ; 0: i32 = 0, 1: u32 = 0, 2: i32 = 1, 3: u32 = 0, 4: u32 = 0, 5: u32 = 0, 6: u32 = 0, 7: u16 = 0, 8: u16 = 0,
    }
}

const TAG_BYTES: usize = 4;

/// The memory of those that `Create` made, by address.
static CREATED: Mutex<BTreeMap<usize, Vec<u8>>> = Mutex::new(BTreeMap::new());

/// A copy of a descriptor.
pub struct Descriptor {
    kind: &'static Kind,
    bytes: Vec<u8>,
}

impl Descriptor {
    /// An attribute of a signed type or of eight bytes, extended by its sign.
    pub fn integer(&self, attribute: u32) -> i64 {
        let bytes = self.kind.find(attribute).map_or(&[][..], |place| &self.bytes[place]);
        let sign = bytes.last().map_or(0, |last| i64::from(last.cast_signed() >> 7));
        bytes.iter().rev().fold(sign, |value, &byte| value << 8 | i64::from(byte))
    }

    pub fn code(&self, attribute: u32) -> u32 {
        self.integer(attribute) as u32
    }

    pub fn address(&self, attribute: u32) -> u64 {
        self.integer(attribute) as u64
    }
}

/// Answers a query for an attribute: with no room, by its size.
pub fn answer(value: &[u8], out: Out<u8>, room: usize, written: Out<usize>) -> Result {
    written.offer(value.len());
    match room {
        0 => INVALID_VALUE.unless(!written.is_null()),
        _ if room < value.len() => Err(INVALID_VALUE),
        _ => out.put_all(value.iter().copied()).or(Err(INVALID_VALUE)),
    }
}

impl Kind {
    fn find(&self, attribute: u32) -> Option<std::ops::Range<usize>> {
        let index = self.attributes.iter().position(|&(number, ..)| number == attribute)?;
        let start = TAG_BYTES + self.attributes[..index].iter().map(|&(_, size, _)| size).sum::<usize>();
        Some(start..start + self.attributes[index].1)
    }

    /// The bytes of one that has the `given` attributes, and the defaults of the others.
    pub fn bytes(&self, given: &[(u32, i64)]) -> Vec<u8> {
        let attributes = self.attributes.iter().flat_map(|&(number, size, default)| {
            let value = given.iter().find(|given| given.0 == number).map_or(default, |given| given.1);
            value.to_le_bytes().into_iter().take(size)
        });
        self.tag.to_le_bytes().into_iter().chain(attributes).collect()
    }

    pub fn read(&'static self, opaque: Opaque) -> Result<Descriptor> {
        if opaque.as_input().cast::<u32>().get() != Ok(self.tag) {
            return Err(INVALID_VALUE.because(format_args!("cuBLASLt was given something else for {}", self.name)));
        }
        let size = TAG_BYTES + self.attributes.iter().map(|&(_, size, _)| size).sum::<usize>();
        Ok(Descriptor { kind: self, bytes: opaque.as_input().bytes(size)?.to_vec() })
    }

    fn create(&self, out: Out<usize>, given: &[(u32, i64)]) -> Result {
        // Programs copy a descriptor by the size of its type in C.
        let mut bytes = self.bytes(given);
        bytes.resize(bytes.len().next_multiple_of(64), 0);
        let address = bytes.as_mut_ptr().expose_provenance();
        out.put(address).or(Err(INVALID_VALUE))?;
        CREATED.lock().insert(address, bytes);
        Ok(())
    }

    pub fn initialize(&self, opaque: Opaque, room: usize, given: &[(u32, i64)]) -> Result {
        let bytes = self.bytes(given);
        INVALID_VALUE.unless(room >= bytes.len())?;
        opaque.put_all(bytes).or(Err(INVALID_VALUE))
    }

    fn place(&'static self, opaque: Opaque, attribute: u32) -> Result<std::ops::Range<usize>> {
        self.read(opaque)?;
        let unknown = || INVALID_VALUE.lacking(format_args!("attribute {attribute} of {} in cuBLASLt", self.name));
        self.find(attribute).ok_or_else(unknown)
    }

    fn set(&'static self, opaque: Opaque, attribute: u32, value: In<u8>, size: usize) -> Result {
        let place = self.place(opaque, attribute)?;
        INVALID_VALUE.unless(size == place.len() && !value.is_null())?;
        opaque.at(place.start).put_all(value.all(size)?)
    }

    fn get(&'static self, opaque: Opaque, attribute: u32, out: Out<u8>, room: usize, written: Out<usize>) -> Result {
        let place = self.place(opaque, attribute)?;
        INVALID_VALUE.unless(room == 0 || room == place.len())?;
        answer(&self.read(opaque)?.bytes[place], out, room, written)
    }
}

fn destroy(address: usize) -> Result {
    INVALID_VALUE.unless(address == 0 || CREATED.lock().remove(&address).is_some())
}

macro_rules! accessors {
    ($($kind:ident $set:ident $get:ident
        $($create:ident $init:ident $destroy:ident ($($arg:ident: $ty:ty => $attribute:expr),*))?;)*) => {$(
        exports! {
            $set (opaque: Opaque, attribute: u32, value: In<u8>, size: usize)
                => $kind.set(opaque, attribute, value, size);
            $get (opaque: Opaque, attribute: u32, out: Out<u8>, room: usize, written: Out<usize>)
                => $kind.get(opaque, attribute, out, room, written);
            $(
                $create (out: Out<usize>, $($arg: $ty),*) => $kind.create(out, &[$(($attribute, $arg.into())),*]);
                $init (opaque: Opaque, room: usize, $($arg: $ty),*)
                    => $kind.initialize(opaque, room, &[$(($attribute, $arg.into())),*]);
                $destroy (address: usize) => destroy(address);
            )?
        }
    )*};
}

accessors! {
    LAYOUT cublasLtMatrixLayoutSetAttribute cublasLtMatrixLayoutGetAttribute
        cublasLtMatrixLayoutCreate cublasLtMatrixLayoutInit_internal cublasLtMatrixLayoutDestroy
        (ty: u32 => layout::TYPE, rows: i64 => layout::ROWS, columns: i64 => layout::COLUMNS,
            leading: i64 => layout::LEADING);
    MATMUL cublasLtMatmulDescSetAttribute cublasLtMatmulDescGetAttribute
        cublasLtMatmulDescCreate cublasLtMatmulDescInit_internal cublasLtMatmulDescDestroy
        (compute: u32 => matmul::COMPUTE_TYPE, scale: u32 => matmul::SCALE_TYPE);
    TRANSFORM cublasLtMatrixTransformDescSetAttribute cublasLtMatrixTransformDescGetAttribute
        cublasLtMatrixTransformDescCreate cublasLtMatrixTransformDescInit_internal cublasLtMatrixTransformDescDestroy
        (scale: u32 => transform::SCALE_TYPE);
    PREFERENCE cublasLtMatmulPreferenceSetAttribute cublasLtMatmulPreferenceGetAttribute
        cublasLtMatmulPreferenceCreate cublasLtMatmulPreferenceInit_internal cublasLtMatmulPreferenceDestroy ();
    ALGORITHM cublasLtMatmulAlgoConfigSetAttribute cublasLtMatmulAlgoConfigGetAttribute;
}
