//! LU factors of batches of small matrices, and the solutions and inverses that they give.

use crosswarp_api::abi::{Out, Result};
use crosswarp_api::status::ILLEGAL_ADDRESS;

use super::array::{Array, Op, Operand, Place, zeros};
use super::call::{Call, routines};
use super::layout::Structure;
use super::number::{self, Number, Type, typed};
use super::solve::substitute;
use super::threads::work_of_product;
use super::{Fault, Outcome};

/// The largest matrix that `matinvBatched` takes.
const MATINV_SIDE: i64 = 32;

/// A unit lower triangle and an upper one in one array, and the row that was swapped with each in turn.
struct Factors {
    lu: Array,
    pivots: Vec<usize>,
}

impl Factors {
    fn of<T: Number>(a: &Array, may_pivot: bool) -> Outcome<Self> {
        let (n, mut lu, mut pivots) = (a.layout().shape[0], a.load_all::<T>()?, Vec::new());
        for j in 0..n {
            let sizes = (j..n).map(|i| (i, lu[j * n + i].widen().l1_norm()));
            let pivot = number::first_best(sizes, f64::gt).filter(|_| may_pivot).map_or(j, |(i, _)| i);
            pivots.push(pivot);
            lu.chunks_mut(n).for_each(|column| column.swap(j, pivot));
            let (column, later) = lu[j * n..].split_at_mut(n);
            let (diagonal, below) = (column[j], &mut column[j + 1..]);
            if !diagonal.is_zero() {
                below.iter_mut().for_each(|value| *value = value.over(diagonal));
                later.chunks_mut(n).for_each(|later| number::axpy(-later[j], below, &mut later[j + 1..]));
            }
        }
        Ok(Self { lu: Array::holding(lu, [n, n]), pivots })
    }

    fn open(lu: &Operand, pivots: Option<Operand>, member: usize) -> Outcome<Self> {
        let n = lu.layout.shape[0];
        let row = |pivot: f64| {
            let outside = || Fault(ILLEGAL_ADDRESS, format!("the pivot {pivot} is not a row from 1 to {n}"));
            (pivot as usize).checked_sub(1).filter(|&row| row < n).ok_or_else(outside)
        };
        let pivots = pivots.map_or(Ok(Vec::new()), |pivots| pivots.open(member)?.load_all())?;
        Ok(Self { lu: lu.open(member)?, pivots: pivots.into_iter().map(row).collect::<Outcome<_>>()? })
    }

    /// LAPACK's `info`: the first zero on the diagonal, counted from 1, or else 0.
    fn singularity<T: Number>(&self) -> f64 {
        let is_zero = |&j: &usize| self.lu.run::<T>(&(j..j + 1), j)[0].is_zero();
        (0..self.lu.layout().shape[0]).find(is_zero).map_or(0.0, |j| (j + 1) as f64)
    }

    /// Solves for the columns of `x`, and stores the solutions in `result`.
    fn solve<T: Number>(&self, op: Op, mut x: Vec<T>, result: &Array) {
        let n = self.lu.layout().shape[0];
        let lower = self.lu.triangle(false, Structure::UnitDiagonal).with(op);
        let upper = self.lu.triangle(true, Structure::Plain).with(op);
        let swaps = self.pivots.iter().copied().enumerate();
        if op.transposes() {
            [upper, lower].iter().for_each(|triangle| substitute(triangle, &mut x));
            x.chunks_mut(n).for_each(|x| swaps.clone().rev().for_each(|(i, pivot)| x.swap(i, pivot)));
        } else {
            x.chunks_mut(n).for_each(|x| swaps.clone().for_each(|(i, pivot)| x.swap(i, pivot)));
            [lower, upper].iter().for_each(|triangle| substitute(triangle, &mut x));
        }
        result.store(0, &x);
    }

    fn invert<T: Number>(&self, inverse: &Array, info: &Array) -> Outcome {
        let n = self.lu.layout().shape[0];
        let mut identity = zeros([n, n])?;
        identity.iter_mut().step_by(n + 1).for_each(|diagonal| *diagonal = T::one());
        info.store(0, &[self.singularity::<T>()]);
        self.solve(Op::None, identity, inverse);
        Ok(())
    }
}

/// The square matrices of a call, with the integers that it has for each.
#[derive(Clone, Copy)]
struct Batch {
    call: Call,
    n: usize,
    members: usize,
    a: Operand,
    pivots: Option<Operand>,
}

