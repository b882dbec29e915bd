//! Pointers: their spaces, their null values, and arithmetic on them.

use crosswarp_ir::{Space, Type, Value, Values};

use super::integer::Int;
use super::operation::{compare_ints, same_types};
use super::{Lowering, Result, invalid, mistyped, unsupported};
use crate::ast::{Cast, Expr, IntPredicate, Operand, Operation};
use crate::target::Family;
use crate::types::{Scalar, Ty, TypeData};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn space(&self, number: u32) -> Result<Space> {
        let space = self.unit.target.space(number);
        space.map_or_else(|| unsupported(format!("address space {number} is not supported")), Ok)
    }

    /// The space that a pointer of this type leads to.
    pub(super) fn space_of(&self, ty: Ty) -> Result<Space> {
        let Some(Scalar::Pointer(number)) = self.unit.types.scalar(ty) else { return invalid("expected a pointer") };
        self.space(number)
    }

    pub(super) fn generic_pointer(&mut self, pointer: &Operand<'m>) -> Result<Value> {
        let (space, address) = (self.space_of(pointer.ty)?, self.operand(pointer)?[0]);
        self.change_space(address, space, Space::Generic)
    }

    /// Turns a shared or private address into the pointer that the program sees, or back.
    pub(super) fn toggle_bias(&self, address: Value) -> Value {
        match (self.b.ty(address), self.unit.target.narrow_bias()) {
            (Type::I64, _) | (_, 0) => address,
            (_, bias) => self.b.xor(address, bias),
        }
    }

    /// CUDA's conversions between spaces know nothing of null pointers.
    fn keeps_nulls(&self) -> bool {
        self.unit.target.family != Family::Nvptx || self.unit.target.null_is_zero
    }

    /// A pointer that is made generic is not tested for null, since that would hide its space from the passes.
    /// See [`Lowering::with_one_null`].
    pub(super) fn change_space(&self, address: Value, from: Space, to: Space) -> Result<Value> {
        let (b, null) = (self.b, self.unit.target.narrow_null());
        Ok(match (from.address_type(), to.address_type()) {
            _ if from == to => address,
            (Type::I64, Type::I64) => address,
            (Type::I64, _) if self.keeps_nulls() => b.select(b.ne(address, 0), b.resize_u(address, Type::I32), null),
            (Type::I64, _) => b.resize_u(address, Type::I32),
            _ if to == Space::Generic && b.bits_of(address) == Some(null.into()) => b.constant(Type::I64, 0),
            _ if to == Space::Generic => b.to_generic(from, address),
            _ => return unsupported(format!("a pointer to {from} memory cannot become one to {to} memory")),
        })
    }

    /// Makes 0 of a generic pointer that was a null pointer to shared or private memory.
    pub(super) fn with_one_null(&self, space: u32, pointer: Value) -> Value {
        let (b, target) = (self.b, &self.unit.target);
        if !self.keeps_nulls() || target.space(space) != Some(Space::Generic) {
            return pointer;
        }
        let differs = |space: Space| b.ne(pointer, space.window() + u64::from(target.narrow_null()));
        b.select(b.and(differs(Space::Shared), differs(Space::Private)), pointer, 0)
    }

    pub(super) fn compare_pointers(
        &mut self,
        predicate: IntPredicate,
        space: u32,
        operands: &[Operand<'m>; 2],
    ) -> Result<Values> {
        same_types(&operands.each_ref())?;
        self.space(space)?;
        let tests_null = operands.iter().any(|operand| matches!(operand.expr, Expr::Zero));
        let (left, right) = (self.operand(&operands[0])?, self.operand(&operands[1])?);
        let int = |pointer| Int::of(self.b, if tests_null { self.with_one_null(space, pointer) } else { pointer });
        Ok(left.iter().zip(right).map(|(&x, y)| compare_ints(predicate, &int(x), &int(y))).collect())
    }

    pub(super) fn element_pointer(
        &mut self,
        element: Ty,
        base: &Operand<'m>,
        indices: &[Operand<'m>],
    ) -> Result<Values> {
        let (Scalar::Pointer(space), _) = self.lanes(base.ty)? else { return mistyped() };
        self.space(space)?;
        let (b, bases) = (self.b, self.operand(base)?);
        let indices: Vec<_> = indices.iter().map(|index| self.ints(index)).collect::<Result<_>>()?;
        // Among vectors, a scalar serves every lane.
        let count = indices.iter().map(Vec::len).fold(bases.len(), usize::max);
        let address = |lane: usize| {
            let mut address = bases[lane % bases.len()];
            let (mut within, mut fixed) = (None, 0u64);
            for index in &indices {
                let index = index[lane % index.len()].resize_s(b.ty(address).bits()).value();
                let (part, step) = self.step(element, within, b.bits_of(index))?;
                match (step, b.bits_of(index)) {
                    (Step::Offset(offset), _) => fixed = fixed.wrapping_add(offset),
                    (Step::Stride(stride), Some(index)) => fixed = fixed.wrapping_add(index.wrapping_mul(stride)),
                    (Step::Stride(1), None) => address = b.add(address, index),
                    (Step::Stride(stride), None) => address = b.add(address, b.mul(index, stride)),
                }
                within = Some(part);
            }
            Ok(if fixed == 0 { address } else { b.add(address, fixed) })
        };
        (0..count).map(address).collect()
    }

    /// The type that an index of `getelementptr` leads to. The first index is within nothing.
    fn step(&self, element: Ty, within: Option<Ty>, index: Option<u64>) -> Result<(Ty, Step)> {
        let types = &self.unit.types;
        let repeated = |part: Ty| Ok((part, Step::Stride(self.layout(part)?.size)));
        let Some(within) = within else { return repeated(element) };
        match *types.data(within) {
            TypeData::Array(_, part) | TypeData::Vector(_, part) => repeated(part),
            _ => match index.and_then(|index| types.part(within, index)) {
                Some((part, offset, _)) => Ok((part, Step::Offset(offset))),
                None => invalid("an index names no part of the type"),
            },
        }
    }

    /// What a pointer probably points to.
    pub(super) fn pointee(&self, pointer: &Operand<'m>) -> Option<Ty> {
        match &pointer.expr {
            Expr::Local(name) => self.frame.pointees[*name],
            Expr::Symbol(sym) if let crate::ast::Item::Variable(variable) = &self.unit.symbols[*sym].item => {
                Some(variable.ty)
            }
            Expr::Operation(operation) => self.pointee_of(operation),
            _ => None,
        }
    }

    pub(super) fn pointee_of(&self, operation: &Operation<'m>) -> Option<Ty> {
        match operation {
            Operation::Alloca { ty, .. } => Some(*ty),
            Operation::Cast(Cast::BitCast | Cast::AddrSpaceCast, pointer, _) => self.pointee(pointer),
            Operation::ElementPointer { element, indices, .. } => indices.iter().try_fold(None, |within, index| {
                self.step(*element, within, index.literal().map(i64::cast_unsigned)).ok().map(|(part, _)| Some(part))
            })?,
            _ => None,
        }
    }
}

enum Step {
    /// The index counts elements of this size.
    Stride(u64),
    /// The index names a field at this offset.
    Offset(u64),
}
