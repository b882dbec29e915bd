//! A subgroup's registers and private memory, both as rows with a word for each lane.
//!
//! A call's rows follow its caller's. Lanes in different calls may use the same rows, since each keeps to its own words.

use crosswarp_ir::{OrBug, Space, Span};

use crate::arithmetic::RowLoop;
use crate::decode::{Code, Operand, Register, Step, Variable};
use crate::trace::Caller;
use crate::{Lanes, Source};

/// Private addresses start here, so that a null pointer is that of no slot.
pub const STACK_START: u32 = 16;
/// The registers of all the calls that a thread is inside.
const MOST_REGISTERS: usize = 1 << 18;

/// Where a call is, and where its values are.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub code: &'a Code,
    pub step: usize,
    pub caller: Caller,
    first_register: usize,
    pub stack_start: u32,
    pub stack_end: u32,
}

impl<'a> Frame<'a> {
    /// The start of a call, or `None` if the stack has no room for it.
    pub fn enter(code: &'a Code, caller: Option<&Self>) -> Option<Self> {
        let first_register = caller.map_or(0, Self::register_end);
        let stack_start =
            caller.map_or(STACK_START, |caller| caller.stack_end).checked_next_multiple_of(code.stack_align)?;
        let stack_end = stack_start.checked_add(code.stack_bytes)?;
        let frame = Self { code, step: 0, caller: Caller::default(), first_register, stack_start, stack_end };
        (stack_end - STACK_START <= Space::PRIVATE_BYTES && frame.register_end() <= MOST_REGISTERS).then_some(frame)
    }

    /// The span of the step within its function.
    #[inline]
    pub fn span(&self) -> Span {
        self.code.origins[self.step].span
    }

    /// The register's number among those of all calls.
    #[inline]
    pub fn number(&self, register: Register) -> usize {
        self.first_register + register.0 as usize
    }

    #[inline]
    pub fn source(&self, operand: Operand) -> Source {
        match operand {
            Operand::Register(register) => Source::Register(self.number(register)),
            Operand::UNINIT => Source::Uninit,
            Operand::Constant(_) => Source::Constant,
        }
    }

    fn register_end(&self) -> usize {
        self.first_register + self.code.registers
    }
}

#[derive(Default, Hash)]
pub struct Storage {
    pub registers: Registers,
    pub private: Private,
}

impl Storage {
    /// Readies storage, which another subgroup may have used, for one of `width` lanes.
    pub fn reset(&mut self, width: usize) {
        (self.registers.width, self.private.width) = (width, width);
        self.private.words.clear();
    }

    pub fn bytes(&self) -> usize {
        (self.registers.words.len() + self.private.words.len()) * size_of::<u64>()
    }

    #[inline]
    pub fn load(&mut self, lanes: Lanes, frame: &Frame<'_>, variable: Variable, result: Register) {
        let field = self.private.aligned_field(frame.stack_start + variable.offset, variable.bytes);
        self.private.load_row(lanes, field, self.registers.write(frame, result));
    }

    #[inline]
    pub fn store(&mut self, lanes: Lanes, frame: &Frame<'_>, variable: Variable, value: Operand) {
        let field = self.private.aligned_field(frame.stack_start + variable.offset, variable.bytes);
        self.private.store_row(lanes, field, self.registers.read(frame, value));
    }

    pub fn make_room(&mut self, frame: &Frame<'_>) {
        let width = self.registers.width;
        let grow = |words: &mut Vec<u64>, rows: usize| words.resize(words.len().max(rows * width), 0);
        grow(&mut self.registers.words, frame.register_end());
        grow(&mut self.private.words, frame.stack_end.div_ceil(8) as usize);
    }
}

#[derive(Default, Hash)]
pub struct Registers {
    words: Vec<u64>,
    width: usize,
}

impl Registers {
    #[inline(always)]
    pub fn read<'r>(&'r self, frame: &Frame<'r>, operand: Operand) -> &'r [u64] {
        Others { below: &self.words, above: &[], width: self.width }.read(frame, operand)
    }

    #[inline(always)]
    pub fn write(&mut self, frame: &Frame<'_>, register: Register) -> &mut [u64] {
        self.split(frame, register).0
    }

    /// One row to write, and the rest to read.
    #[inline(always)]
    pub fn split(&mut self, frame: &Frame<'_>, register: Register) -> (&mut [u64], Others<'_>) {
        let (below, rest) = self.words.split_at_mut(frame.number(register) * self.width);
        let (row, above) = rest.split_at_mut(self.width);
        (row, Others { below, above, width: self.width })
    }

    #[inline(always)]
    pub fn compute(
        &mut self,
        frame: &Frame<'_>,
        how: RowLoop,
        [a, b, c]: [Operand; 3],
        result: Register,
        lanes: Lanes,
    ) {
        let (out, others) = self.split(frame, result);
        how(out, &[others.read(frame, a), others.read(frame, b), others.read(frame, c)], lanes);
    }

    /// Runs at most so many of the steps ahead, while they are arithmetic, and gives their number. This is most of the work, and
    /// rows of a known length are quicker to find.
    #[inline(always)]
    pub fn compute_run(&mut self, frame: &Frame<'_>, most: usize, lanes: Lanes) -> usize {
        match self.width {
            32 => self.compute_rows::<32>(frame, most, lanes),
            64 => self.compute_rows::<64>(frame, most, lanes),
            _ => 0,
        }
    }

