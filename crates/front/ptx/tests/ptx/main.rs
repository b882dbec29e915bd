//! What the reader accepts and refuses. What instructions compute is tested by the jobs in `tests/jobs/ptx`.

#![cfg(test)]

mod inline;
mod linking;
mod modules;
mod mutations;

#[test]
fn the_manual_lists_the_instruction_table() {
    let table = crosswarp_front_ptx::instruction_table();
    assert!(
        include_str!("../../../../../docs/reference/input-ptx.md").contains(&table),
        "docs/reference/input-ptx.md must have:\n\n{table}"
    );
}
