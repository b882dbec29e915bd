//! DMA, and the routines that copy and fill memory.

use crosswarp_ir::{Access, Mark, Op, Space, Trap, Type, Value};

use super::{Routine, boxed};
use crate::memory::{MRAM_BYTES, MRAM_IN_BANK, WRAM_BYTES};
use crate::tasklet::Tasklet;

/// What an ELF file adds to an MRAM address. Hardware ignores it.
const MRAM_TAG: u32 = 0x0800_0000;
const MAX_DMA_BYTES: u32 = 2048;
/// A transfer moves so many words of eight bytes at a time, where it can.
const BLOCK_WORDS: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Wram,
    Mram,
}

pub fn find(name: &str) -> Option<Routine> {
    use Memory::{Mram, Wram};
    match name {
        "memcpy" | "__memcpy_wram_4align" | "memmove" => boxed(|t| t.copy(Wram, Wram)),
        "mram_read" => boxed(|t| {
            let [mram, wram, bytes] = t.arguments(Type::I32);
            t.transfer(Mark::DmaIn, wram, mram, bytes);
        }),
        "mram_write" => boxed(|t| {
            let [wram, mram, bytes] = t.arguments(Type::I32);
            t.transfer(Mark::DmaOut, wram, mram, bytes);
        }),
        "__memcpy_mw" => boxed(|t| t.copy(Mram, Wram)),
        "__memcpy_wm" => boxed(|t| t.copy(Wram, Mram)),
        "__memcpy_mm" | "__memmove_mm" => boxed(|t| t.copy(Mram, Mram)),
        "memset" | "__memset_wram_4align" => boxed(|t| t.fill(Wram)),
        "__memset_mram" | "__memset_mram_8align" => boxed(|t| t.fill(Mram)),
        _ => None,
    }
}

