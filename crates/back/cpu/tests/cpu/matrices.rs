//! Matrix operations and copies, which the code leaves to routines.

use itertools::Itertools;

use crate::{Test, module, plan};

/// Each thread has `line`, the address of 16 bytes of shared memory that hold a mix of bits under `mask`.
fn filled(mask: u32) -> String {
    format!(
        "base = address @tile
        sixteen = shl.i32 thread, 4
        line = add.i32 base, sixteen
        seed = call @get(input, i)
        {}
        store.shared.i32.x4.align16 line, w0, w1, w2, w3
        barrier",
        (0..4)
            .map(|k| format!("m{k} = mul.i32 seed, {}\nw{k} = and.i32 m{k}, {mask}", 747_796_405 + 98_765_432 * k))
            .join("\n")
    )
}

fn names(prefix: &str, count: usize) -> String {
    (0..count).map(|index| format!("{prefix}{index}")).join(", ")
}

/// A loop of two products side by side, whose left factor is loaded an iteration ahead.
fn products(formats: &str, options: &str, mask: u32, transposed: &str) -> Test {
    let ty = if formats.starts_with(['s', 'u']) { "i32" } else { "f32" };
    let is_sparse = options.contains("sparse");
    let (left, sums) = (if is_sparse { "a0, a1, w0, w1" } else { "a0, a1, a2, a3" }, names("s", 8));
    let product = format!("product.{formats}.rows2.columns1.depth{}{options} {left}", if is_sparse { 1 } else { 2 });
    let stores =
        (0..8).map(|k| format!("o{k} = add.i32 eight, {k}\np{k} = call @at(out, o{k})\nstore.global.{ty} p{k}, t{k}"));
    Test::new(&format!(
        "{}
        f0, f1, f2, f3 = tiles w3, w2, w1, w0
        jump body(0, f0, f1, f2, f3, 0, 0, 0, 0, 0, 0, 0, 0)
    body(k: i32, a0: i32, a1: i32, a2: i32, a3: i32, {}):
        shift = shl.i32 k, 4
        at = xor.i32 line, shift
        l0, l1, l2, l3 = load.shared.i32.x4.align16 at
        b0, b1, b2, b3 = tiles{transposed} l0, l1, l2, l3
        t0, t1, t2, t3 = {product}, b0, b1, s0, s1, s2, s3
        t4, t5, t6, t7 = {product}, b2, b3, s4, s5, s6, s7
        n0, n1, n2, n3 = load.shared.i32.x4.align16 line
        c0, c1, c2, c3 = tiles{transposed} n0, n1, n2, n3
        next = add.i32 k, 1
        more = lt_s.i32 next, n
        barrier
        branch more, body(next, a1, a0, c0, c3, t1, t0, t2, t3, t4, t5, s0, t7), done
    done:
        eight = shl.i32 i, 3
        {}
        return",
        filled(mask),
        sums.split(", ").map(|name| format!("{name}: {ty}")).join(", "),
        { stores }.join("\n"),
    ))
}

#[test]
fn products_of_every_format_agree() {
    // The masks keep floats small and finite.
    let floats =
        [("f16.f16", 0xbbff_bbff), ("bf16.bf16", 0xbfff_bfff), ("tf32.tf32", 0xbfff_ffff), ("e4m3.e5m2", 0xbfbf_bfbf)];
    let integers = ["s8.u8", "u8.s8", "s4.u4"].map(|formats| (formats, u32::MAX));
    for (formats, mask) in floats.into_iter().chain(integers) {
        for (options, transposed) in [("", ""), ("", ".transposed"), (".sparse", ".transposed")] {
            products(formats, options, mask, transposed).passes(2, 64, 5);
        }
    }
    products("s8.s8", ".saturating", u32::MAX, "").passes(2, 64, 5);
}

