//! Accesses at constant distances from each other, as a few whole vectors and shuffles.

use crosswarp_back_lanes::{Guesses, Offsets};
use crosswarp_ir::{Access, InstData, Type};
use itertools::Itertools;

use super::address::{LONGEST_SPREAD, spread};
use super::permute::TABLE;
use super::text::{Reg, Ty, Writer};

/// A window ends at a gap of more elements than this.
const WIDEST_GAP: u32 = 8;
const MOST_WINDOWS: usize = 8;

/// Consecutive elements, a power of two of them.
struct Window {
    start: u32,
    length: u32,
    /// The positions that this window serves. Near the end of the whole, it may overlap the one before.
    serves: std::ops::RangeInclusive<u32>,
}

pub struct Windows {
    element: Ty,
    /// For each lane, the position of its first element, counted from the lowest.
    positions: Vec<u32>,
    count: u32,
    windows: Vec<Window>,
    /// Whether some element belongs to two lanes.
    pub has_overlap: bool,
}

impl Windows {
    /// Gives `None` if the lanes lie too far apart, or between elements.
    pub fn new(access: Access, offsets: &Offsets, lanes: u32) -> Option<Self> {
        if spread(offsets) >= LONGEST_SPREAD {
            return None;
        }
        let (size, count) = (i64::from(access.ty.bytes()), u32::from(access.count));
        let distances = (0..lanes as usize).map(|lane| offsets.at(lane) - offsets.least());
        let positions: Vec<u32> =
            distances.map(|bytes| (bytes % size == 0).then_some((bytes / size) as u32)).collect::<Option<_>>()?;
        let used = positions.iter().flat_map(|&first| first..first + count).sorted().dedup().collect_vec();
        let total = used.last()? + 1;
        let longest = 1 << total.min(lanes * count.max(4)).ilog2();

        let mut windows = Vec::new();
        let mut rest = &used[..];
        while let Some(&first) = rest.first() {
            let more =
                rest.iter().tuple_windows().take_while(|&(a, b)| b - a <= WIDEST_GAP && b - first < longest).count();
            let length = (rest[more] - first + 1).next_power_of_two();
            windows.push(Window { start: first.min(total - length), length, serves: first..=rest[more] });
            rest = &rest[more + 1..];
        }
        let has_overlap = used.len() < (lanes * count) as usize;
        (windows.len() <= MOST_WINDOWS).then_some(Self {
            element: Ty::of(access.ty),
            positions,
            count,
            windows,
            has_overlap,
        })
    }

    /// Reads for every lane, active or not. `lowest` points to the lowest element.
    pub fn load(&self, w: &Writer, lowest: Reg) -> Vec<Reg> {
        let loaded = self
            .windows
            .iter()
            .map(|window| w.load(self.element.times(window.length), self.pointer(w, lowest, window)));
        let loaded = loaded.collect_vec();
        if let Some(elements) = self.pick_from_all(w, &loaded) {
            return elements;
        }
        let element = |index: u32| {
            let parts = self.windows.iter().zip(&loaded).map(|(window, &vector)| {
                let served =
                    |first: &u32| window.serves.contains(&(first + index)).then(|| first + index - window.start);
                (vector, self.positions.iter().map(served).collect_vec())
            });
            merge(w, parts)
        };
        (0..self.count).filter_map(element).collect()
    }

    /// Short windows that hold several elements of each lane are joined first. Each element is then one shuffle.
    fn pick_from_all(&self, w: &Writer, loaded: &[Reg]) -> Option<Vec<Reg>> {
        let length = self.windows.iter().map(|window| window.length).all_equal_value().ok()?;
        let is_short = loaded.len().is_power_of_two() && loaded.len() * length as usize <= TABLE as usize;
        let all =
            w.concatenate(loaded.iter().copied().filter(|_| is_short && self.count > 1 && self.element.bits() >= 32))?;
        // LLVM would otherwise build each element from the windows after all.
        let float = Ty::of(if self.element.bits() == 64 { Type::F64 } else { Type::F32 });
        let all = w.cast("bitcast", w.intrinsic("arithmetic.fence", &[w.cast("bitcast", all, float)]), self.element);
        let place = |position: u32| {
            let (number, window) = (0..).zip(&self.windows).find(|(_, window)| window.serves.contains(&position))?;
            Some(number * length + position - window.start)
        };
        Some(
            (0..self.count)
                .map(|index| w.shuffle(all, all, self.positions.iter().map(|first| place(first + index))))
                .collect(),
        )
    }

    /// Writes for the lanes of `mask`, or for all if there is none. No two lanes may overlap.
    pub fn store(&self, w: &Writer, lowest: Reg, elements: &[Reg], mask: Option<Reg>) {
        let lanes = self.positions.len() as u32;
        for window in &self.windows {
            let mut sources = vec![None; window.length as usize];
            for ((lane, first), index) in (0..).zip(&self.positions).cartesian_product(0..self.count) {
                if window.serves.contains(&(first + index)) {
                    sources[(first + index - window.start) as usize] = Some((index, lane));
                }
            }
            let parts = (0..).zip(elements).map(|(index, &vector)| {
                (
                    vector,
                    sources
                        .iter()
                        .map(|source| source.filter(|&(of, _)| of == index).map(|(_, lane)| lane))
                        .collect_vec(),
                )
            });
            let (Some(data), pointer) = (merge(w, parts), self.pointer(w, lowest, window)) else { continue };
            if mask.is_none() && sources.iter().all(Option::is_some) {
                w.store(data, pointer);
                continue;
            }
            let mask = mask.unwrap_or(Ty::I1.times(lanes).constant(-1));
            let owners = sources.iter().map(|source| Some(source.map_or(lanes, |(_, lane)| lane)));
            let mask = w.shuffle(mask, mask.ty.constant(0), owners);
            w.call(
                &format!("llvm.masked.store.{}.p0", data.ty.suffix()),
                None,
                &[data, pointer, Ty::I32.constant(1), mask],
            );
        }
    }

    fn pointer(&self, w: &Writer, lowest: Reg, window: &Window) -> Reg {
        w.offset(lowest, window.start as usize * self.element.bytes())
    }
}

/// Whether the lanes of an access are probably at constant distances, but too far apart for windows.
pub fn is_strided(guesses: &Guesses<'_>, inst: &InstData, lanes: u32) -> bool {
    let offsets = inst.op.access().and_then(|access| Some((access, guesses.of(inst.args[1])?)));
    offsets.is_some_and(|(access, offsets)| Windows::new(access, &offsets, lanes).is_none())
}

/// One vector, each of whose elements comes from the part that has an index for it.
fn merge(w: &Writer, parts: impl Iterator<Item = (Reg, Vec<Option<u32>>)>) -> Option<Reg> {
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
    placed.tree_reduce(blend).map(|(vector, _)| vector)
}
