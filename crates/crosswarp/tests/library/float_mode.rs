//! The caller's floating-point mode reaches its own callbacks, and nothing else.

use std::sync::mpsc;

use crosswarp::{Checker, Device, FloatMode, Launch, Module, RunOptions};

/// Each group halves the least normal number, and divides 1 by 3 and by 0. The last word is folded from literals.
const KERNEL: &str = r#"
constant @line size 2 align 1 = "!"
kernel @k(p: pointer, least: f32, one: f32) {
    group = group_id.x
    offset = mul.i32 group, 16
    wide = zero_extend.i32.i64 offset
    at = add.i64 p, wide
    half = fmul.f32 least, 0.5
    third = fdiv.f32 one, 3.0
    infinite = fdiv.f32 one, 0.0
    folded = fmul.f32 1.17549435e-38, 0.25
    store.global.f32.x4 at, half, third, infinite, folded
    return
}
kernel @say() {
    line = address @line
    n = service.print line, 0
    return
}
"#;

#[test]
fn kernels_compute_in_the_default_mode_whatever_the_callers() {
    let checked = RunOptions::default().with_checker(&Checker::new());
    let threads = crosswarp::DeviceOptions::default().with_threads(std::num::NonZeroUsize::new(3)).without_cache();
    for (name, options) in [("cpu", RunOptions::default()), ("interp", RunOptions::default()), ("interp", checked)] {
        let (sender, modes) = mpsc::channel();
        let options = options.with_print(move |_| sender.send(FloatMode::current()).unwrap());
        let (words, after) = FloatMode::HOSTILE.call(|| {
            let device = Device::open_with(name, &threads).unwrap();
            let instance = device.load(&Module::from_text("mode.cwir", KERNEL).unwrap()).unwrap();
            let words = device.upload(&[[0_u32; 4]; 4096]).unwrap();
            let args = [(&words).into(), f32::MIN_POSITIVE.into(), 1.0_f32.into()];
            instance.kernel("k").unwrap().bind(Launch::new(4096, 1), &args).unwrap().run_with(&options).unwrap();
            instance.kernel("say").unwrap().bind(Launch::new(64, 1), &[]).unwrap().run_with(&options).unwrap();
            (words.to_vec::<[u32; 4]>().unwrap(), FloatMode::current())
        });
        assert_eq!(words, [[0x0040_0000, 0x3eaa_aaab, 0x7f80_0000, 0x0020_0000]; 4096], "on {name}");
        assert_eq!(after, FloatMode::HOSTILE);
        assert_eq!(modes.try_iter().collect::<Vec<_>>(), [FloatMode::HOSTILE; 64]);
    }
}
