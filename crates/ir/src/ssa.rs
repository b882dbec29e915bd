//! Turns variables into SSA values.
//!
//! This is the pruned form of Cytron et al., "Efficiently Computing Static Single Assignment Form and the Control
//! Dependence Graph": a variable becomes a block parameter only where assignments meet and it is still read.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Cfg, Dominators, check_nesting};
use crate::{Block, Function, Op, Substitution, Value, Var};

/// The steps that a reader's function may take to promote, beyond [`STEPS_PER_INSTRUCTION`]. A step follows one
/// variable along one edge.
const STEPS: usize = 1 << 27;
const STEPS_PER_INSTRUCTION: usize = 1 << 8;
/// Passing a variable along an edge takes memory too.
const STEPS_PER_ARGUMENT: usize = 32;

/// Removes every [`Op::Get`] and [`Op::Set`]. A variable that is read before it is assigned is uninitialised.
pub fn promote(function: &mut Function) {
    if !function.vars.is_empty() {
        promote_within(function, &Cfg::new(function), usize::MAX);
    }
}

/// As [`promote`], for a reader. A function that would take too long, here or in later analyses, loses its body and
/// becomes [unsupported](Function::unsupported).
pub fn promote_input(function: &mut Function) {
    let cfg = Cfg::new(function);
    let (place, why) = if let Err(refusal) = check_nesting(&cfg) {
        refusal
    } else if function.vars.is_empty()
        || promote_within(function, &cfg, STEPS + STEPS_PER_INSTRUCTION * function.insts.len()).is_some()
    {
        return;
    } else {
        (
            Function::ENTRY,
            format!("too many registers are live across too many branches: the limit is about {STEPS} pairs"),
        )
    };
    let later = cfg.order().iter().skip_while(|&&block| block != place);
    let mut spans = later.flat_map(|&block| &function.blocks[block].insts).map(|&inst| function.insts[inst].span);
    let span = spans.find(|span| span.line.is_some()).unwrap_or(function.blocks[place].terminator_span);
    function.unsupported.push((span, why));
    function.vars.clear();
    let entry = &mut function.blocks[Function::ENTRY];
    (entry.insts, entry.terminator) = Default::default();
}

/// If the steps run out, the function is left with parameters that nothing passes.
fn promote_within(function: &mut Function, cfg: &Cfg, steps: usize) -> Option<()> {
    let dominators = Dominators::new(cfg);
    let params = place_params(function, cfg, &dominators, steps)?;
    rename(function, &dominators, &params);
    function.vars.clear();
    Some(())
}

type NewParams = SecondaryMap<Block, Vec<(Var, Value)>>;

#[derive(Clone, Default)]
struct Mentions {
    assigned: Vec<Block>,
    /// Blocks that read the variable before they assign it.
    exposed: Vec<Block>,
}

fn mentions(function: &Function, cfg: &Cfg) -> SecondaryMap<Var, Mentions> {
    let mut mentions = SecondaryMap::<Var, Mentions>::new();
    for &block in cfg.order() {
        for &inst in &function.blocks[block].insts {
            match function.insts[inst].op {
                Op::Get(var) if mentions[var].assigned.last() != Some(&block) => mentions[var].exposed.push(block),
                Op::Set(var) if mentions[var].assigned.last() != Some(&block) => mentions[var].assigned.push(block),
                _ => {}
            }
        }
    }
    mentions
}

fn place_params(function: &mut Function, cfg: &Cfg, dominators: &Dominators, mut steps: usize) -> Option<NewParams> {
    let frontiers = dominators.frontiers(cfg);
    let mut params = NewParams::new();
    // Each table holds the last variable that marked the block, which saves clearing it.
    let [mut assigns, mut live, mut joined] = [(); 3].map(|()| SecondaryMap::<Block, Option<Var>>::new());
    for (var, mentions) in mentions(function, cfg).iter_mut() {
        // The lists serve as stacks, and must not keep the room that this takes.
        let mut mentions = std::mem::take(mentions);
        if let [only] = mentions.assigned[..]
            && mentions.exposed.iter().all(|&block| block != only && dominators.dominates(only, block))
        {
            continue;
        }
        mentions.assigned.iter().for_each(|&block| assigns[block] = Some(var));
        while let Some(block) = mentions.exposed.pop() {
            if live[block].replace(var) != Some(var) {
                steps = steps.checked_sub(cfg.predecessors(block).len())?;
                mentions.exposed.extend(cfg.predecessors(block).iter().filter(|&&from| assigns[from] != Some(var)));
            }
        }
        while let Some(block) = mentions.assigned.pop() {
            steps = steps.checked_sub(frontiers[block].len())?;
            for &join in &frontiers[block] {
                if live[join] == Some(var) && joined[join].replace(var) != Some(var) {
                    steps = steps.checked_sub(STEPS_PER_ARGUMENT * cfg.predecessors(join).len())?;
                    params[join].push((var, function.add_param(join, function.vars[var])));
                    mentions.assigned.push(join);
                }
            }
        }
    }
    Some(params)
}

fn rename(function: &mut Function, dominators: &Dominators, params: &NewParams) {
    let mut substitution = Substitution::default();
    let names = std::mem::take(&mut function.var_names);
    // The assignments to each variable on the way down the dominator tree, with stale ones left on top.
    let mut assignments = SecondaryMap::<Var, Vec<(Block, Value)>>::new();
    let current = |assignments: &mut Vec<(Block, Value)>, block: Block| {
        while assignments.pop_if(|(assigner, _)| !dominators.dominates(*assigner, block)).is_some() {}
        assignments.last().map(|&(_, value)| value)
    };
    for &block in dominators.preorder() {
        for &(var, value) in &params[block] {
            function.name_value(value, names.get(&var).cloned());
            assignments[var].push((block, value));
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&inst| {
            match function.insts[inst].op {
                Op::Set(var) => {
                    let [value] = function.insts[inst].operands();
                    function.name_value(value, names.get(&var).cloned());
                    assignments[var].push((block, value));
                }
                Op::Get(var) => {
                    let value = current(&mut assignments[var], block);
                    let value = value.unwrap_or_else(|| function.uninit(function.vars[var]));
                    substitution.insert(function.insts[inst].result(), value);
                }
                _ => return true,
            }
            false
        });
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            for &(var, _) in &params[edge.block] {
                let value = current(&mut assignments[var], block);
                edge.args.push(value.unwrap_or_else(|| function.uninit(function.vars[var])));
            }
        }
        function.blocks[block].insts = insts;
        function.blocks[block].terminator = terminator;
    }
    substitution.apply(function);
}
