//! The generic intrinsics that touch memory.

use crosswarp_ir::{Order, Type, Values};

use crate::ast::Operand;
use crate::lower::call::Builtin;
use crate::lower::memory::Location;
use crate::lower::{Lowering, Result, mistyped, one};
use crate::types::{Scalar, TypeData};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn memory_intrinsic(&mut self, name: &str, call: &Builtin<'m>) -> Result<Values> {
        let b = self.b;
        match name {
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => self.transfer(name, call)?,
            "stacksave" => {
                let mark = b.get(self.stack_mark());
                return Ok(call.results.iter().map(|&ty| b.resize_u(mark, ty.as_int())).collect());
            }
            "stackrestore" => {
                let [mark] = call.operands()?;
                self.space_of(mark.ty)?;
                let mark = b.resize_u(self.operand(mark)?[0], Type::I32);
                b.set(self.stack_mark(), mark);
            }
            "ptrmask" => {
                let [pointer, mask] = call.operands()?;
                self.space_of(pointer.ty)?;
                let (address, mask) = (self.operand(pointer)?[0], self.int(mask)?);
                return Ok(one(b.and(address, mask.resize_s(b.ty(address).bits()).value())));
            }
            "masked.load" | "masked.gather" => return self.masked_access(true, call),
            "masked.store" | "masked.scatter" => return self.masked_access(false, call),
            _ => return self.integer_intrinsic(name, call),
        }
        Ok(Values::new())
    }

    pub(super) fn transfer(&mut self, name: &str, call: &Builtin<'m>) -> Result<()> {
        let [to, from, bytes] = call.operands()?;
        let bytes = self.int(bytes)?.resize_u(64).value();
        // Before release 7, an alignment for both pointers comes before the last argument.
        let shared_align = if call.arguments.len() == 5 { u32::try_from(call.literal(3)?).ok() } else { None };
        let volatile = call.arguments.len() > 3 && call.literal(call.arguments.len() - 1)? != 0;
        let hint = self.pointee(to).or_else(|| self.pointee(from));
        let mut location = |index: usize| {
            let argument = &call.arguments[index];
            let align = argument.align.or(shared_align).filter(|align| align.is_power_of_two());
            let location = self.pointed_at(&argument.operand, align.unwrap_or(1))?;
            Ok(if volatile { Location { order: Order::Volatile, ..location } } else { location })
        };
        let to = location(0)?;
        if name.starts_with("memset") {
            let byte = self.int(from)?.resize_u(8).value();
            self.fill(to, byte, bytes, hint);
            return Ok(());
        }
        let from = location(1)?;
        match name {
            "memmove" => self.copy_overlapping(to, from, bytes, hint),
            _ => self.copy(to, from, bytes, hint),
        }
        Ok(())
    }

    /// The arguments are any values to store, the pointers, an alignment until release 22, the mask, and what a load
    /// gives where that is false.
    fn masked_access(&mut self, loads: bool, call: &Builtin<'m>) -> Result<Values> {
        let at = usize::from(!loads);
        let aligned = usize::from(call.arguments.len() == 4);
        let operand = |index: usize| call.arguments.get(index).map_or_else(mistyped, |argument| Ok(&argument.operand));
        let (pointers, mask): (&Operand<'m>, _) = (operand(at)?, operand(at + aligned + 1)?);
        let data = operand(if loads { aligned + 2 } else { 0 })?;
        let align = if aligned == 1 { u32::try_from(call.literal(at + 1)?).ok() } else { call.arguments[at].align };
        let (&TypeData::Vector(count, element), (Scalar::Pointer(space), _)) =
            (self.unit.types.data(data.ty), self.lanes(pointers.ty)?)
        else {
            return mistyped();
        };
        if self.lanes(mask.ty)? != (Scalar::Int(1), count as usize) {
            return mistyped();
        }
        let (space, size) = (self.space(space)?, self.layout(element)?.size);
        let place = |address| Location::new(space, address, align.filter(|align| align.is_power_of_two()).unwrap_or(1));
        let (addresses, mask) = (self.operand(pointers)?, self.operand(mask)?);
        let mut loaded = Values::new();
        for (lane, (data, active)) in self.elements(data)?.into_iter().zip(mask).enumerate() {
            let location = match addresses[..] {
                [first] => place(first).at(self.b, lane as u64 * size),
                _ => place(addresses[lane % addresses.len()]),
            };
            let location = Location { predicate: Some(active), ..location };
            match loads {
                true => loaded.extend(self.choose(active, &self.load(element, location)?, &data)),
                false => self.store(element, location, &data)?,
            }
        }
        Ok(loaded)
    }
}