impl Tasklet<'_> {
    /// `ldma` or `sdma`. Like hardware, it ignores the low three bits of each address; well-known programs rely on that.
    pub fn dma(&self, direction: Mark, [wram_and_length, mram, length]: [Value; 3]) {
        let bytes = self.shl(self.add(self.and(self.add(self.shr_u(wram_and_length, 24), length), 0xff), 1), 3);
        let wram = self.and(wram_and_length, 0xff_ffff);
        self.mark(direction, &[wram, mram, bytes]);
        let (wram, mram) = (self.and(wram, !7), self.checked_mram(self.and(mram, !7), bytes));
        self.trap(Trap::BadDma, self.gt_u(self.add(wram, bytes), WRAM_BYTES), self.to_generic(Space::Shared, wram));
        let (near, far) = ((Memory::Wram, wram), (Memory::Mram, mram));
        let (to, from) = if direction == Mark::DmaIn { (near, far) } else { (far, near) };
        let in_blocks = self.and(bytes, !(8 * u32::from(BLOCK_WORDS) - 1));
        for (start, end, count) in [(self.word(0), in_blocks, BLOCK_WORDS), (in_blocks, bytes, 1)] {
            self.count(start, end, 8 * u32::from(count), |offset| {
                let [to, from] = [to, from].map(|place| self.locate(place, offset));
                let access = |space| Access { count, ..Access::new(space, Type::I64) };
                self.store(access(to.0), true, to.1, &self.load(access(from.0), true, from.1));
            });
        }
        self.await_dma();
    }

    /// As the compiler makes it, so a length that the instruction cannot hold wraps.
    fn transfer(&self, direction: Mark, wram: Value, mram: Value, bytes: Value) {
        self.issue(1);
        self.mark(Mark::DmaLength, &[bytes]);
        self.dma(direction, [self.and(wram, 0xff_ffff), mram, self.sub(self.shr_u(bytes, 3), 1)]);
    }

    /// The global address of a scalar in MRAM, which the chip reaches through a transfer of eight bytes.
    pub fn reach_mram(&self, address: Value) -> Value {
        let place = self.operand(Memory::Mram, address, self.word(1), Mark::DmaIn);
        self.locate(place, self.word(0)).1
    }

    /// A transfer takes long enough for every other tasklet to run, which published programs rely on.
    fn await_dma(&self) {
        self.emit(Op::Yield, &[], &[]);
    }

    fn checked_mram(&self, address: Value, bytes: Value) -> Value {
        let address = self.and(address, !MRAM_TAG);
        let end = self.add(self.resize_u(address, Type::I64), self.resize_u(bytes, Type::I64));
        self.fail(Trap::BadDma, self.gt_u(end, MRAM_BYTES), address);
        address
    }

    fn locate(&self, (memory, start): (Memory, Value), offset: Value) -> (Space, Value) {
        match memory {
            Memory::Wram => (Space::Shared, self.add(start, offset)),
            Memory::Mram => {
                (Space::Global, self.add(self.add(self.in_bank(start), MRAM_IN_BANK), self.resize_u(offset, Type::I64)))
            }
        }
    }

    fn fetch(&self, from: (Memory, Value), offset: Value, ty: Type) -> Value {
        let (space, address) = self.locate(from, offset);
        self.load(Access::new(space, ty), true, address)[0]
    }

    fn put(&self, to: (Memory, Value), offset: Value, value: Value) {
        let (space, address) = self.locate(to, offset);
        self.store(Access::new(space, self.ty(value)), true, address, &[value]);
    }

    /// The place of a routine's operand. For MRAM, accounts for the transfers that reach it.
    fn operand(&self, memory: Memory, address: Value, bytes: Value, direction: Mark) -> (Memory, Value) {
        if memory == Memory::Wram {
            return (memory, address);
        }
        let address = self.checked_mram(address, bytes);
        self.count(self.word(0), bytes, MAX_DMA_BYTES, |done| {
            let length = self.and(self.add(self.min_u(self.sub(bytes, done), MAX_DMA_BYTES), 7), !7);
            self.issue(8);
            self.mark(direction, &[self.word(0), self.and(self.add(address, done), !7), length]);
            self.await_dma();
        });
        (memory, address)
    }

    /// Runs `body` with the offset and type of each element: words if `alignments` allows, else bytes.
    fn elements(&self, alignments: Value, bytes: Value, is_timed: bool, body: impl Fn(Value, Type)) {
        let each = |ty: Type| {
            let moving = || self.mul(self.shr_u(bytes, ty.bytes().ilog2()), 4);
            self.issue(if is_timed { self.add(moving(), 8) } else { self.word(8) });
            self.count(self.word(0), bytes, ty.bytes(), |offset| body(offset, ty));
        };
        self.either(self.eq(self.and(self.or(alignments, bytes), 3), 0), || each(Type::I32), || each(Type::I8));
    }

    /// `memmove`, which is also a right `memcpy`. The destination stays in `r0` as the result.
    fn copy(&self, to: Memory, from: Memory) {
        let [target, source, bytes] = self.arguments(Type::I32);
        let runs_backwards = self.and(self.lt_u(self.sub(target, source), bytes), to == from);
        let in_wram = to == Memory::Wram && from == Memory::Wram;
        let (from, to) =
            (self.operand(from, source, bytes, Mark::DmaIn), self.operand(to, target, bytes, Mark::DmaOut));
        self.elements(self.or(target, source), bytes, in_wram, |done, ty| {
            let offset = self.select(runs_backwards, self.sub(self.sub(bytes, ty.bytes()), done), done);
            self.put(to, offset, self.fetch(from, offset, ty));
        });
    }

    fn fill(&self, memory: Memory) {
        let [target, byte, bytes] = self.arguments(Type::I32);
        let (to, pattern) =
            (self.operand(memory, target, bytes, Mark::DmaOut), self.mul(self.and(byte, 0xff), 0x0101_0101));
        self.elements(target, bytes, memory == Memory::Wram, |offset, ty| {
            self.put(to, offset, self.resize_u(pattern, ty))
        });
    }
}
