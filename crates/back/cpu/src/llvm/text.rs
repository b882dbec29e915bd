//! Writing LLVM's textual IR, in a form that version 15 and all later ones read.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use crosswarp_ir::{AtomicOp, OrBug, Type, bug};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ops::*;
use crate::machine::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Int(u32),
    Half,
    Float,
    Double,
    Pointer,
}

/// A scalar type, or a vector of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub element: Element,
    pub lanes: Option<u32>,
}

impl Ty {
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const POINTER: Self = Self { element: Element::Pointer, lanes: None };

    pub const fn int(bits: u32) -> Self {
        Self { element: Element::Int(bits), lanes: None }
    }

    /// Floats of 16 bits are only moved, and so are held as integers.
    pub fn of(ty: Type) -> Self {
        let element = match ty {
            Type::F32 => Element::Float,
            Type::F64 => Element::Double,
            _ => Element::Int(ty.bits()),
        };
        Self { element, lanes: None }
    }

    pub fn times(self, lanes: u32) -> Self {
        Self { lanes: Some(lanes), ..self }
    }

    pub fn scalar(self) -> Self {
        Self { lanes: None, ..self }
    }

    /// As many of `other`'s elements as this type has of its own.
    pub fn with(self, other: Self) -> Self {
        Self { element: other.element, ..self }
    }

    /// The bits of one element.
    pub fn bits(self) -> u32 {
        match self.element {
            Element::Int(bits) => bits,
            Element::Half => 16,
            Element::Float => 32,
            Element::Double | Element::Pointer => 64,
        }
    }

    /// A scalar has one element.
    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub fn bytes(self) -> usize {
        (self.bits() * self.count()).div_ceil(8) as usize
    }

    pub fn as_int(self) -> Self {
        self.with(Self::int(self.bits()))
    }

    /// The constant with these bits in every element.
    pub fn constant(self, bits: i64) -> Reg {
        Reg { ty: self, name: Name::Constant(bits) }
    }

    /// The type in the name of an intrinsic.
    fn suffix(self) -> String {
        let lanes = self.lanes.map_or(String::new(), |lanes| format!("v{lanes}"));
        match self.element {
            Element::Int(bits) => format!("{lanes}i{bits}"),
            Element::Pointer => format!("{lanes}p0"),
            _ => format!("{lanes}f{}", self.bits()),
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.element) {
            (Some(lanes), _) => write!(f, "<{lanes} x {}>", self.scalar()),
            (_, Element::Int(bits)) => write!(f, "i{bits}"),
            (_, Element::Half) => f.write_str("half"),
            (_, Element::Float) => f.write_str("float"),
            (_, Element::Double) => f.write_str("double"),
            (_, Element::Pointer) => f.write_str("ptr"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Name {
    Temporary(u32),
    Named(&'static str),
    Constant(i64),
    Table(usize),
}

/// An operand. It displays with its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    pub ty: Ty,
    name: Name,
}

impl Reg {
    pub const TRUE: Self = Self { ty: Ty::I1, name: Name::Constant(-1) };

    pub const fn named(ty: Ty, name: &'static str) -> Self {
        Self { ty, name: Name::Named(name) }
    }

    pub fn as_constant(self) -> Option<i64> {
        if let Name::Constant(bits) = self.name { Some(bits) } else { None }
    }

    /// The operand without its type.
    pub fn bare(self) -> impl Display {
        fmt::from_fn(move |f| match (self.name, self.ty.lanes, self.ty.element) {
            (Name::Temporary(number), ..) => write!(f, "%t{number}"),
            (Name::Named(name), ..) => write!(f, "%{name}"),
            (Name::Table(number), ..) => write!(f, "@table{number}"),
            (Name::Constant(0), ..) => f.write_str("zeroinitializer"),
            (Name::Constant(bits), Some(lanes), _) => {
                let element = self.ty.scalar().constant(bits).to_string();
                write!(f, "<{}>", std::iter::repeat_n(element, lanes as usize).format(", "))
            }
            (Name::Constant(bits), None, Element::Int(width)) => {
                let unused = 64u32.saturating_sub(width);
                write!(f, "{}", bits << unused >> unused)
            }
            (Name::Constant(bits), None, _) => {
                write!(f, "bitcast ({} to {})", self.ty.as_int().constant(bits), self.ty)
            }
        })
    }
}

impl Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.bare())
    }
}

/// A second operand: a register, or a number of the first one's type.
pub trait Second {
    fn like(self, ty: Ty) -> Reg;
}

impl Second for Reg {
    fn like(self, _: Ty) -> Reg {
        self
    }
}

impl Second for i64 {
    fn like(self, ty: Ty) -> Reg {
        ty.constant(self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label(u32);

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%b{}", self.0)
    }
}

/// The weights of a branch that is nearly always taken, and the empty node.
pub const METADATA: &str = "!0 = !{!\"branch_weights\", i32 100000, i32 1}\n!1 = !{}\n";

/// Writes functions one after another. Methods take `&self` so that calls nest.
pub struct Writer {
    pub machine: &'static Machine,
    /// The [words](super::masks) of the current function's masks, where they have been written.
    pub mask_words: RefCell<FxHashMap<Reg, Reg>>,
    /// Those of its vectors of floats that have no signalling NaN, as far as that is noted.
    pub quiet: RefCell<FxHashSet<Reg>>,
    /// The finished functions, then the current one up to its last variable.
    head: RefCell<String>,
    body: RefCell<String>,
    declarations: RefCell<BTreeSet<String>>,
    tables: RefCell<IndexSet<String>>,
    names: Cell<u32>,
    block: Cell<Label>,
}

impl Writer {
    pub fn new(machine: &'static Machine) -> Self {
        let (mask_words, quiet, head, body, declarations, tables, names, block) = Default::default();
        Self { machine, mask_words, quiet, head, body, declarations, tables, names, block }
    }