/// A loop of two chained products of two by `columns` tiles, as a tile compiler writes it. Both warps read the same `right` lines,
/// which are given by the lane `own`, the stage and the load's `place`. `before` and `between` run before each product.
fn pipeline(formats: &str, columns: usize, transposed: &str, right: &str, [before, between]: [&str; 2]) -> Test {
    let (ty, mask) = if formats.starts_with('s') { ("i32", u32::MAX) } else { ("f32", 0xbbbf_bbbf) };
    let count = 4 * columns;
    let product = |name: &str, from: &str, to: &str| {
        let loads = (0..columns / 2).map(|at| {
            let (words, tiles) = (names(&format!("{name}w{at}_"), 4), names(&format!("{name}b{at}_"), 4));
            let address = format!("{name}x{at} = xor.i32 {right}, {}", 80 * at + 16 * name.len());
            format!("{address}\n{words} = load.shared.i32.x4.align16 {name}x{at}\n{tiles} = tiles{transposed} {words}")
        });
        let (words, left) = (names(&format!("{name}l"), 4), names(&format!("{name}a"), 4));
        format!(
            "{words} = load.shared.i32.x4.align16 line
            {left} = tiles{transposed} {words}
            {}
            {} = product.{formats}.rows2.columns{columns}.depth2 {left}, {}, {}",
            { loads }.join("\n"),
            names(to, count),
            (0..columns / 2).map(|at| names(&format!("{name}b{at}_"), 4)).join(", "),
            names(from, count),
        )
    };
    let stores = (0..count)
        .map(|k| format!("o{k} = add.i32 start, {k}\np{k} = call @at(out, o{k})\nstore.global.{ty} p{k}, u{k}"));
    Test::new(&format!(
        "{}
        own = and.i32 line, 496
        warp = shr_u.i32 thread, 5
        start = shl.i32 i, 5
        {}
        jump body(0, warp, {})
    body(k: i32, ahead: i32, {}):
        stage = shl.i32 k, 7
        alike = xor.i32 own, stage
        other_stage = shl.i32 ahead, 7
        skewed = xor.i32 own, other_stage
        {before}
        barrier
        {}
        {between}
        {}
        next = add.i32 k, 1
        further = add.i32 ahead, 1
        more = lt_s.i32 next, n
        barrier
        branch more, body(next, further, {}), done
    done:
        {}
        return",
        filled(mask),
        (0..count).map(|k| format!("e{k} = add.i32 start, {k}\nj{k} = and.i32 e{k}, 1023\ng{k} = call @at(input, j{k})\nh{k} = load.global.{ty} g{k}")).join("\n"),
        names("h", count),
        (0..count).map(|k| format!("s{k}: {ty}")).join(", "),
        product("y", "s", "t"),
        product("zz", "t", "u"),
        names("u", count),
        { stores }.join("\n"),
    ))
}

#[test]
fn a_loop_keeps_its_sums_by_rows_and_its_warps_share_a_factor() {
    for (formats, transposed) in ["f16.f16", "s8.u8"].into_iter().cartesian_product(["", ".transposed"]) {
        for columns in [2, 4, 6, 8] {
            let test = pipeline(formats, columns, transposed, "alike", ["", ""]);
            assert_eq!(plan(&test, 64).matches("right cached, sums by rows").count(), 2);
            test.passes(2, 64, 5);
        }
    }
}

#[test]
fn narrow_products_agree_when_no_factor_is_shared() {
    for (formats, transposed) in
        ["f16.f16", "tf32.tf32", "e5m2.e4m3", "s8.u8", "s4.s4"].into_iter().cartesian_product(["", ".transposed"])
    {
        pipeline(formats, 2, transposed, "line", ["", ""]).passes(2, 64, 3);
    }
}

#[test]
fn products_of_doubles_agree() {
    let numbers = (0..12)
        .map(|k| format!("m{k} = add.i32 seed, {k}\nq{k} = signed_to_float.i32.f64 m{k}\nd{k} = fdiv.f64 q{k}, 7.0"));
    let factors = (0..4).map(|k| format!("x{k} = bitcast.f64.i64 d{k}"));
    let stores = (0..8)
        .map(|k| format!("o{k} = add.i32 start, {}\np{k} = call @at(out, o{k})\nstore.global.f64 p{k}, t{k}", 2 * k));
    let body = format!(
        "seed = call @get(input, i)\nstart = shl.i32 i, 4\n{}\n{} = product.f64.f64.rows2.columns2.depth1 {}, {}\n{}\nreturn",
        numbers.chain(factors).join("\n"),
        names("t", 8),
        names("x", 4),
        (4..12).map(|k| format!("d{k}")).join(", "),
        { stores }.join("\n"),
    );
    Test::new(&body).passes(2, 64, 0);
}

#[test]
fn a_cached_factor_is_only_used_while_it_is_right() {
    let rewrite = "m = mul.i32 k, 257\nnew = xor.i32 w0, m\nstore.shared.i32.x4.align16 line, new, w1, new, w3";
    // The warps are at different stages, or the same lines are written in each iteration.
    for (right, before) in [("skewed", ""), ("own", rewrite)] {
        let test = pipeline("s8.s8", 4, "", right, [before, ""]);
        assert!(plan(&test, 64).contains("right cached"));
        test.passes(2, 64, 5);
    }
    let test = pipeline("s8.s8", 4, "", "line", ["", ""]);
    assert!(!plan(&test, 64).contains("cached"));
    test.passes(2, 64, 5);
}

