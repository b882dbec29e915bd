//! Speculates that a loop does not take the branches that replace a value in special cases, as math functions have.
//!
//! ```text
//! loop: y = fast(x[i])              while 8 iterations are left:
//!       if special: y = slow    =>      compute them without the branch; if any was special, discard them and break
//!       sum += y                    the loop as it was
//! ```
//!
//! `ptxas` overlaps the iterations of a loop only if nothing in it branches. The loop only loads and computes, so a
//! batch can be discarded. No address depends on a replaced value and the batch is known to be whole, so the copy makes
//! only loads that the loop would make.

use crosswarp_analysis::{Cfg, Loop, Loops};
use crosswarp_ir::{Block, Builder, Edge, EntitySet, Function, InstData, Op, Order, Terminator, Type, Value, Values};
use rustc_hash::FxHashMap;

/// A longer iteration has work enough of its own to overlap.
const MAX_INSTRUCTIONS: usize = 100;
/// A batch has 8 iterations if they have at most so many instructions together, and else 4.
const BATCH_INSTRUCTIONS: usize = 320;

/// The blocks of an iteration that takes no side path, from the header to the latch, each with the edge that it leaves
/// by.
type Path = Vec<(Block, Edge)>;

pub fn run(function: &mut Function) {
    let (loops, cfg) = (Loops::of(function), Cfg::new(function));
    let paths = loops.loops.keys().filter_map(|inner| Some((inner, usual_path(function, &loops, inner)?)));
    for (inner, path) in paths.collect::<Vec<_>>() {
        let Some(late) = late_values(function, &path) else { continue };
        let (header, start) = (path[0].0, copy_in_front(function, &path, &late));
        for &from in cfg.predecessors(header).iter().filter(|&&from| !loops.contains(inner, from)) {
            function.redirect(from, header, start);
        }
    }
}

/// `None` unless the loop only computes, ends at its latch, and has side paths that all replace a value.
fn usual_path(function: &Function, loops: &Loops, inner: Loop) -> Option<Path> {
    let blocks = loops.blocks(inner);
    let computes = |inst: &InstData| match inst.op {
        Op::Load(access) => matches!(access.order, Order::Plain | Order::Invariant),
        op => op.is_pure(),
    };
    let is_simple = |&block: &Block| loops.innermost(block) == Some(inner) && function.insts_of(block).all(computes);
    let size: usize = function.insts_in(blocks).count();
    if size > MAX_INSTRUCTIONS || !blocks.iter().all(is_simple) {
        return None;
    }
    let (mut path, mut rest) = (Path::new(), blocks);
    while let [block, later @ ..] = rest {
        let Terminator::Branch(_, edges) = &function.blocks[*block].terminator else { return None };
        if later.is_empty() {
            let back = edges.iter().position(|edge| edge.block == blocks[0])?;
            path.push((*block, edges[back].clone()));
            return (path.len() > 1 && !loops.contains(inner, edges[1 - back].block)).then_some(path);
        }
        let usual = edges.iter().find(|edge| edge.block != later[0])?;
        let (side_path, joined) = later.split_at(later.iter().position(|&block| block == usual.block)?);
        let successors = |&block: &Block| function.blocks[block].terminator.edges();
        let rejoins = (rest[..=side_path.len()].iter().enumerate()).all(|(index, block)| {
            successors(block).iter().all(|edge| later[index..=side_path.len()].contains(&edge.block))
        });
        if !rejoins || !usual.args.iter().any(|&value| is_replaced(function, *block, side_path, value)) {
            return None;
        }
        path.push((*block, usual.clone()));
        rest = joined;
    }
    None
}

/// Whether `block` computes the value in vain when the side path is taken. Nobody writes that if it mostly is.
fn is_replaced(function: &Function, block: Block, side_path: &[Block], value: Value) -> bool {
    let uses = |&block: &Block| function.uses(block).any(|used| used == value);
    function.insts_of(block).any(|inst| inst.op.is_pure() && inst.results.contains(&value))
        && !side_path.iter().any(uses)
}

