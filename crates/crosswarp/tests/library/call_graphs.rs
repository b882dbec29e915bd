//! Call graphs that are too large to inline: the code stays linear in the input, and the results right.

use std::fmt::Write;

use crosswarp::{Device, Launch, Module};

const THREADS: u32 = 64;

/// Function `i` calls the two that `callees` names, each on one side of a branch, and does `extra` first.
fn program(functions: u32, callees: impl Fn(u32) -> [u32; 2], extra: &str) -> Module {
    let mut text =
        "kernel @k(p: pointer) {\n t = thread_index\n g = group_id.x\n f = add.i32 g, 40\n r = call @f0(t, f)\n"
            .to_owned();
    text += " o = mul.i32 t, 4\n w = zero_extend.i32.i64 o\n a = add.i64 p, w\n store.global.i32 a, r\n return\n}\n";
    for index in 0..functions {
        let [left, right] = callees(index);
        writeln!(
            text,
            "fn @f{index}(x: i32, fuel: i32) -> i32 {{\n {extra}\n m = mul.i32 x, {}\n y = shr_u.i32 m, 3
             less = sub.i32 fuel, 1\n done = eq.i32 fuel, 0\n branch done, end, more
             end:\n return y
             more:\n h = mul.i32 less, 7919\n bit = and.i32 h, 1024\n odd = ne.i32 bit, 0\n branch odd, left, right
             left:\n l = call @f{left}(y, less)\n sum = add.i32 l, x\n return sum
             right:\n r = call @f{right}(m, less)\n mix = xor.i32 r, x\n return mix\n}}",
            2 * index + 77
        )
        .unwrap();
    }
    writeln!(text, "fn @f{functions}(x: i32, fuel: i32) -> i32 {{\n return x\n}}").unwrap();
    Module::from_text("calls.cwir", &text).unwrap()
}

fn programs(functions: u32) -> [Module; 3] {
    let tree = |index| [index + 1; 2];
    let cycles = |index| [(index + 1) % functions, (7 * index + 3) % functions];
    [program(functions, tree, ""), program(functions, tree, "barrier"), program(functions, cycles, "")]
}

#[test]
fn each_back_ends_code_grows_linearly() {
    let lines = |module: &Module| {
        let kernel = module.only_kernel().unwrap();
        let kernels = [(kernel, Some(Launch::new(1000, THREADS)))];
        let [ptx, opencl] = [module.to_ptx(&kernels), module.to_opencl(&kernels)].map(|it| it.unwrap().text);
        [kernel.llvm_text(THREADS).unwrap(), ptx, opencl].map(|text| text.lines().count())
    };
    for (small, large) in programs(40).iter().zip(&programs(160)) {
        let (small, large) = (lines(small), lines(large));
        // Quadratic growth would be 16 times. The inliner picks its threshold in steps, so linear is not exactly 4.
        assert!(small.iter().zip(large).all(|(small, large)| large < 8 * small), "{small:?} became {large:?}");
    }
}

#[test]
fn cpu_agrees_with_the_interpreter() {
    for module in programs(30) {
        let [compiled, interpreted] = ["cpu", "interp"].map(|name| {
            let device = Device::open(name).unwrap();
            let results = device.upload(&[0_u32; THREADS as usize]).unwrap();
            let kernel = device.load(&module).unwrap().only_kernel().unwrap();
            kernel.launch(Launch::new(1, THREADS), &[(&results).into()]).unwrap();
            results.to_vec::<u32>().unwrap()
        });
        assert_eq!(compiled, interpreted);
    }
}
