//! Checked access to the vectors and matrices of a call.

#![allow(unsafe_code)]

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use crosswarp_api::status::{ILLEGAL_ADDRESS, MISALIGNED_ADDRESS, OUT_OF_MEMORY};

use super::layout::{Layout, Structure};
use super::number::{self, Number, Type, Wide};
use super::threads::{share, work_of_elements};
use super::{Fault, Outcome};
use crate::library::Region;

/// The most rows of a run. It is a multiple of 8, so runs never share a byte of a mask.
const RUN: usize = 2048;
/// The neighbouring columns that a thread visits together, which share cache lines in a transposed matrix.
const RUNS_TOGETHER: usize = 16;

/// Where the members of a batch are.
#[derive(Clone, Copy)]
pub enum Place {
    /// The first one's address, and the elements from each to the next.
    Strided(u64, i64),
    /// The address of an array of pointers.
    Listed(u64),
}

impl From<u64> for Place {
    fn from(address: u64) -> Self {
        Self::Strided(address, 0)
    }
}

/// A `cublasOperation_t`.
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
#[repr(u32)]
pub enum Op {
    None,
    Transpose,
    Adjoint,
    Conjugate,
}

impl Op {
    pub const fn transposes(self) -> bool {
        matches!(self, Self::Transpose | Self::Adjoint)
    }

    const fn conjugates(self) -> bool {
        matches!(self, Self::Adjoint | Self::Conjugate)
    }
}

/// An argument's array. It holds no memory, since a graph may keep it for longer than the memory lasts.
#[derive(Clone, Copy)]
pub struct Operand {
    name: &'static str,
    place: Place,
    pub ty: Type,
    pub layout: Layout,
    pub is_conjugated: bool,
}

impl Operand {
    pub fn new(name: &'static str, place: impl Into<Place>, ty: Type, layout: Layout) -> Self {
        Self { name, place: place.into(), ty, layout, is_conjugated: false }
    }

    pub const fn with(self, op: Op) -> Self {
        let layout = if op.transposes() { self.layout.transposed() } else { self.layout };
        Self { layout, is_conjugated: self.is_conjugated != op.conjugates(), ..self }
    }

    pub const fn triangle(self, is_upper: bool, structure: Structure) -> Self {
        Self { layout: self.layout.triangle(is_upper, structure), ..self }
    }

    /// One member of the batch, which must lie within an allocation.
    pub fn open(&self, member: usize) -> Outcome<Array> {
        let (name, size) = (self.name, self.ty.bytes() as u64);
        let address = match self.place {
            Place::Strided(first, stride) => {
                first.wrapping_add((stride as u64).wrapping_mul(size).wrapping_mul(member as u64))
            }
            Place::Listed(list) => {
                let mut pointer = [0];
                let entry = Region::find(list.wrapping_add((member as u64).wrapping_mul(8)), 8);
                entry.and_then(|entry| entry.read(0, &mut pointer).ok()).ok_or_else(|| {
                    Fault(ILLEGAL_ADDRESS, format!("the pointers to {name} are not within one allocation"))
                })?;
                pointer[0]
            }
        };
        let bytes = u64::try_from(self.layout.reach()).unwrap_or(u64::MAX).saturating_mul(size);
        let region = Region::find(address, bytes);
        if region.is_none() && bytes > 0 {
            let reason = format!("the {bytes} bytes of {name} at {address:#x} are not within one allocation");
            return Err(Fault(ILLEGAL_ADDRESS, reason));
        }
        if !address.is_multiple_of(self.ty.real().bytes() as u64) {
            return Err(Fault(MISALIGNED_ADDRESS, format!("{name} at {address:#x} is not aligned for its type")));
        }
        Ok(Array { operand: *self, start: address as *mut u8, memory: Arc::new(region) })
    }

    /// As BLAS has it, an array whose factor is zero is not read, and need not exist.
    pub fn open_scaled<T: Number>(&self, factor: Wide, member: usize) -> Outcome<Scaled<T>> {
        let factor = T::narrow(factor);
        Ok(Scaled { factor, array: (!factor.is_zero()).then(|| self.open(member)).transpose()? })
    }
}