/// The values that depend on a load or a side path. `None` unless the copy can tell without them whether a whole batch
/// is left, and makes the loop's own loads even after a side path that it should have taken.
fn late_values(function: &Function, path: &Path) -> Option<EntitySet<Value>> {
    let ((latch, _), forward) = path.split_last()?;
    let loads = || path.iter().flat_map(|&(block, _)| function.insts_of(block)).filter(|inst| !inst.op.is_pure());
    let replaced = || forward.iter().flat_map(|(_, edge)| &function.blocks[edge.block].params).copied();
    let wrong = dependents(function, path, replaced().collect());
    let late = dependents(function, path, replaced().chain(loads().flat_map(|load| load.results.clone())).collect());
    let is_counted = !late.contains(function.blocks[*latch].terminator.condition()?);
    (is_counted && !loads().flat_map(|load| &load.args).any(|&arg| wrong.contains(arg))).then_some(late)
}

/// The values, and all that is computed from them in this iteration or a later one.
fn dependents(function: &Function, path: &Path, mut found: Vec<Value>) -> EntitySet<Value> {
    let mut all = EntitySet::new();
    while !found.is_empty() {
        all.extend(found);
        for inst in path.iter().flat_map(|&(block, _)| function.insts_of(block)) {
            if inst.args.iter().any(|&arg| all.contains(arg)) {
                all.extend(inst.results.iter().copied());
            }
        }
        let passed = path.iter().flat_map(|(_, edge)| function.blocks[edge.block].params.iter().zip(&edge.args));
        found = passed.filter(|&(&to, &from)| all.contains(from) && !all.contains(to)).map(|(&to, _)| to).collect();
    }
    all
}

/// Builds the copy, and gives the block that is to be entered in place of the header.
fn copy_in_front(function: &mut Function, path: &Path, late: &EntitySet<Value>) -> Block {
    let (header, b) = (path[0].0, Builder::new(function));
    let params = b.function().blocks[header].params.clone();
    let [check, batch, resume] = [(); 3].map(|()| b.add_block());
    let checkpoint: Values = params.iter().map(|&param| b.add_param(check, b.ty(param))).collect();
    let (mut is_left, mut is_usual) = (b.constant(Type::I1, 1), b.constant(Type::I1, 1));
    let (mut copies, mut passed) = (FxHashMap::<Value, Value>::default(), checkpoint.clone());
    let copied = |copies: &FxHashMap<Value, Value>, values: &[Value]| -> Values {
        values.iter().map(|value| *copies.get(value).unwrap_or(value)).collect()
    };
    let size: usize = path.iter().map(|&(block, _)| b.function().blocks[block].insts.len()).sum();
    let iterations = if 8 * size <= BATCH_INSTRUCTIONS { 8 } else { 4 };
    for (block, edge) in path.iter().cycle().take(iterations * path.len()) {
        let data = b.function().blocks[*block].clone();
        copies.extend(data.params.into_iter().zip(passed));
        for inst in data.insts {
            let InstData { op, args, results, span } = b.function().insts[inst].clone();
            let types = b.function().types(&results);
            b.switch_to(if results.iter().any(|&result| late.contains(result)) { batch } else { check });
            b.set_span(span);
            let new = b.emit(op, &copied(&copies, &args), &types);
            copies.extend(results.into_iter().zip(new));
        }
        passed = copied(&copies, &edge.args);
        let Terminator::Branch(condition, [first, _]) = data.terminator else { continue };
        let (place, all) = if edge.block == header { (check, &mut is_left) } else { (batch, &mut is_usual) };
        b.switch_to(place);
        let condition = copied(&copies, &[condition])[0];
        *all = b.and(*all, if first == *edge { condition } else { b.not(condition) });
    }
    b.switch_to(check);
    b.branch(is_left, batch, resume);
    b.switch_to(batch);
    b.branch(is_usual, Edge::new(check, &passed), resume);
    b.switch_to(resume);
    b.jump(Edge::new(header, &checkpoint));
    check
}
