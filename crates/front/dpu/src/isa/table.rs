//! Every instruction.

use crosswarp_ir::Type::{I8, I16, I32, I64};
use crosswarp_ir::{Mark, UnaryOp};

use super::Slot::{A, B, Db, Dc, MaybeB, N, Rc};
use super::conditions::Class;
use super::semantics::Chain::{First, Next};
use super::semantics::{
    Byte, add, divide_step, extend, load, multiply, multiply_step, rotate_left, store, subtract, subtract_from,
    swap_halves, wide,
};
use super::{Condition, Effect, Inputs, Outcome, Row, Semantics, Slot};
use crate::runtime::Awakening;
use crate::tasklet::Tasklet;

/// Instructions that exist, and why they do not run.
pub const UNSUPPORTED: &[(&[&str], &str)] = &[
    (&["cls", "sats", "hash", "cmpb4", "lsl1x", "lsr1x"], "the public sources do not agree on what it computes"),
    (&["ldmai"], "a program cannot change its own code"),
    (&["clr_run"], "a tasklet cannot stop another"),
];

const UL: Byte = Byte(0, false);
const UH: Byte = Byte(1, false);
const SL: Byte = Byte(0, true);
const SH: Byte = Byte(1, true);
const BYTE_PRODUCT: &str = "a byte of a times a byte of b: `u` or `s` is its sign, `l` byte 0 and `h` byte 1";
const COMPARISON: &str = "subtracts b from a, and jumps on the condition in its name";
const LOAD: &str = "loads a byte, half or word from WRAM at a + n, with zeros (`u`) or its sign (`s`) above";
const STORE: &str = "stores a byte, half or word to WRAM at a + n";
const STORE_ID: &str = "stores the last operand ORed with the tasklet's number";

