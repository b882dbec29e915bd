//! Running a program inside a host that may take its children's exit statuses away.

use std::io::{self, Read};
use std::process::{Child, ExitStatus};

/// Reads all that `child` writes to `pipe`, and waits for its end. There is no status if the host ignores `SIGCHLD`, or
/// has reaped the child itself.
pub fn finish(mut child: Child, pipe: Option<impl Read>) -> io::Result<(String, Option<ExitStatus>)> {
    let mut printed = Vec::new();
    let read = pipe.map(|mut pipe| pipe.read_to_end(&mut printed));
    let status = child.wait().ok();
    read.transpose()?;
    Ok((String::from_utf8_lossy(&printed).trim_end().to_owned(), status))
}
