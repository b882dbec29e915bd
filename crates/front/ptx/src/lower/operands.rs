//! Reading and writing operands.

use crosswarp_ir::{Convert, Mark, Op, OrBug, Rounding, Type, Value, Values, Var, View, eval};

use super::{Binding, Instr, Register, coerce, special};
use crate::error::{Outcome, Problem, invalid};
use crate::syntax::{Number, Operand};
use crate::types::Ty;

/// The bits of a literal that stands for a `ty`.
pub fn number_bits(number: Number, ty: Type) -> Outcome<u64> {
    let float = match ty {
        Type::I16 => Type::F16,
        Type::I32 => Type::F32,
        Type::I64 => Type::F64,
        _ => ty,
    };
    let rounded = |value| eval::from_f64(float, Rounding::Nearest, value);
    Ok(match number {
        Number::Signed(value) if matches!(ty, Type::F32 | Type::F64) => rounded(value as f64),
        Number::Unsigned(value) if matches!(ty, Type::F32 | Type::F64) => rounded(value as f64),
        _ if let (Some(bits), Type::I1) = (number.integer(), ty) => (bits != 0).into(),
        _ if let Some(bits) = number.integer() => bits,
        Number::Single(bits) if float == Type::F32 => bits.into(),
        Number::Double(value) if float == Type::F64 => value.to_bits(),
        Number::Single(bits) if float.is_float() => rounded(f32::from_bits(bits).into()),
        Number::Double(value) if float.is_float() => rounded(value),
        _ => return invalid("a float cannot stand here"),
    })
}

/// How a register's width must compare with that of the instruction's type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Exact,
    /// Loads, stores and conversions take a narrow value in a wide register.
    Wider,
}

impl Instr<'_, '_> {
    pub fn read(&self, operand: &Operand<'_>, ty: Type) -> Outcome<Value> {
        self.read_fitting(operand, ty, Fit::Exact)
    }

    /// Reads the low bits of a register that may be wider.
    pub fn read_low(&self, operand: &Operand<'_>, ty: Type) -> Outcome<Value> {
        self.read_fitting(operand, ty, Fit::Wider)
    }

