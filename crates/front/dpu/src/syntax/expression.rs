//! Expressions in which every symbol is a number.

use std::cell::RefCell;

use crosswarp_front_asm::{Cursor, Scope, arithmetic};

/// The value of `expression`, given that of each symbol in it. The current address is the symbol `.`.
pub fn evaluate<'t>(expression: Cursor<'_, 't>, symbol: impl FnMut(&'t str) -> Option<i64>) -> Result<i64, String> {
    Symbols(RefCell::new(symbol)).whole(expression, 0)
}

struct Symbols<F>(RefCell<F>);

impl<'t, F: FnMut(&'t str) -> Option<i64>> Scope<'t> for Symbols<F> {
    type Value = i64;

    fn named(&self, name: &'t str, _: &mut Cursor<'_, 't>, _: u32) -> Result<i64, String> {
        self.0.borrow_mut()(name).ok_or_else(|| format!("`{name}` has no value that is known here"))
    }

    fn as_number(value: i64) -> Result<i64, String> {
        Ok(value)
    }

    /// Operands have 32 bits, which a negative number would no longer fit after a logical shift of 64.
    fn combine(left: i64, sign: &str, right: i64) -> Result<i64, String> {
        if sign == ">>" { Ok(left.wrapping_shr(right as u32)) } else { arithmetic(left, sign, right) }
    }
}