    /// Ends the current function, and starts another.
    pub fn begin(&self, signature: fmt::Arguments<'_>) {
        self.end();
        self.names.set(0);
        self.block.take();
        self.mask_words.take();
        self.quiet.take();
        let _ = writeln!(self.head.borrow_mut(), "define {signature} {{\nb0:");
    }

    fn end(&self) {
        let body = self.body.take();
        if !body.is_empty() {
            let _ = writeln!(self.head.borrow_mut(), "{body}}}\n");
        }
    }

    /// The functions, and the declarations that they need.
    pub fn finish(self) -> String {
        self.end();
        let define = |(number, table)| format!("@table{number} = private constant {table}");
        let tables = self.tables.take().into_iter().enumerate().map(define);
        format!("{}{}\n", self.head.take(), tables.chain(self.declarations.take()).format("\n"))
    }

    pub fn line(&self, text: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.body.borrow_mut(), "  {text}");
    }

    pub fn value(&self, ty: Ty, text: fmt::Arguments<'_>) -> Reg {
        let reg = self.reserve(ty);
        self.define(reg, text);
        reg
    }

    /// A name that is defined later, for a phi.
    pub fn reserve(&self, ty: Ty) -> Reg {
        Reg { ty, name: Name::Temporary(self.number()) }
    }

    pub fn define(&self, reg: Reg, text: fmt::Arguments<'_>) {
        self.line(format_args!("{} = {text}", reg.bare()));
    }

    fn number(&self) -> u32 {
        self.names.update(|count| count + 1);
        self.names.get()
    }

    pub fn label(&self) -> Label {
        Label(self.number())
    }

    pub fn block(&self) -> Label {
        self.block.get()
    }

    pub fn start(&self, label: Label) {
        self.block.set(label);
        let _ = writeln!(self.body.borrow_mut(), "b{}:", label.0);
    }

    /// Gives the block that it ends.
    pub fn jump(&self, to: Label) -> Label {
        self.line(format_args!("br label {to}"));
        self.block()
    }

    pub fn branch(&self, condition: Reg, if_true: Label, if_false: Label) {
        self.line(format_args!("br {condition}, label {if_true}, label {if_false}"));
    }

