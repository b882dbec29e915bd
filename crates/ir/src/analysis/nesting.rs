//! How deeply cycles nest, in nearly linear time. The other analyses take time in proportion to that depth.

use cranelift_entity::SecondaryMap;

use super::Cfg;
use crate::Block;

/// How deeply the loops of a reader's function may nest. A cycle with several entries counts as one.
pub const LOOP_DEPTH: u32 = 1000;

/// Refuses the first block of a loop that holds too many levels.
pub fn check_nesting(cfg: &Cfg) -> Result<(), (Block, String)> {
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
        if depth[header] > LOOP_DEPTH {
            return Err((header, format!("loops may be nested {LOOP_DEPTH} deep at most")));
        }
    }
    Ok(())
}

fn representative(merged_into: &mut SecondaryMap<Block, Option<Block>>, mut block: Block) -> Block {
    while let Some(parent) = merged_into[block] {
        let Some(grandparent) = merged_into[parent] else { return parent };
        merged_into[block] = Some(grandparent);
        block = grandparent;
    }
    block
}
