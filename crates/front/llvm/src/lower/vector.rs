//! Taking vectors and aggregates apart, and putting them together.

use std::ops::Range;

use crosswarp_ir::{Type, Value, Values};

use super::components::{Lanes, Narrowed};
use super::memory::Location;
use super::operation::same_types;
use super::{Lowering, Result, invalid, mistyped};
use crate::ast::{Operand, Operation};
use crate::types::Ty;

impl<'m> Lowering<'_, 'm> {
    /// The leaves of the part that `extractvalue` names.
    pub(super) fn leaves_at(&self, mut ty: Ty, path: &[u32]) -> Result<Range<usize>> {
        self.cx.leaves(ty)?;
        let mut start = 0;
        for &index in path {
            let Some((part, _, leaf)) = self.unit.types.part(ty, index.into()) else {
                return invalid(format!("the aggregate has no part {index}"));
            };
            (ty, start) = (part, start + leaf);
        }
        Ok(start..start + self.cx.leaves(ty)?.len())
    }

    pub(super) fn extract_element(&mut self, [vector, index]: &[Operand<'m>; 2]) -> Result<Values> {
        let elements = self.elements(vector)?;
        let matches = self.lane_matches(index, elements.len())?;
        let others = elements.iter().zip(matches).skip(1);
        Ok(others.fold(elements[0].clone(), |found, (element, matches)| self.choose(matches, element, &found)))
    }

    pub(super) fn insert_element(&mut self, [vector, element, index]: &[Operand<'m>; 3]) -> Result<Values> {
        if self.unit.types.scalar(element.ty) != Some(self.lanes(vector.ty)?.0) {
            return mistyped();
        }
        let (elements, new) = (self.elements(vector)?, self.operand(element)?);
        let matches = self.lane_matches(index, elements.len())?;
        Ok(elements.iter().zip(matches).flat_map(|(old, matches)| self.choose(matches, &new, old)).collect())
    }

    /// For each lane, whether `index` names it.
    fn lane_matches(&mut self, index: &Operand<'m>, count: usize) -> Result<Vec<Value>> {
        let index = self.int(index)?.resize_u(32).value();
        Ok((0..count as u32).map(|lane| self.b.eq(index, lane)).collect())
    }

    pub(super) fn choose(&self, condition: Value, if_true: &[Value], if_false: &[Value]) -> Values {
        if_true.iter().zip(if_false).map(|(&x, &y)| self.b.select(condition, x, y)).collect()
    }

    pub(super) fn shuffle(&mut self, [first, second, mask]: &[Operand<'m>; 3]) -> Result<Values> {
        same_types(&[first, second])?;
        let b = self.b;
        let elements = [self.elements(first)?, self.elements(second)?].concat();
        let undefined: Values = elements[0].iter().map(|&leaf| b.uninit(b.ty(leaf))).collect();
        let pick = |index: Value| b.bits_of(index).and_then(|index| elements.get(index as usize)).unwrap_or(&undefined);
        Ok(self.ints(mask)?.iter().flat_map(|index| pick(index.value())).copied().collect())
    }

    /// Lowers an access to some lanes of a vector in memory. Each lane is one cell and one leaf.
    pub(super) fn access_components(&mut self, operation: &Operation<'m>, narrowed: &Narrowed<'m>) -> Result<Values> {
        let b = self.b;
        match (operation, narrowed) {
            (Operation::Load(ty, memory), &Narrowed::Load(lanes)) => {
                let (location, cells) = (self.location(memory, *ty)?, self.cells(*ty)?);
                let mut loaded = location.read(b, &among(lanes, &cells)).into_iter();
                let value = |(lane, &(_, ty)): (usize, &(u64, Type))| {
                    (lanes >> lane & 1 == 1).then(|| loaded.next()).flatten().unwrap_or_else(|| b.constant(ty, 0))
                };
                Ok(cells.iter().enumerate().map(value).collect())
            }
            (Operation::Store(vector, memory), &Narrowed::Store(lanes, ref indices)) => {
                let (values, location) = (self.operand(vector)?, self.location(memory, vector.ty)?);
                let cells = self.cells(vector.ty)?;
                location.write(b, &among(lanes, &cells), &among(lanes, &values));
                for index in indices {
                    let matches = self.lane_matches(index, values.len())?.into_iter().enumerate();
                    for (lane, matches) in matches.filter(|&(lane, _)| lanes >> lane & 1 == 0) {
                        Location { predicate: Some(matches), ..location }.write(b, &[cells[lane]], &[values[lane]]);
                    }
                }
                Ok(Values::new())
            }
            (Operation::ExtractElement([vector, index]), Narrowed::Extract(memory)) => {
                let values = self.operand(vector)?;
                let (location, ty) = (self.location(memory, vector.ty)?, b.ty(values[0]));
                let index = self.int(index)?.resize_u(32).value();
                let lane = b.select(b.lt_u(index, values.len() as u32), index, 0);
                Ok(location.advanced(b, b.mul(lane, ty.bytes()), ty.bytes().into()).read(b, &[(0, ty)]))
            }
            _ => mistyped(),
        }
    }
}

/// The items whose positions are in `lanes`.
fn among<T: Copy>(lanes: Lanes, items: &[T]) -> Vec<T> {
    items.iter().enumerate().filter(|&(lane, _)| lanes >> lane & 1 == 1).map(|(_, &item)| item).collect()
}