    pub fn read_all<const N: usize>(&self, operands: [&Operand<'_>; N], ty: Type) -> Outcome<[Value; N]> {
        let mut values = [self.b.uninit(ty); N];
        for (value, operand) in values.iter_mut().zip(operands) {
            *value = self.read(operand, ty)?;
        }
        Ok(values)
    }

    pub fn constant(&self, operand: &Operand<'_>) -> Outcome<u64> {
        self.b.bits_of(self.read(operand, Type::I32)?).map_or_else(|| invalid("expected a constant"), Ok)
    }

    fn read_fitting(&self, operand: &Operand<'_>, ty: Type, fit: Fit) -> Outcome<Value> {
        let b = self.b;
        match *operand {
            Operand::Number(number) => Ok(b.constant(ty, number_bits(number, ty)?)),
            Operand::Not(ref inner) if ty == Type::I1 => Ok(b.not(self.read(inner, ty)?)),
            Operand::Vector(ref only) if only.len() == 1 => self.read_fitting(&only[0], ty, fit),
            Operand::Name(name, selector) => match self.lookup(name)? {
                Some(Binding::Register(register)) => {
                    let var = self.fitting(name, &register, selector, ty, fit)?;
                    // Compilers copy sums that are still under way, and the assembler removes the copies.
                    if let Some(number) = self.locals.accumulators.number_of(name)
                        && !matches!(self.syntax.words[0], "mov" | "wgmma")
                    {
                        b.emit(Op::Mark(Mark::Uses), &[b.number(Type::I32, number), self.predicate()], &[]);
                    }
                    Ok(self.retype(b.get(var), ty))
                }
                Some(_) if selector.is_none() => self.address_as(operand, ty),
                None if let Some(value) = special::read_reserved(b, &mut self.module(), name) => {
                    Ok(coerce(b, value, ty))
                }
                _ => Ok(coerce(b, special::read(b, name, selector)?, ty)),
            },
            Operand::Offset(..) | Operand::Element(..) => self.address_as(operand, ty),
            _ => invalid("expected a register or a number"),
        }
    }

    fn address_as(&self, operand: &Operand<'_>, ty: Type) -> Outcome<Value> {
        let address = self.address_of(operand)?;
        if self.b.ty(address).bits() > ty.bits() {
            return self.shorten(operand, address, ty);
        }
        Ok(coerce(self.b, address, ty))
    }

    /// As [`coerce`], but sees through a bitcast: compilers keep floats in untyped registers.
    fn retype(&self, value: Value, ty: Type) -> Value {
        let cast_from = match self.b.function().view(value) {
            Some(View::Convert(Convert::Bitcast, source)) if self.b.ty(value) != ty => source,
            _ => value,
        };
        coerce(self.b, cast_from, ty)
    }

    /// The variable of a scalar register or a vector's element, if it can hold a `ty`.
    fn fitting(&self, name: &str, register: &Register, selector: Option<&str>, ty: Type, fit: Fit) -> Outcome<Var> {
        let index = match (selector, register.0.len()) {
            (None, 1) | (Some("x" | "r"), 2..) => 0,
            (Some("y" | "g"), 2..) => 1,
            (Some("z" | "b"), 4..) => 2,
            (Some("w" | "a"), 4..) => 3,
            (None, _) => return invalid(format!("`{name}` is not a scalar register")),
            (Some(selector), _) => return invalid(format!("`{name}` has no element `.{selector}`")),
        };
        self.check_width(name, register.0[index], ty, fit)
    }

    fn check_width(&self, name: &str, var: Var, ty: Type, fit: Fit) -> Outcome<Var> {
        let held = self.b.function().vars[var];
        let describe = |ty: Type| if ty == Type::I1 { "a predicate".into() } else { format!("{} bits", ty.bits()) };
        if held.bits() == ty.bits() || (fit == Fit::Wider && held.bits() > ty.bits()) {
            Ok(var)
        } else {
            invalid(format!("`{name}` holds {}, but the instruction calls for {}", describe(held), describe(ty)))
        }
    }

    /// The type of a scalar register.
    pub fn register_type(&self, operand: &Operand<'_>) -> Option<Type> {
        let Operand::Name(name, _) = operand else { return None };
        let Ok(Binding::Register(register)) = self.binding(name) else { return None };
        register.0.first().map(|&var| self.b.function().vars[var])
    }

    fn register(&self, name: &str) -> Outcome<Register> {
        match self.binding(name)? {
            Binding::Register(register) => Ok(register),
            _ => invalid(format!("`{name}` is not a register")),
        }
    }

    pub fn write(&self, operand: &Operand<'_>, value: Value) -> Outcome {
        self.write_fitting(operand, value, false, Fit::Exact)
    }

    /// Writes a register that may be wider, extending the value as `ty` says.
    pub fn write_extended(&self, operand: &Operand<'_>, value: Value, ty: Ty) -> Outcome {
        self.write_fitting(operand, value, ty.is_signed(), Fit::Wider)
    }

    /// Writes `d`, or both of `d|p`.
    pub fn write_with(&self, operand: &Operand<'_>, value: Value, second: impl FnOnce() -> Value) -> Outcome {
        let Operand::Pair(pair) = operand else { return self.write(operand, value) };
        self.write(&pair[0], value)?;
        self.write(&pair[1], second())
    }

    fn write_fitting(&self, operand: &Operand<'_>, value: Value, signed: bool, fit: Fit) -> Outcome {
        match *operand {
            Operand::Sink => {}
            Operand::Vector(ref only) if only.len() == 1 => self.write_fitting(&only[0], value, signed, fit)?,
            Operand::Name(name, selector) => {
                let var = self.fitting(name, &self.register(name)?, selector, self.b.ty(value), fit)?;
                self.assign_extended(var, value, signed);
            }
            _ => return invalid("the destination must be a register"),
        }
        Ok(())
    }

    fn assign_extended(&self, var: Var, value: Value, signed: bool) {
        let held = self.b.function().vars[var];
        let value = if signed { self.b.resize_s(value, held.as_int()) } else { value };
        self.assign(var, self.retype(value, held));
    }

    /// Sets a variable where the guard holds.
    pub fn assign(&self, var: Var, value: Value) {
        let b = self.b;
        b.set(var, self.guard.map_or(value, |guard| b.select(guard, value, b.get(var))));
    }

    /// The variables of a register with `count` of them, each at least as wide as `ty`.
    fn whole_vector(&self, operand: &Operand<'_>, ty: Type, count: usize) -> Outcome<Vec<Var>> {
        let mismatch = || Problem::Invalid(format!("expected a vector of {count} elements"));
        let Operand::Name(name, None) = operand else { return Err(mismatch()) };
        let register = Some(self.register(name)?).filter(|register| register.0.len() == count).ok_or_else(mismatch)?;
        register.0.iter().map(|&var| self.check_width(name, var, ty, Fit::Wider)).collect()
    }

    /// Reads `count` elements, whose registers may be wider.
    pub fn read_vector(&self, operand: &Operand<'_>, ty: Type, count: usize) -> Outcome<Values> {
        match operand {
            Operand::Vector(items) if items.len() == count => {
                let read = |item: &Operand<'_>| match item {
                    Operand::Sink => Ok(self.b.uninit(ty)),
                    _ => self.read_low(item, ty),
                };
                items.iter().map(read).collect()
            }
            _ if count == 1 => Ok([self.read_low(operand, ty)?].into_iter().collect()),
            _ => {
                let vars = self.whole_vector(operand, ty, count)?;
                Ok(vars.into_iter().map(|var| self.retype(self.b.get(var), ty)).collect())
            }
        }
    }

