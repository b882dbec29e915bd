//! Results that must be exact, in both precisions.

use crosswarp_ir::{Type, Values};
use crosswarp_math::{Library, Routine};

use crate::machine::{Machine, same};

#[test]
fn listed_results_are_exact() {
    let numbers = |text: &str| text.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
    let mut failures = Vec::new();
    for line in include_str!("special_cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (name, cases) = line.split_once(' ').unwrap();
        for ty in [Type::F32, Type::F64] {
            let machine = Machine::new(name.parse().unwrap(), ty);
            for (args, want) in cases.split(';').map(|case| case.split_once('=').unwrap()) {
                let got = machine.run(&numbers(args));
                if !numbers(want).iter().zip(&got).all(|(&want, &got)| same(got, want)) {
                    failures.push(format!("{name}({}) on {ty} gives {got:?}, not{want}", args.trim()));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn neighbours_and_fractions_follow_each_format() {
    for (ty, epsilon) in [(Type::F16, -10), (Type::BF16, -7), (Type::F32, -23), (Type::F64, -52)] {
        let epsilon = 2_f64.powi(epsilon);
        let next = Machine::new(Routine::Nextafter, ty);
        assert_eq!(next.run(&[1.0, 2.0]), [1.0 + epsilon]);
        assert_eq!(next.run(&[-1.0, 2.0]), [epsilon / 2.0 - 1.0]);
        let least = next.run(&[0.0, -1.0])[0];
        assert!(least < 0.0 && same(next.run(&[least, 1.0])[0], -0.0));
        assert_eq!(Machine::new(Routine::Fract, ty).run(&[least]), [1.0 - epsilon / 2.0, -1.0]);
    }
}

#[test]
fn c_names_carry_the_type() {
    assert_eq!(Routine::from_c_name("erf"), Some((Routine::Erf, Type::F64)));
    assert_eq!(Routine::from_c_name("erff"), Some((Routine::Erf, Type::F32)));
    assert_eq!(Routine::from_c_name("cyl_bessel_i0f"), Some((Routine::I0, Type::F32)));
    assert_eq!(Routine::from_c_name("printf"), None);
}

#[test]
fn the_flushed_exp2_differs_only_in_subnormal_results() {
    let exact = Machine::new(Routine::Exp2, Type::F32);
    let flushed = Machine::calling(Routine::Exp2, Type::F32, |module, b, args| {
        Values::from_elem(Library::default().flushed_exp2(module, b, args[0]), 1)
    });
    let edges = [0.0, 0.5, 125.5, 126.0, 126.5, 127.0, 127.5, 128.0, 150.0, 4e6, f32::INFINITY];
    let around = edges.into_iter().flat_map(|x: f32| [x.next_down(), x, x.next_up()]);
    for x in around.chain((0..=u32::MAX >> 1).step_by(99_991).map(f32::from_bits)).flat_map(|x| [x, -x]) {
        let (want, got) = (exact.run(&[x.into()])[0], flushed.run(&[x.into()])[0]);
        assert!(same(got, if want < f32::MIN_POSITIVE.into() { 0.0 } else { want }), "2^{x} is {got}, not {want}");
    }
}
