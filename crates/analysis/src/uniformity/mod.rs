//! How does a value vary across the lanes of a vector or subgroup?
//!
//! [`Shapes`] proves that a value is uniform or [affine](Affine). [`Guesses`] says which offsets the others probably
//! have. Both assume that all lanes take every branch together; the vectoriser extends the first to divergent branches.
//!
//! A target that knows more, or may assume less, gives [`Rules`] of its own. This one takes a warp to lie along X:
//!
//! ```
//! use crosswarp_analysis::{Lanes, Shape, Shapes};
//! use crosswarp_ir::{Axis, Op, Special, parse};
//!
//! let module = parse("k.cwir", "kernel @k() {\n x = thread_id.x \n warp = shr_u.i32 x, 5 \n return\n}")?;
//! let (function, lanes) = (module.functions.values().next().unwrap(), Lanes::new(32));
//! let shapes = Shapes::with_rules(function, lanes, &|_, inst| match inst.op {
//!     Op::Special(Special::ThreadId(Axis::X)) => Some(Shape::thread_index(lanes)),
//!     Op::Special(Special::ThreadId(_)) => Some(Shape::UNIFORM),
//!     _ => None,
//! });
//! let uniform: Vec<bool> = function.instructions().map(|inst| shapes.of(inst.result()).is_uniform()).collect();
//! assert_eq!(uniform, [false, true]);
//! # Ok::<(), crosswarp_ir::Diagnostic>(())
//! ```

mod affine;
mod guess;
mod rules;

use crosswarp_ir::{Block, Def, Edge, Function, InstData, SecondaryMap, Type, Value};

pub use self::affine::{Affine, Offsets};
pub use self::guess::Guesses;
use crate::Cfg;

/// The lanes in question: consecutive values of `ThreadIndex`, from a multiple of their count.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    /// A power of two.
    pub count: u32,
    /// Whether the group has no others, so that lane 0 is thread 0.
    pub is_whole_group: bool,
}

impl Lanes {
    pub const fn new(count: u32) -> Self {
        Self { count, is_whole_group: false }
    }
}

/// Gives the shape of an instruction's results, or `None` for the usual rule. A wider shape of an operand must never
/// give a narrower one.
///
/// By the usual rules, `ThreadId`, calls, atomics and services vary. A load from one address of global or shared memory
/// is uniform whatever its predicate, since the lanes that skip it may hold anything.
pub type Rules<'a> = &'a dyn Fn(&Shapes, &InstData) -> Option<Shape>;

/// A shape holds for every lane, active or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Affine(Affine),
    Varying,
}

impl Shape {
    pub const UNIFORM: Self = Self::Affine(Affine::UNIFORM);

    pub fn uniform_if(is_uniform: bool) -> Self {
        if is_uniform { Self::UNIFORM } else { Self::Varying }
    }

    /// An `i32` that counts up from a multiple of the lanes.
    pub fn thread_index(lanes: Lanes) -> Self {
        let known = if lanes.is_whole_group { 32 } else { lanes.count.trailing_zeros() };
        Self::Affine(Affine::from_lanes(Type::I32, lanes.count, known, |lane| lane as u64))
    }

    pub fn affine(&self) -> Option<&Affine> {
        if let Self::Affine(affine) = self { Some(affine) } else { None }
    }

    pub fn is_uniform(&self) -> bool {
        self.affine().is_some_and(|affine| affine.offsets.are_zero())
    }

    fn meet(&self, other: &Self) -> Self {
        self.affine().zip(other.affine()).and_then(|(a, b)| a.meet(b)).map_or(Self::Varying, Self::Affine)
    }
}

/// An optimistic analysis: a value has the first shape that it is seen with, until it is seen with another.
pub struct Shapes {
    lanes: Lanes,
    seen: SecondaryMap<Value, Option<Shape>>,
    changed: bool,
}

impl Shapes {
    pub fn new(function: &Function, lanes: impl Into<Lanes>) -> Self {
        Self::with_rules(function, lanes.into(), &|_, _| None)
    }

    pub fn with_rules(function: &Function, lanes: Lanes, rules: Rules<'_>) -> Self {
        let cfg = Cfg::new(function);
        let mut shapes = Self::start(function, lanes);
        while shapes.take_change() {
            for &block in cfg.order() {
                shapes.visit(function, block, rules);
                function.blocks[block].terminator.edges().iter().for_each(|edge| shapes.pass(function, edge));
            }
        }
        shapes
    }

    /// A value that is never given anything, as an uninitialised one, may be taken to be uniform.
    pub fn of(&self, value: Value) -> &Shape {
        const UNASSIGNED: &Shape = &Shape::UNIFORM;
        self.seen[value].as_ref().unwrap_or(UNASSIGNED)
    }

    pub fn branches_are_uniform(&self, function: &Function) -> bool {
        let condition = |&block: &Block| function.blocks[block].terminator.condition();
        Cfg::new(function).order().iter().filter_map(condition).all(|value| self.of(value).is_uniform())
    }

    /// The state before any block is visited. This and the methods below are for a caller that runs the fixed point
    /// itself, to account for divergent branches.
    pub fn start(function: &Function, lanes: Lanes) -> Self {
        let mut seen = SecondaryMap::with_capacity(function.value_count());
        for value in (0..function.value_count()).map(<Value as crosswarp_ir::EntityRef>::new) {
            seen[value] = match function.def(value) {
                Def::Const(bits) => Some(Shape::Affine(Affine::constant(function.ty(value), bits))),
                Def::Param(Function::ENTRY) => Some(Shape::UNIFORM),
                _ => None,
            };
        }
        Self { lanes, seen, changed: true }
    }

    /// Whether anything has changed since the last call.
    pub fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    pub fn visit(&mut self, function: &Function, block: Block, rules: Rules<'_>) {
        for inst in function.insts_of(block) {
            if inst.results.first().is_some_and(|&first| self.seen[first] != Some(Shape::Varying)) {
                let shape = rules(self, inst).unwrap_or_else(|| self.of_results(function, inst));
                inst.results.iter().for_each(|&result| self.widen(result, &shape));
            }
        }
    }

    /// Passes the arguments of an edge that lanes take together.
    pub fn pass(&mut self, function: &Function, edge: &Edge) {
        for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
            if function.def(arg) != Def::Uninit {
                self.widen(param, &self.of(arg).clone());
            }
        }
    }

    pub fn widen(&mut self, value: Value, shape: &Shape) {
        let widened = Some(self.seen[value].as_ref().map_or_else(|| shape.clone(), |old| old.meet(shape)));
        self.changed |= widened != self.seen[value];
        self.seen[value] = widened;
    }
}
