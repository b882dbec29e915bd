//! Integer expressions. What a name stands for is up to a [`Scope`].

use crosswarp_ir::bug;

use crate::{Cursor, Refusal, Token};

const MAX_DEPTH: u32 = 200;

/// Binary operators, loosest first, as GNU assemblers order them.
const OPERATORS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["+", "-"],
    &["|", "&", "^"],
    &["*", "/", "%", "<<", ">>"],
];

/// Gives names their values, and evaluates expressions over them. `depth` counts the nesting so far.
pub trait Scope<'a> {
    /// A number, or what stands for one that is not known yet.
    type Value: From<i64>;

    /// The value of `name`, which `cursor` has just passed. It may take what qualifies the name.
    fn named(&self, name: &'a str, cursor: &mut Cursor<'_, 'a>, depth: u32) -> Result<Self::Value, Refusal>;

    fn as_number(value: Self::Value) -> Result<i64, Refusal>;

    /// A binary operator, which for numbers is usually [`arithmetic`].
    fn combine(left: Self::Value, sign: &str, right: Self::Value) -> Result<Self::Value, Refusal>;

    fn number(&self, cursor: &mut Cursor<'_, 'a>) -> Result<i64, Refusal> {
        self.expression(cursor, 0).and_then(Self::as_number)
    }

    /// An expression that takes up all of `cursor`.
    fn whole(&self, mut cursor: Cursor<'_, 'a>, depth: u32) -> Result<Self::Value, Refusal> {
        let value = self.expression(&mut cursor, depth)?;
        cursor.finish().map(|()| value)
    }

    fn expression(&self, cursor: &mut Cursor<'_, 'a>, depth: u32) -> Result<Self::Value, Refusal> {
        self.binary(cursor, 0, depth)
    }

    /// Precedence climbing, over the operators from level `loosest` on.
    fn binary(&self, cursor: &mut Cursor<'_, 'a>, loosest: usize, depth: u32) -> Result<Self::Value, Refusal> {
        let mut left = self.unary(cursor, depth + 1)?;
        while let Some(Token::Sign(sign)) = cursor.peek()
            && let Some(level) = OPERATORS.iter().position(|signs| signs.contains(&sign))
            && level >= loosest
        {
            cursor.take();
            left = Self::combine(left, sign, self.binary(cursor, level + 1, depth + 1)?)?;
        }
        Ok(left)
    }

    fn unary(&self, cursor: &mut Cursor<'_, 'a>, depth: u32) -> Result<Self::Value, Refusal> {
        if depth > MAX_DEPTH {
            return Err(format!("an expression is circular, or nests deeper than the limit of {MAX_DEPTH}"));
        }
        let start = *cursor;
        let operand = |cursor| self.unary(cursor, depth + 1).and_then(Self::as_number);
        Ok(match cursor.take() {
            Some(Token::Integer(number)) => number.into(),
            Some(Token::Sign("+")) => self.unary(cursor, depth + 1)?,
            Some(Token::Sign("-")) => operand(cursor)?.wrapping_neg().into(),
            Some(Token::Sign("~")) => (!operand(cursor)?).into(),
            Some(Token::Sign("!")) => i64::from(operand(cursor)? == 0).into(),
            Some(Token::Sign("(")) => {
                let inner = self.expression(cursor, depth)?;
                cursor.expect(")").map(|()| inner)?
            }
            Some(Token::Name(name) | Token::Quoted(name)) => self.named(name, cursor, depth)?,
            Some(Token::Stray(text)) if text.starts_with(|c: char| c.is_ascii_digit()) => {
                return Err(format!("`{text}` is not a number of up to 64 bits"));
            }
            _ => return Err(start.wanted("a number or a name")),
        })
    }
}

/// A binary operator on numbers. `>>` is logical.
pub fn arithmetic(a: i64, sign: &str, b: i64) -> Result<i64, Refusal> {
    // A true comparison is -1.
    let truth = |holds: bool| -i64::from(holds);
    Ok(match sign {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "==" => truth(a == b),
        "!=" => truth(a != b),
        "<" => truth(a < b),
        "<=" => truth(a <= b),
        ">" => truth(a > b),
        ">=" => truth(a >= b),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "|" => a | b,
        "&" => a & b,
        "^" => a ^ b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).ok_or("the expression divides by zero")?,
        "%" => a.checked_rem(b).ok_or("the expression divides by zero")?,
        "<<" => a.wrapping_shl(b as u32),
        ">>" => (a as u64).wrapping_shr(b as u32) as i64,
        _ => bug!("`{sign}` is no operator"),
    })
}
