//! Gives block parameters the type that their values are computed in.
//!
//! ```text
//! jump b(bitcast.i32 x)                  jump b(x)
//! b(i: i32): y = bitcast.f32 i     =>    b(y: f32):
//! ```
//!
//! A parameter is replaced by one of the better type, with a conversion on each edge and the opposite one after it. The
//! rules then cancel those against their neighbours. A type is narrowed only if every value passed fits it, or nothing
//! uses the bits that go.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{
    Block, Builder, Convert, Def, EntitySet, Function, Incoming, IntOp, Op, SecondaryMap, Substitution, Type, Value,
    Values, View, eval,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::expr::Expr;

#[derive(Clone, Copy)]
enum Change {
    /// The parameter is this conversion of a value of this type.
    Convert(Value, Convert, Type),
    /// The parameters are the low and the high half of one value.
    Join(Value, Value),
}

impl Change {
    fn params(self) -> SmallVec<[Value; 2]> {
        match self {
            Self::Convert(param, ..) => smallvec![param],
            Self::Join(low, high) => smallvec![low, high],
        }
    }
}

/// Says whether it changed anything.
pub(super) fn retype_params(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let incoming = function.incoming(cfg.order());
    let params: Vec<Value> =
        cfg.order()[1..].iter().flat_map(|&block| &function.blocks[block].params).copied().collect();
    if params.is_empty() {
        return false;
    }
    let wide = high_halves_in_use(function, &cfg, &incoming);
    let narrow = params.iter().filter(|&&param| function.ty(param) == Type::I64 && !wide.contains(param));
    let proposed = joined_pairs(function, &cfg, &incoming)
        .into_iter()
        .chain(converted_webs(function, &params, &incoming))
        .chain(narrow.map(|&param| Change::Convert(param, Convert::ZeroExtend, Type::I32)));

    let mut taken = EntitySet::new();
    let mut changes = SecondaryMap::<Block, Vec<Change>>::new();
    for change in proposed {
        let old = change.params();
        if let Def::Param(block) = function.def(old[0])
            && old.iter().all(|&param| !taken.contains(param))
        {
            taken.extend(old);
            changes[block].push(change);
        }
    }
    if !taken.is_empty() {
        apply(function, &cfg, &changes);
    }
    !taken.is_empty()
}

/// The old parameters are left unused.
fn apply(function: &mut Function, cfg: &Cfg, changes: &SecondaryMap<Block, Vec<Change>>) {
    let mut positions = SecondaryMap::<Value, usize>::new();
    let mut substitution = Substitution::default();
    for (block, changes) in changes.iter() {
        function.blocks[block].params.iter().enumerate().for_each(|(position, &param)| positions[param] = position);
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let b = function.append_to(block);
        for &change in changes {
            let restored: Values = match change {
                Change::Convert(param, how, from) => smallvec![b.convert(how, b.add_param(block, from), b.ty(param))],
                Change::Join(..) => Values::from_slice(&b.halves(b.add_param(block, Type::I64))),
            };
            change.params().into_iter().zip(restored).for_each(|(old, new)| substitution.insert(old, new));
        }
        function.blocks[block].insts.extend(insts);
    }
    let pass = |b: &Builder<'_>, change, args: &Values| match change {
        Change::Convert(param, Convert::Bitcast, from) => b.bitcast(args[positions[param]], from),
        Change::Convert(param, _, from) => b.resize_u(args[positions[param]], from),
        Change::Join(low, high) => match [low, high].map(|half| args[positions[half]]) {
            halves if halves == [b.uninit(Type::I32); 2] => b.uninit(Type::I64),
            [low, high] => b.join_halves(low, high),
        },
    };
    for &block in cfg.order() {
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        let b = function.append_to(block);
        for edge in terminator.edges_mut() {
            changes[edge.block].iter().for_each(|&change| edge.args.push(pass(&b, change, &edge.args)));
        }
        b.terminate(terminator);
    }
    substitution.apply(function);
}

