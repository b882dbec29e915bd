//! When the buffers of [strips](super::strips) are filled and freed.

use crosswarp_ir::{Def, EntitySet, Inst, Op, Space, Value};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::permutations::Image;
use super::schedule::Step;
use super::strips::{Item, Lifetime, Miner, Strip};

impl Miner<'_> {
    pub(super) fn with_buffers(
        &self,
        items: &[Item],
        escaping: &EntitySet<Value>,
        is_packed: &impl Fn(&Inst) -> bool,
        strips: &mut [Strip],
    ) -> Vec<Step> {
        let function = self.function;
        let uses = items.iter().enumerate().flat_map(|(at, (_, inputs))| inputs.iter().map(move |&value| (value, at)));
        let last_use: FxHashMap<Value, usize> = uses.collect();
        let inputs = items.iter().filter(|(step, _)| matches!(step, Step::Strip(_))).flat_map(|(_, inputs)| inputs);
        let varies = |&value: &Value| !self.shapes.of(value).is_uniform() && function.def(value) != Def::Uninit;
        let wanted: FxHashSet<Value> = inputs.copied().filter(varies).collect();

        let lifetime = |value| match escaping.contains(value) {
            true => Some(Lifetime::Lasting),
            false => last_use.contains_key(&value).then_some(Lifetime::Block),
        };
        let is_write = |op: Op| op.has_effect() && !matches!(op, Op::Load(_));
        let may_write = |&(step, _): &(Step, _)| matches!(step, Step::Run(inst) if is_write(function.insts[inst].op));
        let writes = items.iter().positions(may_write).collect_vec();

        let mut image_ends = IndexMap::<Image, usize>::new();
        for (at, &(step, _)) in items.iter().enumerate() {
            if let Step::Receive(load, image, ..) = step {
                let uses = function.insts[load].results.iter().filter_map(|value| last_use.get(value).copied());
                let end = image_ends.entry(image).or_default();
                *end = uses.fold(at.max(*end), usize::max);
            }
        }

        let (mut steps, mut buffered) = (Vec::new(), FxHashSet::default());
        for (at, &(step, ref inputs)) in items.iter().enumerate() {
            let fill =
                |&value: &Value| (wanted.contains(&value) && buffered.insert(value)).then_some(Step::Buffer(value));
            let mut done = inputs.iter().copied().filter(|value| last_use[value] == at).collect_vec();
            match step {
                Step::Strip(index) => {
                    steps.extend(inputs.iter().filter_map(fill).chain([step]));
                    let strip = &mut strips[index];
                    let results = strip.insts.iter().map(|&inst| function.insts[inst].result());
                    strip.outputs = results.filter_map(|value| Some((value, lifetime(value)?))).collect();
                    buffered.extend(strip.outputs.keys());
                    done.extend(strip.outputs.keys().filter(|value| !last_use.contains_key(value)).sorted());
                }
                // What is loaded goes to its buffer at once, since LLVM would spill it meanwhile.
                Step::Run(inst)
                    if let (Op::Load(access), results) = (function.insts[inst].op, self.results(step))
                        && results.iter().all(|&value| self.shapes.of(value).affine().is_none())
                        && results.iter().any(|value| wanted.contains(value) || escaping.contains(*value))
                        && !is_packed(&inst) =>
                {
                    let next_write = writes.get(writes.partition_point(|&write| write < at)).unwrap_or(&usize::MAX);
                    let is_stable =
                        results.iter().all(|value| last_use.get(value).is_none_or(|last| last < next_write));
                    steps.push(Step::Fill(
                        inst,
                        match access.space {
                            _ if results.iter().any(|&value| escaping.contains(value)) => Lifetime::Lasting,
                            Space::Shared if is_stable => Lifetime::Borrowed,
                            _ => Lifetime::Block,
                        },
                    ));
                    buffered.extend(results);
                    done.extend(results.iter().filter(|value| !last_use.contains_key(value)));
                }
                Step::Receive(inst, image, start, borrowed) => {
                    let results = &function.insts[inst].results;
                    let escapes = results.iter().any(|&value| escaping.contains(value));
                    steps.push(Step::Receive(inst, image, start, if escapes { Lifetime::Lasting } else { borrowed }));
                    buffered.extend(results);
                    done.extend(results.iter().filter(|value| !last_use.contains_key(value)));
                }
                _ => steps.push(step),
            }
            steps.extend(done.into_iter().filter(|value| buffered.contains(value)).map(Step::Release));
            steps.extend(image_ends.iter().filter(|&(_, &end)| end == at).map(|(&image, _)| Step::Discard(image)));
        }
        steps
    }
}
