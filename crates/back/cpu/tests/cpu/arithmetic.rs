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