#[rustfmt::skip]
pub static TABLE: &[Row] = &[
    binary("add", Class::Add, |t, i| add(t, i, First), "a + b"),
    binary("addc", Class::Add, |t, i| add(t, i, Next), "a + b + carry"),
    binary("sub", Class::Subtract, |t, i| subtract(t, i, First), "a - b"),
    binary("subc", Class::Subtract, |t, i| subtract(t, i, Next), "a - b - borrow"),
    binary("rsub", Class::Subtract, |t, i| subtract_from(t, i, i.values[1], First), "b - a"),
    binary("rsubc", Class::Subtract, |t, i| subtract_from(t, i, i.values[1], Next), "b - a - borrow"),
    unary("neg", Class::Subtract, |t, i| subtract_from(t, i, t.word(0), First), "-a"),
    unary("move", Class::Common, |_, i| i.apply(|a, _| a), "a"),
    unary("not", Class::Common, |t, i| i.apply(|a, _| t.not(a)), "~a"),
    binary("and", Class::Common, |t, i| i.apply(|a, b| t.and(a, b)), "a & b"),
    binary("or", Class::Common, |t, i| i.apply(|a, b| t.or(a, b)), "a or b"),
    binary("xor", Class::Common, |t, i| i.apply(|a, b| t.xor(a, b)), "a ^ b"),
    binary("nand", Class::Common, |t, i| i.apply(|a, b| t.not(t.and(a, b))), "~(a & b)"),
    binary("nor", Class::Common, |t, i| i.apply(|a, b| t.not(t.or(a, b))), "~(a or b)"),
    binary("nxor", Class::Common, |t, i| i.apply(|a, b| t.not(t.xor(a, b))), "~(a ^ b)"),
    binary("andn", Class::Common, |t, i| i.apply(|a, b| t.and(t.not(a), b)), "~a & b"),
    binary("orn", Class::Common, |t, i| i.apply(|a, b| t.or(t.not(a), b)), "~a or b"),

    binary("lsl", Class::Shift, |t, i| i.apply(|a, b| t.shl(a, b)), "a << b; shifts use five bits of the count"),
    binary("lsr", Class::Shift, |t, i| i.apply(|a, b| t.shr_u(a, b)), "a >> b, unsigned"),
    binary("asr", Class::Shift, |t, i| i.apply(|a, b| t.shr_s(a, b)), "a >> b, signed"),
    binary("lsl1", Class::Shift, |t, i| i.apply(|a, b| t.not(t.shl(t.not(a), b))), "a << b, shifting ones in"),
    binary("lsr1", Class::Shift, |t, i| i.apply(|a, b| t.not(t.shr_u(t.not(a), b))), "a >> b, shifting ones in"),
    binary("lslx", Class::Shift, |t, i| i.apply(|a, b| t.shr_u(t.shr_u(a, 1), t.not(b))), "the bits that `lsl` drops"),
    binary("lsrx", Class::Shift, |t, i| i.apply(|a, b| t.shl(t.shl(a, 1), t.not(b))), "the bits that `lsr` drops"),
    binary("rol", Class::Shift, |t, i| i.apply(|a, b| rotate_left(t, a, b)), "a rotated left"),
    binary("ror", Class::Shift, |t, i| i.apply(|a, b| rotate_left(t, a, t.neg(b))), "a rotated right"),
    shifting("lsl_add", |t, i| i.shifted(|x, y, n| t.add(x, t.shl(y, n))), "b + (a << n)"),
    shifting("lsl_sub", |t, i| i.shifted(|x, y, n| t.sub(x, t.shl(y, n))), "b - (a << n)"),
    shifting("lsr_add", |t, i| i.shifted(|x, y, n| t.add(x, t.shr_u(y, n))), "b + (a >> n)"),
    shifting("rol_add", |t, i| i.shifted(|x, y, n| t.add(x, rotate_left(t, y, n))), "b + (a rotated left by n)"),

    unary("extub", Class::Common, |t, i| i.apply(|a, _| extend(t, a, I8, false)), "the low byte"),
    unary("extsb", Class::Common, |t, i| i.apply(|a, _| extend(t, a, I8, true)), "the low byte, signed"),
    unary("extuh", Class::Common, |t, i| i.apply(|a, _| extend(t, a, I16, false)), "the low half"),
    unary("extsh", Class::Common, |t, i| i.apply(|a, _| extend(t, a, I16, true)), "the low half, signed"),
    unary("clz", Class::Count, |t, i| i.apply(|a, _| t.unary(UnaryOp::LeadingZeros, a)), "counts leading zeros"),
    unary("clo", Class::Count, |t, i| i.apply(|a, _| t.unary(UnaryOp::LeadingZeros, t.not(a))), "counts leading ones"),
    unary("cao", Class::Count, |t, i| i.apply(|a, _| t.unary(UnaryOp::CountOnes, a)), "counts ones"),

    binary("mul_ul_ul", Class::Multiply, |t, i| multiply(t, i, UL, UL), BYTE_PRODUCT),
    binary("mul_ul_uh", Class::Multiply, |t, i| multiply(t, i, UL, UH), BYTE_PRODUCT),
    binary("mul_uh_ul", Class::Multiply, |t, i| multiply(t, i, UH, UL), BYTE_PRODUCT),
    binary("mul_uh_uh", Class::Multiply, |t, i| multiply(t, i, UH, UH), BYTE_PRODUCT),
    binary("mul_sl_ul", Class::Multiply, |t, i| multiply(t, i, SL, UL), BYTE_PRODUCT),
    binary("mul_sl_uh", Class::Multiply, |t, i| multiply(t, i, SL, UH), BYTE_PRODUCT),
    binary("mul_sh_ul", Class::Multiply, |t, i| multiply(t, i, SH, UL), BYTE_PRODUCT),
    binary("mul_sh_uh", Class::Multiply, |t, i| multiply(t, i, SH, UH), BYTE_PRODUCT),
    binary("mul_sl_sl", Class::Multiply, |t, i| multiply(t, i, SL, SL), BYTE_PRODUCT),
    binary("mul_sl_sh", Class::Multiply, |t, i| multiply(t, i, SL, SH), BYTE_PRODUCT),
    binary("mul_sh_sl", Class::Multiply, |t, i| multiply(t, i, SH, SL), BYTE_PRODUCT),
    binary("mul_sh_sh", Class::Multiply, |t, i| multiply(t, i, SH, SH), BYTE_PRODUCT),
    row("mul_step", &[Dc, A, Db, N], Class::Common, Effect::Compute(multiply_step), "one bit of a multiplication"),
    row("div_step", &[Dc, A, Db, N], Class::Common, Effect::Compute(divide_step), "one bit of a division"),
    row("movd", &[Dc, Db], Class::Constant, Effect::Compute(|t, i| Outcome::quiet(wide(t, i.values[0]))), "copies a pair"),
    row("swapd", &[Dc, Db], Class::Constant, Effect::Compute(swap_halves), "copies a pair, exchanging its halves"),

    loading("lbu", &[Rc, A, N], |t, i| load(t, i, I8, false), LOAD),
    loading("lbs", &[Rc, A, N], |t, i| load(t, i, I8, true), LOAD),
    loading("lhu", &[Rc, A, N], |t, i| load(t, i, I16, false), LOAD),
    loading("lhs", &[Rc, A, N], |t, i| load(t, i, I16, true), LOAD),
    loading("lw", &[Rc, A, N], |t, i| load(t, i, I32, false), LOAD),
    loading("ld", &[Dc, A, N], |t, i| load(t, i, I64, false), "loads a pair"),
    storing("sb", &[A, N, B], 1, |t, i| store(t, i, I8, i.values[2]), STORE),
    storing("sh", &[A, N, B], 2, |t, i| store(t, i, I16, i.values[2]), STORE),
    storing("sw", &[A, N, B], 4, |t, i| store(t, i, I32, i.values[2]), STORE),
    storing("sd", &[A, N, Db], 8, |t, i| store(t, i, I64, i.values[2]), "stores a pair"),
    storing("sb_id", &[A, N, MaybeB], 1, |t, i| store(t, i, I8, t.or(i.values[2], t.id())), STORE_ID),
    storing("sh_id", &[A, N, MaybeB], 2, |t, i| store(t, i, I16, t.or(i.values[2], t.id())), STORE_ID),
    storing("sw_id", &[A, N, MaybeB], 4, |t, i| store(t, i, I32, t.or(i.values[2], t.id())), STORE_ID),
    storing("sd_id", &[A, N, MaybeB], 8, |t, i| store(t, i, I64, t.or(i.values[2], t.id())), STORE_ID),
    acting("ldma", &[A, B, N], |t, i| t.dma(Mark::DmaIn, i.values), "copies from MRAM at b to WRAM at a"),
    acting("sdma", &[A, B, N], |t, i| t.dma(Mark::DmaOut, i.values), "copies from WRAM at a to MRAM at b"),

    comparing("jeq", Condition::Eq), comparing("jneq", Condition::Neq),
    comparing("jltu", Condition::Ltu), comparing("jleu", Condition::Leu),
    comparing("jgtu", Condition::Gtu), comparing("jgeu", Condition::Geu),
    comparing("jlts", Condition::Lts), comparing("jles", Condition::Les),
    comparing("jgts", Condition::Gts), comparing("jges", Condition::Ges),
    row("jz", &[A], Class::None, Effect::Compare(Condition::Z), "jumps if a is zero"),
    row("jnz", &[A], Class::None, Effect::Compare(Condition::Nz), "jumps unless a is zero"),
    row("call", &[Rc, A, MaybeB], Class::None, Effect::Call, "gives the next address, and goes to a + b"),
    row("jump", &[A, MaybeB], Class::None, Effect::Call, "goes to a + b"),

    synchronising("acquire", |t, i| i.apply(|a, n| t.acquire(t.add(a, n), i.retries)), "sets atomic bit a + n; `z` if it was clear"),
    synchronising("release", |t, i| i.apply(|a, n| t.release(t.add(a, n))), "clears atomic bit a + n; `z` if it was clear"),
    synchronising("resume", |t, i| i.apply(|a, n| t.awaken(t.add(a, n), Awakening::Resume)), "wakes tasklet a + n; `z` if it had stopped"),
    synchronising("boot", |t, i| i.apply(|a, n| t.awaken(t.add(a, n), Awakening::Boot)), "as `resume`, but it starts `main` afresh"),
    row("stop", &[], Class::Constant, Effect::Stop, "sleeps until another tasklet wakes this one"),
    row("time", &[Rc], Class::Constant, Effect::Time(|t, _| Outcome::quiet(t.time())), "the performance counter, in units of 16"),
    row("time_cfg", &[Rc, B], Class::Constant, Effect::Time(|t, i| Outcome::quiet(t.configure_time(i.values[0]))), "as `time`, and then configures the counter"),
    row("fault", &[N], Class::None, Effect::Fault, "ends the launch with a fault"),
    row("bkp", &[], Class::None, Effect::Fault, "`fault 0`"),
    acting("nop", &[], |_, _| {}, "nothing"),
];

