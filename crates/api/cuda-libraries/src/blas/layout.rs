//! Which elements of a matrix are stored, and where. A vector is a matrix of one column.

use std::ops::Range;

/// The band of a matrix that has no bound on one side.
pub const ALL: usize = usize::MAX;

/// What the stored elements stand for. Unless they are mirrored, the others are zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Structure {
    Plain,
    UnitDiagonal,
    Symmetric,
    Hermitian,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// BLAS's band storage is this too, with columns one element closer than its leading dimension.
    Strided { origin: i128, steps: [i64; 2] },
    /// The columns of a triangle, with no gaps.
    Packed { is_upper: bool },
    /// Groups of 32 columns, `step` apart.
    Tiled { tile: Tile, step: i64 },
}

/// The order within a group of 32 columns: cuBLASLt's `COL32`, `COL4_4R2_8C` and `COL32_2R_4R4`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tile {
    Col32,
    Col32Rows8,
    Col32Rows32,
}

impl Tile {
    /// The elements of a group with so many rows.
    pub fn elements(self, rows: usize) -> i128 {
        let height = match self {
            Self::Col32 => 1,
            Self::Col32Rows8 => 8,
            Self::Col32Rows32 => 32,
        };
        32 * rows.next_multiple_of(height) as i128
    }

    fn offset(self, i: i128, j: i128) -> i128 {
        match self {
            Self::Col32 => 32 * i + j,
            Self::Col32Rows8 => 256 * (i / 8) + 128 * (i % 2) + 16 * (j / 4) + 4 * (i % 8 / 2) + j % 4,
            Self::Col32Rows32 => 1024 * (i / 32) + 32 * (8 * (i % 8 / 2) + 2 * (i % 32 / 8) + i % 2) + j,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// Rows and columns, each at most `i64::MAX`.
    pub shape: [usize; 2],
    /// How many diagonals are stored below the main one, and above it.
    pub band: [usize; 2],
    pub structure: Structure,
    pub storage: Storage,
    /// Whether `storage` holds the transpose of the matrix that the other fields describe.
    pub is_transposed: bool,
}

impl Layout {
    pub const fn new(shape: [usize; 2], storage: Storage) -> Self {
        Self { shape, band: [ALL; 2], structure: Structure::Plain, storage, is_transposed: false }
    }

    pub const fn dense(shape: [usize; 2], leading: i64) -> Self {
        Self::new(shape, Storage::Strided { origin: 0, steps: [1, leading] })
    }

    /// With a negative increment, the first element is last in memory.
    pub fn vector(length: usize, increment: i64) -> Self {
        let origin = length.saturating_sub(1) as i128 * -i128::from(increment.min(0));
        Self::new([length, 1], Storage::Strided { origin, steps: [increment, increment.saturating_mul(length as i64)] })
    }

    pub const fn banded(shape: [usize; 2], band: [usize; 2], leading: i64) -> Self {
        Self { band, ..Self::new(shape, Storage::Strided { origin: band[1] as i128, steps: [1, leading - 1] }) }
    }

    pub const fn triangle(self, is_upper: bool, structure: Structure) -> Self {
        let [below, above] = self.band;
        Self { band: if is_upper { [0, above] } else { [below, 0] }, structure, ..self }
    }

    pub const fn transposed(self) -> Self {
        let ([rows, columns], [below, above]) = (self.shape, self.band);
        Self { shape: [columns, rows], band: [above, below], is_transposed: !self.is_transposed, ..self }
    }

    /// For a triangle.
    pub const fn is_upper(&self) -> bool {
        self.band[0] == 0
    }

    pub const fn is_mirrored(&self) -> bool {
        matches!(self.structure, Structure::Symmetric | Structure::Hermitian)
    }

    /// Those of `rows` that are stored in a column.
    pub fn stored(&self, rows: &Range<usize>, column: usize) -> Range<usize> {
        let [below, above] = self.band;
        let start = column.saturating_sub(above).clamp(rows.start, rows.end);
        start..column.saturating_add(below).saturating_add(1).clamp(start, rows.end)
    }

    /// The rows that a triangle stores in a column, but for the diagonal's.
    pub fn off_diagonal(&self, column: usize) -> Range<usize> {
        self.stored(&if self.is_upper() { 0..column } else { column + 1..self.shape[0] }, column)
    }

    /// Whether all elements of a part, which is not empty, are in memory and mean what they say.
    pub fn is_plain(&self, rows: &Range<usize>, columns: &Range<usize>) -> bool {
        let has_diagonal = rows.start < columns.end && columns.start < rows.end;
        [columns.start, columns.end - 1].into_iter().all(|column| self.stored(rows, column) == *rows)
            && (self.structure == Structure::Plain || !has_diagonal)
    }

    /// In elements, for one that is stored.
    pub fn offset(&self, row: usize, column: usize) -> i128 {
        let (i, j) = if self.is_transposed { (column as i128, row as i128) } else { (row as i128, column as i128) };
        match self.storage {
            Storage::Strided { origin, steps } => origin + i * i128::from(steps[0]) + j * i128::from(steps[1]),
            Storage::Packed { is_upper: true } => i + j * (j + 1) / 2,
            Storage::Packed { is_upper: false } => i + j * self.shape[0] as i128 - j * (j + 1) / 2,
            Storage::Tiled { tile, step } => j / 32 * i128::from(step) + tile.offset(i, j % 32),
        }
    }

    /// From one row to the next and from one column to the next, if those are constant.
    pub fn steps(&self) -> Option<[isize; 2]> {
        let Storage::Strided { steps: [down, across], .. } = self.storage else { return None };
        Some(if self.is_transposed { [across, down] } else { [down, across] }.map(|step| step as isize))
    }

    /// From one row to the next, if that is constant within each column.
    pub fn row_step(&self) -> Option<isize> {
        let is_packed = matches!(self.storage, Storage::Packed { .. }) && !self.is_transposed;
        self.steps().map(|[step, _]| step).or(is_packed.then_some(1))
    }

    /// The least number of elements that has every stored one's offset below it.
    pub fn reach(&self) -> i128 {
        let [rows, columns] = self.shape;
        match self.storage {
            _ if self.is_transposed => self.transposed().reach(),
            _ if rows == 0 || columns == 0 => 0,
            Storage::Tiled { tile, .. } => self.offset(0, (columns - 1) / 32 * 32) + tile.elements(rows),
            _ => {
                let column = columns.min(rows.saturating_add(self.band[1])) - 1;
                self.offset(0, 0).max(self.offset(self.stored(&(0..rows), column).end - 1, column)) + 1
            }
        }
    }
}
