//! Affine accesses as whole vectors and shuffles.

use crosswarp_ir::{Access, OrBug, Space, Type, Value};
use itertools::Itertools;

use super::bounds::Indexed;
use super::lanewise::each_lane;
use super::moves;
use super::ops::*;
use super::text::{Reg, Ty, Writer};
use super::values::Values;
use crate::machine::PERMUTE_WORDS;
use crate::plan::window::{Window, Windows};

/// Reads for every lane, active or not. `lowest` points to the lowest element.
pub fn load(w: &Writer, of: &Windows, access: Access, lowest: Reg) -> Vec<Reg> {
    let (element, count) = (Ty::of(access.ty), u32::from(access.count));
    let load = |window: &Window| w.load(element.times(window.length), pointer(w, lowest, window, element));
    let loaded = of.windows.iter().map(load).collect_vec();
    if let Ok(length) = of.windows.iter().map(|window| window.length).all_equal_value()
        && loaded.len().is_power_of_two()
        && loaded.len() as u32 * length <= PERMUTE_WORDS
        && count > 1
        && element.bits() >= 32
    {
        // Short windows that hold several elements of each lane are joined first. Each element is then one shuffle.
        // The fence keeps LLVM from building each element from the windows after all.
        let float = Ty::of(if element.bits() == 64 { Type::F64 } else { Type::F32 });
        let all = w.cast(Bitcast, w.concatenate(loaded.into_iter()), float);
        let all = w.cast(Bitcast, w.intrinsic(ArithmeticFence, &[all]), element);
        let place = |position: u32| {
            let (number, window) = (0..).zip(&of.windows).find(|(_, window)| window.serves.contains(&position))?;
            Some(number * length + position - window.start)
        };
        let pick = |index| w.shuffle(all, all, of.positions.iter().map(|first| place(first + index)));
        return (0..count).map(pick).collect();
    }
    let pick = |index: u32| {
        let parts = of.windows.iter().zip(&loaded).map(|(window, &vector)| {
            let served = |first: &u32| window.serves.contains(&(first + index)).then(|| first + index - window.start);
            (vector, of.positions.iter().map(served).collect_vec())
        });
        merge(w, parts)
    };
    (0..count).map(pick).collect()
}

/// The same with each lane's elements side by side, as they are in memory.
pub fn load_packed(w: &Writer, of: &Windows, access: Access, lowest: Reg) -> Reg {
    let element = Ty::of(access.ty);
    let parts = of.windows.iter().map(|window| {
        let positions = of.positions.iter().flat_map(|&first| first..first + u32::from(access.count));
        let served = positions.map(|position| window.serves.contains(&position).then(|| position - window.start));
        (w.load(element.times(window.length), pointer(w, lowest, window, element)), served.collect_vec())
    });
    merge(w, parts)
}

/// A store of the values `data`, no two lanes of which overlap.
pub struct Store<'a> {
    pub values: &'a Values<'a>,
    pub of: &'a Windows,
    pub access: Access,
    pub lowest: Reg,
    pub data: &'a [Value],
}