type Text = &'static str;
type Slots = &'static [Slot];
type Action = fn(&Tasklet<'_>, &Inputs);

const fn row(name: Text, slots: Slots, conditions: Class, effect: Effect, summary: Text) -> Row {
    Row { name, slots, conditions, effect, summary }
}

const fn unary(name: Text, conditions: Class, semantics: Semantics, summary: Text) -> Row {
    row(name, &[Rc, A], conditions, Effect::Compute(semantics), summary)
}

const fn binary(name: Text, conditions: Class, semantics: Semantics, summary: Text) -> Row {
    row(name, &[Rc, A, B], conditions, Effect::Compute(semantics), summary)
}

const fn shifting(name: Text, semantics: Semantics, summary: Text) -> Row {
    row(name, &[Rc, B, A, N], Class::Common, Effect::Compute(semantics), summary)
}

const fn loading(name: Text, slots: Slots, semantics: Semantics, summary: Text) -> Row {
    row(name, slots, Class::None, Effect::Load(semantics), summary)
}

const fn storing(name: Text, slots: Slots, bytes: u32, action: Action, summary: Text) -> Row {
    row(name, slots, Class::None, Effect::Store(bytes, action), summary)
}

const fn acting(name: Text, slots: Slots, action: Action, summary: Text) -> Row {
    row(name, slots, Class::None, Effect::Act(action), summary)
}

const fn comparing(name: Text, condition: Condition) -> Row {
    row(name, &[A, B], Class::None, Effect::Compare(condition), COMPARISON)
}

const fn synchronising(name: Text, semantics: Semantics, summary: Text) -> Row {
    row(name, &[A, N], Class::Common, Effect::Synchronise(semantics), summary)
}
