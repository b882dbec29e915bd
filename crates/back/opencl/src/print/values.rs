//! Which values get a variable, and where that is declared.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Block, Def, EntitySet, Function, SecondaryMap, Type, Value, View, bug};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::syntax::{Expr, Stmt, type_name};
use crate::identifiers::Scope;

/// A longer expression gets a variable, even if it is used once.
const MAX_INLINED_LENGTH: usize = 72;

pub struct Values<'a> {
    function: &'a Function,
    pub names: Scope,
    /// How often each value is used, and the block that does if only one does.
    uses: SecondaryMap<Value, (u32, Option<Block>)>,
    known: SecondaryMap<Value, Option<Known>>,
    inlined: EntitySet<Value>,
    /// The scopes of C that are open, outermost first.
    open: Vec<u32>,
    scopes: u32,
    /// The variables that are declared at the top.
    hoisted: Vec<(Type, String)>,
    count: u32,
    /// The block being printed.
    pub block: Block,
}

#[derive(Clone)]
struct Known {
    expr: Expr,
    /// The scope that declares it, unless that is the top.
    scope: Option<u32>,
}

impl<'a> Values<'a> {
    pub fn new(function: &'a Function, names: Scope) -> Self {
        let mut uses = SecondaryMap::<Value, (u32, Option<Block>)>::new();
        for &block in Cfg::new(function).order() {
            for value in function.uses(block) {
                let (count, user) = uses[value];
                uses[value] = (count + 1, Some(block).filter(|_| count == 0 || user == Some(block)));
            }
        }
        let (known, hoisted, block) = (SecondaryMap::new(), Vec::new(), Function::ENTRY);
        Self {
            function,
            names,
            uses,
            known,
            inlined: EntitySet::new(),
            open: vec![0],
            scopes: 0,
            hoisted,
            count: 0,
            block,
        }
    }

    /// The value, in its type or the signed one of its width.
    pub fn raw(&mut self, value: Value) -> Expr {
        let ty = self.function.ty(value);
        match (self.function.def(value), &mut self.known[value]) {
            (Def::Const(bits), _) => literal(ty, bits),
            (_, Some(known)) => {
                if known.scope.take_if(|scope| !self.open.contains(scope)).is_some() {
                    self.hoisted.push((ty, known.expr.to_string()));
                }
                known.expr.clone()
            }
            (Def::Param(_), None) => {
                let name = self.fresh_name();
                self.hoisted.push((ty, name.clone()));
                self.bind(value, Expr::atom(name));
                self.raw(value)
            }
            (Def::Uninit, None) => literal(ty, 0),
            (Def::Result(_), None) => bug!("{value} is used before it is printed"),
        }
    }

    pub fn get(&mut self, value: Value) -> Expr {
        self.raw(value).unsigned(self.function.ty(value))
    }

    pub fn signed(&mut self, value: Value) -> Expr {
        let ty = self.function.ty(value);
        match self.function.bits_of(value).map(|bits| ty.signed(bits)) {
            Some(number) if number.unsigned_abs() <= i32::MAX as u64 => {
                Expr::atom(format!("{number}{}", if ty == Type::I64 { "l" } else { "" })).being_signed()
            }
            _ => self.raw(value).signed(ty),
        }
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.uses[value].0 > 0
    }

    /// Whether only one instruction or terminator of this block uses it.
    fn has_one_local_use(&self, value: Value) -> bool {
        self.uses[value] == (1, Some(self.block))
    }

    /// The instruction that gives a value which has no variable, so that its operands can be named in its place.
    pub fn look_through(&self, value: Value) -> Option<View<'a>> {
        self.function.view(value).filter(|_| self.inlined.contains(value))
    }

    /// Makes `expr`, which means the same wherever it stands, stand for the value.
    pub fn bind(&mut self, value: Value, expr: Expr) {
        self.known[value] = Some(Known { expr, scope: None });
    }

    /// Gives a value that has no effect its expression, or a variable.
    pub fn compute(&mut self, value: Value, expr: Expr, may_inline: bool, out: &mut Vec<Stmt>) {
        if may_inline && self.has_one_local_use(value) && expr.text().len() <= MAX_INLINED_LENGTH {
            self.inlined.insert(value);
            self.bind(value, expr);
        } else {
            out.push(self.define(value, None, &expr));
        }
    }

    pub fn define(&mut self, value: Value, name: Option<&str>, expr: &Expr) -> Stmt {
        let name = match name {
            Some(name) => self.names.claim(name),
            None => self.fresh_name(),
        };
        self.known[value] = Some(Known { expr: Expr::atom(&name), scope: self.open.last().copied() });
        Stmt::Define(self.function.ty(value), name, expr.to_string())
    }

    pub fn fresh_name(&mut self) -> String {
        self.count += 1;
        self.names.claim(&format!("v{}", self.count))
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn enter_scope(&mut self) {
        self.scopes += 1;
        self.open.push(self.scopes);
    }

    pub fn leave_scope(&mut self) {
        self.open.pop();
    }

    /// Control leaves all scopes here and comes back, which ends the lives of their variables.
    pub fn renew_scopes(&mut self) {
        let depth = std::mem::take(&mut self.open).len();
        (0..depth).for_each(|_| self.enter_scope());
    }

    pub fn declared(&self) -> FxHashSet<String> {
        self.hoisted.iter().map(|(_, name)| name.clone()).collect()
    }

    pub fn declarations(&self) -> Vec<String> {
        let by_type = self.hoisted.iter().map(|(ty, name)| (type_name(*ty), name)).into_group_map();
        let lines = by_type.iter().sorted().flat_map(|(ty, names)| names.chunks(16).map(move |names| (ty, names)));
        lines.map(|(ty, names)| format!("{ty} {}", names.iter().join(", "))).collect()
    }
}

pub fn literal(ty: Type, bits: u64) -> Expr {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    let suffix = if ty == Type::I64 { "ul" } else { "u" };
    Expr::atom(match ty {
        Type::I1 => (bits != 0).to_string(),
        Type::F32 if single.is_finite() => format!("{single:?}f"),
        Type::F64 if double.is_finite() => format!("{double:?}"),
        Type::F32 => format!("as_float({bits:#x}u)"),
        Type::F64 => format!("as_double({bits:#x}ul)"),
        _ if bits < 1 << 15 && !ty.is_float() => format!("{bits}{suffix}"),
        _ => format!("{bits:#x}{suffix}"),
    })
}
