//! What the command shows of passes and of the calls that lead to a line.

use crate::{DEVICES, Ran, command, crosswarp, scratch};

const KERNEL: &str = r#"source f "k.cu"
kernel @poke(out: pointer, offset: i64) {
    call @outer(out, offset) [f:30]
    return
}
fn @outer(out: i64, offset: i64) {
    at = add.i64 out, offset
    call @inner(at) [f:20]
    return
}
fn @inner(at: i64) {
    t = group_id.x
    store.global.i32 at, t [f:1 in f:10]
    return
}
"#;

fn job(offset: u32) -> String {
    format!(
        "[buffers]\nout = {{ type = \"u32\", shape = [4] }}\n\
        [[launch]]\nmodule = \"k.cwir\"\nkernel = \"poke\"\ngrid = [2]\nblock = [1]\nargs = [\"out\", {offset}]\n"
    )
}

const CHAIN: &str = "called from k.cu:10 called from k.cu:20 called from k.cu:30";

fn chain(ran: &Ran) -> String {
    let lines = ran.stdout.lines().chain(ran.stderr.lines());
    lines.filter_map(|line| line.find("called from").map(|start| &line[start..])).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_fault_shows_the_same_calls_on_each_device() {
    let folder = scratch(&[("k.cwir", KERNEL), ("job.toml", &job(16))]);
    for device in DEVICES {
        let ran = crosswarp(&folder, &["run", "job.toml", "--device", device]);
        assert_eq!(chain(&ran), CHAIN, "{ran:?}");
    }
}

#[test]
fn a_race_shows_the_calls_of_both_threads() {
    let ran = crosswarp(scratch(&[("k.cwir", KERNEL), ("job.toml", &job(0))]), &["check", "job.toml"]);
    assert_eq!(chain(&ran), format!("{CHAIN} {CHAIN}"), "{ran:?}");
}

fn dump(passes: &str) -> Ran {
    let folder = scratch(&[("k.cwir", KERNEL), ("job.toml", &job(0))]);
    let mut command = command(folder.path(), &["run", "job.toml", "--device", "cpu"]);
    command.env("CROSSWARP_DUMP", passes).output().unwrap().into()
}

#[test]
fn the_dump_shows_the_passes_that_it_is_given() {
    let heading = |pass| format!("// IR after {pass}, for `poke`");
    let ran = dump("flatten, hoist").check(0, &[&heading("flatten"), &heading("hoist"), "store.global.i32"]);
    assert!(!ran.stderr.contains("simplify") && !ran.stdout.contains("IR after"), "{ran:?}");
    dump("all").check(0, &[&heading("fuse"), &heading("simplify"), &heading("expand_floats")]);
}

#[test]
fn an_unknown_pass_gets_the_list_of_passes() {
    let ran = dump("hoists").check(0, &["CROSSWARP_DUMP names an unknown pass: `hoists`", "unroll, hoist"]);
    assert!(!ran.stderr.contains("IR after"), "{ran:?}");
}