impl Batch {
    fn new(call: Call, [n, members]: [i64; 2], a: u64, lda: i64, pivots: u64) -> Result<Self> {
        let [n, members] = call.sizes([n, members])?;
        let pivots =
            (pivots != 0).then(|| call.of(Type::I32).vector("the pivots", Place::Strided(pivots, n as i64), n, 1));
        Ok(Self { call, n, members, a: call.matrix("A", Place::Listed(a), [n, n], lda)?, pivots })
    }

    fn info(&self, address: u64) -> Operand {
        self.call.of(Type::I32).vector("info", Place::Strided(address, 1), 1, 1)
    }

    fn submit(&self, task: impl Fn(usize) -> Outcome + Send + Sync + 'static) -> Result {
        let members = if self.n == 0 { 0 } else { self.members };
        self.call.submit_batch(members, work_of_product(self.n, self.n, self.n), task)
    }

    fn factor(self, info: u64) -> Result {
        let info = (info != 0).then(|| self.info(info));
        self.submit(move |member| {
            let a = self.a.open(member)?;
            let (factors, singularity) = typed!(self.call.ty, {
                let factors = Factors::of::<T>(&a, self.pivots.is_some())?;
                a.store(0, &factors.lu.load_all::<T>()?);
                let singularity = factors.singularity::<T>();
                (factors, singularity)
            });
            let rows: Vec<_> = factors.pivots.iter().map(|&row| (row + 1) as f64).collect();
            self.pivots.iter().try_for_each(|pivots| pivots.open(member).map(|pivots| pivots.store(0, &rows)))?;
            info.iter().try_for_each(|info| info.open(member).map(|info| info.store(0, &[singularity])))
        })
    }

    fn invert(self, c: u64, ldc: i64, info: u64, factors: fn(&Self, usize) -> Outcome<Factors>) -> Result {
        let (c, info) = (self.call.matrix("the inverse", Place::Listed(c), [self.n; 2], ldc)?, self.info(info));
        self.submit(move |member| {
            typed!(self.call.ty, factors(&self, member)?.invert::<T>(&c.open(member)?, &info.open(member)?))
        })
    }

    fn given_factors(&self, member: usize) -> Outcome<Factors> {
        Factors::open(&self.a, self.pivots, member)
    }

    fn new_factors(&self, member: usize) -> Outcome<Factors> {
        typed!(self.call.ty, Factors::of::<T>(&self.a.open(member)?, true))
    }

    fn solve(self, op: Op, b: Operand) -> Result {
        self.submit(move |member| {
            let (factors, b) = (self.given_factors(member)?, b.open(member)?);
            typed!(self.call.ty, factors.solve(op, b.load_all::<T>()?, &b));
            Ok(())
        })
    }
}

routines! { call narrow:
    all "getrfBatched" (n: Int, a: u64, lda: Int, pivots: u64, info: u64, members: Int)
        => Batch::new(call, [n, members], a, lda, pivots)?.factor(info);
    all "getriBatched" (n: Int, a: u64, lda: Int, pivots: u64, c: u64, ldc: Int, info: u64, members: Int)
        => Batch::new(call, [n, members], a, lda, pivots)?.invert(c, ldc, info, Batch::given_factors);
    all "matinvBatched" (n: Int, a: u64, lda: Int, c: u64, ldc: Int, info: u64, members: Int) => {
        call.require(n <= MATINV_SIDE || members == 0, "the matrices have more than 32 rows")?;
        Batch::new(call, [n, members], a, lda, 0)?.invert(c, ldc, info, Batch::new_factors)
    };
    all "getrsBatched"
    (op: u32, n: Int, columns: Int, a: u64, lda: Int, pivots: u64, b: u64, ldb: Int, info: Out<i32>, members: Int) => {
        // As in LAPACK, `info` is minus the number of the first wrong parameter.
        let wrong = [(-1, op > 2), (-2, n < 0), (-3, columns < 0), (-5, lda < n.max(1)), (-8, ldb < n.max(1))];
        call.require(!info.is_null(), "the pointer to info is null")?;
        info.offer(wrong.into_iter().find(|&(_, is_wrong)| is_wrong).map_or(0, |(number, _)| number));
        let b = call.matrix("B", Place::Listed(b), call.sizes([n, columns])?, ldb)?;
        Batch::new(call, [n, members], a, lda, pivots)?.solve(call.op(op)?, b)
    };
}
