//! Whether only this user, and root, can have written what a path leads to.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::process::geteuid;

const GROUP_WRITES: u32 = 0o020;
const ALL_WRITE: u32 = 0o002;
/// In such a folder, as in `/tmp`, only an entry's owner can replace it.
const STICKY: u32 = 0o1000;

/// Why others could put files in `folder`, or put another folder in its place. What does not exist yet is no objection.
pub fn objection(folder: &Path) -> Option<String> {
    on_the_way_to(folder).or_else(|| to_contents(folder, &fs::metadata(folder).ok()?))
}

/// Why others could have changed one file or folder.
pub fn to_contents(path: &Path, metadata: &Metadata) -> Option<String> {
    // Where each user has a group of their own, the usual umask lets that group write.
    let has_own_group = !geteuid().is_root() && metadata.gid() == geteuid().as_raw();
    let others_write = if has_own_group { ALL_WRITE } else { ALL_WRITE | GROUP_WRITES };
    let is_open = metadata.mode() & others_write != 0;
    to_owner(path, metadata).or_else(|| is_open.then(|| format!("other users can write to {}", path.display())))
}

fn to_owner(path: &Path, metadata: &Metadata) -> Option<String> {
    let is_foreign = ![0, geteuid().as_raw()].contains(&metadata.uid());
    is_foreign.then(|| format!("another user owns {}", path.display()))
}

fn on_the_way_to(path: &Path) -> Option<String> {
    path.ancestors().find_map(|step| {
        let metadata = fs::symlink_metadata(step).ok()?;
        if metadata.is_symlink() {
            // A circle of links does not exist, and so ends the recursion.
            let target = || fs::read_link(step).ok().filter(|_| step.exists());
            to_owner(step, &metadata).or_else(|| on_the_way_to(&step.with_file_name(target()?)))
        } else if metadata.mode() & STICKY != 0 {
            to_owner(step, &metadata)
        } else {
            to_contents(step, &metadata)
        }
    })
}
