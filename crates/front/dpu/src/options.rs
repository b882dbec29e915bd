//! What the SDK's compiler driver would pass to its linker.

use crosswarp_front_asm::{Cursor, lines};
use crosswarp_ir::Diagnostic;
use rustc_hash::FxHashMap;

use crate::memory::{TASKLETS, WRAM_BYTES};
use crate::syntax::{DIALECT, evaluate};

#[derive(Default)]
pub struct Options<'t> {
    pub symbols: FxHashMap<&'t str, i64>,
    pub stack_bytes: Option<u32>,
    pub tasklets: Option<u32>,
}

impl<'t> Options<'t> {
    pub fn parse(options: &'t [String]) -> Result<Self, Diagnostic> {
        let mut parsed = Self::default();
        for option in options {
            let refusal = |why: &str| Diagnostic::new(format!("cannot use the option `{option}`: {why}"));
            let definition = option.strip_prefix("-D").and_then(|rest| rest.split_once('='));
            let number = |text| evaluate(Cursor(&lines(text, DIALECT).next()?.1), |_| None).ok();
            let definition = definition.and_then(|(name, text)| Some((name, number(text)?)));
            let (name, value) = definition.ok_or_else(|| refusal("DPU assembly takes only -DNAME=number"))?;
            let up_to = |most: u32| {
                let number = u32::try_from(value).ok().filter(|number| (1..=most).contains(number));
                number.ok_or_else(|| refusal(&format!("the number must be from 1 to {most}")))
            };
            match name {
                "STACK_SIZE_DEFAULT" => parsed.stack_bytes = Some(up_to(WRAM_BYTES)?.next_multiple_of(8)),
                "NR_TASKLETS" => parsed.tasklets = Some(up_to(TASKLETS)?),
                _ => {}
            }
            parsed.symbols.insert(name, value);
        }
        Ok(parsed)
    }
}
