//! Arithmetic on integers of any width.

use crosswarp_ir::{Builder, IntCond, IntOp, Type, UnaryOp, Value, Values};

use super::bits::Bits;
use super::one;
use crate::types::container;

/// An integer, held as [`Scalar::Int`](crate::types::Scalar::Int) says. The operands of an operation have one width.
#[derive(Clone)]
pub struct Int<'a> {
    pub b: &'a Builder<'a>,
    pub bits: u32,
    pub limbs: Values,
}

macro_rules! shorthands {
    ($general:ident -> $result:ty: $($name:ident = $op:expr),*) => {$(
        pub fn $name(&self, other: &Self) -> $result {
            self.$general($op, other)
        }
    )*};
}

/// Making and resizing.
impl<'a> Int<'a> {
    pub fn of(b: &'a Builder<'a>, value: Value) -> Self {
        Self { b, bits: b.ty(value).bits(), limbs: one(value) }
    }

    /// The low bits of a decimal number.
    pub fn parse(b: &'a Builder<'a>, bits: u32, digits: &str) -> Self {
        let mut limbs = smallvec::SmallVec::<[u64; 2]>::from_elem(0, bits.div_ceil(64) as usize);
        for digit in digits.chars().filter_map(|digit| digit.to_digit(10)) {
            let mut carry = u64::from(digit);
            for limb in &mut limbs {
                (*limb, carry) = limb.carrying_mul(10, carry);
            }
        }
        let limbs = limbs.iter().map(|&limb| b.constant(container(bits), limb));
        let magnitude = Self::masked(b, bits, limbs.collect());
        if digits.starts_with('-') { magnitude.neg() } else { magnitude }
    }

    /// A constant of this width.
    pub fn like(&self, number: i64) -> Self {
        Self::of(self.b, self.b.constant(Type::I64, number.cast_unsigned())).resize_s(self.bits)
    }

    /// The lowest signed number of this width.
    pub fn sign_mask(&self) -> Self {
        self.like(1).shl(&self.like(i64::from(self.bits) - 1))
    }

    /// Clears what lies above `bits`.
    fn masked(b: &'a Builder<'a>, bits: u32, mut limbs: Values) -> Self {
        let spare = container(bits).bits() * limbs.len() as u32 - bits;
        if let Some(top) = limbs.last_mut().filter(|_| spare > 0) {
            *top = b.and(*top, container(bits).mask() >> spare);
        }
        Self { b, bits, limbs }
    }

    fn with(&self, limbs: impl IntoIterator<Item = Value>) -> Self {
        Self { b: self.b, bits: self.bits, limbs: limbs.into_iter().collect() }
    }

    /// The lowest limb.
    pub fn value(&self) -> Value {
        self.limbs[0]
    }

    pub fn field(&self, start: u32, width: u32) -> Self {
        Bits::new(self.b, [self.clone()]).int(start, width)
    }

    pub fn resize_u(&self, bits: u32) -> Self {
        self.field(0, bits)
    }

    pub fn resize_s(&self, bits: u32) -> Self {
        if bits <= self.bits {
            return self.resize_u(bits);
        }
        let b = self.b;
        let mut limbs = self.limbs.clone();
        let top = limbs.len() - 1;
        let spare = container(self.bits).bits() * limbs.len() as u32 - self.bits;
        if spare > 0 {
            limbs[top] = b.shr_s(b.shl(limbs[top], spare), spare);
        }
        limbs[top] = b.resize_s(limbs[top], container(bits));
        if bits > 64 {
            limbs.resize(bits.div_ceil(64) as usize, b.shr_s(limbs[top], 63));
        }
        Self::masked(b, bits, limbs)
    }

    pub fn resize(&self, signed: bool, bits: u32) -> Self {
        if signed { self.resize_s(bits) } else { self.resize_u(bits) }
    }

    /// The next width that is a whole type with arithmetic, or whole limbs.
    pub fn working_bits(&self) -> u32 {
        container(self.bits.max(8)).bits() * self.limbs.len() as u32
    }

    pub fn select(&self, condition: Value, otherwise: &Self) -> Self {
        self.with(self.limbs.iter().zip(&otherwise.limbs).map(|(&x, &y)| self.b.select(condition, x, y)))
    }
}