/// An open operand, or scratch memory. Like device memory, it is written through shared references.
#[derive(Clone)]
pub struct Array {
    operand: Operand,
    /// Is aligned, and has the layout's reach in `memory`.
    start: *mut u8,
    memory: Arc<dyn Any + Send + Sync>,
}

// SAFETY: the memory lasts as long as the array, and is only reached through raw pointers. Our threads write apart,
// unless the program passes arrays that overlap, which gives it undefined numbers as on a GPU.
unsafe impl Send for Array {}
// SAFETY: as above.
unsafe impl Sync for Array {}

pub fn zeros<T: Number>([rows, columns]: [usize; 2]) -> Outcome<Vec<T>> {
    bytemuck::try_zeroed_vec(rows.saturating_mul(columns))
        .map_err(|()| Fault(OUT_OF_MEMORY, format!("there is no memory for a {rows} by {columns} matrix")))
}

impl Array {
    /// Takes the elements of a matrix, column after column.
    pub fn holding<T: Number>(mut values: Vec<T>, shape: [usize; 2]) -> Self {
        assert_eq!(Some(values.len()), shape[0].checked_mul(shape[1]));
        let operand = Operand::new("scratch memory", 0, T::TYPE, Layout::dense(shape, shape[0] as i64));
        Self { operand, start: values.as_mut_ptr().cast(), memory: Arc::new(values) }
    }

    pub const fn layout(&self) -> &Layout {
        &self.operand.layout
    }

    pub const fn is_conjugated(&self) -> bool {
        self.operand.is_conjugated
    }

    pub fn with(&self, op: Op) -> Self {
        Self { operand: self.operand.with(op), start: self.start, memory: Arc::clone(&self.memory) }
    }

    pub fn triangle(&self, is_upper: bool, structure: Structure) -> Self {
        Self { operand: self.operand.triangle(is_upper, structure), ..self.clone() }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.start == other.start && self.operand.ty == other.operand.ty && self.layout() == other.layout()
    }

    pub fn whole(&self) -> [Range<usize>; 2] {
        self.layout().shape.map(|length| 0..length)
    }

    /// The rows that are stored in a column.
    pub fn stored(&self, column: usize) -> Range<usize> {
        self.layout().stored(&(0..self.layout().shape[0]), column)
    }

    /// Where `count` elements of a column start, from `row` down. All must be stored.
    fn address(&self, row: usize, column: usize, count: usize) -> *mut u8 {
        let stored = self.stored(column);
        assert!(column < self.layout().shape[1] && stored.start <= row && row + count <= stored.end);
        self.start.wrapping_add(self.layout().offset(row, column) as usize * self.operand.ty.bytes())
    }

    /// The start and the steps of a part that is not empty, if it can be used where it is as a strided matrix of `T`.
    pub fn in_place<T: Number>(&self, [rows, columns]: &[Range<usize>; 2]) -> Option<(*mut T, [isize; 2])> {
        let layout = self.layout();
        let steps = layout.steps().filter(|steps| steps.iter().all(|&step| step > 0))?;
        (self.operand.ty == T::TYPE && columns.end <= layout.shape[1] && layout.is_plain(rows, columns))
            .then(|| (self.address(rows.start, columns.start, rows.len()).cast(), steps))
    }

    /// Reads stored elements of a column, from `row` down.
    pub fn read<T: Number>(&self, row: usize, column: usize, values: &mut [T]) {
        let step = self.layout().row_step();
        let length = step.map_or(1, |_| values.len().max(1));
        for (run, row) in values.chunks_mut(length).zip(row..) {
            // SAFETY: `address` asserts that the elements are within the layout's reach.
            unsafe { self.operand.ty.gather(self.address(row, column, run.len()), step.unwrap_or(1), run) };
        }
        if self.is_conjugated() {
            number::conjugate(values);
        }
        match (self.layout().structure, values.get_mut(column.wrapping_sub(row))) {
            (Structure::UnitDiagonal, Some(diagonal)) => *diagonal = T::one(),
            (Structure::Hermitian, Some(diagonal)) => *diagonal = T::of(diagonal.widen().re),
            _ => {}
        }
    }

