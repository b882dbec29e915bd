//! Calls of OpenCL's own `printf`, whose format must be a literal.

use crosswarp_back_gpu::Refusal;
use crosswarp_ir::{Access, InstData, Op, Space, Type};

use super::syntax::{Expr, quoted};
use super::{Need, Printer};

impl Printer<'_> {
    pub(super) fn printf(&mut self, inst: &InstData) -> Result<Expr, Refusal> {
        let Format { text, values } = self.format(inst)?;
        let mut args = vec![Expr::atom(quoted(&text))];
        let [_, _, stored] = inst.operands();
        let source = self.function.producer(stored).map(|source| source.op);
        if !values.is_empty() && source != Some(Op::ToGeneric(Space::Private)) {
            return Err((inst.span, "OpenCL's `printf` can only take values that the thread has just stored".into()));
        }
        let mut end = 0_u32;
        for (ty, count) in values {
            self.needs.insert(Need::Private);
            let offset = end.next_multiple_of(ty.bytes());
            end = offset + ty.bytes() * u32::from(count);
            let start = self.values.get(stored).cast("uint").binary("+", Expr::atom(offset.to_string()));
            let pointee = self.prelude.memory_type(Access::new(Space::Private, ty));
            let pointer = Expr::atom("cw_private").binary("+", start).cast(&format!("private {pointee} *"));
            args.push(match count {
                1 => pointer.prefix("*"),
                _ => Expr::call(&format!("vload{count}"), &[Expr::atom("0"), pointer]),
            });
        }
        Ok(Expr::call("printf", &args))
    }

    /// What CUDA's `printf` returns.
    pub(super) fn count_values(&self, inst: &InstData) -> Result<usize, Refusal> {
        Ok(self.format(inst)?.values.len())
    }

    fn format(&self, inst: &InstData) -> Result<Format, Refusal> {
        let [_, format, _] = inst.operands();
        let Some(Op::GlobalAddress(global)) = self.function.producer(format).map(|source| source.op) else {
            return Err((inst.span, "OpenCL's `printf` needs a format that is known in advance".into()));
        };
        let text = self.module.globals[global].contents.split(|&byte| byte == 0).next().unwrap_or_default();
        Format::parse(text).map_err(|conversion| (inst.span, format!("OpenCL's `printf` cannot print `%{conversion}`")))
    }
}

struct Format {
    /// As OpenCL spells it.
    text: Vec<u8>,
    /// The type and the elements of each value.
    values: Vec<(Type, u8)>,
}

impl Format {
    /// Fails with a conversion that OpenCL lacks. Its `%s` takes only literals.
    fn parse(mut rest: &[u8]) -> Result<Self, String> {
        let mut format = Self { text: Vec::new(), values: Vec::new() };
        while let Some(&byte) = rest.split_off_first() {
            format.text.push(byte);
            if byte == b'%' {
                let length = rest.iter().take_while(|byte| b"-+ #.0123456789vhlLjzt".contains(byte)).count();
                let conversion = String::from_utf8_lossy(rest.split_off(..=length).unwrap_or(rest));
                format.convert(&conversion).ok_or(conversion)?;
            }
        }
        Ok(format)
    }

    fn convert(&mut self, conversion: &str) -> Option<()> {
        let (options, letter) = conversion.split_at_checked(conversion.len().checked_sub(1)?)?;
        let (options, length) = options.split_at(options.trim_end_matches(char::is_alphabetic).len());
        let count = options.split_once('v').map_or(Some(1), |(_, count)| count.parse().ok())?;
        let (is_float, is_vector) = ("aAeEfFgG".contains(letter), count > 1);
        let (ty, length) = match (letter, length) {
            ("%", "") => (None, ""),
            ("p", "") => {
                self.text.extend(b"#lx");
                self.values.push((Type::I64, 1));
                return Some(());
            }
            (_, "hl") if is_float && is_vector => (Some(Type::F32), length),
            (_, "l") if is_float && is_vector => (Some(Type::F64), length),
            _ if is_float && !is_vector => (Some(Type::F64), ""),
            _ if !"diouxXc".contains(letter) => return None,
            (_, "hh") if is_vector => (Some(Type::I8), length),
            (_, "h") if is_vector => (Some(Type::I16), length),
            (_, "" | "h" | "hh" | "hl") => (Some(Type::I32), length),
            _ => (Some(Type::I64), "l"),
        };
        self.text.extend([options, length, letter].concat().bytes());
        self.values.extend(ty.map(|ty| (ty, count)));
        [1, 2, 3, 4, 8, 16].contains(&count).then_some(())
    }
}
