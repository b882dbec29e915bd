//! What cuBLASLt does to a product before it stores it.

use std::ops::Range;

use crosswarp_api::abi::Result;

use super::descriptor::{Descriptor, matmul};
use crate::blas::Outcome;
use crate::blas::array::{Array, Op, Operand, Place, Scaled, zeros};
use crate::blas::call::Call;
use crate::blas::number::{self, Number, Type};
use crate::blas::product::{Product, for_each_run};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activation {
    None,
    Relu,
    Gelu,
    ReluGradient,
    GeluGradient,
}

/// What the bias vector is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bias {
    Added,
    /// It gets the sums of the rows of the result, or of A, or of the columns of B.
    GradientOfD,
    GradientOfA,
    GradientOfB,
}

#[derive(Clone, Copy)]
pub struct Epilogue {
    activation: Activation,
    bias: Option<(Bias, Operand)>,
    /// An activation's input, which it writes and its gradient reads. For ReLU, a bit is set unless it is negative.
    aux: Option<Operand>,
}

impl Epilogue {
    pub fn new(call: Call, descriptor: &Descriptor, d: &Operand) -> Result<Self> {
        const AUX: u32 = 128;
        let code = descriptor.code(matmul::EPILOGUE);
        let (activation, bias) = match code {
            1 => (Activation::None, None),
            4 => (Activation::None, Some(Bias::Added)),
            2 | 130 => (Activation::Relu, None),
            6 | 134 => (Activation::Relu, Some(Bias::Added)),
            32 | 160 => (Activation::Gelu, None),
            36 | 164 => (Activation::Gelu, Some(Bias::Added)),
            136 => (Activation::ReluGradient, None),
            152 => (Activation::ReluGradient, Some(Bias::GradientOfD)),
            192 => (Activation::GeluGradient, None),
            208 => (Activation::GeluGradient, Some(Bias::GradientOfD)),
            256 => (Activation::None, Some(Bias::GradientOfA)),
            512 => (Activation::None, Some(Bias::GradientOfB)),
            _ => return Err(call.invalid(format_args!("{code} is not an epilogue"))),
        };
        if code != 1 && (d.ty.is_complex() || d.ty == Type::I32) {
            return Err(call.unsupported("an epilogue for this type"));
        }
        if bias == Some(Bias::Added) && d.layout.is_transposed {
            return Err(call.unsupported("a bias for a result that is stored by rows"));
        }
        let typed = |attribute| match descriptor.integer(attribute) {
            -1 => Ok(call.of(if d.ty == Type::I8 { Type::F32 } else { d.ty })),
            code => call.data_type(code as u32).map(|ty| call.of(ty)),
        };
        let [m, n] = d.layout.shape;
        let vector = |bias| {
            let place = Place::Strided(descriptor.address(matmul::BIAS), descriptor.integer(matmul::BIAS_STRIDE));
            Ok((
                bias,
                typed(matmul::BIAS_TYPE)?.vector("the bias", place, if bias == Bias::GradientOfB { n } else { m }, 1),
            ))
        };
        let matrix = || {
            let is_mask = matches!(activation, Activation::Relu | Activation::ReluGradient);
            let (call, per_element, unit) =
                if is_mask { (call.of(Type::U8), 8, 128) } else { (typed(matmul::AUX_TYPE)?, 1, 8) };
            let [leading, stride] = [matmul::AUX_LEADING, matmul::AUX_STRIDE].map(|it| descriptor.integer(it));
            if leading % unit != 0 || stride % unit != 0 {
                return Err(
                    call.unsupported(format_args!("an auxiliary matrix whose steps are no multiples of {unit}"))
                );
            }
            let place = Place::Strided(descriptor.address(matmul::AUX), stride / per_element);
            call.matrix("the auxiliary matrix", place, [m.div_ceil(per_element as usize), n], leading / per_element)
        };
        Ok(Self { activation, bias: bias.map(vector).transpose()?, aux: (code & AUX != 0).then(matrix).transpose()? })
    }

    pub fn is_empty(&self) -> bool {
        self.activation == Activation::None && self.bias.is_none()
    }

    /// Checks that the descriptor points to the arrays that this needs, as it need not while an algorithm is chosen.
    pub fn check_pointers(&self, call: Call, descriptor: &Descriptor) -> Result {
        call.require(self.bias.is_none() || descriptor.address(matmul::BIAS) != 0, "the epilogue's bias is null")?;
        call.require(
            self.aux.is_none() || descriptor.address(matmul::AUX) != 0,
            "the epilogue's auxiliary matrix is null",
        )
    }