impl Store<'_> {
    /// Writes for the lanes of `mask`, or for all if there is none.
    pub fn write(&self, mask: Option<Reg>) {
        let (w, elements) = (self.values.w, self.of.positions.len() * self.data.len());
        let has_gaps = elements < self.of.windows.iter().map(|window| window.length as usize).sum();
        // AVX2's masked store takes AMD's processors ten times as long as a plain one, so a full vector avoids it.
        let Some(active) = mask.filter(|_| !w.machine.has_masks && !has_gaps) else {
            return self.under(mask.or(has_gaps.then(|| Ty::I1.times(self.values.lanes).constant(-1))));
        };
        let (full, partial, done) = (w.label(), w.label(), w.label());
        w.branch(w.icmp(Eq, w.bits(active), -1), full, partial);
        for (label, mask) in [(full, None), (partial, mask)] {
            w.start(label);
            self.values.aside(|| self.under(mask));
            w.jump(done);
        }
        w.start(done);
    }

    fn under(&self, mask: Option<Reg>) {
        if mask.is_none() && moves::store(self.values, self.of, self.lowest, self.data) {
            return;
        }
        let (w, size) = (self.values.w, self.access.ty.bytes());
        // Where no other core can see the memory, idle lanes write back what it holds.
        let blends = !w.machine.has_masks && matches!(self.access.space, Space::Shared | Space::Private);
        let per_word = (4 / size).max(1);
        let starts = self.of.windows.iter().flat_map(|window| [window.start, window.length]);
        let mut edges = self.of.positions.iter().copied().chain(starts).chain([self.access.count.into()]);
        let together = if edges.all(|edge| edge % per_word == 0) { per_word } else { 1 };
        match mask {
            // LLVM would test every element of the windows, and its release 19 loses some of a long mask on ARM.
            Some(mask) if 8 * size * together < w.machine.masked_store_bits && !blends => self.by_lane(mask),
            _ => self.of.windows.iter().for_each(|window| self.window(window, mask, blends, together)),
        }
    }

    fn by_lane(&self, mask: Reg) {
        let (w, size) = (self.values.w, self.access.ty.bytes() as usize);
        let indices = w.vector(Ty::I32, self.of.positions.iter().map(|&position| position.into()));
        let elements = self.data.iter().map(|&value| self.values.vector(value)).collect_vec();
        each_lane(
            w,
            &Indexed { base: self.lowest, indices, scale: size as u64 },
            mask,
            &elements,
            |pointer, values| {
                values.iter().enumerate().for_each(|(index, &value)| w.store(value, w.offset(pointer, index * size)));
                Vec::new()
            },
        );
    }

    /// So many elements `together` always belong to one lane.
    fn window(&self, window: &Window, mask: Option<Reg>, blends: bool, together: u32) {
        let (w, lanes, count) = (self.values.w, self.values.lanes, self.data.len() as u32);
        let mut sources = vec![None; window.length as usize];
        for ((lane, first), index) in (0..).zip(&self.of.positions).cartesian_product(0..count) {
            if window.serves.contains(&(first + index)) {
                sources[(first + index - window.start) as usize] = Some((index, lane));
            }
        }
        let lanes_of =
            |index| sources.iter().map(move |source| source.filter(|&(of, _)| of == index).map(|(_, lane)| lane));
        let data = match self.values.pack(self.data) {
            Some(pack) => {
                w.shuffle(pack, pack, sources.iter().map(|source| source.map(|(index, lane)| lane * count + index)))
            }
            None => merge(
                w,
                (0..).zip(self.data).map(|(index, &value)| (self.values.vector(value), lanes_of(index).collect())),
            ),
        };
        let pointer = pointer(w, self.lowest, window, data.ty.scalar());
        let is_whole = |mask: &Reg| mask.as_constant() == Some(-1) && sources.iter().all(Option::is_some);
        let Some(mask) = mask.filter(|mask| !is_whole(mask)) else { return w.store(data, pointer) };
        let data = if together > 1 { w.bitcast(data, Ty::I32.times(window.length / together)) } else { data };
        let owners =
            sources.iter().step_by(together as usize).map(|source| Some(source.map_or(lanes, |(_, lane)| lane)));
        let mask = w.shuffle_mask(mask, owners);
        if blends {
            w.store(w.select(mask, data, w.load(data.ty, pointer)), pointer);
        } else {
            w.perform(MaskedStore, &[data.ty, Ty::POINTER], &[data, pointer, Ty::I32.constant(1), mask]);
        }
    }
}

fn pointer(w: &Writer, lowest: Reg, window: &Window, element: Ty) -> Reg {
    w.offset(lowest, window.start as usize * element.bytes())
}

/// One vector, each of whose elements comes from the part that has an index for it.
pub fn merge(w: &Writer, parts: impl Iterator<Item = (Reg, Vec<Option<u32>>)>) -> Reg {
    let placed = parts.filter(|(_, indices)| indices.iter().any(Option::is_some)).map(|(vector, indices)| {
        let in_place =
            vector.ty.lanes == Some(indices.len() as u32) && (0..).zip(&indices).all(|(at, &index)| index == Some(at));
        (if in_place { vector } else { w.shuffle(vector, vector, indices.iter().copied()) }, indices)
    });
    let blend = |(a, from_a): (Reg, Vec<Option<u32>>), (b, from_b): (Reg, Vec<Option<u32>>)| {
        let length = from_a.len() as u32;
        let indices =
            (0..length).zip(from_a.iter().zip(&from_b)).map(|(at, (a, b))| a.map(|_| at).or(b.map(|_| length + at)));
        let indices = indices.collect_vec();
        (w.shuffle(a, b, indices.iter().copied()), indices)
    };
    placed.tree_reduce(blend).or_bug("a window serves no lane").0
}
