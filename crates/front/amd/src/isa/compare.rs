//! Vector comparisons, which give a mask.

use crosswarp_ir::{FloatCond, IntCond, Type, Value};

use super::encoding::{Compute, Encoding};
use super::kind::{B32, F16, F32, F64, I16, I32, I64, Kind, U16, U32, U64};
use super::{Step, Table};
use crate::wave::Wave;

/// A comparison of integers that may or may not have a sign.
#[derive(Clone, Copy)]
pub struct Ordering {
    unsigned: IntCond,
    signed: IntCond,
    swapped: bool,
}

pub const ORDERINGS: [(&str, Ordering); 6] = {
    use IntCond::{Eq, LeS, LeU, LtS, LtU, Ne};
    const fn ordering(unsigned: IntCond, signed: IntCond, swapped: bool) -> Ordering {
        Ordering { unsigned, signed, swapped }
    }
    [
        ("eq", ordering(Eq, Eq, false)),
        ("ne", ordering(Ne, Ne, false)),
        ("lt", ordering(LtU, LtS, false)),
        ("le", ordering(LeU, LeS, false)),
        ("gt", ordering(LtU, LtS, true)),
        ("ge", ordering(LeU, LeS, true)),
    ]
};

impl Ordering {
    pub fn test(self, w: &Wave<'_>, signed: bool, a: Value, b: Value) -> Value {
        let (a, b) = if self.swapped { (b, a) } else { (a, b) };
        w.compare(if signed { self.signed } else { self.unsigned }, a, b)
    }
}

/// A comparison's name, that of its negation, its condition, and whether the operands change places.
const FLOAT_TESTS: [(&str, &str, FloatCond, bool); 7] = [
    ("eq", "neq", FloatCond::Eq, false),
    ("lg", "nlg", FloatCond::Ne, false),
    ("lt", "nlt", FloatCond::Lt, false),
    ("le", "nle", FloatCond::Le, false),
    ("gt", "ngt", FloatCond::Lt, true),
    ("ge", "nge", FloatCond::Le, true),
    ("u", "o", FloatCond::Unordered, false),
];

pub fn rows(t: &mut Table) {
    let constant = |truth: bool| move |w: &Wave<'_>, _: [Value; 2]| w.number(Type::I1, truth);
    for kind in [I16, U16, I32, U32, I64, U64] {
        for (name, ordering) in ORDERINGS {
            comparison(t, name, [kind; 2], move |w, [a, b]| ordering.test(w, kind.is_signed(), a, b));
        }
        comparison(t, "f", [kind; 2], constant(false));
        comparison(t, "t", [kind; 2], constant(true));
    }
    for kind in [F16, F32, F64] {
        for (name, negation, cond, swapped) in FLOAT_TESTS {
            let test = move |w: &Wave<'_>, [a, b]: [Value; 2]| {
                let (a, b) = if swapped { (b, a) } else { (a, b) };
                w.fcompare(cond, w.flushed(a), w.flushed(b))
            };
            comparison(t, name, [kind; 2], test);
            comparison(t, negation, [kind; 2], move |w, operands| w.not(test(w, operands)));
        }
        comparison(t, "f", [kind; 2], constant(false));
        comparison(t, "tru", [kind; 2], constant(true));
        comparison(t, "class", [kind, B32], |w, operands| w.step(Step::Class, &operands)[0]);
    }
}

/// `v_cmpx` also makes its result the new `exec`.
fn comparison(t: &mut Table, name: &str, kinds: [Kind; 2], test: impl Compute<2>) {
    for (prefix, sets_exec) in [("v_cmp", false), ("v_cmpx", true)] {
        t.row(format!("{prefix}_{name}_{}", kinds[0]), move |w, inst| {
            let [destination, a, b] = inst.operands()?;
            let encoding = Encoding::new(w, inst);
            // Here it only makes NaNs signal.
            inst.ignore(&["clamp"]);
            let mask = encoding.mask_result(destination, test(w, encoding.sources([a, b], kinds)?))?;
            if sets_exec {
                w.set_exec(mask);
            }
            Ok(())
        });
    }
}
