//! Values that are the same in all lanes of a wave whose branches are all uniform.

use crosswarp_ir::analysis::{Cfg, Dominators};
use crosswarp_ir::{
    Block, Collective, Convert, EntitySet, Func, Function, InstData, Op, SecondaryMap, Space, Special, Type, UnaryOp,
    Value, Values,
};

use super::conditions::Poll;
use crate::words;

/// The scalar unit has no floats, so compilers compute uniform values in vector registers too, and then read the first
/// active lane. That needs no exchange.
pub fn drop_lane_reads(function: &mut Function, is_lanewise: &dyn Fn(Func) -> bool) {
    let cfg = Cfg::new(function);
    let (varying, dominators) = (varying(function, &cfg, is_lanewise), Dominators::new(&cfg));
    // The blocks that only a vote leads to.
    let mut guarded = SecondaryMap::<Value, Vec<Block>>::new();
    for terminator in cfg.order().iter().map(|&block| &function.blocks[block].terminator) {
        let Some(poll) = Poll::of(function, terminator) else { continue };
        let [target, other] = [1 - poll.empty_edge, poll.empty_edge].map(|index| terminator.edges()[index].block);
        guarded[poll.vote].extend((target != other && cfg.predecessors(target).len() == 1).then_some(target));
    }
    function.expand(|b, inst| {
        let (value, active) = first_lane_read(&b.function(), inst)?;
        let is_any_active =
            b.bits_of(active) == Some(1) || guarded[active].iter().any(|&guard| dominators.dominates(guard, b.block()));
        (is_any_active && !varying.contains(value)).then(|| Values::from_elem(value, 1))
    });
}

/// If `inst` reads the first lane in which a condition holds: what such lanes have, and the condition.
fn first_lane_read(f: &Function, inst: &InstData) -> Option<(Value, Value)> {
    let (Op::Collective(Collective::Shuffle, _), &[_, value, lane]) = (inst.op, &inst.args[..]) else { return None };
    let count = words::converted(f, lane, Convert::Truncate, Type::I64)?;
    let active = words::vote_of(f, words::arguments::<1>(f, count, Op::Unary(UnaryOp::TrailingZeros))?[0])?;
    let select = words::arguments(f, value, Op::Select).filter(|&[condition, _, _]| condition == active);
    Some((select.map_or(value, |[_, written, _]| written), active))
}

/// The values that may differ between lanes.
pub fn varying(function: &Function, cfg: &Cfg, is_lanewise: &dyn Fn(Func) -> bool) -> EntitySet<Value> {
    let mut users = SecondaryMap::<Value, Vec<Value>>::new();
    let mut pending = Vec::new();
    for block in cfg.order().iter().map(|&block| &function.blocks[block]) {
        for inst in block.insts.iter().map(|&inst| &function.insts[inst]) {
            let inputs = match inst.op {
                Op::Special(Special::ThreadIndex | Special::ThreadId(_)) => None,
                Op::Collective(Collective::Ballot, _) => Some(&[][..]),
                Op::Collective(Collective::Shuffle, _) => Some(&inst.args[2..]),
                Op::Load(access) if matches!(access.space, Space::Global | Space::Shared) => Some(&inst.args[..]),
                Op::Call(callee) if is_lanewise(callee) => Some(&inst.args[..]),
                op => op.is_pure().then_some(&inst.args[..]),
            };
            match inputs {
                Some(inputs) => inputs.iter().for_each(|&input| users[input].extend(&inst.results)),
                None => pending.extend(&inst.results),
            }
        }
        for edge in block.terminator.edges() {
            edge.args.iter().zip(&function.blocks[edge.block].params).for_each(|(&arg, &param)| users[arg].push(param));
        }
    }
    let mut varying = EntitySet::new();
    while let Some(value) = pending.pop() {
        if varying.insert(value) {
            pending.append(&mut users[value]);
        }
    }
    varying
}
