//! The operations that vectors build from others.

use itertools::Itertools;

use crate::Test;

#[test]
fn wide_quotients_and_high_products_are_exact() {
    let around =
        [0u64, 3, 1 << 31, 1 << 32, 1 << 53, 3 << 60, 1 << 63, 0xc4ce_b9fe_1a85_ec53, u64::MAX / 3, u64::MAX / 7];
    let numbers =
        around.into_iter().flat_map(|x| [x.wrapping_sub(1), x, x + 1]).chain([1000, 10u64.pow(19)]).collect_vec();
    let pairs = numbers.iter().cartesian_product(&numbers).flat_map(|(a, b)| [a, b]);
    let bytes = pairs.flat_map(|x| x.to_le_bytes()).collect_vec();
    for op in ["div_u", "div_s", "rem_u", "rem_s", "mul_high_u", "mul_high_s"] {
        let test = Test::new(&format!(
            "j = shl.i32 i, 2
            from = call @at(input, j)
            a, b = load.global.i64.x2 from
            c = {op}.i64 a, b
            d = {op}.i64 a, -1000003
            to = call @at(out, j)
            store.global.i64.x2 to, c, d
            return"
        ));
        test.input.write(0, &bytes).unwrap();
        test.passes(16, 64, 0);
    }
}

#[test]
fn the_extremes_of_floats_order_zeros_and_pass_over_every_nan() {
    // The high words: zero, one, infinity or a signalling NaN for `f32`, and quiet and signalling NaNs for both types.
    let words = [0, 0x3f80_0000, 0x7f80_0000, 0x7fa0_0000, 0x7ff0_0000, 0x7ff4_0000, 0x7ffc_0000, 1];
    for (ty, bits) in [("f32", 32), ("f64", 64)] {
        let operand = |name: &str, index: &str| {
            let widen = if bits == 64 { "zero_extend.i32.i64" } else { "or.i32 0," };
            format!(
                "{name}w = call @get(input, {index})
                {name}x = {widen} {name}w
                {name}y = shl.i{bits} {name}x, {}
                {name} = bitcast.i{bits}.{ty} {name}y",
                bits - 32
            )
        };
        for op in ["fmin", "fmax"] {
            let test = Test::new(&format!(
                "row = shr_u.i32 i, 4
                column = and.i32 i, 15
                {}
                {}
                chosen = {op}.{ty} a, b
                is_number = feq.{ty} chosen, chosen
                shown = select.{ty} is_number, chosen, 7.0
                twice = shl.i32 i, 1
                place = call @at(out, twice)
                store.global.{ty} place, shown
                return",
                operand("a", "row"),
                operand("b", "column"),
            ));
            let signed = words.iter().flat_map(|&word: &u32| [word, word | 1 << 31]);
            test.input.write(0, &signed.flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap();
            test.passes(4, 64, 0);
        }
    }
}