/// Pairs of parameters that are joined, at once or after further edges and selects.
fn joined_pairs(function: &Function, cfg: &Cfg, incoming: &Incoming) -> Vec<Change> {
    let results = function.insts_in(cfg.order()).flat_map(|inst| &inst.results);
    let halves = |&value| if let Expr::Join(low, high) = Expr::of(function, value) { Some((low, high)) } else { None };
    let mut pending: Vec<(Value, Value)> = results.filter_map(halves).collect();
    let (mut pairs, mut seen) = (Vec::new(), EntitySet::new());
    while let Some((low, high)) = pending.pop() {
        match (Expr::of(function, low), Expr::of(function, high)) {
            (Expr::Select(c, a, x), Expr::Select(d, b, y)) if c == d && seen.insert(low) => {
                pending.extend([(a, b), (x, y)])
            }
            _ if low != high
                && !incoming[low].is_empty()
                && function.def(low) == function.def(high)
                && seen.insert(low) =>
            {
                pairs.push(Change::Join(low, high));
                pending.extend(incoming[low].iter().copied().zip(incoming[high].iter().copied()));
            }
            _ => {}
        }
    }
    pairs
}

/// A *web* is a set of parameters and selects that pass values to each other. If all that enters it has been
/// converted in one way, it can hold the originals.
fn converted_webs(function: &Function, params: &[Value], incoming: &Incoming) -> Vec<Change> {
    let inputs = |value| match function.producer(value).map(|inst| (inst.op, inst.args.as_slice())) {
        Some((Op::Select, [_, choices @ ..])) => choices,
        _ => &incoming[value][..],
    };
    let mut neighbours = FxHashMap::<Value, Values>::default();
    let (mut pending, mut seen) = (params.to_vec(), EntitySet::new());
    while let Some(member) = pending.pop() {
        if seen.insert(member) {
            for &input in inputs(member).iter().filter(|&&input| !inputs(input).is_empty()) {
                neighbours.entry(member).or_default().push(input);
                neighbours.entry(input).or_default().push(member);
                pending.push(input);
            }
        }
    }
    let mut changes = Vec::new();
    seen.clear();
    for &param in params {
        let mut web = Vec::new();
        pending.push(param);
        while let Some(member) = pending.pop() {
            if seen.insert(member) {
                web.push(member);
                pending.extend(neighbours.get(&member).into_iter().flatten());
            }
        }
        let entering = web.iter().flat_map(|&member| inputs(member)).filter(|&&input| inputs(input).is_empty());
        if let Some((how, from)) = common_conversion(function, &entering.copied().collect::<Vec<_>>()) {
            changes.extend(web.into_iter().map(|member| Change::Convert(member, how, from)));
        }
    }
    changes
}

fn common_conversion(function: &Function, values: &[Value]) -> Option<(Convert, Type)> {
    let conversion = |value| match Expr::of(function, value) {
        Expr::Bitcast(x) => Some((Convert::Bitcast, function.ty(x))),
        Expr::Zext(x) => Some((Convert::ZeroExtend, function.ty(x))),
        Expr::Sext(x) => Some((Convert::SignExtend, function.ty(x))),
        _ => None,
    };
    let (how, from) = values.iter().find_map(|&value| conversion(value))?;
    let agrees = |&value| match function.def(value) {
        Def::Const(bits) => eval::pure(Op::Convert(how, function.ty(value)), from, &[bits & from.mask()]) == Some(bits),
        Def::Uninit => true,
        // A load can change its type too.
        Def::Result(inst)
            if how == Convert::Bitcast && from.is_float() && matches!(function.insts[inst].op, Op::Load(_)) =>
        {
            true
        }
        _ => conversion(value) == Some((how, from)),
    };
    // Floats stay floats, or two webs could swap types for ever.
    (values.iter().all(agrees) && !function.ty(values[0]).is_float()).then_some((how, from))
}

/// The values of which more than the low 32 bits matter.
fn high_halves_in_use(function: &Function, cfg: &Cfg, incoming: &Incoming) -> EntitySet<Value> {
    use IntOp::*;
    let low_from_low = |view| match view {
        View::Int(Shl, _, count) => function.bits_of(count).is_some_and(|count| count < 32),
        View::Int(op, ..) => matches!(op, Add | Sub | Mul | And | Or | Xor),
        _ => matches!(view, View::Select { .. } | View::Convert(Convert::Truncate, _)),
    };
    let users = function.insts_in(cfg.order()).filter(|inst| !low_from_low(inst.view()));
    let mut pending: Vec<Value> = users.flat_map(|inst| &inst.args).copied().collect();
    pending.extend(cfg.order().iter().flat_map(|&block| function.blocks[block].terminator.operands()));
    let mut wide = EntitySet::new();
    while let Some(value) = pending.pop() {
        if function.ty(value) == Type::I64 && wide.insert(value) {
            pending.extend(function.inputs(incoming, value));
        }
    }
    wide
}