    #[inline(never)]
    fn compute_rows<const WIDTH: usize>(&mut self, frame: &Frame<'_>, most: usize, lanes: Lanes) -> usize {
        let rows = &mut self.words.as_chunks_mut::<WIDTH>().0[frame.first_register..];
        let (constants, mut count) = (frame.code.constants.as_chunks::<WIDTH>().0, 0);
        for step in frame.code.steps[frame.step..].iter().take(most) {
            let &Step::Compute { row_loop, args: [a, b, c], result: Register(result) } = step else { break };
            let (below, rest) = rows.split_at_mut(result as usize);
            let (out, above) = rest.split_first_mut().or_bug("the frame has room for its registers");
            let read = |operand| -> &[u64] {
                match operand {
                    Operand::Constant(row) => &constants[row as usize],
                    Operand::Register(Register(row)) => {
                        below.get(row as usize).unwrap_or_else(|| &above[(row - result - 1) as usize])
                    }
                }
            };
            row_loop(out, &[read(a), read(b), read(c)], lanes);
            count += 1;
        }
        count
    }

    /// Copies between two different rows.
    #[inline]
    pub fn copy(&mut self, lanes: Lanes, (to, target): (&Frame<'_>, Register), (from, source): (&Frame<'_>, Operand)) {
        let (out, others) = self.split(to, target);
        let source = others.read(from, source);
        lanes.blend(out, &[source; 3], |_, [word, ..]| word);
    }
}

/// Every row but the one being written.
#[derive(Clone, Copy)]
pub struct Others<'r> {
    below: &'r [u64],
    above: &'r [u64],
    width: usize,
}

impl<'r> Others<'r> {
    #[inline(always)]
    pub fn read(self, frame: &Frame<'r>, operand: Operand) -> &'r [u64] {
        let (words, start) = match operand {
            Operand::Constant(row) => (frame.code.constants.as_slice(), row as usize * self.width),
            Operand::Register(Register(row)) => {
                let start = (frame.first_register + row as usize) * self.width;
                let end_of_gap = self.below.len() + self.width;
                if start < end_of_gap { (self.below, start) } else { (self.above, start - end_of_gap) }
            }
        };
        &words[start..][..self.width]
    }
}

/// Each row holds eight bytes of every lane's stack, so lanes that use one address use one row.
#[derive(Default, Hash)]
pub struct Private {
    words: Vec<u64>,
    width: usize,
}

impl Private {
    /// Where an element lies, unless it crosses into a second row.
    #[inline(always)]
    pub fn field(&self, address: u32, bytes: u32) -> Option<Field> {
        (address % 8 + bytes <= 8).then(|| self.aligned_field(address, bytes))
    }

    #[inline(always)]
    fn aligned_field(&self, address: u32, bytes: u32) -> Field {
        Field { start: address as usize / 8 * self.width, shift: address % 8 * 8, mask: u64::MAX >> (64 - 8 * bytes) }
    }

    #[inline(always)]
    pub fn load(&self, lane: usize, address: u32, bytes: u32) -> u64 {
        match self.field(address, bytes) {
            Some(field) => field.get(self.words[field.start + lane]),
            None => self.load_bytewise(lane, address, bytes),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, lane: usize, address: u32, bytes: u32, bits: u64) {
        match self.field(address, bytes) {
            Some(field) => {
                let word = &mut self.words[field.start + lane];
                *word = field.put(*word, bits);
            }
            None => self.store_bytewise(lane, address, bytes, bits),
        }
    }

    #[inline]
    pub fn load_row(&self, lanes: Lanes, field: Field, out: &mut [u64]) {
        let row = &self.words[field.start..][..out.len()];
        lanes.blend(out, &[row; 3], move |_, [word, ..]| field.get(word));
    }

    #[inline]
    pub fn store_row(&mut self, lanes: Lanes, field: Field, values: &[u64]) {
        let row = &mut self.words[field.start..][..values.len()];
        lanes.blend(row, &[values; 3], move |old, [bits, ..]| field.put(old, bits));
    }

    pub fn byte(&self, lane: usize, address: u32) -> Option<u8> {
        (lane < self.width && address as usize / 8 * self.width < self.words.len())
            .then(|| self.load(lane, address, 1) as u8)
    }

    #[inline(never)]
    fn load_bytewise(&self, lane: usize, address: u32, bytes: u32) -> u64 {
        (address..address + bytes).rev().fold(0, |bits, at| bits << 8 | self.load(lane, at, 1))
    }

    #[inline(never)]
    fn store_bytewise(&mut self, lane: usize, address: u32, bytes: u32, bits: u64) {
        for (at, byte) in (address..address + bytes).zip(bits.to_le_bytes()) {
            self.store(lane, at, 1, byte.into());
        }
    }
}

/// Some bytes of each word of a private row.
#[derive(Clone, Copy)]
pub struct Field {
    start: usize,
    shift: u32,
    mask: u64,
}

impl Field {
    #[inline(always)]
    fn get(self, word: u64) -> u64 {
        word >> self.shift & self.mask
    }

    #[inline(always)]
    fn put(self, word: u64, bits: u64) -> u64 {
        word & !(self.mask << self.shift) | bits << self.shift
    }
}