#[test]
fn an_address_may_end_a_long_chain_of_arithmetic() {
    let steps = (0..20_000).map(|at| format!("c{} = {}.i32 c{at}, own", at + 1, ["add", "xor"][at % 2])).join("\n");
    let before = format!("c0 = mul.i32 own, own\n{steps}\nfar = and.i32 c20000, 496");
    assert!(plan(&pipeline("s8.s8", 4, "", "far", [&before, ""]), 64).contains("right cached"));
}

#[test]
fn sums_that_a_loop_reads_stay_in_fragments() {
    let test = pipeline("s8.s8", 4, "", "alike", ["", "late = add.i32 start, 31\ncall @put(out, late, t3)"]);
    assert!(!plan(&test, 64).contains("by rows"));
    test.passes(2, 64, 5);
}

#[test]
fn a_chain_of_products_passes_its_sums_on_by_rows() {
    for ((formats, ty), first) in [("f16.f16", "f32"), ("s8.u8", "i32")].into_iter().cartesian_product(["0", "x"]) {
        let product = |to: &str, factors: &str, from: String| {
            format!("{} = product.{formats}.rows1.columns4.depth1 {factors}, {from}", names(to, 8))
        };
        let stores = (0..8)
            .map(|k| format!("o{k} = add.i32 start, {k}\np{k} = call @at(out, o{k})\nstore.global.{ty} p{k}, c{k}"));
        let test = Test::new(&format!(
            "{}\nstart = shl.i32 i, 3\nplace = call @at(input, i)\nx = load.global.{ty} place\n{}\n{}\n{}\n{}\nreturn",
            filled(0xbbff_bbff),
            product("a", "w0, w0, w1, w2, w3", [first, "0"].repeat(4).join(", ")),
            product("b", "w1, w3, w2, w1, w0", names("a", 8)),
            product("c", "w2, w1, w0, w3, w2", names("b", 8)),
            { stores }.join("\n"),
        ));
        assert_eq!(plan(&test, 64).matches("sums by rows").count(), 3);
        test.passes(2, 64, 0);
    }
}

#[test]
fn a_product_steps_through_evenly_spaced_lines_of_global_memory() {
    for transposed in ["", ".transposed"] {
        let stores = (0..8).map(|k| format!("o{k} = add.i32 start, {k}\ncall @put(out, o{k}, t{k})"));
        let test = Test::new(&format!(
            "start = shl.i32 i, 3
            row = mul.i32 thread, 20
            word = add.i32 row, n
            p = call @at(input, word)
            q = add.i64 p, 32
            a, b, c, d = load.global.i32.x4.align16 p
            a0, a1, a2, a3 = tiles{transposed} a, b, c, d
            e, f, g, h = load.global.i32.x4.align16 q
            b0, b1, b2, b3 = tiles{transposed} e, f, g, h
            {} = product.s8.u8.rows2.columns2.depth2 a0, a2, a1, a3, b0, b1, b2, b3, 1, 2, 3, 4, 5, 6, 7, 8
            {}
            return",
            names("t", 8),
            { stores }.join("\n"),
        ));
        test.passes(2, 64, 4);
        assert!(test.fault(&test.launch(1, [64, 1, 1], 3000)).contains("input"));
    }
}

#[test]
fn tiles_outside_shared_memory_fault() {
    let test = pipeline("s8.s8", 4, "", "alike", ["", ""]);
    assert!(test.fault(&test.launch(1, [64, 1, 1], 9)).contains("shared"));
}

#[test]
fn products_agree_in_amds_layouts() {
    let layouts = [
        ("mfma16", 64, 4),
        ("mfma32", 64, 16),
        ("rdna3_wave32", 32, 8),
        ("rdna3_wave64", 64, 4),
        ("rdna4_wave32", 32, 8),
    ];
    let formats = [("f16.f16", 0xbbff_bbff), ("tf32.tf32", 0xbfff_ffff), ("s8.u8", u32::MAX), ("u4.s4", u32::MAX)];
    for ((layout, lanes, sums), (formats, mask)) in layouts.into_iter().cartesian_product(formats) {
        let ty = if mask == u32::MAX { "i32" } else { "f32" };
        // Four products that merge into one of two by two tiles, and one more that adds to the first.
        let product = |to: &str, factors: &str, from: String| {
            format!("{} = product.{formats}.rows1.columns1.depth2.{layout} {factors}, {from}", names(to, sums))
        };
        let factors =
            [("a", "w0, w1, w2, w3"), ("b", "w0, w1, w3, w0"), ("c", "w2, w1, w2, w3"), ("d", "w2, w1, w3, w0")];
        let first = factors.map(|(to, factors)| product(to, factors, vec!["1"; sums].join(", ")));
        let results = ["b", "c", "d", "e"].into_iter().cartesian_product(0..sums).enumerate();
        let stores = results.map(|(at, (name, index))| {
            format!("o{at} = add.i32 start, {at}\np{at} = call @at(out, o{at})\nstore.global.{ty} p{at}, {name}{index}")
        });
        let body = format!(
            "{}\n{}\n{}\nstart = shl.i32 i, 6\n{}\nreturn",
            filled(mask),
            first.join("\n"),
            product("e", "w3, w2, w1, w0", names("a", sums)),
            { stores }.join("\n")
        );
        Test::of(module(&format!("subgroup {lanes}"), &body)).passes(1, 64, 0);
    }
}