/// Operations.
impl Int<'_> {
    /// Any but the high multiplications. A shift by the width or more gives some value.
    pub fn binary(&self, op: IntOp, other: &Self) -> Self {
        use IntOp::{Add, And, DivS, DivU, MaxS, MaxU, MinS, MinU, Mul, Or, RemS, RemU, Shl, ShrS, Sub, Xor};
        let b = self.b;
        let whole = self.bits == self.working_bits();
        if matches!(op, And | Or | Xor) || whole && self.bits <= 64 {
            return self.with(self.limbs.iter().zip(&other.limbs).map(|(&x, &y)| b.int(op, x, y)));
        }
        if !whole {
            let signed = matches!(op, DivS | RemS | ShrS | MinS | MaxS);
            let [x, y] = [self, other].map(|int| int.resize(signed, self.working_bits()));
            return x.binary(op, &y).resize_u(self.bits);
        }
        match op {
            Add => self.add_limbs(other, false),
            Sub => self.add_limbs(&other.not(), true),
            Mul => self.multiply_limbs(other),
            DivU | RemU => self.divide_limbs(other)[usize::from(op == RemU)].clone(),
            DivS => self.abs().binary(DivU, &other.abs()).negate_if(self.xor(other).is_negative()),
            RemS => self.abs().binary(RemU, &other.abs()).negate_if(self.is_negative()),
            MinS => self.select(self.lt_s(other), other),
            MinU => self.select(self.lt_u(other), other),
            MaxS => other.select(self.lt_s(other), self),
            MaxU => other.select(self.lt_u(other), self),
            Shl => self.shift_limbs(other.value(), true, b.constant(Type::I64, 0)),
            ShrS => self.shift_limbs(other.value(), false, b.resize_s(self.is_negative(), Type::I64)),
            _ => self.shift_limbs(other.value(), false, b.constant(Type::I64, 0)),
        }
    }

    shorthands!(binary -> Self: add = IntOp::Add, sub = IntOp::Sub, and = IntOp::And, or = IntOp::Or, xor = IntOp::Xor);
    shorthands!(binary -> Self: shl = IntOp::Shl, shr_u = IntOp::ShrU, min_u = IntOp::MinU);
    shorthands!(compare -> Value: eq = IntCond::Eq, lt_s = IntCond::LtS, lt_u = IntCond::LtU);

    pub fn not(&self) -> Self {
        self.xor(&self.like(-1))
    }

    pub fn neg(&self) -> Self {
        self.like(0).sub(self)
    }

    pub fn negate_if(&self, condition: Value) -> Self {
        self.neg().select(condition, self)
    }

    pub fn abs(&self) -> Self {
        self.binary(IntOp::MaxS, &self.neg())
    }

    pub fn is_negative(&self) -> Value {
        self.lt_s(&self.like(0))
    }

    pub fn is_zero(&self) -> Value {
        self.eq(&self.like(0))
    }

    pub fn compare(&self, cond: IntCond, other: &Self) -> Value {
        use IntCond::{Eq, LeS, LeU, LtS, LtU, Ne};
        let b = self.b;
        let [x, y] = [self, other].map(|int| int.resize(matches!(cond, LtS | LeS), self.working_bits()));
        let top = x.limbs.len() - 1;
        let limb = |index: usize| {
            let cond = match cond {
                LtS if index < top => LtU,
                LeS if index < top => LeU,
                cond => cond,
            };
            b.compare(cond, x.limbs[index], y.limbs[index])
        };
        (1..=top).fold(limb(0), |below, index| match cond {
            Eq => b.and(below, limb(index)),
            Ne => b.or(below, limb(index)),
            _ => b.select(b.eq(x.limbs[index], y.limbs[index]), below, limb(index)),
        })
    }

    pub fn unary(&self, op: UnaryOp) -> Self {
        let b = self.b;
        let whole = self.resize_u(self.working_bits());
        let spare = whole.bits - self.bits;
        let each = whole.limbs.iter().map(|&limb| (limb, b.unary(op, limb)));
        // A run of zeros goes on into the next limb only from a limb that is all zeros.
        let run = |(_, further), (limb, count)| {
            (limb, b.add(count, b.select(b.ne(limb, 0), b.constant(Type::I64, 0), further)))
        };
        let count = match op {
            UnaryOp::ReverseBits => return whole.with(each.rev().map(|limb| limb.1)).field(spare, self.bits),
            UnaryOp::CountOnes => each.reduce(|(_, sum), (limb, count)| (limb, b.add(sum, count))),
            UnaryOp::LeadingZeros => each.reduce(run),
            UnaryOp::TrailingZeros => each.rev().reduce(run),
        };
        let count = count.map_or(whole.value(), |(_, count)| count);
        let count = match op {
            UnaryOp::LeadingZeros if spare > 0 => b.sub(count, spare),
            UnaryOp::TrailingZeros if spare > 0 => b.min_u(count, self.bits),
            _ => count,
        };
        Self::of(b, count).resize_u(self.bits)
    }
}

