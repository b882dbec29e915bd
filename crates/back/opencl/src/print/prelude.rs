//! What a program needs ahead of its kernels: extensions, types and helper functions.

use std::collections::BTreeSet;
use std::fmt;

use crosswarp_ir::{Access, Type};

use super::syntax::{Expr, Stmt, type_name};

/// A paragraph for each helper. `$` and a letter stand for something that its caller gives.
const HELPERS: &str = include_str!("helpers.cl");

#[derive(Default)]
pub struct Prelude {
    extensions: BTreeSet<&'static str>,
    types: BTreeSet<String>,
    /// Each follows those that it calls.
    helpers: Vec<String>,
}

impl Prelude {
    pub fn enable(&mut self, extension: &'static str) {
        self.extensions.insert(extension);
    }

    /// The type through which an access is made. Unlike C's own, it may alias any other.
    pub fn memory_type(&mut self, Access { ty, count, align, .. }: Access) -> String {
        let letter = if matches!(ty, Type::F32 | Type::F64) { 'f' } else { 'u' };
        let (mut name, base) = match count {
            1 => (format!("{letter}{}", ty.bits()), type_name(ty).to_owned()),
            _ => (format!("{letter}{}x{count}", ty.bits()), format!("{}{count}", type_name(ty))),
        };
        let mut attributes = "may_alias".to_owned();
        if u32::from(align) < ty.bytes() * u32::from(count) {
            name += &format!("_align{align}");
            attributes += &format!(", aligned({align})");
        }
        self.types.insert(format!("typedef {base} __attribute__(({attributes})) {name};\n"));
        name
    }

    /// The type of a parameter that is passed by value.
    pub fn bytes_type(&mut self, size: u32, align: u32) -> String {
        let name = format!("cw_bytes_{size}_aligned_{align}");
        let text =
            format!("typedef struct {{ uchar bytes[{}] __attribute__((aligned({align}))); }} {name};", size.max(1));
        self.helpers.extend((!self.helpers.contains(&text)).then_some(text));
        name
    }

    /// Calls the helper with this name, with each placeholder filled in.
    pub fn call(&mut self, name: &str, fillings: &[(&str, &str)], args: &[Expr]) -> Expr {
        let fill =
            |text: &str| fillings.iter().fold(text.to_owned(), |text, (hole, filling)| text.replace(hole, filling));
        self.include(name, &fill);
        Expr::call(&fill(name), args)
    }

    /// Calls a helper that has no placeholders, for its effect.
    pub fn statement(&mut self, name: &str, args: &[Expr]) -> Stmt {
        Stmt::Simple(self.call(name, &[], args).to_string())
    }

    fn include(&mut self, name: &str, fill: &dyn Fn(&str) -> String) {
        for paragraph in HELPERS.split("\n\n").filter(|paragraph| helpers_in(paragraph).next() == Some(name)) {
            let text = fill(paragraph.trim_end());
            if !self.helpers.contains(&text) {
                helpers_in(paragraph).skip(1).for_each(|callee| self.include(callee, fill));
                self.helpers.push(text);
            }
        }
    }
}

/// The helper that a paragraph defines, and then those that it calls.
fn helpers_in(paragraph: &str) -> impl Iterator<Item = &str> {
    paragraph.match_indices("cw_").filter_map(|(start, _)| Some(paragraph[start..].split_once('(')?.0))
}

impl fmt::Display for Prelude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "#pragma OPENCL FP_CONTRACT OFF")?;
        self.extensions.iter().try_for_each(|name| writeln!(f, "#pragma OPENCL EXTENSION {name} : enable"))?;
        if !self.types.is_empty() {
            write!(f, "\n// Memory has no type, so these may alias each other.\n{}", itertools::join(&self.types, ""))?;
        }
        if !self.helpers.is_empty() {
            // PoCL loses track of a kernel's local array in a function that stays a call.
            writeln!(f, "\n#define CW_HELPER static inline __attribute__((always_inline))")?;
        }
        self.helpers.iter().try_for_each(|helper| write!(f, "\n{helper}\n"))
    }
}
