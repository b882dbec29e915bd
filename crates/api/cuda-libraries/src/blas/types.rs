//! The combinations of types that a product may have.

use crosswarp_api::abi::Result;

use super::call::Call;
use super::number::Type::{self, BF16, C32, C64, CI8, F16, F32, F64, I8, I32};

#[derive(Clone, Copy)]
pub struct Types {
    /// Of A and B.
    pub input: Type,
    pub output: Type,
    /// Of alpha and beta.
    pub scale: Type,
    /// Of the sums. We compute those of halves in `f32`.
    pub sum: Type,
}

impl Types {
    pub const fn of(ty: Type) -> Self {
        Self { input: ty, output: ty, scale: ty, sum: ty }
    }
}

impl Call {
    pub fn allow_types(&self, are_allowed: bool) -> Result {
        if are_allowed { Ok(()) } else { Err(self.unsupported("this combination of types")) }
    }

    /// The real type that a `cublasComputeType_t` asks for at least. Programs for cuBLAS 10 pass a `cudaDataType`.
    pub fn precision(&self, compute: u32) -> Result<Type> {
        match compute {
            64 | 65 | 2 => Ok(F16),
            68 | 69 | 74 | 75 | 77 | 78 | 0 | 4 => Ok(F32),
            70 | 71 | 79 | 1 | 5 => Ok(F64),
            72 | 73 | 10 => Ok(I32),
            _ => Err(self.unsupported(format_args!("compute type {compute}"))),
        }
    }

    /// From the `cudaDataType` of A, B and C.
    pub fn types(&self, [a, b, c]: [u32; 3], precision: Type) -> Result<Types> {
        let (input, output) = (self.data_type(a)?, self.data_type(c)?);
        let is_known = matches!(
            (precision, input, output),
            (F16 | F32, F16, F16)
                | (F32, BF16, BF16)
                | (F32, F16 | BF16 | F32 | I8, F32)
                | (F32, C32 | CI8, C32)
                | (F64, F64, F64)
                | (F64, C64, C64)
                | (I32, I8, I32)
        );
        self.allow_types(is_known && a == b)?;
        let sum = if output.is_complex() { output } else { precision };
        Ok(Types { input, output, scale: sum, sum })
    }
}
