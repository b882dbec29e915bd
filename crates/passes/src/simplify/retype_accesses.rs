//! Gives loads and stores the type that their elements are computed in.
//!
//! ```text
//! i = load.i32 p                   =>    x = load.f32 p
//! x = bitcast.f32 i
//! ```
//!
//! They touch the same bytes as before, with the same alignment. Volatile and atomic accesses stay as they are.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Access, Function, InstData, IntOp, MemoryOperands, SecondaryMap, Type, Value, Values, View};

use super::expr::Expr;

/// Says whether it changed anything.
pub(super) fn retype_accesses(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let readings = Readings::new(function, &cfg);
    let better = |function: &Function, inst: &InstData| match inst.view() {
        View::Load(load) if !load.access.order.communicates() => readings.better_type(&inst.results),
        View::Store(store) if !store.access.order.communicates() => stored_type(function, store.data),
        _ => None,
    };
    let planned: Vec<_> = function.insts_in(cfg.order()).map(|inst| better(function, inst)).collect();
    if planned.iter().all(Option::is_none) {
        return false;
    }
    let mut planned = planned.into_iter();
    function.expand(|b, inst| {
        let ty = planned.next()??;
        let MemoryOperands { access: old, predicate, address, data: elements } = inst.memory()?;
        let access = Access { ty, count: (old.bytes() / ty.bytes()) as u8, ..old };
        let paired = access.count != old.count;
        if elements.is_empty() {
            let loaded = b.load(access, predicate, address).into_iter();
            return Some(match paired {
                true => loaded.flat_map(|whole| b.halves(whole)).collect(),
                false => loaded.map(|element| b.bitcast(element, old.ty)).collect(),
            });
        }
        let elements: Values = match paired {
            true => elements.chunks(2).map(|pair| b.join_halves(pair[0], pair[1])).collect(),
            false => elements.iter().map(|&element| b.bitcast(element, ty)).collect(),
        };
        b.store(access, predicate, address, &elements);
        Some(Values::new())
    });
    true
}

/// How values are used.
struct Readings {
    uses: SecondaryMap<Value, u32>,
    /// The float type that each integer is cast to.
    cast: SecondaryMap<Value, Option<Type>>,
    /// The high half that each low half is joined to.
    partner: SecondaryMap<Value, Option<Value>>,
}

impl Readings {
    fn new(function: &Function, cfg: &Cfg) -> Self {
        let (mut cast, mut partner) = (SecondaryMap::new(), SecondaryMap::new());
        for &result in function.insts_in(cfg.order()).flat_map(|inst| &inst.results) {
            match Expr::of(function, result) {
                Expr::Bitcast(x) if !function.ty(x).is_float() => cast[x] = Some(function.ty(result)),
                Expr::Join(low, high) => partner[low] = Some(high),
                _ => {}
            }
        }
        Self { uses: function.use_counts(cfg.order()), cast, partner }
    }

    fn better_type(&self, elements: &[Value]) -> Option<Type> {
        let unused = |&element: &Value| self.uses[element] == 0;
        let joined = |pair: &[Value]| pair.len() == 2 && self.partner[pair[0]] == Some(pair[1]);
        let pairs = || elements.chunks(2);
        if pairs().any(joined) && pairs().all(|pair| joined(pair) || pair.len() == 2 && pair.iter().all(unused)) {
            return Some(Type::I64);
        }
        let ty = elements.iter().find_map(|&element| self.cast[element])?;
        elements.iter().all(|element| unused(element) || self.cast[*element] == Some(ty)).then_some(ty)
    }
}

fn stored_type(function: &Function, elements: &[Value]) -> Option<Type> {
    let expr = |value| Expr::of(function, value);
    let constant = |&element: &Value| function.bits_of(element).is_some();
    let is_cut = |pair: &[Value]| {
        matches!(*pair, [_, high] if function.ty(high) == Type::I32
            && matches!(expr(high), Expr::Trunc(top) if matches!(expr(top), Expr::Imm(IntOp::ShrU, _, 32))))
    };
    let pairs = || elements.chunks(2);
    if pairs().any(is_cut) && pairs().all(|pair| is_cut(pair) || pair.len() == 2 && pair.iter().all(constant)) {
        return Some(Type::I64);
    }
    let source = |element| if let Expr::Bitcast(x) = expr(element) { Some(function.ty(x)) } else { None };
    let ty = elements.iter().find_map(|&element| source(element)).filter(|_| !function.ty(elements[0]).is_float())?;
    elements.iter().all(|element| constant(element) || source(*element) == Some(ty)).then_some(ty)
}