/// Operations on several whole limbs.
impl Int<'_> {
    fn add_limbs(&self, other: &Self, carry: bool) -> Self {
        let b = self.b;
        let mut carry = b.number(Type::I1, carry);
        self.with(self.limbs.iter().zip(&other.limbs).map(|(&x, &y)| {
            let sum = b.add(b.add(x, y), b.resize_u(carry, Type::I64));
            carry = b.select(carry, b.le_u(sum, x), b.lt_u(sum, x));
            sum
        }))
    }

    fn multiply_limbs(&self, other: &Self) -> Self {
        let b = self.b;
        let row = |op: IntOp, factor: Value, offset: usize| {
            let zeros = std::iter::repeat_n(b.constant(Type::I64, 0), offset);
            self.with(zeros.chain(self.limbs.iter().map(|&limb| b.int(op, limb, factor))).take(self.limbs.len()))
        };
        let rows = other
            .limbs
            .iter()
            .enumerate()
            .flat_map(|(index, &factor)| [row(IntOp::Mul, factor, index), row(IntOp::MulHighU, factor, index + 1)]);
        rows.take(2 * self.limbs.len() - 1).reduce(|sum, row| sum.add(&row)).unwrap_or_else(|| self.like(0))
    }

    /// The quotient and the remainder, found a bit at a time.
    fn divide_limbs(&self, divisor: &Self) -> [Self; 2] {
        let b = self.b;
        let [quotient, remainder] =
            [(); 2].map(|()| self.limbs.iter().map(|_| b.add_var(Type::I64)).collect::<Vec<_>>());
        let get = |vars: &[_]| self.with(vars.iter().map(|&var| b.get(var)));
        let set = |vars: &[_], int: &Self| vars.iter().zip(&int.limbs).for_each(|(&var, &limb)| b.set(var, limb));
        let shift_in = |int: &Self, bit: Value| Bits::new(b, [Self::of(b, bit), int.clone()]).int(0, self.bits);
        set(&quotient, self);
        set(&remainder, &self.like(0));
        b.count(b.number(Type::I32, 0), b.number(Type::I32, self.bits), 1, |_| {
            let (dividend, rest) = (get(&quotient), get(&remainder));
            let doubled = shift_in(&rest, dividend.is_negative());
            let fits = b.or(rest.is_negative(), divisor.compare(IntCond::LeU, &doubled));
            set(&remainder, &doubled.sub(divisor).select(fits, &doubled));
            set(&quotient, &shift_in(&dividend, fits));
        });
        [get(&quotient), get(&remainder)]
    }

    fn shift_limbs(&self, count: Value, left: bool, fill: Value) -> Self {
        let b = self.b;
        // Either way, limbs move towards the start of this list.
        let mut limbs: Vec<Value> = self.limbs.to_vec();
        if left {
            limbs.reverse();
        }
        let at = |limbs: &[Value], index: usize| limbs.get(index).copied().unwrap_or(fill);
        for distance in (0..).map(|power| 1usize << power).take_while(|&distance| distance < self.limbs.len()) {
            let moves = b.ne(b.and(count, 64 * distance as u64), 0);
            limbs = (0..limbs.len()).map(|index| b.select(moves, at(&limbs, index + distance), limbs[index])).collect();
        }
        let (toward, back) = if left { (IntOp::Shl, IntOp::ShrU) } else { (IntOp::ShrU, IntOp::Shl) };
        // In two steps, since a count of 64 would be taken for 0.
        let entering = |limb: Value| b.int(back, b.int(back, limb, 1), b.not(count));
        let shifted =
            (0..limbs.len()).map(|index| b.or(b.int(toward, limbs[index], count), entering(at(&limbs, index + 1))));
        if left { self.with(shifted.rev()) } else { self.with(shifted) }
    }
}
