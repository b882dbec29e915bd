//! What names stand for.

use std::cell::{OnceCell, RefCell};

use crosswarp_ir::{Builder, Func, Global, Slot, Space, Span, Type, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Param;
use super::accumulators::Accumulators;
use crate::error::{Outcome, invalid};
use crate::syntax::{Location, Variable};

const MAX_SCOPES: usize = 256;

#[derive(Clone)]
pub enum Binding {
    Register(Register),
    Param(Param),
    /// A variable in memory, and the bytes in each of its elements.
    Global(Global, Space, u32),
    Local(Slot, u32),
    Function(Func),
    /// Declared, but defined in another module. A function has a stub.
    Undefined(Option<Func>),
    /// A kind of variable that is not supported.
    Unusable(&'static str),
}

pub fn undefined(name: &str) -> String {
    format!("`{name}` is declared, but this module does not define it")
}

pub type Symbols = FxHashMap<Box<str>, Binding>;

/// A register has one variable; a vector register or one of 128 bits has several.
#[derive(Clone)]
pub struct Register(pub SmallVec<[Var; 4]>);

impl Register {
    pub fn new(b: &Builder<'_>, (ty, count): (Type, usize)) -> Self {
        Self((0..count).map(|_| b.add_var(ty)).collect())
    }

    /// One that the source declares.
    pub fn named(b: &Builder<'_>, name: &str, (ty, count): (Type, usize)) -> Self {
        let part = |index| {
            if count == 1 { b.add_register(name, ty) } else { b.add_register(format_args!("{name}_{index}"), ty) }
        };
        Self((0..count).map(part).collect())
    }

    /// The type and number of the variables that a declaration calls for.
    pub fn shape(variable: &Variable<'_>) -> (Type, usize) {
        (variable.ty.held_as(), variable.ty.parts() * variable.vector as usize)
    }
}

#[derive(Default)]
struct Scope {
    names: Symbols,
    /// The count and shape of each `%r<N>`. Its registers move to `names` when they are first used.
    numbered: FxHashMap<Box<str>, (u32, (Type, usize))>,
}

/// The memory that `alloca` hands out.
#[derive(Clone, Copy)]
pub struct Stack {
    pub slot: Slot,
    /// The private address of the last allocation. It falls.
    pub top: Var,
}

/// The state of one function.
pub struct Locals {
    /// From the outermost inwards; never empty.
    scopes: RefCell<Vec<Scope>>,
    carry: OnceCell<Var>,
    /// What `ret` returns. Inline assembly cannot.
    pub results: Option<Vec<Binding>>,
    pub stack: Option<Stack>,
    pub accumulators: Accumulators,
    /// The parameters whose address is taken in 32 bits.
    pub short_params: Vec<String>,
    /// NVIDIA's compiler fuses nothing in a module that is built for debugging.
    pub may_fuse: bool,
    /// The span that the latest `.loc` for each location gave it.
    pub locations: FxHashMap<Location, Span>,
}

impl Default for Locals {
    fn default() -> Self {
        Self {
            scopes: RefCell::new(vec![Scope::default()]),
            carry: OnceCell::new(),
            results: None,
            stack: None,
            accumulators: Accumulators::default(),
            short_params: Vec::new(),
            may_fuse: true,
            locations: FxHashMap::default(),
        }
    }
}

impl Locals {
    pub fn open(&mut self) -> Outcome {
        let scopes = self.scopes.get_mut();
        if scopes.len() > MAX_SCOPES {
            return invalid(format!("braces may be nested {MAX_SCOPES} deep at most"));
        }
        scopes.push(Scope::default());
        Ok(())
    }

    pub fn close(&mut self) -> Outcome {
        let scopes = self.scopes.get_mut();
        if scopes.len() == 1 {
            return invalid("this `}` closes nothing");
        }
        scopes.pop();
        Ok(())
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        if let Some(scope) = self.scopes.get_mut().last_mut() {
            scope.names.insert(name.into(), binding);
        }
    }

    /// Binds an operand of inline assembly, which outlasts any brace that the assembly closes.
    pub fn bind_operand(&mut self, name: &str, register: Register) {
        self.scopes.get_mut()[0].names.insert(name.into(), Binding::Register(register));
    }

    pub fn bind_numbered(&mut self, prefix: &str, count: u32, shape: (Type, usize)) {
        if let Some(scope) = self.scopes.get_mut().last_mut() {
            scope.numbered.insert(prefix.into(), (count, shape));
        }
    }

    pub fn lookup(&self, b: &Builder<'_>, name: &str) -> Option<Binding> {
        self.scopes.borrow_mut().iter_mut().rev().find_map(|scope| scope.lookup(b, name))
    }

    pub fn carry(&self, b: &Builder<'_>) -> Var {
        *self.carry.get_or_init(|| b.add_var(Type::I1))
    }
}

impl Scope {
    fn lookup(&mut self, b: &Builder<'_>, name: &str) -> Option<Binding> {
        if let Some(binding) = self.names.get(name) {
            return Some(binding.clone());
        }
        let (prefix, number) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let &(count, shape) = self.numbered.get(prefix)?;
        if number.parse::<u32>().ok()? >= count || (number != "0" && number.starts_with('0')) {
            return None;
        }
        let binding = Binding::Register(Register::named(b, name, shape));
        self.names.insert(name.into(), binding.clone());
        Some(binding)
    }
}
