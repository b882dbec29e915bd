//! The operations of LLVM that we use. Each displays as LLVM spells it.

use crosswarp_ir::IntOp;
use strum::Display;

pub use self::{Binary::*, Cast::*, FloatPredicate::*, IntPredicate::*, Intrinsic::*};

#[derive(Clone, Copy, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Binary {
    Add,
    #[strum(to_string = "add nuw")]
    AddNoWrap,
    Sub,
    Mul,
    SDiv,
    UDiv,
    And,
    Or,
    Xor,
    Shl,
    AShr,
    LShr,
    FAdd,
    FSub,
    FMul,
    FDiv,
    // To LLVM, these four are intrinsics.
    SMin,
    UMin,
    SMax,
    UMax,
}

impl Binary {
    /// The operation that `op` is, or is built around.
    pub fn of(op: IntOp) -> Self {
        match op {
            IntOp::Add => Add,
            IntOp::Sub => Sub,
            IntOp::Mul | IntOp::MulHighS | IntOp::MulHighU => Mul,
            IntOp::DivS | IntOp::RemS => SDiv,
            IntOp::DivU | IntOp::RemU => UDiv,
            IntOp::And => And,
            IntOp::Or => Or,
            IntOp::Xor => Xor,
            IntOp::Shl => Shl,
            IntOp::ShrS => AShr,
            IntOp::ShrU => LShr,
            IntOp::MinS => SMin,
            IntOp::MinU => UMin,
            IntOp::MaxS => SMax,
            IntOp::MaxU => UMax,
        }
    }
}

#[derive(Clone, Copy, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    Bitcast,
    FpExt,
    FpTrunc,
    SiToFp,
    UiToFp,
    FpToSi,
    FpToUi,
    IntToPtr,
    PtrToInt,
}

#[derive(Clone, Copy, Display)]
#[strum(serialize_all = "lowercase")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Uge,
    Slt,
    Sle,
    Sge,
}

#[derive(Clone, Copy, Display)]
#[strum(serialize_all = "lowercase")]
pub enum FloatPredicate {
    Oeq,
    One,
    Olt,
    Ole,
    Ogt,
    Oge,
    Ord,
    Uno,
}

/// Without the `llvm.` in front, and the types behind. An underscore stands for a dot.
#[derive(Clone, Copy, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Intrinsic {
    #[strum(to_string = "{0}")]
    Extreme(Binary),
    #[strum(to_string = "vector_reduce_{0}")]
    Reduce(Binary),
    Ctlz,
    Cttz,
    Ctpop,
    Bitreverse,
    Fshr,
    UsubSat,
    SaddSat,
    Fma,
    Sqrt,
    Fabs,
    Nearbyint,
    #[strum(to_string = "trunc")]
    RoundToZero,
    Floor,
    Ceil,
    ArithmeticFence,
    MaskedLoad,
    MaskedStore,
    MaskedGather,
    Memset,
    Prefetch,
    #[strum(to_string = "x86_avx512_vpermi2var_d_512")]
    Permute,
    #[strum(to_string = "x86_avx512_mask_range_ps_512")]
    RangeOfFloats,
    #[strum(to_string = "x86_avx512_mask_range_pd_512")]
    RangeOfDoubles,
}