    /// Goes on in a new block if `condition` holds, as it nearly always does.
    pub fn expect(&self, condition: Reg, otherwise: Label) -> Label {
        let next = self.label();
        self.line(format_args!("br {condition}, label {next}, label {otherwise}, !prof !0"));
        self.start(next);
        next
    }

    pub fn only_if(&self, condition: Reg, write: impl FnOnce()) {
        if condition == Reg::TRUE {
            return write();
        }
        let (then, after) = (self.label(), self.label());
        self.branch(condition, then, after);
        self.start(then);
        write();
        self.jump(after);
        self.start(after);
    }

    pub fn switch(&self, choice: Reg, cases: impl Iterator<Item = (usize, Label)>, default: Label) {
        let cases = cases.format_with(" ", |(index, label), f| f(&format_args!("i32 {index}, label {label}")));
        self.line(format_args!("switch {choice}, label {default} [{cases}]"));
    }

    pub fn phi(&self, first: (Reg, Label), second: (Reg, Label)) -> Reg {
        let ty = first.0.ty;
        self.value(ty, format_args!("phi {ty} [{}, {}], [{}, {}]", first.0.bare(), first.1, second.0.bare(), second.1))
    }

    /// A variable, which LLVM turns back into values.
    pub fn variable(&self, ty: Ty) -> Reg {
        let reg = self.reserve(Ty::POINTER);
        let _ = writeln!(self.head.borrow_mut(), "  {} = alloca {ty}", reg.bare());
        reg
    }

    /// Memory on the stack, aligned for any vector.
    pub fn buffer(&self, bytes: usize) -> Reg {
        let reg = self.reserve(Ty::POINTER);
        let _ = writeln!(self.head.borrow_mut(), "  {} = alloca [{bytes} x i8], align 64", reg.bare());
        reg
    }

    /// A pointer to constants.
    pub fn table(&self, element: Ty, bits: impl Iterator<Item = i64>) -> Reg {
        let entries = bits.map(|bits| element.constant(bits)).collect_vec();
        let table = format!("[{} x {element}] [{}]", entries.len(), entries.iter().format(", "));
        Reg { ty: Ty::POINTER, name: Name::Table(self.tables.borrow_mut().insert_full(table).0) }
    }

    pub fn binary(&self, op: Binary, a: Reg, b: impl Second) -> Reg {
        match op {
            SMin | UMin | SMax | UMax => self.intrinsic(Extreme(op), &[a, b.like(a.ty)]),
            And | Or | Xor if self.is_wide_mask(a.ty) => {
                self.mask_of(self.binary(op, self.words(a), self.words(b.like(a.ty))))
            }
            _ => self.value(a.ty, format_args!("{op} {a}, {}", b.like(a.ty).bare())),
        }
    }

    pub fn and(&self, a: Reg, b: Reg) -> Reg {
        if a == Reg::TRUE { b } else { self.binary(And, a, b) }
    }

    pub fn not(&self, a: Reg) -> Reg {
        self.binary(Xor, a, -1)
    }

    pub fn icmp(&self, how: IntPredicate, a: Reg, b: impl Second) -> Reg {
        self.value(a.ty.with(Ty::I1), format_args!("icmp {how} {a}, {}", b.like(a.ty).bare()))
    }

    pub fn fcmp(&self, how: FloatPredicate, a: Reg, b: impl Second) -> Reg {
        self.value(a.ty.with(Ty::I1), format_args!("fcmp {how} {a}, {}", b.like(a.ty).bare()))
    }

