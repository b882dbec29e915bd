//! Makes 64-bit values of register pairs again, so that an address is a base plus an index, and a double stays whole.
//!
//! ```text
//! join(lo(a) + lo(b), hi(a) + hi(b) + carry)   =>   a + b
//! ```
//!
//! Where two halves are joined, the way that they were computed is followed back, through carries, logic, selects and
//! block parameters, and done again in 64 bits. Each step is an identity for any halves: the heuristics only choose
//! among right answers.

use crosswarp_analysis::{Cfg, Dominators};
use crosswarp_ir::{Block, Builder, Convert, Def, Function, InstData, IntCond, IntOp, Op, Type, Value, Values};
use rustc_hash::FxHashMap;

use super::params::{Merged, merging_block};
use crate::words;

/// How far back one join looks. Most chains are joined on the way, and what was found then is remembered.
const MAX_DEPTH: u32 = 48;

/// A low and a high half.
type Pair = [Value; 2];

pub fn rejoin(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut pairs = Pairs {
        dominators: Dominators::new(&cfg),
        known: FxHashMap::default(),
        low_halves: FxHashMap::default(),
        merged: Merged::new(Type::I64),
    };
    function.expand(|b, inst| {
        let (Op::Int(op), &[x, y]) = (inst.op, &inst.args[..]) else { return None };
        let pair = words::half_pair(&b.function(), op, x, y)?;
        Some(Values::from_elem(pairs.whole(b, pair, 0), 1))
    });
    while let Some(edges) = pairs.merged.next_edges(function, &cfg) {
        for (edge, pair) in edges {
            let whole = pairs.whole(&Builder::at(function, edge.from), pair, 0);
            edge.pass(function, whole);
        }
    }
}

struct Pairs {
    dominators: Dominators,
    /// Each pair's whole, and the block where that was built.
    known: FxHashMap<Pair, (Block, Value)>,
    low_halves: FxHashMap<Value, Value>,
    merged: Merged,
}

/// How a pair was computed from others.
enum Source {
    Whole(Value),
    Extended(Convert),
    Params(Block),
    Select(Value, [Pair; 2]),
    Operation(IntOp, [Pair; 2]),
}

impl Pairs {
    fn whole(&mut self, b: &Builder<'_>, pair @ [low, high]: Pair, depth: u32) -> Value {
        if let Some(&(_, whole)) = self.known.get(&pair).filter(|(home, _)| self.dominators.dominates(*home, b.block()))
        {
            return whole;
        }
        let whole = match self.source(b, pair).filter(|_| depth < MAX_DEPTH) {
            Some(Source::Whole(whole)) => whole,
            Some(Source::Extended(how)) => b.convert(how, low, Type::I64),
            Some(Source::Params(block)) => self.merged.param(&mut b.function_mut(), block, pair),
            Some(Source::Select(condition, sides)) => {
                let [if_true, if_false] = sides.map(|side| self.whole(b, side, depth + 1));
                b.select(condition, if_true, if_false)
            }
            Some(Source::Operation(op, operands)) => {
                let [x, y] = operands.map(|operand| self.whole(b, operand, depth + 1));
                b.int(op, x, y)
            }
            None => b.join_halves(low, high),
        };
        self.known.insert(pair, (b.block(), whole));
        self.low_halves.insert(whole, low);
        whole
    }

    fn source(&self, b: &Builder<'_>, pair: Pair) -> Option<Source> {
        if pair.iter().all(|&half| b.function().def(half) == Def::Uninit) {
            return Some(Source::Whole(b.uninit(Type::I64)));
        }
        let [zero, ones] = [0, -1].map(|bits| b.number(Type::I32, bits));
        let f = &*b.function();
        let logic = [(IntOp::Xor, zero), (IntOp::Or, zero), (IntOp::And, ones)];
        self.plain_source(f, pair)
            .or_else(|| self.carried(f, pair, zero))
            .or_else(|| self.selected(f, pair))
            .or_else(|| logic.into_iter().find_map(|(op, identity)| self.bitwise(f, pair, op, identity)))
    }

    fn plain_source(&self, f: &Function, [low, high]: Pair) -> Option<Source> {
        match merging_block(f, [low, high]) {
            Some(block) => Some(Source::Params(block)),
            _ if f.bits_of(high) == Some(0) => Some(Source::Extended(Convert::ZeroExtend)),
            _ if words::with_constant(f, high, IntOp::ShrS, 31) == Some(low) => {
                Some(Source::Extended(Convert::SignExtend))
            }
            _ => words::high_half_of(f, high).filter(|&whole| self.is_low_half(f, low, whole, 2)).map(Source::Whole),
        }
    }

