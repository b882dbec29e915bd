//! Where each of the IR's values is held, and as what.
//!
//! An affine value is held as the scalar of its lane 0, and a varying one as a vector.

use std::cell::{Cell, RefCell};

use crosswarp_analysis::{Affine, Offsets, Shapes};
use crosswarp_ir::{Def, Function, Op, Value, bug};
use rustc_hash::FxHashMap;

use super::FRAME;
use super::ops::*;
use super::strips::Buffers;
use super::text::{Label, Reg, Ty, Writer};
use crate::plan::Plan;
use crate::plan::frame::Frame;
use crate::plan::lower::Lowered;
use crate::plan::packs::Packs;

pub struct Values<'a> {
    pub w: &'a Writer,
    pub function: &'a Function,
    pub shapes: &'a Shapes,
    pub lanes: u32,
    pub packs: &'a Packs,
    /// The packs that are at hand, under their first members, and those that only are until the block ends.
    pub packed: RefCell<FxHashMap<Value, Reg>>,
    pub packed_in_block: RefCell<Vec<Value>>,
    pub buffers: RefCell<Buffers>,
    frame: &'a Frame,
    registers: RefCell<FxHashMap<Value, Reg>>,
    /// The variables of the values that have several definitions.
    variables: RefCell<FxHashMap<Value, Reg>>,
    /// What the current block has loaded or spread already. The flag tells a vector from a scalar.
    available: RefCell<FxHashMap<(Value, bool), Reg>>,
    on_side_path: Cell<bool>,
}

impl<'a> Values<'a> {
    pub fn new(w: &'a Writer, plan: &'a Plan) -> Self {
        let Plan { lowered: Lowered { function, geometry, .. }, shapes, packs, frame, .. } = plan;
        let (packed, packed_in_block, buffers, registers, variables, available, on_side_path) = Default::default();
        Self {
            w,
            function,
            shapes,
            lanes: geometry.lanes,
            packs,
            packed,
            packed_in_block,
            buffers,
            frame,
            registers,
            variables,
            available,
            on_side_path,
        }
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.shapes.of(value).is_uniform()
    }

    /// Whether the operand at `index` is a condition that chooses for all lanes at once, and so stays a scalar.
    pub fn is_uniform_choice(&self, op: Op, index: usize, value: Value) -> bool {
        op == Op::Select && index == 0 && self.is_uniform(value)
    }

    /// The type in which the value is held.
    pub fn ty(&self, value: Value) -> Ty {
        let ty = Ty::of(self.function.ty(value));
        if self.shapes.of(value).affine().is_some() { ty } else { ty.times(self.lanes) }
    }

    /// The type in which it is kept between its uses, which differs for a mask that has no register of its own.
    pub fn kept_ty(&self, value: Value) -> Ty {
        let ty = self.ty(value);
        if self.w.is_wide_mask(ty) { ty.with(Ty::I32) } else { ty }
    }

    /// The value in the form that `like` is kept in.
    pub fn as_kept_by(&self, value: Value, like: Value) -> Reg {
        let held = self.as_held_by(value, like);
        if self.w.is_wide_mask(held.ty) { self.w.words(held) } else { held }
    }

    fn of_kept(&self, value: Value, kept: Reg) -> Reg {
        if kept.ty == self.ty(value) { kept } else { self.w.mask_of(kept) }
    }

    /// Lets the value have several definitions, by holding it in a variable unless it is in the frame.
    pub fn variable(&self, value: Value) -> Reg {
        *self.variables.borrow_mut().entry(value).or_insert_with(|| self.w.variable(self.kept_ty(value)))
    }

    /// The memory that holds the value, if it is not in a register.
    fn home(&self, value: Value) -> Option<Reg> {
        if self.has_slot(value) {
            Some(self.in_frame(value).unwrap_or_else(|| self.variable(value)))
        } else {
            self.variables.borrow().get(&value).copied()
        }
    }

    /// The vector, if the current block has had it in a register.
    pub fn in_this_block(&self, value: Value) -> Option<Reg> {
        self.available.borrow().get(&(value, true)).copied()
    }

    /// Whether it is in the frame, always or across yields.
    pub fn has_slot(&self, value: Value) -> bool {
        self.frame.offsets.contains_key(&value)
    }

    /// Its place in the frame, if it is always there.
    pub fn in_frame(&self, value: Value) -> Option<Reg> {
        let offset = self.frame.offsets.get(&value).filter(|_| !self.frame.spilled_at_yields.contains(&value))?;
        Some(self.w.offset(FRAME, *offset))
    }

    /// Makes the next use load the vector again.
    pub fn forget(&self, value: Value) {
        self.available.borrow_mut().remove(&(value, true));
    }

    pub fn start_block(&self) {
        self.packed_in_block.take().iter().for_each(|first| _ = self.packed.borrow_mut().remove(first));
        self.available.take();
    }

