//! The floating-point mode of a thread: rounding, flushing of subnormals, trapped exceptions and sticky flags.
//!
//! A host program may have set any mode, and a new thread inherits its creator's. Kernels, constant folding, LLVM and
//! the reading and printing of numbers all need IEEE 754's default, so every entry point holds a [`DefaultFloatMode`].

#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;

thread_local! {
    /// The mode that the outermost [`DefaultFloatMode`] of this thread found.
    static CALLER: Cell<Option<FloatMode>> = const { Cell::new(None) };
}

/// While this lives, its thread rounds to nearest, keeps subnormals and traps nothing. Dropping it brings back the
/// earlier mode and sticky flags. It writes a register only where that differs.
#[must_use = "the mode lasts only as long as the guard"]
pub struct DefaultFloatMode(#[expect(dead_code, reason = "it acts when dropped")] Restore);

impl DefaultFloatMode {
    #[inline]
    pub fn enter() -> Self {
        let mode = FloatMode::current();
        let caller = CALLER.replace(CALLER.get().or(Some(mode)));
        if !mode.is_default() {
            arch::write(arch::DEFAULT);
        }
        Self(Restore { mode, caller, on_this_thread: PhantomData })
    }
}

/// A mode with its sticky flags, kept so that a program's callbacks can run in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(arch::Registers);

impl FloatMode {
    /// The mode in which the host program called us on this thread.
    pub fn of_caller() -> Self {
        CALLER.get().unwrap_or_else(Self::current)
    }

    #[inline]
    pub fn current() -> Self {
        Self(arch::read())
    }

    /// Whether it computes as IEEE 754's default does, whatever its sticky flags.
    #[inline]
    pub fn is_default(self) -> bool {
        arch::without_flags(self.0) == arch::DEFAULT
    }

    /// Calls the host program's code in this mode, on any thread.
    pub fn call<T>(self, callback: impl FnOnce() -> T) -> T {
        let _restore = Restore { mode: Self::current(), caller: CALLER.take(), on_this_thread: PhantomData };
        arch::write(self.0);
        callback()
    }

    /// Flushes subnormals, rounds towards zero and traps every exception: the mode that tests call the library in.
    #[doc(hidden)]
    pub const HOSTILE: Self = Self(arch::HOSTILE);
}

struct Restore {
    mode: FloatMode,
    caller: Option<FloatMode>,
    on_this_thread: PhantomData<*const ()>,
}

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        CALLER.set(self.caller);
        arch::write(self.mode.0);
    }
}

#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::asm;

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Registers {
        mxcsr: u32,
        x87_control: u16,
        x87_flags: u16,
    }

    pub const DEFAULT: Registers = Registers { mxcsr: 0x1f80, x87_control: 0x037f, x87_flags: 0 };
    pub const HOSTILE: Registers = Registers { mxcsr: 0xe040, x87_control: 0x0c40, x87_flags: 0 };
    const MXCSR_FLAGS: u32 = 0x3f;
    /// The six exceptions, the stack fault and their summary.
    const X87_FLAGS: u16 = 0xff;

    pub fn without_flags(registers: Registers) -> Registers {
        Registers { mxcsr: registers.mxcsr & !MXCSR_FLAGS, x87_flags: 0, ..registers }
    }

    #[inline]
    pub fn read() -> Registers {
        let (mut mxcsr, mut x87_control, mut status) = (0_u32, 0_u16, 0_u16);
        // SAFETY: each instruction only stores to a variable of its size.
        unsafe {
            asm!(
                "stmxcsr [{}]", "fnstcw [{}]", "fnstsw [{}]",
                in(reg) &raw mut mxcsr, in(reg) &raw mut x87_control, in(reg) &raw mut status,
                options(nostack, preserves_flags),
            );
        }
        Registers { mxcsr, x87_control, x87_flags: status & X87_FLAGS }
    }

    #[inline]
    pub fn write(new: Registers) {
        let old = read();
        if new.mxcsr != old.mxcsr {
            // SAFETY: no reserved bit is set. Any mode but the default is set only for the host program's own code.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const new.mxcsr, options(nostack)) };
        }
        if (new.x87_control, new.x87_flags) != (old.x87_control, old.x87_flags) {
            // The flags can be set only with the whole environment. One left behind would trap once it is unmasked.
            let mut environment = [0_u16; 14];
            // SAFETY: the environment has 28 bytes, of which only the control word and the flags change.
            unsafe {
                asm!("fnstenv [{}]", in(reg) &raw mut environment, options(nostack));
                environment[0] = new.x87_control;
                environment[2] = environment[2] & !X87_FLAGS | new.x87_flags;
                asm!("fldenv [{}]", in(reg) &raw const environment, options(nostack));
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::asm;

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Registers {
        fpcr: u64,
        fpsr: u64,
    }

    pub const DEFAULT: Registers = Registers { fpcr: 0, fpsr: 0 };
    /// Most processors cannot trap, and drop the bits that ask for it.
    pub const HOSTILE: Registers = Registers { fpcr: 0x01c0_0000, fpsr: 0 };

    pub fn without_flags(registers: Registers) -> Registers {
        Registers { fpsr: 0, ..registers }
    }

    #[inline]
    pub fn read() -> Registers {
        let (fpcr, fpsr);
        // SAFETY: any program may read both registers.
        unsafe {
            asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) fpcr, out(reg) fpsr, options(nostack, preserves_flags))
        };
        Registers { fpcr, fpsr }
    }

    #[inline]
    pub fn write(new: Registers) {
        if new != read() {
            // SAFETY: no reserved bit is set. Any mode but the default is set only for the host program's own code.
            unsafe { asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) new.fpcr, in(reg) new.fpsr, options(nostack)) };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[inline(never)]
    fn quotient(dividend: u32, divisor: u32) -> u32 {
        (f32::from_bits(black_box(dividend)) / f32::from_bits(black_box(divisor))).to_bits()
    }

    #[test]
    fn the_guard_gives_the_default_and_leaves_no_trace() {
        let [one, two, three] = [1.0, 2.0, 3.0].map(f32::to_bits);
        FloatMode::HOSTILE.call(|| {
            let guard = DefaultFloatMode::enter();
            assert_eq!(quotient(0x0080_0000, two), 0x0040_0000);
            assert_eq!(quotient(one, three), 0x3eaa_aaab);
            assert_eq!(quotient(one, 0), 0x7f80_0000);
            drop(guard);
            assert_eq!(FloatMode::current(), FloatMode::HOSTILE);
        });
    }

    #[test]
    fn a_callback_runs_in_the_mode_of_the_outermost_caller() {
        FloatMode::HOSTILE.call(|| {
            let _outer = DefaultFloatMode::enter();
            let _inner = DefaultFloatMode::enter();
            assert_eq!(FloatMode::of_caller().call(FloatMode::current), FloatMode::HOSTILE);
            assert!(FloatMode::current().is_default());
        });
    }
}