    pub fn select(&self, condition: Reg, a: Reg, b: impl Second) -> Reg {
        // On ARM, LLVM turns a choice between compared floats into `fminnm`, which lets a signalling NaN win.
        let hides = self.machine == Machine::NEON && matches!(a.ty.element, Element::Float | Element::Double);
        let hide =
            |it: Reg| if hides && it.as_constant().is_none() { self.intrinsic(ArithmeticFence, &[it]) } else { it };
        let (a, b) = (hide(a), hide(b.like(a.ty)));
        self.value(a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    /// Converts each element to `to`'s.
    pub fn cast(&self, how: Cast, a: Reg, to: Ty) -> Reg {
        self.reinterpret(how, a, a.ty.with(to))
    }

    pub fn bitcast(&self, a: Reg, to: Ty) -> Reg {
        self.reinterpret(Bitcast, a, to)
    }

    fn reinterpret(&self, how: Cast, a: Reg, to: Ty) -> Reg {
        if a.ty == to { a } else { self.value(to, format_args!("{how} {a} to {to}")) }
    }

    pub fn splat(&self, a: Reg, lanes: u32) -> Reg {
        let ty = a.ty.times(lanes);
        if let Name::Constant(bits) = a.name {
            return ty.constant(bits);
        }
        let first = self.value(ty, format_args!("insertelement {ty} poison, {a}, i32 0"));
        self.value(ty, format_args!("shufflevector {first}, {ty} poison, {}", Ty::I32.times(lanes).constant(0)))
    }

    /// A constant vector.
    pub fn vector(&self, element: Ty, bits: impl ExactSizeIterator<Item = i64>) -> Reg {
        let ty = element.times(bits.len() as u32);
        self.value(ty, format_args!("bitcast {ty} <{}> to {ty}", bits.map(|bits| element.constant(bits)).format(", ")))
    }

    /// A vector of this type from its elements.
    pub fn assemble(&self, ty: Ty, elements: impl Iterator<Item = Reg>) -> Reg {
        elements.enumerate().fold(ty.constant(0), |vector, (index, element)| {
            self.value(ty, format_args!("insertelement {vector}, {element}, i32 {index}"))
        })
    }

    pub fn extract(&self, vector: Reg, lane: Reg) -> Reg {
        self.value(vector.ty.scalar(), format_args!("extractelement {vector}, {lane}"))
    }

    /// Picks elements from `a` followed by `b`. Where there is no index, any will do.
    pub fn shuffle(&self, a: Reg, b: Reg, indices: impl ExactSizeIterator<Item = Option<u32>>) -> Reg {
        let lanes = indices.len() as u32;
        let indices = indices.format_with(", ", |index, f| match index {
            Some(index) => f(&format_args!("i32 {index}")),
            None => f(&"i32 undef"),
        });
        self.value(a.ty.times(lanes), format_args!("shufflevector {a}, {b}, <{lanes} x i32> <{indices}>"))
    }

    pub fn slice(&self, vector: Reg, start: usize, length: usize) -> Reg {
        self.shuffle(vector, vector, (start..start + length).map(|index| Some(index as u32)))
    }

    pub fn reduce(&self, op: Binary, vector: Reg) -> Reg {
        self.call(Reduce(op), &[vector.ty], vector.ty.scalar(), &[vector])
    }

    /// Vectors of one length, a power of two of them, end to end.
    pub fn concatenate(&self, parts: impl Iterator<Item = Reg>) -> Reg {
        let whole = parts.tree_reduce(|a, b| self.shuffle(a, b, (0..2 * a.ty.count()).map(Some)));
        whole.or_bug("there is no vector to concatenate")
    }

    /// `base` plus `index` times `scale` bytes. The index is signed.
    pub fn index(&self, base: Reg, index: Reg, scale: u64) -> Reg {
        let ty = Ty { lanes: base.ty.lanes.or(index.ty.lanes), ..Ty::POINTER };
        self.value(ty, format_args!("getelementptr [{scale} x i8], {base}, {index}"))
    }

    pub fn offset(&self, base: Reg, bytes: usize) -> Reg {
        if bytes == 0 { base } else { self.index(base, Ty::I64.constant(bytes as i64), 1) }
    }

    pub fn load(&self, ty: Ty, pointer: Reg) -> Reg {
        self.value(ty, format_args!("load {ty}, {pointer}, align 1"))
    }

    /// LLVM keeps such loads in order.
    pub fn load_volatile(&self, ty: Ty, pointer: Reg) -> Reg {
        self.value(ty, format_args!("load volatile {ty}, {pointer}, align 1"))
    }

    /// Loads what does not change while the code runs.
    pub fn load_invariant(&self, ty: Ty, pointer: Reg) -> Reg {
        self.value(ty, format_args!("load {ty}, {pointer}, !invariant.load !1"))
    }

    pub fn store(&self, value: Reg, pointer: Reg) {
        self.line(format_args!("store {value}, {pointer}, align 1"));
    }

    /// The same words, of whose origin LLVM knows nothing.
    pub fn fenced(&self, words: Reg) -> Reg {
        let floats = self.cast(Bitcast, words, Ty::of(Type::F32));
        self.cast(Bitcast, self.intrinsic(ArithmeticFence, &[floats]), Ty::I32)
    }

    /// Has LLVM compute these vectors before any later access. Empty assembly reads the start of each register.
    pub fn compute_here(&self, vectors: impl Iterator<Item = Reg>) {
        let starts = vectors.flat_map(|vector| {
            let (length, size) = (vector.ty.count() as usize, vector.ty.scalar().bytes());
            let starts = (0..length).step_by(self.machine.register_elements(size as u32) as usize);
            starts.map(move |start| self.slice(vector, start, 16 / size))
        });
        let (starts, class) = (starts.collect_vec(), if cfg!(target_arch = "x86_64") { "v" } else { "w" });
        let constraints = std::iter::repeat_n(class, starts.len()).format(",");
        self.line(format_args!(r#"call void asm sideeffect "", "{constraints}"({})"#, starts.iter().format(", ")));
    }

    /// LLVM keeps such stores in order, which spares its scheduler from comparing each with every other access.
    pub fn store_volatile(&self, value: Reg, pointer: Reg) {
        self.line(format_args!("store volatile {value}, {pointer}, align 1"));
    }

    pub fn atomic_rmw(&self, op: AtomicOp, pointer: Reg, operand: Reg) -> Reg {
        let op: &dyn Display = match (op, op.reduction()) {
            (AtomicOp::MinS, _) => &"min",
            (AtomicOp::MaxS, _) => &"max",
            (AtomicOp::Exchange, _) => &"xchg",
            (AtomicOp::FloatAdd, _) => &FAdd,
            (_, Some(op)) => &Binary::of(op),
            _ => bug!("the processor has no atomic {op:?}"),
        };
        self.value(operand.ty, format_args!("atomicrmw {op} {pointer}, {operand} seq_cst"))
    }

    pub fn prefetch(&self, pointer: Reg) {
        let [read, keep_close, data] = [0, 3, 1].map(|number| Ty::I32.constant(number));
        self.perform(Prefetch, &[Ty::POINTER], &[pointer, read, keep_close, data]);
    }

    /// Calls an intrinsic that is overloaded on, and gives, the type of its first argument.
    pub fn intrinsic(&self, name: Intrinsic, args: &[Reg]) -> Reg {
        self.call(name, &[args[0].ty], args[0].ty, args)
    }

    pub fn call(&self, name: Intrinsic, overloads: &[Ty], result: Ty, args: &[Reg]) -> Reg {
        self.value(result, format_args!("{}", self.declared_call(name, overloads, &result, args)))
    }

    /// Calls an intrinsic that gives nothing.
    pub fn perform(&self, name: Intrinsic, overloads: &[Ty], args: &[Reg]) {
        self.line(format_args!("{}", self.declared_call(name, overloads, &"void", args)));
    }

    fn declared_call(&self, name: Intrinsic, overloads: &[Ty], result: &dyn Display, args: &[Reg]) -> String {
        let name = overloads.iter().fold(name.to_string().replace('_', "."), |name, ty| name + "." + &ty.suffix());
        let types = args.iter().map(|arg| arg.ty).format(", ");
        self.declarations.borrow_mut().insert(format!("declare {result} @llvm.{name}({types})"));
        format!("call {result} @llvm.{name}({})", args.iter().format(", "))
    }
}
