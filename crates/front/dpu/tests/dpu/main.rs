//! What the reader makes of text. Programs that run are the jobs under `tests/jobs/dpu`.

use crosswarp_front_dpu::{instruction_reference, read};
use crosswarp_ir::Op;

#[test]
fn the_manual_lists_the_table() {
    let tables = instruction_reference();
    assert!(
        include_str!("../../../../../docs/reference/input-dpu.md").contains(&tables),
        "docs/reference/input-dpu.md must have:\n\n{tables}"
    );
}

#[test]
fn wrong_programs_are_refused_with_the_cause() {
    let cases = [
        ("", "missing `main`"),
        ("helper: jump .Lgone", "missing `main`, `.Lgone`"),
        ("main: call r23, elsewhere", "missing `elsewhere`"),
        ("main: nop\nmain: nop", "`main` is defined twice"),
        ("main: add r0, r1", "too few operands; the form is `add rc, a, b`"),
        ("main: add id, r1, r2", "`id` is not one of r0 to r23"),
        ("main: and r0, r1, r2, ltu, main", "no condition `ltu`"),
        ("main: ld r0, r1, 0", "not one of the pairs"),
        ("main: move r0, 0x100000000", "does not fit in 32 bits"),
        ("main: .long 1", "cannot hold data"),
        ("main: nop\n.data\n.zero 65536", "bytes of WRAM, and a DPU has 65536"),
        ("main: nop\n.section .mram\n.zero 1 << 27", "larger than any memory"),
        ("main: nop\n.data\n.byte 256", "does not fit in 8 bits"),
        ("main: nop\n.data\n.ascii \"open", "the string does not end"),
        ("main: jump a\n.set a, b\n.set b, a", "missing `a`"),
        (".macro m", "`.macro` is not a directive"),
    ];
    for (text, cause) in cases {
        let message = read(&[("test.s", text)], &[]).err().map(|error| error.message).unwrap_or_default();
        assert!(message.contains(cause), "{text:?} gave {message:?}");
    }
}

#[test]
fn data_follows_the_assemblers_rules() {
    let text = r#"main: jump r23 # a comment; "
        .set two, 1 + 1
        .data
        .byte 1 + two * 3, 7 - 2 - 1, 1 + 3 & 2, -8 >> 1, 7 % 4, 010, two == 2
        .pushsection .debug_info
        .uleb128 5
        .popsection
        .ascii "\101\x42,#" /* not a comment within the string */
        .fill 2, 2, 0x0102
        .float 1.0"#;
    let bank = read(&[("test.s", text)], &[]).unwrap().module.bank.unwrap();
    assert_eq!(bank.parts[0].contents, b"\x07\x04\x03\xfc\x03\x08\xffAB,#\x02\x01\x02\x01\0\0\x80\x3f");
}

#[test]
fn any_cut_of_a_program_is_refused_or_well_formed() {
    let text = include_str!("../../../../../tests/jobs/dpu/control.s");
    let helpers = include_str!("../../../../../tests/jobs/dpu/helpers.s");
    let mut accepted = 0;
    for (start, line) in
        text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)))
    {
        for kept in [0, line.len() / 2] {
            let cut = format!("{}\n{}", &text[..start + kept], &text[start + line.len()..]);
            if let Ok(reading) = read(&[("cut.s", &cut), ("helpers.s", helpers)], &[]) {
                assert_eq!(crosswarp_ir::verify(&reading.module), Ok(()), "{cut}");
                accepted += 1;
            }
        }
    }
    assert!(accepted > 50);
}

#[test]
fn only_loops_that_may_wait_say_so() {
    let cases = [
        ("lw r0, zero, 8\n jz r0, main", true),
        ("lw r0, zero, 8\n jnz r0, .+2\n add r1, r1, -1, nz, main", true),
        ("lw r0, r0, 0\n jnz r0, main", true),
        ("lw r0, r1, 0\n add r2, r2, r0\n add r1, r1, 4\n jltu r1, r3, main", false),
        ("add r1, r1, 1\n lbu r0, r1, 0\n jnz r0, main", false),
        ("lsr r1, r1, 1, nz, main", false),
    ];
    for (body, waits) in cases {
        let module = read(&[("test.s", &format!("main: {body}\n jump r23"))], &[]).unwrap().module;
        let main = module.functions.values().find(|function| function.name == "main").unwrap();
        assert_eq!(main.insts.values().any(|inst| matches!(inst.op, Op::SpinHint(_))), waits, "{body}");
    }
}