    /// Writes code that does not dominate the rest of the block.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        let outer = self.on_side_path.replace(true);
        let result = write();
        self.on_side_path.set(outer);
        result
    }

    /// Ends the current path with `results`, writes `other` at `start`, and merges what the two give at `join`.
    pub fn merge(&self, results: Vec<Reg>, start: Label, other: impl FnOnce() -> Vec<Reg>, join: Label) -> Vec<Reg> {
        let from_first = self.w.jump(join);
        self.w.start(start);
        let (others, from_other) = (self.aside(other), self.w.jump(join));
        self.w.start(join);
        results.into_iter().zip(others).map(|(a, b)| self.w.phi((a, from_first), (b, from_other))).collect()
    }

    /// Takes a scalar or a vector, whichever the value is held or kept as.
    pub fn define(&self, value: Value, reg: Reg) {
        let reg = match (reg.ty.lanes, self.ty(value).lanes) {
            (Some(_), None) => self.w.extract(reg, Ty::I32.constant(0)),
            (None, Some(lanes)) => self.w.splat(reg, lanes),
            _ => reg,
        };
        let kept = if self.w.is_wide_mask(reg.ty) { self.w.words(reg) } else { reg };
        let reg = self.of_kept(value, reg);
        if kept.ty != reg.ty {
            self.w.mask_words.borrow_mut().insert(reg, kept);
        }
        self.available.borrow_mut().insert((value, reg.ty.lanes.is_some()), reg);
        match self.home(value) {
            Some(home) if self.frame.fragments.contains(&value) => self.w.store_volatile(kept, home),
            Some(home) => self.w.store(kept, home),
            None => _ = self.registers.borrow_mut().insert(value, kept),
        }
    }

    /// The value in the form that `like` is held in.
    pub fn as_held_by(&self, value: Value, like: Value) -> Reg {
        if self.ty(like).lanes.is_some() { self.vector(value) } else { self.scalar(value) }
    }

    /// Lane 0.
    pub fn scalar(&self, value: Value) -> Reg {
        self.remember(value, false, || match self.shapes.of(value).affine() {
            Some(affine) if affine.is_known(self.function.ty(value)) => {
                self.ty(value).constant(affine.lane(0, 64) as i64)
            }
            Some(_) => self.held(value),
            None => self.w.extract(self.vector(value), Ty::I32.constant(0)),
        })
    }

    pub fn vector(&self, value: Value) -> Reg {
        self.remember(value, true, || match self.shapes.of(value).affine() {
            Some(affine) if self.w.is_wide_mask(self.ty(value).times(self.lanes)) => self.affine_mask(value, affine),
            Some(affine) => self.spread(self.scalar(value), &affine.offsets),
            None => self.buffered(value).or_else(|| self.unpacked(value)).unwrap_or_else(|| self.held(value)),
        })
    }

    /// Its words are left for LLVM to fold if they are known.
    fn affine_mask(&self, value: Value, affine: &Affine) -> Reg {
        let (w, first) = (self.w, self.scalar(value));
        match (first.as_constant(), affine.offsets.are_zero()) {
            (Some(_), true) => w.splat(first, self.lanes),
            (None, true) => w.mask_of(w.fenced(w.splat(w.cast(SExt, first, Ty::I32), self.lanes))),
            _ => w.mask_of(w.cast(SExt, self.spread(first, &affine.offsets), Ty::I32)),
        }
    }

    /// The vector with `first` in lane 0.
    pub fn spread(&self, first: Reg, offsets: &Offsets) -> Reg {
        let same = self.w.splat(first, self.lanes);
        if offsets.are_zero() {
            return same;
        }
        self.w.binary(Add, same, self.w.vector(first.ty, (0..self.lanes as usize).map(|lane| offsets.at(lane))))
    }

    fn held(&self, value: Value) -> Reg {
        self.of_kept(value, self.kept(value))
    }

    fn kept(&self, value: Value) -> Reg {
        let ty = self.kept_ty(value);
        match (self.function.def(value), self.home(value)) {
            (Def::Const(bits), _) => ty.constant(bits as i64),
            // Each use of a fragment loads it again. LLVM would share one load, and spill it.
            (_, Some(home)) if self.frame.fragments.contains(&value) => self.w.load_volatile(ty, home),
            (_, Some(home)) => self.w.load(ty, home),
            // Any bits would do.
            (Def::Uninit, _) => ty.constant(0),
            _ => *self.registers.borrow().get(&value).unwrap_or_else(|| bug!("{value} is used but was never written")),
        }
    }

    fn remember(&self, value: Value, is_vector: bool, make: impl FnOnce() -> Reg) -> Reg {
        if let Some(&reg) = self.available.borrow().get(&(value, is_vector)) {
            return reg;
        }
        let reg = make();
        if !self.on_side_path.get() && !self.frame.fragments.contains(&value) {
            self.available.borrow_mut().insert((value, is_vector), reg);
        }
        reg
    }
}
