//! Reductions and scans: what their names mean, and how a subgroup works them out.

use crosswarp_ir::{
    Builder, Collective, FloatMode, FloatOp, IntOp, Meeting, OrBug, Special, Type, UnaryOp, Value, eval,
};

use crate::argument::Vector;

/// Whose values a work-item gets the combination of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    All,
    UpToItself,
    BeforeItself,
}

#[derive(Clone, Copy)]
pub enum Combiner {
    Int(IntOp),
    Float(FloatOp),
}

/// A call such as `scan_inclusive_add(value)`.
#[derive(Clone, Copy)]
pub struct Scan {
    pub extent: Extent,
    pub combiner: Combiner,
    pub value: Value,
}

impl Scan {
    pub fn parse(b: &Builder<'_>, name: &str, argument: &Vector) -> Option<Self> {
        let name = match name {
            "all" => "reduce_logical_and",
            "any" => "reduce_logical_or",
            _ => name,
        };
        let extents = [
            ("reduce_", Extent::All),
            ("scan_inclusive_", Extent::UpToItself),
            ("scan_exclusive_", Extent::BeforeItself),
        ];
        let (name, extent) =
            extents.into_iter().find_map(|(prefix, extent)| Some((name.strip_prefix(prefix)?, extent)))?;
        let value = argument.only()?;
        Some(match name.strip_prefix("logical_") {
            Some(name) if !argument.ty.is_float() => {
                Self { extent, combiner: Combiner::parse(name, argument)?, value: b.ne(value, 0) }
            }
            _ => Self { extent, combiner: Combiner::parse(name, argument)?, value },
        })
        .filter(|scan| b.ty(scan.value) != Type::I1 || scan.combiner.is_bitwise())
    }

    pub fn identity(self, b: &Builder<'_>) -> Value {
        let ty = b.ty(self.value);
        match self.combiner {
            Combiner::Int(IntOp::Mul) => b.constant(ty, 1),
            Combiner::Int(op) => b.constant(ty, eval::reduce_identity(op, ty).or_bug("a scan has an identity")),
            Combiner::Float(FloatOp::Min) => b.number(ty, f64::INFINITY),
            Combiner::Float(FloatOp::Max) => b.number(ty, f64::NEG_INFINITY),
            Combiner::Float(FloatOp::Mul) => b.number(ty, 1.0),
            Combiner::Float(_) => b.number(ty, 0.0),
        }
    }

    pub fn combine(self, b: &Builder<'_>, earlier: Value, later: Value) -> Value {
        match self.combiner {
            Combiner::Int(op) => b.int(op, earlier, later),
            Combiner::Float(op) => b.float(op, FloatMode::EXACT, &[earlier, later]),
        }
    }
}

/// A logical scan works on `i1`, and gives an `int`.
pub fn widen_truth(b: &Builder<'_>, result: Value) -> Value {
    if b.ty(result) == Type::I1 { b.resize_u(result, Type::I32) } else { result }
}

impl Combiner {
    fn parse(name: &str, argument: &Vector) -> Option<Self> {
        Some(match (name, argument.ty.is_float(), argument.signed) {
            ("add" | "mul" | "min" | "max", true, _) => Self::Float(name.parse().ok()?),
            ("add" | "mul" | "and" | "or" | "xor", false, _) => Self::Int(name.parse().ok()?),
            ("min", _, true) => Self::Int(IntOp::MinS),
            ("min", _, false) => Self::Int(IntOp::MinU),
            ("max", _, true) => Self::Int(IntOp::MaxS),
            ("max", _, false) => Self::Int(IntOp::MaxU),
            _ => return None,
        })
    }

    fn is_bitwise(self) -> bool {
        matches!(self, Self::Int(IntOp::And | IntOp::Or | IntOp::Xor))
    }
}

/// The lanes of a subgroup that take part in a scan.
#[derive(Clone, Copy)]
pub struct Lanes<'a, 'f> {
    pub b: &'a Builder<'f>,
    pub size: u32,
    /// A mask of some of the converged lanes, or `None` where the whole subgroup must be there.
    pub members: Option<Value>,
}

impl Lanes<'_, '_> {
    pub fn own(self) -> Value {
        self.b.and(self.b.special(Special::ThreadIndex), self.size - 1)
    }

    pub fn subgroup(self) -> Value {
        self.b.shr_u(self.b.special(Special::ThreadIndex), self.size.ilog2())
    }

    /// How many subgroups it takes to hold `threads`.
    pub fn subgroups_for(self, threads: Value) -> Value {
        self.b.shr_u(self.b.add(threads, self.size - 1), self.size.ilog2())
    }

    pub fn own_bit(self) -> Value {
        self.b.shl(self.b.constant(Type::I64, 1), self.b.resize_u(self.own(), Type::I64))
    }

    pub fn below(self) -> Value {
        self.b.sub(self.own_bit(), 1)
    }

    /// The highest lane in a mask, or -1.
    pub fn highest(self, mask: Value) -> Value {
        let b = self.b;
        b.sub(b.constant(Type::I32, 63), b.resize_u(b.unary(UnaryOp::LeadingZeros, mask), Type::I32))
    }

    pub fn scan(self, scan: Scan) -> Value {
        let b = self.b;
        match (scan.extent, scan.combiner) {
            (Extent::All, Combiner::Int(op)) if op != IntOp::Mul => {
                let members = self.members.unwrap_or_else(|| b.number(Type::I64, -1));
                b.collective(Collective::Reduce(op), Meeting::Converged, members, &[scan.value])[0]
            }
            _ => self.finish(scan, self.inclusive(scan)),
        }
    }

    /// Hillis and Steele's scan. Where members may have gaps, each finds its next source by pointer jumping.
    pub fn inclusive(self, scan: Scan) -> Value {
        let b = self.b;
        let (mut total, mut source) = (scan.value, self.previous());
        for step in 0..self.size.ilog2() {
            let present = b.ge_s(source, 0);
            total = b.select(present, scan.combine(b, b.shuffle(total, source), total), total);
            source = match self.members {
                Some(_) => b.select(present, b.shuffle(source, source), source),
                None => b.sub(self.own(), 2 << step),
            };
        }
        total
    }

    /// Turns the inclusive scan into the one that was asked for.
    pub fn finish(self, scan: Scan, inclusive: Value) -> Value {
        let b = self.b;
        match scan.extent {
            Extent::UpToItself => inclusive,
            Extent::All => b.shuffle(inclusive, self.highest(self.members.unwrap_or_else(|| b.ballot(true)))),
            Extent::BeforeItself => {
                let previous = self.previous();
                b.select(b.ge_s(previous, 0), b.shuffle(inclusive, previous), scan.identity(b))
            }
        }
    }

    /// The member before this one, or -1.
    fn previous(self) -> Value {
        self.members
            .map_or_else(|| self.b.sub(self.own(), 1), |members| self.highest(self.b.and(members, self.below())))
    }
}