    /// The reverse of [`Array::read`], for an array that is not conjugated.
    pub fn write<T: Number>(&self, row: usize, column: usize, values: &[T]) {
        let step = self.layout().row_step();
        // SAFETY: `address` asserts that the elements are within the layout's reach.
        let write = |run: &[T], row| unsafe {
            self.operand.ty.scatter(self.address(row, column, run.len()), step.unwrap_or(1), run);
        };
        values.chunks(step.map_or(1, |_| values.len().max(1))).zip(row..).for_each(|(run, row)| write(run, row));
        if let (Structure::Hermitian, Some(diagonal)) = (self.layout().structure, values.get(column.wrapping_sub(row)))
        {
            write(&[T::of(diagonal.widen().re)], column);
        }
    }

    /// Stored elements of a column.
    pub fn run<T: Number>(&self, rows: &Range<usize>, column: usize) -> Vec<T> {
        let mut values = vec![T::zero(); rows.len()];
        self.read(rows.start, column, &mut values);
        values
    }

    /// A part of the matrix that this stands for, column after column.
    pub fn load<T: Number>(&self, [rows, columns]: &[Range<usize>; 2]) -> Outcome<Vec<T>> {
        let mut values = zeros([rows.len(), columns.len()])?;
        let mirror = if self.layout().structure == Structure::Hermitian { Op::Adjoint } else { Op::Transpose };
        for half in self.layout().is_mirrored().then(|| self.with(mirror)).iter().chain([self]) {
            for (values, column) in values.chunks_mut(rows.len().max(1)).zip(columns.clone()) {
                let stored = half.layout().stored(rows, column);
                half.read(stored.start, column, &mut values[stored.start - rows.start..][..stored.len()]);
            }
        }
        Ok(values)
    }

    pub fn load_all<T: Number>(&self) -> Outcome<Vec<T>> {
        self.load(&self.whole())
    }

    /// Writes whole columns, from `first` on.
    pub fn store<T: Number>(&self, first: usize, values: &[T]) {
        values.chunks(self.layout().shape[0].max(1)).zip(first..).for_each(|(values, j)| self.write(0, j, values));
    }

    /// A copy in scratch memory.
    pub fn copied<T: Number>(&self) -> Outcome<Self> {
        Ok(Self::holding(self.load_all::<T>()?, self.layout().shape))
    }

    /// Cuts the stored elements into runs of rows in one column, and maps them on as many threads as they deserve. How
    /// they are cut does not depend on the threads.
    pub fn map_runs<R: Send>(&self, visit: &(dyn Fn(&Range<usize>, usize) -> R + Sync)) -> Outcome<Vec<R>> {
        let [rows, columns] = self.layout().shape;
        let down = rows.div_ceil(RUN);
        let tile = |index: usize| {
            let (i, j) = (index % down * RUN, index / down * RUNS_TOGETHER);
            let runs =
                (j..columns.min(j + RUNS_TOGETHER)).map(|j| (self.layout().stored(&(i..rows.min(i + RUN)), j), j));
            Ok(runs.filter(|(run, _)| !run.is_empty()).map(|(run, j)| visit(&run, j)).collect::<Vec<_>>())
        };
        let tiles = share(down * columns.div_ceil(RUNS_TOGETHER), work_of_elements([rows, columns]), &tile)?;
        Ok(tiles.into_iter().flatten().collect())
    }

    /// Replaces the stored elements, a run at a time.
    pub fn fill<T: Number>(&self, make: &(dyn Fn(&Range<usize>, usize) -> Vec<T> + Sync)) -> Outcome {
        self.map_runs(&|rows, column| self.write(rows.start, column, &make(rows, column))).map(drop)
    }
}

/// A multiple of an array, which is absent if the factor is zero.
pub struct Scaled<T> {
    pub factor: T,
    pub array: Option<Array>,
}

impl<T: Number> Scaled<T> {
    pub fn run(&self, rows: &Range<usize>, column: usize) -> Vec<T> {
        let Some(array) = &self.array else { return vec![T::zero(); rows.len()] };
        let mut values = array.run(rows, column);
        number::scale(self.factor, &mut values);
        values
    }

    pub fn add_to(&self, rows: &Range<usize>, column: usize, values: &mut [T]) {
        self.array.iter().for_each(|array| number::axpy(self.factor, &array.run(rows, column), values));
    }
}
