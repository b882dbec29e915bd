//! Wrong job files and arrays, and what is said of each.

use crate::{Ran, crosswarp, launch, scratch};

fn run(job: &str) -> Ran {
    crosswarp(scratch(&[("job.toml", job)]), &["run", "job.toml", "--device", "interp"])
}

fn with_buffer(buffer: &str, rest: &str) -> String {
    format!("[buffers]\nx = {buffer}\n{}{rest}", launch("kernels.cwir", "nothing", 1, ""))
}

#[test]
fn a_wrong_buffer_is_refused_at_its_line() {
    let cases = [
        ("{ type = 'f32' }", "needs a `shape`"),
        ("{ type\u{a0}= 'f32', shape = [1] }", "U+00A0"),
        ("{ type = “f32”, shape = [1] }", "U+201C"),
        ("{ shape = [1] }", "needs a `type`"),
        ("{ type = 'float', shape = [1] }", "`float` is not one of the types i8"),
        ("{ type = 'f32', shape = [-1] }", "whole numbers from 0 up"),
        ("{ type = 'f32', shape = [1], fil = 1 }", "`fil`"),
        ("{ type = 'f32', shape = [1], fill = 1, values = [1] }", "only one of"),
        ("{ type = 'f32', shape = [3], values = [1, 2] }", "is f32[3], but its contents are f32[2]"),
        ("{ type = 'u8', values = [1, 256] }", "256 does not fit u8"),
        ("{ type = 'i32', shape = [1], fill = 0.5 }", "0.5 does not fit i32"),
        ("{ type = 'f16', shape = [1], fill = 70000 }", "70000 does not fit f16"),
        ("{ type = 'u8', shape = [1], random = { seed = 1, low = 0, high = 257 } }", "not a range of u8"),
        ("{ type = 'f64', shape = [1], random = { seed = 1, low = 0, high = inf } }", "not a range of f64"),
        ("{ type = 'f64', shape = [4294967296, 4294967296] }", "too large"),
        ("{ type = 'f64', shape = [1000000000000000], fill = 1 }", "cannot allocate"),
        ("{ pointers = ['y'] }", "no buffer `y`"),
        ("{ file = 'absent.npy' }", "cannot read absent.npy"),
        ("{ file = 'kernels.cwir' }", "is not a .npy file"),
    ];
    for (buffer, mention) in cases {
        run(&with_buffer(buffer, "")).check(2, &["job.toml:2", mention]);
    }
}

#[test]
fn a_wrong_argument_is_refused_at_its_line() {
    let cases = [
        ("numbers", "'x', 1", "takes 5 arguments, not 2"),
        ("numbers", "'x', 1.5, 1, 0, 1", "argument 2 of kernel `numbers` (32-bit integer): 1.5 does not fit"),
        ("numbers", "'x', 'x', 1, 0, 1", "cannot hold a buffer's address"),
        ("numbers", "'x', 1, 1, 2.0, 1", "as in { f32 = 2.0 }"),
        ("numbers", "'x', 1, 1, { f64 = 2 }, 1", "takes 4 bytes, not 8"),
        ("numbers", "'x', 1, 1, { u32 = -1 }, 1", "-1 does not fit u32"),
        ("numbers", "'x', true, 1, 0, 1", "a number, a buffer's name"),
        ("copy", "'x', 24", "takes a buffer, not 24"),
        ("copy", "'x', 'X'", "did you mean `x`?"),
        ("copy", "'x', { adress = 'x' }", "`adress`"),
        ("copy", "'x', { offset = 4 }", "`address` and `offset`"),
        ("by_value", "'x', { bytes = 'x' }, 0", "takes 4 bytes, not 24"),
        ("locals", "'x', 4, 4", "{ local = 1024 }"),
    ];
    for (kernel, args, mention) in cases {
        let job =
            format!("[buffers]\nx = {{ type = 'u32', shape = [6] }}\n{}", launch("kernels.cwir", kernel, 1, args));
        run(&job).check(2, &["job.toml:8", mention]);
    }
}

#[test]
fn a_wrong_launch_is_refused_before_any_runs() {
    let cases = [
        ("module = 'absent.ptx'\ngrid = 1\nblock = 1", "cannot read absent.ptx"),
        ("module = 'job.toml'\ngrid = 1\nblock = 1", "cannot tell the language"),
        ("module = 'kernels.cwir'\ngrid = 1\nblock = 1", "name one of `nothing`"),
        ("module = 'kernels.cwir'\nkernel = 'nothign'\ngrid = 1\nblock = 1", "did you mean `nothing`?"),
        ("module = 'kernels.cwir'\nkernel = 'nothing'\nblock = 1", "missing field `grid`"),
        ("module = 'kernels.cwir'\nkernel = 'nothing'\ngrid = [1, 1, 1, 1]\nblock = 1", "one to three numbers"),
        ("module = 'kernels.cwir'\nkernel = 'nothing'\ngrid = [0]\nblock = 1", "no groups"),
        ("module = 'kernels.cwir'\ngrid = 1\nblock = 1\noptions = ['-O2']", "takes no compiler options"),
        ("module = 'kernels.cwir'\nkernel = 'nothing'\ngrid = 1\nblock = 1\nsymbols = { totl = 'x' }", "`total`?"),
        ("module = 'kernels.cwir'\nkernel = 'nothing'\ngrid = 1\nblock = 1\nsymbols = { total = 'x' }", "holds 8"),
        ("module = 'kernels.cwir'\nkernel = 'nothing'\ngrid = 1\nblock = 1\nsymbols = { before = 'x' }", "shared"),
    ];
    for (keys, mention) in cases {
        let rest = format!("{}[[launch]]\n{keys}", launch("kernels.cwir", "say", 1, "'x'"));
        assert_eq!(run(&with_buffer("{ type = 'i32', shape = [3] }", &rest)).check(2, &[mention]).stdout, "");
    }
    run("").check(2, &["no `[[launch]]`"]);
}

