//! The values of operands.

use crosswarp_ir::mangling::as_written;
use crosswarp_ir::{self as ir, Op, Type, Value, Values};

use super::in_place::is_among;
use super::integer::Int;
use super::{Lowering, Result, invalid, mistyped, one, unsupported};
use crate::ast::{Expr, Item, Operand, Sym};
use crate::types::{MAX_NESTING, Scalar, Ty};

impl<'a, 'm> Lowering<'a, 'm> {
    /// The leaves of an operand, which have the types that are written before it.
    pub(super) fn operand(&mut self, operand: &Operand<'m>) -> Result<Values> {
        let (b, ty) = (self.b, operand.ty);
        self.check_size()?;
        let leaves = match self.unit.types.scalar(ty) {
            Some(Scalar::Pointer(_)) if is_among(operand, &self.frame.in_place) => &[Type::I64],
            _ => self.cx.leaves(ty)?,
        };
        let values = match (&operand.expr, self.unit.types.scalar(ty)) {
            (&Expr::Local(name), _) => self.local(name)?,
            (&Expr::Symbol(sym), Some(Scalar::Pointer(_))) => one(self.symbol_address(sym)?),
            (Expr::Int(digits), Some(Scalar::Int(bits))) => Int::parse(b, bits, digits).limbs,
            (&Expr::Float(bits), Some(Scalar::Float(ty))) => one(b.constant(ty, bits)),
            (Expr::Zero, _) => self.zero(ty)?,
            (Expr::Undefined, _) => leaves.iter().map(|&ty| b.uninit(ty)).collect(),
            (Expr::Bytes(bytes), None) => bytes.iter().map(|&byte| b.constant(Type::I8, byte.into())).collect(),
            (Expr::Aggregate(parts), None) => self.operands(parts)?.into_iter().flatten().collect(),
            (Expr::Splat(element), None) => self.operand(element)?.into_iter().cycle().take(leaves.len()).collect(),
            (Expr::Operation(operation), _) => self.operation(operation)?,
            (Expr::Unsupported(what), _) => return unsupported(format!("`{what}` is not supported")),
            _ => return invalid("the constant does not have the type written before it"),
        };
        match operand.expr {
            _ if self.have_types(&values, leaves) => Ok(values),
            Expr::Local(name) => {
                invalid(format!("`%{}` does not have the type written before it", self.local_name(name)))
            }
            _ => invalid("the constant does not have the type written before it"),
        }
    }

    pub(super) fn operands<'o>(&mut self, operands: impl IntoIterator<Item = &'o Operand<'m>>) -> Result<Vec<Values>>
    where
        'm: 'o,
    {
        operands.into_iter().map(|operand| self.operand(operand)).collect()
    }

    pub(super) fn have_types(&self, values: &[Value], types: &[Type]) -> bool {
        values.iter().map(|&value| self.b.ty(value)).eq(types.iter().copied())
    }

    /// An operand that is one value of this type.
    pub(super) fn scalar(&mut self, operand: &Operand<'m>, ty: Type) -> Result<Value> {
        let values = self.operand(operand)?;
        if self.have_types(&values, &[ty]) { Ok(values[0]) } else { mistyped() }
    }

    pub(super) fn int(&mut self, operand: &Operand<'m>) -> Result<Int<'a>> {
        let Some(Scalar::Int(bits)) = self.unit.types.scalar(operand.ty) else { return mistyped() };
        Ok(Int { b: self.b, bits, limbs: self.operand(operand)? })
    }

    /// The elements of a vector of integers, or the one integer.
    pub(super) fn ints(&mut self, operand: &Operand<'m>) -> Result<Vec<Int<'a>>> {
        let (Scalar::Int(bits), _) = self.lanes(operand.ty)? else { return mistyped() };
        let (b, values) = (self.b, self.operand(operand)?);
        Ok(values.chunks(bits.div_ceil(64) as usize).map(|limbs| Int { b, bits, limbs: limbs.into() }).collect())
    }

    /// The elements of a vector of floats, or the one float.
    pub(super) fn floats(&mut self, operand: &Operand<'m>) -> Result<Values> {
        let (Scalar::Float(_), _) = self.lanes(operand.ty)? else { return mistyped() };
        self.operand(operand)
    }

    /// The leaves of each element of a vector, or of the one scalar.
    pub(super) fn elements(&mut self, operand: &Operand<'m>) -> Result<Vec<Values>> {
        let (_, count) = self.lanes(operand.ty)?;
        let values = self.operand(operand)?;
        Ok(values.chunks(values.len() / count).map(Values::from).collect())
    }

    /// The value that has no bit set in memory.
    fn zero(&self, ty: Ty) -> Result<Values> {
        match self.unit.types.scalar(ty) {
            Some(scalar) => {
                let zero = Int::of(self.b, self.b.constant(Type::I64, 0));
                self.decode(scalar, &zero.resize_u(scalar.bits(&self.unit.target)))
            }
            None => {
                let parts: Result<Vec<_>> = self.unit.types.parts(ty).map(|(part, _)| self.zero(part)).collect();
                Ok(parts?.into_iter().flatten().collect())
            }
        }
    }

    /// The symbol that an alias stands for.
    pub(super) fn resolve(&self, mut sym: Sym) -> Sym {
        for _ in 0..MAX_NESTING {
            let Item::Alias(aliasee) = &self.unit.symbols[sym].item else { break };
            let Some(next) = super::call::named_symbol(aliasee) else { break };
            sym = next;
        }
        sym
    }

    fn symbol_address(&mut self, sym: Sym) -> Result<Value> {
        let (b, sym) = (self.b, self.resolve(sym));
        if self.cx.dpu.is_some() {
            return self.dpu_address(sym);
        }
        let symbol = &self.unit.symbols[sym];
        match (self.cx.addresses[sym], &symbol.item) {
            (Some(ir::Symbol::Global(global)), Item::Variable(variable)) => {
                let space = self.cx.module.globals[global].storage.space();
                let address = b.pure(Op::GlobalAddress(global), &[], space.address_type());
                self.change_space(address, space, self.space(variable.space)?)
            }
            (Some(ir::Symbol::Function(func)), _) => Ok(b.pure(Op::FunctionAddress(func), &[], Type::I64)),
            (_, Item::Variable(variable)) if variable.weak => Ok(b.constant(Type::I64, 0)),
            // It fills the gaps in C++'s tables of virtual functions. A call of the null address faults.
            _ if symbol.name == "__cxa_pure_virtual" => Ok(b.constant(Type::I64, 0)),
            (_, Item::Variable(variable)) if variable.initializer.is_some() => {
                self.layout(variable.ty)?;
                unsupported(format!("a variable cannot lie in address space {}", variable.space))
            }
            (_, Item::Alias(_)) => unsupported("an alias must name a function or a whole variable"),
            _ => unsupported(format!("`{}` is declared but not defined", as_written(&symbol.name))),
        }
    }
}
