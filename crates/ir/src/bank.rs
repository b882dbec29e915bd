//! Memory that belongs to a group and outlasts a launch.

use crate::{Kernel, Param, ParamKind, Type};

/// Global memory of which each group has its own, as a processor that sits in a memory chip has. It keeps its contents
/// between launches.
///
/// The banks lie one after another, in the order of the groups' numbers. Every kernel of the module finds them
/// through a parameter of the kind [`ParamKind::Banks`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bank {
    pub size: u64,
    /// How many groups a launch may have.
    pub max_groups: u32,
    /// They may overlap. What none gives contents to starts as zero.
    pub parts: Vec<BankPart>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BankPart {
    /// What the host knows it by. A part that only gives contents has an empty name.
    pub name: String,
    pub offset: u64,
    pub size: u64,
    /// What its first bytes start as.
    pub contents: Vec<u8>,
}

impl Bank {
    pub(crate) fn holds(&self, part: &BankPart) -> bool {
        part.contents.len() as u64 <= part.size
            && part.offset.checked_add(part.size).is_some_and(|end| end <= self.size)
    }
}

impl Kernel {
    /// The parameters that the caller gives arguments for, and the one for the banks if there is one.
    pub fn split_banks_param(&self) -> (&[Param], Option<&Param>) {
        match self.params.split_last() {
            Some((banks, others)) if banks.kind == ParamKind::Banks => (others, Some(banks)),
            _ => (&self.params, None),
        }
    }

    /// For readers of text, in which a module with a bank spells [`ParamKind::Banks`] as a last pointer.
    pub fn mark_banks_param(&mut self) {
        if let Some(param) = self.params.last_mut().filter(|param| param.kind.ty() == Type::I64) {
            param.kind = ParamKind::Banks;
        }
    }
}