    /// Computes a product that has an alpha and a beta for each row.
    pub fn run<T: Number>(&self, product: &Product, [alpha, beta]: [Vec<T>; 2], member: usize) -> Outcome {
        let (a, b, d) = (product.a.open(member)?, product.b.open(member)?, product.d.open(member)?);
        let c = beta.iter().any(|beta| !beta.is_zero()).then(|| product.c.open(member)).transpose()?;
        let aux = self.aux.map(|aux| aux.open(member)).transpose()?;
        let bias = self.bias.map(|(role, vector)| Ok((role, vector.open(member)?))).transpose()?;
        let (shape, role) = (d.layout().shape, self.bias.map(|(role, _)| role));
        let added = Scaled { factor: T::one(), array: bias.clone().filter(|it| it.0 == Bias::Added).map(|it| it.1) };
        // The gradient sums the result before it is rounded.
        let exact =
            (role == Some(Bias::GradientOfD)).then(|| Ok(Array::holding(zeros::<T>(shape)?, shape))).transpose()?;
        for_each_run::<T>([&a, &b], d.layout(), &|rows, column, values| {
            values.iter_mut().zip(&alpha[rows.clone()]).for_each(|(value, &alpha)| *value *= alpha);
            if let Some(c) = &c {
                let terms = c.run::<T>(rows, column).into_iter().zip(&beta[rows.clone()]);
                values.iter_mut().zip(terms).for_each(|(value, (c, &beta))| *value += beta * c);
            }
            added.add_to(rows, 0, values);
            self.activation.apply(aux.as_ref(), rows, column, values);
            exact.iter().chain([&d]).for_each(|result| result.write(rows.start, column, values));
        })?;
        let (summed, gradient) = match (bias, exact) {
            (Some((_, gradient)), Some(exact)) => (exact, gradient),
            (Some((Bias::GradientOfA, gradient)), _) => (a, gradient),
            (Some((Bias::GradientOfB, gradient)), _) => (b.with(Op::Transpose), gradient),
            _ => return Ok(()),
        };
        gradient.fill(&|rows, _| {
            let mut sums = vec![T::zero(); rows.len()];
            (0..summed.layout().shape[1])
                .for_each(|column| number::axpy(T::one(), &summed.run(rows, column), &mut sums));
            sums
        })
    }
}

impl Activation {
    /// `rows` start at a multiple of 8.
    fn apply<T: Number>(self, aux: Option<&Array>, rows: &Range<usize>, column: usize, values: &mut [T]) {
        let is_negative = |x: &T| x.widen().re < 0.0;
        let bytes = rows.start / 8..rows.end.div_ceil(8);
        match (self, aux) {
            (Self::Relu, _) => {
                let byte = |bits: &[T]| bits.iter().rev().fold(0.0, |byte, x| 2.0 * byte + f32::from(!is_negative(x)));
                aux.iter().for_each(|mask| {
                    mask.write(bytes.start, column, &values.chunks(8).map(byte).collect::<Vec<f32>>())
                });
                values.iter_mut().filter(|x| is_negative(x)).for_each(|x| *x = T::zero());
            }
            (Self::Gelu, _) => {
                aux.iter().for_each(|inputs| inputs.write(rows.start, column, values));
                values.iter_mut().for_each(|x| *x *= gate(*x));
            }
            (Self::ReluGradient, Some(mask)) => {
                let mask = mask.run::<f32>(&bytes, column);
                let is_clear = |index: usize| mask[index / 8] as u8 >> (index % 8) & 1 == 0;
                (0..values.len()).filter(|&index| is_clear(index)).for_each(|index| values[index] = T::zero());
            }
            (Self::GeluGradient, Some(inputs)) => {
                for (value, x) in values.iter_mut().zip(inputs.run::<T>(rows, column)) {
                    let (gate, slope) = (gate(x), T::of(GELU_LINEAR) + T::of(3.0 * GELU_CUBIC) * x * x);
                    *value *= gate + x * gate * (T::one() - gate) * slope;
                }
            }
            _ => {}
        }
    }
}

/// GELU in its tanh form is `x` times the logistic function of a cubic with these coefficients.
const GELU_LINEAR: f64 = std::f64::consts::FRAC_2_SQRT_PI * std::f64::consts::SQRT_2;
const GELU_CUBIC: f64 = 0.044715 * GELU_LINEAR;

fn gate<T: Number>(x: T) -> T {
    (T::one() + (-x * (T::of(GELU_LINEAR) + T::of(GELU_CUBIC) * x * x)).exp()).recip()
}