#[test]
fn expectations_are_strict() {
    let cases = [
        ("{ type = 'f32', values = [0.0] }", "{ values = [-0.0] }", 1, "x[0] is 0.0, not -0.0"),
        ("{ type = 'f32', values = [nan] }", "{ values = [1], atol = 1e30 }", 1, "is NaN, not 1.0"),
        ("{ type = 'f32', values = [1] }", "{ values = [inf], rtol = 0.1 }", 1, "is 1.0, not inf"),
        ("{ type = 'u64', values = [9007199254740993] }", "{ values = [9007199254740992], atol = 0.5 }", 1, "x[0]"),
        ("{ type = 'i8', shape = [2, 4] }", "{ values = [0, 1, 1, 1, 1, 1, -9, 1] }", 1, "worst: x[1, 2] is 0, not -9"),
        ("{ type = 'i8', shape = [2] }", "{ values = [0] }", 1, "is i8[2], but is expected to be i8[1]"),
        ("{ type = 'i8', shape = [1] }", "{ values = [0], rtol = -1 }", 2, "tolerance"),
        ("{ type = 'i8', shape = [1] }", "{ rtol = 1 }", 2, "either a `file` or `values`"),
    ];
    for (buffer, expectation, status, mention) in cases {
        run(&with_buffer(buffer, &format!("[expect]\nx = {expectation}"))).check(status, &["job.toml:10", mention]);
    }
    let job = with_buffer("{ type = 'i32', values = [3] }", &launch("kernels.cwir", "say", 1, "'x'"));
    run(&format!("prints = ''\n{job}")).check(1, &[r#"line 1 is "n = 3\n", not """#]);
}

#[test]
fn a_lying_array_header_is_refused() {
    let header = |descr: &str, shape: &str| format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}");
    let cases = [
        (header("'<f4'", "(1000000000000,)"), "has 8 bytes of data, but its f32[1000000000000] takes"),
        (header("'<f4'", "(1,)"), "has 8 bytes of data"),
        (header("'<f4'", "(4294967296, 4294967296)"), "too large"),
        (header("'<f4'", "(-2,)"), "no plain array"),
        (header("'<c8'", "(1,)"), "holds `<c8`"),
        (header("[('a', '<f8')]", "(1,)"), "no plain array"),
        (header("'<f4'", &"(".repeat(5000)), "no plain array"),
        (" ".repeat(20_000), "the limit is 10000"),
    ];
    let folder = scratch(&[("job.toml", &with_buffer("{ file = 'x.npy' }", ""))]);
    for (header, mention) in cases {
        let bytes = [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes(), &[0; 8]];
        std::fs::write(folder.path().join("x.npy"), bytes.concat()).unwrap();
        crosswarp(&folder, &["run", "job.toml", "--device", "interp"]).check(2, &["x.npy", mention]);
    }
}

#[test]
fn files_are_read_as_users_save_them() {
    let saved = |text: &str| format!("\u{feff}{}\0", text.replace('\n', "\r\n"));
    let (job, module) = (launch("K.CWIR", "k", 1, ""), "kernel @k() {\n    return\n}\n");
    let folder = scratch(&[("job.toml", &saved(&job)), ("K.CWIR", &saved(module))]);
    crosswarp(&folder, &["run", "job.toml", "--device", "interp"]).check(0, &[]);

    let utf16: Vec<u8> = module.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path().join("K.CWIR"), utf16).unwrap();
    crosswarp(&folder, &["run", "job.toml", "--device", "interp"]).check(2, &["K.CWIR", "UTF-16"]);

    std::fs::File::create(folder.path().join("K.CWIR")).unwrap().set_len(1 << 30).unwrap();
    crosswarp(&folder, &["run", "job.toml", "--device", "interp"]).check(2, &["limit of 256 MiB"]);
}

#[test]
fn an_array_of_another_type_must_be_passed_as_an_address() {
    let run = |arg: &str, verb: &str| {
        let job = format!("buffers.y = {{ type = 'f64', shape = [4] }}\n{}", launch("k.cl", "twice", 4, arg));
        let source = "kernel void twice(global float *y) { y[get_global_id(0)] *= 2; }";
        crosswarp(scratch(&[("job.toml", &job), ("k.cl", source)]), &[verb, "job.toml"])
    };
    for verb in ["run", "test", "check", "bench"] {
        run("'y'", verb).check(2, &["holds f64", "as f32", r#"{ address = "y" }"#]);
    }
    run("{ address = 'y' }", "run").check(0, &[]);
}
