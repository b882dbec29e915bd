//! The MODE register. Its value is known at every instruction: code that runs in two modes is lifted twice.

use crosswarp_ir::{FloatMode, Rounding, Type};

use crate::Refusal;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mode {
    register: u32,
    indexed: u8,
}

impl Mode {
    /// What compilers choose unless told otherwise.
    pub const USUAL: Self = Self { register: 0x3f0, indexed: 0 };

    pub fn from_register(register: u32) -> Result<Self, Refusal> {
        if register >> 10 != 0 {
            Err("of the MODE register, only rounding, denormals, DX10 clamping and IEEE mode are supported".into())
        } else if [4, 6].iter().any(|shift| matches!(register >> shift & 3, 1 | 2)) {
            Err("flushing the denormals of only operands, or of only results, is not supported".into())
        } else {
            Ok(Self { register, indexed: 0 })
        }
    }

    pub const fn register(self) -> u32 {
        self.register
    }

    /// The operands that `s_set_gpr_idx_on` has made relative to `m0`: a bit for each source, then the destination.
    pub const fn indexed(self) -> u8 {
        self.indexed
    }

    pub const fn with_indexed(self, indexed: u8) -> Self {
        Self { indexed, ..self }
    }

    pub const fn float(self, ty: Type) -> FloatMode {
        let fields = if let Type::F32 = ty { self.register } else { self.register >> 2 };
        let rounding = [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::Zero][fields as usize & 3];
        FloatMode { rounding, flush: fields >> 4 & 3 == 0, fusable: false }
    }

    pub const fn clamps_nan_to_zero(self) -> bool {
        self.register >> 8 & 1 == 1
    }

    pub const fn is_ieee(self) -> bool {
        self.register >> 9 & 1 == 1
    }
}
