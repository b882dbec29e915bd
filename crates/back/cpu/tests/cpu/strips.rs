//! Long arithmetic on wide subgroups, which becomes loops over a few lanes.

use crosswarp_back_cpu::{Machine, describe};
use crosswarp_runtime::Program;
use itertools::Itertools;

use crate::{KERNEL, Test, module};

/// Rounds that mix doubles, words and masks, and then exchange a value, so that each round is a strip of its own.
fn rounds(count: usize, exchange: &str) -> String {
    let round = |r: usize| {
        let next = r + 1;
        let chain = (0..12).map(|k| format!("c{r}_{} = ffma.f64 c{r}_{k}, 0.75, x{r}", k + 1)).join("\n");
        let exchange = exchange.replace('#', &r.to_string());
        format!(
            "c{r}_0 = signed_to_float.i32.f64 w{r}
            {chain}
            m{r} = flt.f64 c{r}_12, 900.0
            both{r} = xor.i1 m{r}, p{r}
            p{next} = or.i1 both{r}, few
            half{r} = fmul.f64 c{r}_12, 0.125
            x{next} = select.f64 both{r}, half{r}, x{r}
            whole{r} = float_to_signed.f64.i32 c{r}_12
            part{r} = div_s.i32 whole{r}, divisor
            mixed{r} = select.i32 few, thread, part{r}
            sent{r} = and.i32 mixed{r}, 511
            {exchange}
            w{next} = add.i32 got{r}, {r}"
        )
    };
    (0..count).map(round).join("\n")
}

/// Gives the plan.
fn check(attributes: &str, threads: u32, exchange: &str) -> String {
    let body = format!(
        "first_word = call @get(input, i)
        start = signed_to_float.i32.f64 first_word
        divisor = or.i32 first_word, 1
        few = lt_s.i32 n, 2
        neighbour = xor.i32 thread, 5
        base = address @tile
        offset = shl.i32 thread, 2
        own = add.i32 base, offset
        other = xor.i32 own, 260
        last = add.i32 base, 252
        reversed = sub.i32 last, offset
        pairs = add.i32 own, offset
        twice = add.i32 offset, offset
        quads = add.i32 pairs, twice
        row = and.i32 offset, 192
        gapped = add.i32 own, row
        bytes = add.i32 base, thread
        upper = add.i32 own, 256
        upper_pairs = add.i32 pairs, 512
        vote = ballot.converged -1, few
        low = truncate.i64.i32 vote
        odd = truncate.i32.i1 first_word
        jump body(0, start, low, odd)
    body(k: i32, x0: f64, w0: i32, p0: i1):
        {}
        next = add.i32 k, 1
        more = lt_s.i32 next, n
        branch more, body(next, x8, w8, p8), done
    done:
        rest = float_to_signed.f64.i32 x5
        sum = add.i32 rest, w8
        result = select.i32 m3, sum, sent6
        call @put(out, i, result)
        return",
        rounds(8, exchange)
    );
    let test = Test::of(module(attributes, &body));
    let code = describe(test.cpu.instance().module(), KERNEL(), [threads, 1, 1], Machine::AVX2).unwrap();
    assert!(code.plan_text().contains("strip of"));
    [1, 3].into_iter().for_each(|iterations| _ = test.passes(2, threads, iterations));
    code.plan_text().to_string()
}

#[test]
fn strips_keep_values_across_exchanges_barriers_and_loops() {
    check("subgroup 64", 128, "got# = shuffle.converged.i32 -1, sent#, neighbour");
    check("subgroup 64", 128, "store.shared.i32 own, sent#\nbarrier\ngot# = load.shared.i32 other\nbarrier");
}

#[test]
fn buffers_move_in_any_affine_pattern() {
    let exchanges = [
        "store.shared.i32 own, sent#\ngot# = load.shared.i32 reversed",
        "store.shared.i32 gapped, sent#\ngot# = load.shared.i32 pairs",
        "store.shared.i32.x4 quads, sent#, part#, whole#, mixed#\na#, b# = load.shared.i32.x2 pairs\ngot# = xor.i32 a#, b#",
        "store.shared.f64.x2 quads, half#, c#_5\na# = load.shared.f64 pairs\ngot# = float_to_signed.f64.i32 a#",
        "a# = truncate.i32.i8 sent#\nstore.shared.i8 bytes, a#\nb# = load.shared.i8 pairs\ngot# = zero_extend.i8.i32 b#",
        // The first load cannot be left in shared memory, which changes before its use.
        "store.shared.i32.x2 pairs, sent#, part#\na# = load.shared.i32 own
        store.shared.i32.x2 pairs, whole#, sent#\nb# = load.shared.i32 own\ngot# = sub.i32 a#, b#",
    ];
    for exchange in exchanges {
        check("subgroup 64 lock_step", 64, &format!("store.shared.i32.x4 quads, 0, 0, 0, 0\n{exchange}"));
    }
}

#[test]
fn permutations_through_shared_memory_are_forwarded_in_groups_of_one_vector() {
    let is_forwarded = |threads, stores: &str, loads: &str| {
        check("subgroup 64", threads, &format!("{stores}\nbarrier\n{loads}\nbarrier")).contains("forwarded load")
    };
    let (words, halves) = (
        "store.shared.i32.x2 pairs, sent#, part#",
        "a# = load.shared.i32 own\nb# = load.shared.i32 upper\ngot# = sub.i32 a#, b#",
    );
    assert!(is_forwarded(64, "store.shared.i32 own, sent#", "got# = load.shared.i32 reversed"));
    assert!(is_forwarded(64, words, halves));
    assert!(is_forwarded(64, "store.shared.i32.x2 pairs, w#, 7", halves));
    assert!(is_forwarded(
        64,
        "store.shared.f64.x2 quads, half#, c#_5",
        "a# = load.shared.f64 pairs\nb# = load.shared.f64 upper_pairs\nd# = fsub.f64 a#, b#\ngot# = float_to_signed.f64.i32 d#",
    ));
    assert!(!is_forwarded(128, words, halves));
    assert!(!is_forwarded(64, words, "got# = load.shared.i32 own"));
}
