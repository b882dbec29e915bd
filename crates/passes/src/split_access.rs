//! Splits one access into several, of which each thread makes one.

use crosswarp_ir::{Builder, Function, InstData, Op, Space, Type, Value, Values};

use crate::resolve_spaces::reachable_windows;
use crate::{Pass, Pipeline};

/// Replaces each generic access of a [flattened](crate::flatten) kernel by a predicated access to every space that
/// it may fall in.
pub fn split_generic(function: &mut Function) {
    Pipeline::run(Pass::SplitGeneric, function, run);
}

fn run(function: &mut Function) {
    let windows = reachable_windows(function);
    function.expand(|b, inst| {
        inst.op.access().filter(|access| access.space == Space::Generic)?;
        let [offset, high] = b.halves(inst.args[1]);
        let in_window = |space: Space| Case { condition: b.eq(high, space.window() >> 32), space, address: offset };
        let mut cases: Vec<Case> = windows.iter().copied().map(in_window).collect();
        let condition = cases.iter().fold(b.constant(Type::I1, 1), |rest, case| b.and(b.not(case.condition), rest));
        cases.push(Case { condition, space: Space::Global, address: inst.args[1] });
        Some(split(b, inst, &cases))
    });
}

pub(crate) struct Case {
    pub(crate) condition: Value,
    pub(crate) space: Space,
    pub(crate) address: Value,
}

/// Repeats the access `inst` for each case, exactly one of which must hold, and gives its results.
pub(crate) fn split(b: &Builder<'_>, inst: &InstData, cases: &[Case]) -> Values {
    let types = b.function().types(&inst.results);
    let mut results: Option<Values> = None;
    for case in cases {
        let mut args = inst.args.clone();
        (args[0], args[1]) = (b.and(case.condition, args[0]), case.address);
        let own = b.emit(in_space(inst.op, case.space), &args, &types);
        results = Some(match results {
            Some(others) => own.iter().zip(others).map(|(&own, other)| b.select(case.condition, own, other)).collect(),
            None => own,
        });
    }
    results.unwrap_or_default()
}

pub(crate) fn in_space(mut op: Op, space: Space) -> Op {
    if let Some(access) = op.access_mut() {
        access.space = space;
    }
    op
}
