//! Lanes that update one place together get what they would one after another.

use crate::Test;

#[test]
fn lanes_at_one_address_keep_their_order() {
    for op in ["add", "and", "or", "xor", "min_s", "min_u", "max_s", "max_u", "exchange", "float_add"] {
        for result in ["found", "x"] {
            let ty = if op == "float_add" { "f32" } else { "i32" };
            let (there, back) = match ty {
                "f32" => ("operand = signed_to_float.i32.f32 y \n part = fdiv.f32 operand, 3.0", "bitcast.f32.i32 old"),
                _ => ("part = add.i32 y, 0", "add.i32 old, 0"),
            };
            let test = Test::new(&format!(
                "spread = mul.i32 i, 40
                call @put(out, spread, 300)
                barrier
                x = call @get(input, i)
                y = sub.i32 x, 400
                {there}
                takes_part = lt_u.i32 x, n
                branch takes_part, work, done
            work:
                old = atomic.{op}.global.{ty}.relaxed out, part
                found = {back}
                place = add.i32 i, 1
                call @put(out, place, {result})
                jump done
            done:
                return"
            ));
            test.passes(1, 100, 700);
        }
    }
}
