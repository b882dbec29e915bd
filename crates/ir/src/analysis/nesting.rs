//! How deeply cycles nest, in nearly linear time. The other analyses take time in proportion to that depth.

use cranelift_entity::SecondaryMap;

use super::Cfg;
use crate::Block;

/// The first block of some cycle that has so many levels of cycles inside it. One with several entries counts too.
pub fn cycle_around_levels(cfg: &Cfg, levels: u32) -> Option<Block> {
    // Each cycle is collapsed into its first block, inner ones first.
    let mut merged_into = SecondaryMap::<Block, Option<Block>>::new();
    let mut depth = SecondaryMap::<Block, u32>::new();
    for &header in cfg.order().iter().rev() {
        let later = |block| cfg.predecessors(block).iter().filter(|&&from| cfg.position(from) >= cfg.position(header));
        let mut pending: Vec<Block> = later(header).copied().collect();
        depth[header] = (!pending.is_empty()).into();
        while let Some(block) = pending.pop() {
            let block = representative(&mut merged_into, block);
            if block != header {
                merged_into[block] = Some(header);
                depth[header] = depth[header].max(depth[block] + 1);
                pending.extend(later(block));
            }
        }
        if depth[header] > levels {
            return Some(header);
        }
    }
    None
}

fn representative(merged_into: &mut SecondaryMap<Block, Option<Block>>, mut block: Block) -> Block {
    while let Some(parent) = merged_into[block] {
        let Some(grandparent) = merged_into[parent] else { return parent };
        merged_into[block] = Some(grandparent);
        block = grandparent;
    }
    block
}
