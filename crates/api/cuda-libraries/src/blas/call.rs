//! What all routines do alike: checking arguments, taking and giving scalars, and putting work into a stream.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use crosswarp_api::abi::{Error, Out, Result};
use crosswarp_api::stream::Stream;
use crosswarp_api::timeline::Work;

use super::array::{Op, Operand, Place};
use super::handle::BlasHandle;
use super::layout::{Layout, Structure};
use super::number::{Type, Wide};
use super::threads::share_batch;
use super::{EXECUTION_FAILED, Fault, INVALID_VALUE, MAPPING_ERROR, NOT_SUPPORTED, Outcome, guard};
use crate::library::{self, StreamHandle};

/// `CUDA_R_4F_E2M1`.
const LAST_DATA_TYPE: u32 = 33;

/// Points to scalars on the host or on the device, as the pointer mode says.
pub type Pointer = Out<u8>;

#[derive(Clone, Copy)]
pub enum Scalar {
    Known(Wide),
    /// Is read when the work runs.
    OnDevice(Operand),
}

impl Scalar {
    pub fn get(&self) -> Outcome<Wide> {
        match self {
            Self::Known(value) => Ok(*value),
            Self::OnDevice(operand) => Ok(operand.open(0)?.run(&(0..1), 0)[0]),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Call {
    pub name: &'static str,
    pub stream: StreamHandle,
    pub has_device_scalars: bool,
    /// The type that the function's name gives its elements.
    pub ty: Type,
    /// The type of its sizes and indices.
    pub index: Type,
}

impl Call {
    pub fn make(
        name: &'static str,
        handle: BlasHandle,
        [ty, index]: [Type; 2],
        body: &dyn Fn(Self) -> Result,
    ) -> Result {
        guard(name, || {
            let state = *handle.get()?.lock();
            body(Self { name, stream: state.stream, has_device_scalars: state.has_device_scalars(), ty, index })
        })
    }

    pub const fn of(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub fn invalid(&self, reason: impl Display) -> Error {
        INVALID_VALUE.because(format_args!("{}: {reason}", self.name))
    }

    pub fn unsupported(&self, what: impl Display) -> Error {
        NOT_SUPPORTED.lacking(format_args!("{}: {what}", self.name))
    }

    pub fn require(&self, holds: bool, otherwise: &str) -> Result {
        if holds { Ok(()) } else { Err(self.invalid(otherwise)) }
    }

    pub fn sizes<const N: usize>(&self, sizes: [i64; N]) -> Result<[usize; N]> {
        self.require(sizes.iter().all(|&size| size >= 0), "a size is negative")?;
        Ok(sizes.map(|size| size as usize))
    }

    pub fn data_type(&self, code: u32) -> Result<Type> {
        Type::from_repr(code).ok_or_else(|| match code {
            ..=LAST_DATA_TYPE => self.unsupported(format_args!("data type {code}")),
            _ => self.invalid(format_args!("{code} is not a data type")),
        })
    }

    pub fn op(&self, code: u32) -> Result<Op> {
        let op = Op::from_repr(code).filter(|&op| op != Op::Conjugate);
        op.ok_or_else(|| self.invalid(format_args!("{code} is not an operation")))
    }

    fn choice(&self, code: u32, what: &str) -> Result<bool> {
        if code < 2 { Ok(code == 1) } else { Err(self.invalid(format_args!("{code} is not a {what}"))) }
    }

    pub fn is_upper(&self, fill: u32) -> Result<bool> {
        self.choice(fill, "triangle")
    }

    pub fn is_right(&self, side: u32) -> Result<bool> {
        self.choice(side, "side")
    }

    pub fn diagonal(&self, code: u32) -> Result<Structure> {
        Ok(if self.choice(code, "kind of diagonal")? { Structure::UnitDiagonal } else { Structure::Plain })
    }

    pub fn check_leading(&self, name: &str, leading: i64, least: i128) -> Result {
        match least.max(1) {
            least if i128::from(leading) >= least => Ok(()),
            least => Err(self.invalid(format_args!("the leading dimension of {name} is {leading}, less than {least}"))),
        }
    }

    /// A matrix to which `op` has been applied, and which then has `shape`.
    pub fn matrix_with(
        &self,
        name: &'static str,
        at: impl Into<Place>,
        op: Op,
        shape: [usize; 2],
        leading: i64,
    ) -> Result<Operand> {
        let shape = if op.transposes() { [shape[1], shape[0]] } else { shape };
        self.check_leading(name, leading, shape[0] as i128)?;
        Ok(Operand::new(name, at, self.ty, Layout::dense(shape, leading)).with(op))
    }

    pub fn matrix(&self, name: &'static str, at: impl Into<Place>, shape: [usize; 2], leading: i64) -> Result<Operand> {
        self.matrix_with(name, at, Op::None, shape, leading)
    }

    pub fn vector(&self, name: &'static str, at: impl Into<Place>, length: usize, increment: i64) -> Operand {
        Operand::new(name, at, self.ty, Layout::vector(length, increment))
    }

    pub fn scalar(&self, pointer: Pointer, ty: Type) -> Result<Scalar> {
        self.require(!pointer.is_null(), "the pointer to a scalar is null")?;
        Ok(match self.has_device_scalars {
            true => Scalar::OnDevice(self.scalar_on_device(pointer, ty)),
            false => Scalar::Known(ty.get(pointer.as_input())?),
        })
    }

    fn scalar_on_device(&self, pointer: Pointer, ty: Type) -> Operand {
        self.of(ty).vector("a scalar in the device's pointer mode", pointer.as_input().address() as u64, 1, 1)
    }

    /// Runs `task` for each member of a batch, in the stream's order. `work` is one member's.
    pub fn submit_batch(
        &self,
        members: usize,
        work: usize,
        task: impl Fn(usize) -> Outcome + Send + Sync + 'static,
    ) -> Result {
        let name = self.name;
        let task: Box<dyn Fn(usize) -> Outcome + Send + Sync> = Box::new(task);
        library::submit(self.stream, move || share_batch(members, work, &task).map_err(|fault| fault.report(name)))
            .or(Err(EXECUTION_FAILED))
    }

    pub fn submit(&self, task: impl Fn() -> Outcome + Send + Sync + 'static) -> Result {
        self.submit_batch(1, 0, move |_| task())
    }

    /// Gives the program scalars that `task` computes in the stream's order. Those for the host are awaited.
    pub fn produce(
        &self,
        results: &[(Pointer, Type)],
        task: impl Fn() -> Outcome<Vec<Wide>> + Send + Sync + 'static,
    ) -> Result {
        if results.iter().any(|(pointer, _)| pointer.is_null()) {
            return Err(MAPPING_ERROR.because(format_args!("{}: the pointer to a result is null", self.name)));
        }
        if self.has_device_scalars {
            let results: Vec<_> = results.iter().map(|&(pointer, ty)| self.scalar_on_device(pointer, ty)).collect();
            return self.submit(move || {
                results.iter().zip(task()?).try_for_each(|(to, value)| to.open(0).map(|to| to.store(0, &[value])))
            });
        }
        let (name, values) = (self.name, Arc::new(OnceLock::new()));
        let slot = Arc::clone(&values);
        let work = Work::new(move || task().map(|values| _ = slot.set(values)).map_err(|fault| fault.report(name)));
        let done =
            Stream::named(self.stream).and_then(|stream| stream.refuse_capture().and_then(|()| stream.complete(work)));
        put_all(results, done.ok().and(values.get()).ok_or(EXECUTION_FAILED)?)
    }

    /// As [`Call::produce`], for results that depend on scalars alone. On the host, those need no stream.
    pub fn derive(
        &self,
        inputs: &[(Pointer, Type)],
        results: &[(Pointer, Type)],
        formula: fn(&[Wide]) -> Vec<Wide>,
    ) -> Result {
        let inputs = inputs.iter().map(|&(pointer, ty)| self.scalar(pointer, ty)).collect::<Result<Vec<_>>>()?;
        let task = move || Ok(formula(&inputs.iter().map(Scalar::get).collect::<Outcome<Vec<_>>>()?));
        match self.has_device_scalars {
            true => self.produce(results, task),
            false => put_all(results, &task().or(Err(EXECUTION_FAILED))?),
        }
    }
}

fn put_all(results: &[(Pointer, Type)], values: &[Wide]) -> Result {
    results.iter().zip(values).try_for_each(|(&(pointer, ty), &value)| ty.put(pointer, value)).or(Err(INVALID_VALUE))
}

impl Fault {
    fn report(self, function: &str) -> Error {
        let Self(error, reason) = self;
        crosswarp_api::failed_call(function, "a fault in its work");
        error.because(format_args!("{function}: {reason}"))
    }
}

/// Exports routines. Each takes a handle first, and its body has the [`Call`] under the name before the colon.
///
/// A row is `prefixes "name" (parameters) => result;`. The prefixes are `all`, `real`, `complex`, `untyped`, or a list
/// of prefixes with their types. Each name is also exported with `_64` after it, unless `narrow` follows the call's
/// name. `Int` is the integer that the suffix widens, and is always `i64` in the body.
macro_rules! routines {
    ($call:ident: $($rows:tt)*) => {
        routines!(@rows $call [i32 I32 "", i64 I64 "_64"] $($rows)*);
    };
    ($call:ident narrow: $($rows:tt)*) => {
        routines!(@rows $call [i32 I32 ""] $($rows)*);
    };
    (@rows $call:ident $widths:tt $($prefixes:tt $name:literal ($($arg:ident: $ty:ty),*) => $body:expr;)*) => {$(
        const _: () = {
            #[allow(dead_code)]
            type Int = i64;
            fn body($call: $crate::blas::call::Call, $($arg: $ty),*) -> crosswarp_api::abi::Result {
                $body
            }
            routines!(@types $prefixes $widths $name ($($arg: $ty),*));
        };
    )*};
    (@types all $($rest:tt)*) => { routines!(@types ["S" F32, "D" F64, "C" C32, "Z" C64] $($rest)*); };
    (@types real $($rest:tt)*) => { routines!(@types ["S" F32, "D" F64] $($rest)*); };
    (@types complex $($rest:tt)*) => { routines!(@types ["C" C32, "Z" C64] $($rest)*); };
    (@types untyped $($rest:tt)*) => { routines!(@types ["" F32] $($rest)*); };
    (@types [$($prefix:literal $element:ident),*] $widths:tt $name:literal $params:tt) => {
        $(routines!(@widths $widths $prefix $element $name $params);)*
    };
    (@widths [$($int:ident $index:ident $suffix:literal),*]
        $prefix:literal $element:ident $name:literal $params:tt) => {
        $(routines!(@export concat!("cublas", $prefix, $name, $suffix), $int $element $index $params);)*
    };
    (@export $name:expr, $int:ident $element:ident $index:ident ($($arg:ident: $ty:ty),*)) => {
        #[allow(clippy::useless_conversion)]
        const _: () = {
            use $crate::blas::{call::Call, handle::BlasHandle, number::Type};
            #[allow(dead_code)]
            type Int = $int;
            crosswarp_api::export!($name, (handle: BlasHandle, $($arg: $ty),*) -> crosswarp_api::abi::Result,
                Call::make($name, handle, [Type::$element, Type::$index], &|call| body(call, $($arg.into()),*)));
        };
    };
}
pub(super) use routines;
