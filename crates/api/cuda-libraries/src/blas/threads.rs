//! Sharing work among the device's threads. Work is counted in a matrix product's multiply-adds.

use rayon::prelude::*;

use super::Outcome;

/// The work that is worth waking a thread for.
const GRAIN: usize = 1 << 22;
/// What it costs to move an element to or from memory.
const ELEMENT_WORK: usize = 32;

pub fn work_of_elements([rows, columns]: [usize; 2]) -> usize {
    rows.saturating_mul(columns).saturating_mul(ELEMENT_WORK)
}

pub fn work_of_product(m: usize, n: usize, k: usize) -> usize {
    let moving = [[m, k], [k, n], [m, n]].map(work_of_elements);
    moving.into_iter().fold(m.saturating_mul(n).saturating_mul(k), usize::saturating_add)
}

/// A part of work that is already shared stays on its thread.
pub fn threads_for(work: usize) -> usize {
    if rayon::current_thread_index().is_some() { 1 } else { (work / GRAIN).clamp(1, crosswarp_api::cores()) }
}

/// Runs `count` tasks that come to `work` in all, and gives their results in order.
pub fn share<R: Send>(count: usize, work: usize, task: &(dyn Fn(usize) -> Outcome<R> + Sync)) -> Outcome<Vec<R>> {
    match count.min(threads_for(work)) {
        0 | 1 => (0..count).map(task).collect(),
        _ => (0..count).into_par_iter().map(task).collect(),
    }
}

/// Runs the members of a batch, each of which is `work`. A few large ones take turns to use all threads.
pub fn share_batch(members: usize, work: usize, task: &(dyn Fn(usize) -> Outcome + Sync)) -> Outcome {
    match members < threads_for(work) {
        true => (0..members).try_for_each(task),
        false => share(members, work.saturating_mul(members), task).map(drop),
    }
}