#[test]
fn a_product_needs_the_whole_subgroup() {
    let test = Test::new(
        "some = lt_u.i32 thread, n
        s, t = product.s8.s8.rows1.columns1.depth1 i, i, 1, 2 if some
        whole = select.i32 some, s, 1
        call @put(out, i, whole)
        return",
    );
    test.passes(1, 64, 32);
    assert!(test.fault(&test.launch(1, [64, 1, 1], 40)).contains("all the threads"));
}

#[test]
fn a_copy_fills_with_zeros_and_is_checked() {
    let test = Test::new(&format!(
        "{}
        index = mul.i32 seed, 4
        moved = add.i32 index, n
        from = call @at(input, moved)
        reads = ne.i32 thread, 7
        writes = ne.i32 thread, 40
        a, b, c, d = load.global.i32.x4.align16 from if reads
        e = select.i32 reads, a, 0
        f = select.i32 reads, b, 0
        g = select.i32 reads, c, 0
        h = select.i32 reads, d, 0
        store.shared.i32.x4.align16 line, e, f, g, h if writes
        barrier
        other = xor.i32 line, 528
        p, q, r, s = load.shared.i32.x4.align16 other
        four = shl.i32 i, 2
        to = call @at(out, four)
        store.global.i32.x4.align16 to, p, q, r, s
        return",
        filled(u32::MAX)
    ));
    test.passes(3, 64, 0);
    assert!(test.fault(&test.launch(3, [64, 1, 1], 2000)).contains("input"));
    assert!(test.fault(&test.launch(3, [64, 1, 1], 1)).contains("misaligned"));
}

#[test]
fn a_copy_moves_whole_segments_if_its_guess_is_right() {
    // The first swizzle is the same in each warp, and the second is not.
    for (swizzle, n) in ["and.i32 thread, 24", "shr_u.i32 thread, 2"].into_iter().cartesian_product([0, 4]) {
        let test = Test::new(&format!(
            "base = address @tile
            turn = {swizzle}
            doubled = shl.i32 turn, 1
            bits = and.i32 doubled, 48
            sixteen = shl.i32 thread, 4
            swizzled = xor.i32 sixteen, bits
            place = add.i32 base, swizzled
            four = shl.i32 i, 2
            index = add.i32 four, n
            from = call @at(input, index)
            a, b, c, d = load.global.i32.x4.align16 from
            store.shared.i32.x4.align16 place, a, b, c, d
            barrier
            line = add.i32 base, sixteen
            p, q, r, s = load.shared.i32.x4.align16 line
            to = call @at(out, four)
            store.global.i32.x4.align16 to, p, q, r, s
            return"
        ));
        assert_eq!(plan(&test, 64).matches("in segments of 4 lanes").count(), 2);
        test.passes(3, 64, n);
        assert!(test.fault(&test.launch(16, [64, 1, 1], 4)).contains("input"));
    }
}

#[test]
fn a_bulk_copy_runs_on_scalars_for_each_thread_that_makes_one() {
    // The braces close the kernel, and the module's own close the function.
    let test = Test::new(
        "third = rem_u.i32 thread, 3
        copies = eq.i32 third, 0
        branch copies, copy, done
    copy:
        pair = shr_u.i32 i, 3
        start = shl.i32 pair, 3
        count = add.i32 n, pair
        mark.bulk_copy
        last = call @copy(input, out, start, count)
        apart = add.i32 i, 2048
        call @put(out, apart, last)
        jump done
    done:
        return
    }
    fn @copy(from: i64, to: i64, start: i32, count: i32) -> i32 {
        jump body(0)
    body(k: i32):
        within = and.i32 k, 7
        at = add.i32 start, within
        x = call @get(from, at)
        call @put(to, at, x)
        next = add.i32 k, 1
        more = lt_s.i32 next, count
        branch more, body(next), end
    end:
        return x",
    );
    assert!(plan(&test, 64).contains("store.global.i32.x1: scalar"), "{}", plan(&test, 64));
    test.passes(2, 64, 1);
}