    /// Writes elements to registers that may be wider, extending them as `ty` says.
    pub fn write_vector(&self, operand: &Operand<'_>, values: &[Value], ty: Ty) -> Outcome {
        match (operand, values) {
            (Operand::Vector(items), _) if items.len() == values.len() => {
                items.iter().zip(values).try_for_each(|(item, &value)| self.write_extended(item, value, ty))
            }
            (_, &[value]) => self.write_extended(operand, value, ty),
            _ => {
                let element = values.first().map_or(ty.held_as(), |&value| self.b.ty(value));
                let vars = self.whole_vector(operand, element, values.len())?;
                vars.into_iter().zip(values).for_each(|(var, &value)| self.assign_extended(var, value, ty.is_signed()));
                Ok(())
            }
        }
    }

    /// How many elements an operand has.
    pub fn length(&self, operand: &Operand<'_>) -> usize {
        match operand {
            Operand::Vector(items) => items.len(),
            Operand::Name(name, None) if let Ok(register) = self.register(name) => register.0.len(),
            _ => 1,
        }
    }

    /// The lanes of a packed operand, lowest first; or the operand itself.
    pub fn read_lanes(&self, operand: &Operand<'_>, ty: Ty) -> Outcome<Values> {
        Ok(self.split(self.read(operand, ty.held_as())?, ty.element()))
    }

    /// Writes `compute` of the sources to `d`, lane by lane if the type is packed.
    pub fn lanewise(
        &self,
        ty: Ty,
        d: &Operand<'_>,
        sources: &[Operand<'_>],
        compute: impl Fn(&[Value]) -> Value,
    ) -> Outcome {
        let sources = sources.iter().map(|source| self.read_lanes(source, ty)).collect::<Outcome<Vec<_>>>()?;
        let lane = |lane: usize| compute(&sources.iter().map(|lanes| lanes[lane]).collect::<Values>());
        self.write(d, self.join(&(0..ty.lanes()).map(lane).collect::<Values>()))
    }

    /// [`Instr::lanewise`] for an instruction whose operands are a destination and `N` sources.
    pub fn map_lanes<const N: usize>(&self, ty: Ty, compute: impl Fn([Value; N]) -> Value) -> Outcome {
        let ([d], sources) = self.operands_and(N)?;
        self.lanewise(ty, d, sources, |lane| compute(std::array::from_fn(|index| lane[index])))
    }

    /// Cuts a value into pieces of `ty`, lowest first.
    pub fn split(&self, value: Value, ty: Type) -> Values {
        let b = self.b;
        let piece = |shift| self.retype(if shift == 0 { value } else { b.shr_u(b.as_int(value), shift) }, ty);
        (0..b.ty(value).bits()).step_by(ty.bits() as usize).map(piece).collect()
    }

    /// Packs one, two, four or eight pieces of one type, lowest first, into at most 64 bits.
    pub fn join(&self, pieces: &[Value]) -> Value {
        let (b, first) = (self.b, pieces[0]);
        if pieces.len() == 1 {
            return first;
        }
        let bits = b.ty(first).bits();
        let ty = Type::int(bits * pieces.len() as u32).or_bug("the pieces make no integer type");
        let place = |whole, (index, &piece)| b.or(whole, b.shl(self.retype(piece, ty), index * bits));
        (1_u32..).zip(&pieces[1..]).fold(self.retype(first, ty), place)
    }
}
