//! A plan as text, for `CROSSWARP_DUMP` and snapshot tests.

use std::fmt::{self, Display};

use crosswarp_ir::{Matrix, Op, Product};

use super::Plan;
use super::direct::Tile;
use super::schedule::Step;
use super::strips::Strip;
use super::sums::Sums;
use crate::mapping::Mapping;

impl Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (lowered, tile) = (&self.lowered, self.tile);
        let axis = if lowered.mapping.is_transposed { 'Y' } else { 'X' };
        writeln!(f, "{}: {} lanes along {axis}, {}", self.machine.name, lowered.geometry.lanes, lowered.form)?;
        match lowered.mapping {
            Mapping { groups: groups @ 2.., .. } => writeln!(f, "{groups} groups are merged")?,
            Mapping { thread_lanes: 2.., .. } => writeln!(f, "the lanes are iterations of one thread")?,
            _ => {}
        }
        if !lowered.distinct.is_empty() {
            writeln!(f, "distinct arguments: {:?}", lowered.distinct)?;
        }
        if self.packs.count() > 0 {
            writeln!(f, "packs: {}", self.packs.count())?;
        }
        writeln!(f, "tile: {} vectors in each of {} groups", tile.row_vectors, tile.groups)?;
        writeln!(f, "scheduling: {:?}, frame: {} bytes", self.interface.scheduling, self.frame.bytes)?;
        for unit in &self.units {
            writeln!(f, "unit {}:", unit.number)?;
            for &block in &unit.blocks {
                for versioned in unit.versioned.iter().filter(|versioned| versioned.blocks[0] == block) {
                    let (streams, lookups) = (versioned.streams.len(), versioned.lookups.len());
                    writeln!(f, "  {block}: versioned loop, {streams} streams, {lookups} lookups")?;
                }
                for &step in &self.steps[block] {
                    match step {
                        Step::Check(batch) => {
                            let (check, bytes) = (self.accesses.batches[batch], self.demand.batches[batch].reach());
                            writeln!(f, "  {block}: batch {batch} of {bytes} bytes, {check}")?;
                        }
                        Step::Run(inst) | Step::Fill(inst, _) if let Some(form) = self.accesses.forms.get(&inst) => {
                            let (kind, access) = match lowered.function.insts[inst].op {
                                Op::Load(access) => ("load", access),
                                Op::Store(access) => ("store", access),
                                op => ("atomic", op.access().ok_or(fmt::Error)?),
                            };
                            let segments =
                                self.coalesced.get(&inst).map(|it| format!(", in segments of {} lanes", it.lanes));
                            writeln!(
                                f,
                                "  {block}: {kind}.{}.{}.x{}: {form}{}",
                                access.space,
                                access.ty,
                                access.count,
                                segments.unwrap_or_default()
                            )?;
                        }
                        Step::Run(inst)
                            if let Op::Matrix(Matrix::Product(product)) = lowered.function.insts[inst].op =>
                        {
                            let tiles = self.demand.direct.factors[&inst].iter().flat_map(|factor| &factor.tiles);
                            let held = tiles.filter(|tile| matches!(tile, Tile::Held(_))).count();
                            let Product { rows, columns, depth, .. } = product;
                            write!(
                                f,
                                "  {block}: product of {rows} by {columns} by {depth} tiles, {held} from vectors"
                            )?;
                            let caches = self.demand.direct.caches.of.get(&inst).into_iter().flatten();
                            for (side, _) in
                                ["left", "right"].into_iter().zip(caches).filter(|(_, cache)| cache.is_some())
                            {
                                write!(f, ", {side} cached")?;
                            }
                            writeln!(
                                f,
                                "{}",
                                if self.sums_by_rows.of(inst) == Sums::Fragments { "" } else { ", sums by rows" }
                            )?;
                        }
                        Step::Strip(index) => {
                            let Strip { insts, lanes, outputs, .. } = &self.strips[index];
                            writeln!(
                                f,
                                "  {block}: strip of {} by {lanes} lanes, {} stored",
                                insts.len(),
                                outputs.len()
                            )?;
                        }
                        Step::Receive(..) => writeln!(f, "  {block}: forwarded load")?,
                        Step::Run(_) | Step::Fill(..) | Step::Buffer(_) | Step::Release(_) | Step::Discard(_) => {}
                    }
                }
                for point in self.yields.iter().filter(|point| point.before == block) {
                    writeln!(f, "  {block}: yield, {}, {} values live", point.reason, point.live.len())?;
                }
            }
        }
        Ok(())
    }
}