    /// The low half of a wide multiply-add is lifted by itself, so that is looked into, `depth` levels deep.
    fn is_low_half(&self, f: &Function, low: Value, whole: Value, depth: u32) -> bool {
        let is_converted = |value, how, from| words::converted(f, value, how, f.ty(from)) == Some(from);
        let same_steps = |op| {
            let [narrow, wide] = [low, whole].map(|value| words::arguments::<2>(f, value, Op::Int(op)));
            narrow
                .zip(wide)
                .is_some_and(|(narrow, wide)| (0..2).all(|n| self.is_low_half(f, narrow[n], wide[n], depth - 1)))
        };
        is_converted(low, Convert::Truncate, whole)
            || [Convert::ZeroExtend, Convert::SignExtend].into_iter().any(|how| is_converted(whole, how, low))
            || self.low_halves.get(&whole) == Some(&low)
            || f.bits_of(whole).is_some_and(|bits| f.bits_of(low) == Some(bits & Type::I32.mask()))
            || depth > 0 && (same_steps(IntOp::Add) || same_steps(IntOp::Mul))
    }

    /// How sure it is that these two were made as halves of one value, from 0 to 2.
    fn likeness(&self, f: &Function, pair @ [low, high]: Pair) -> u32 {
        let is_load = |inst: &InstData| inst.results.windows(2).any(|results| results == pair);
        let conditions = pair.map(|half| words::arguments(f, half, Op::Select).map(|[condition, _, _]| condition));
        match self.plain_source(f, pair) {
            _ if f.bits_of(low).and(f.bits_of(high)).is_some() => 2,
            Some(Source::Params(_) | Source::Extended(Convert::ZeroExtend)) => 1,
            Some(_) => 2,
            None if f.producer(low).is_some_and(is_load) || carry_chain(f, pair).is_some() => 2,
            None => (conditions[0].is_some() && conditions[0] == conditions[1]).into(),
        }
    }

    /// Any of the ways to share out the high halves is right. The best gives each low half its own.
    fn best(&self, f: &Function, [a, b]: [Value; 2], highs: impl IntoIterator<Item = [Value; 2]>) -> Option<[Pair; 2]> {
        let ways = highs.into_iter().map(|[c, d]| [[a, c], [b, d]]);
        ways.min_by_key(|way| std::cmp::Reverse(self.likeness(f, way[0]) + self.likeness(f, way[1])))
    }

    fn carried(&self, f: &Function, pair: Pair, zero: Value) -> Option<Source> {
        let (op, lows, rest) = carry_chain(f, pair)?;
        let rest = rest.unwrap_or(zero);
        let highs = words::arguments(f, rest, Op::Int(op)).into_iter().chain([[rest, zero]]);
        let highs = highs.flat_map(|[c, d]| [Some([c, d]), (op == IntOp::Add).then_some([d, c])]).flatten();
        Some(Source::Operation(op, self.best(f, lows, highs)?))
    }

    /// A half that is the same on both sides has no select.
    fn selected(&self, f: &Function, pair: Pair) -> Option<Source> {
        let selects = pair.map(|half| words::arguments::<3>(f, half, Op::Select));
        let condition = selects[1].or(selects[0])?[0];
        let selects = selects.map(|select| select.filter(|select| select[0] == condition));
        let sides = [1, 2].map(|side| [0, 1].map(|half| selects[half].map_or(pair[half], |select| select[side])));
        let pays = selects.iter().all(Option::is_some) || sides.iter().any(|&side| self.is_wide(f, side));
        pays.then_some(Source::Select(condition, sides))
    }

    /// A half that the operation leaves as it is has none.
    fn bitwise(&self, f: &Function, pair: Pair, op: IntOp, identity: Value) -> Option<Source> {
        let operands = pair.map(|half| words::arguments(f, half, Op::Int(op)));
        operands[0].or(operands[1])?;
        let [lows, [c, d]] = [0, 1].map(|half| operands[half].unwrap_or([pair[half], identity]));
        let operands = self.best(f, lows, [[c, d], [d, c]])?;
        operands.iter().any(|&operand| self.is_wide(f, operand)).then_some(Source::Operation(op, operands))
    }

    /// Whether the pair is more than a constant or an extension, which any two words could be taken for.
    fn is_wide(&self, f: &Function, pair: Pair) -> bool {
        f.bits_of(pair[1]).is_none() && self.likeness(f, pair) > 0
    }
}

/// For a sum or difference whose high half takes the carry of its low half: the operation, the operands of the low
/// half, and the high half without the carry, unless that is zero.
fn carry_chain(f: &Function, [low, high]: Pair) -> Option<(IntOp, [Value; 2], Option<Value>)> {
    let Op::Int(op @ (IntOp::Add | IntOp::Sub)) = f.producer(low)?.op else { return None };
    let operands = words::arguments(f, low, Op::Int(op))?;
    let (rest, carry) = match words::arguments(f, high, Op::Int(op)) {
        Some([rest, carry]) => (Some(rest), carry),
        None => (None, Some(high).filter(|_| op == IntOp::Add)?),
    };
    let compared =
        words::arguments(f, words::converted(f, carry, Convert::ZeroExtend, Type::I1)?, Op::IntCompare(IntCond::LtU))?;
    (compared == if op == IntOp::Add { [low, operands[0]] } else { operands }).then_some((op, operands, rest))
}
