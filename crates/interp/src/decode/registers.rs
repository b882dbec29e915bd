//! Linear-scan assignment of values to registers, so that a subgroup stores only what is live at once.
//!
//! Each lane writes only its own word of a row, so what is right for one thread is right however lanes part.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use crosswarp_analysis::Loops;
use crosswarp_ir::{Function, SecondaryMap, Value};

use super::Register;

pub fn assign(function: &Function, loops: &Loops) -> Assignment {
    let mut ranges = LiveRanges::new(function, loops);
    ranges.extend_over_cycles();

    let mut assignment = Assignment { values: SecondaryMap::new(), count: Assignment::SPARE.0 + 1 };
    let mut taken = BinaryHeap::new();
    let mut free = Vec::new();
    for &(value, start) in &ranges.definitions {
        while let Some(&Reverse((end, register))) = taken.peek()
            && end < start
        {
            taken.pop();
            free.push(register);
        }
        let register = free.pop().unwrap_or_else(|| {
            assignment.count += 1;
            Register(assignment.count - 1)
        });
        let last_use = ranges.last_use[value];
        taken.push(Reverse((last_use.unwrap_or(start), register)));
        assignment.values[value] = (register, last_use.is_some());
    }
    assignment
}

pub struct Assignment {
    values: SecondaryMap<Value, (Register, bool)>,
    count: u32,
}

impl Assignment {
    /// Holds no value.
    pub const SPARE: Register = Register(0);

    pub fn register(&self, value: Value) -> Register {
        self.values[value].0
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.values[value].1
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }
}

/// Points count the starts of blocks, their instructions and their terminators, in order.
#[derive(Default)]
struct LiveRanges {
    definitions: Vec<(Value, usize)>,
    last_use: SecondaryMap<Value, Option<usize>>,
    /// From the target of each edge that leads backwards to its source.
    cycles: Vec<RangeInclusive<usize>>,
}

impl LiveRanges {
    fn new(function: &Function, loops: &Loops) -> Self {
        let mut ranges = Self::default();
        let mut starts = SecondaryMap::new();
        let mut point = 0;
        for &block in loops.order() {
            let data = &function.blocks[block];
            starts[block] = Some(point);
            ranges.definitions.extend(data.params.iter().map(|&param| (param, point)));
            for inst in function.insts_of(block) {
                point += 1;
                inst.args.iter().for_each(|&arg| ranges.last_use[arg] = Some(point));
                ranges.definitions.extend(inst.results.iter().map(|&result| (result, point)));
            }
            point += 1;
            data.terminator.uses().for_each(|value| ranges.last_use[value] = Some(point));
            ranges.cycles.extend(data.terminator.edges().iter().filter_map(|edge| Some(starts[edge.block]?..=point)));
            point += 1;
        }
        ranges
    }

    /// A value that is used in a cycle that starts after its definition lives to that cycle's end.
    fn extend_over_cycles(&mut self) {
        self.cycles.sort_unstable_by_key(|cycle| *cycle.start());
        // The union of the cycles that start after the definition, as disjoint ranges, last first.
        let mut later: Vec<RangeInclusive<usize>> = Vec::new();
        for &(value, defined) in self.definitions.iter().rev() {
            while let Some(cycle) = self.cycles.pop_if(|cycle| *cycle.start() > defined) {
                let (start, mut end) = cycle.into_inner();
                while let Some(overlapping) = later.pop_if(|other| *other.start() <= end) {
                    end = end.max(*overlapping.end());
                }
                later.push(start..=end);
            }
            if let Some(last_use) = &mut self.last_use[value]
                && let Some(cycle) = later.get(later.partition_point(|cycle| cycle.start() > last_use))
            {
                *last_use = *cycle.end().max(last_use);
            }
        }
    }
}
