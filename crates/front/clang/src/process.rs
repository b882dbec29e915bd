//! Running a program inside a host that may take its children's exit statuses away.

use std::io::{self, Read};
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(10);

/// Reads all that `child` writes to `pipe`, and waits for its end. There is no status if the host ignores `SIGCHLD`, or
/// has reaped the child itself.
///
/// It is killed, which is an error, once `gives_up` holds.
pub fn finish(
    mut child: Child,
    pipe: Option<impl Read + Send + 'static>,
    gives_up: fn() -> bool,
) -> io::Result<(String, Option<ExitStatus>)> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut printed = Vec::new();
        let read = pipe.map(|mut pipe| pipe.read_to_end(&mut printed)).transpose();
        sender.send(read.map(|_| printed))
    })?;
    let printed = loop {
        match receiver.recv_timeout(POLL) {
            Ok(printed) => break printed,
            Err(RecvTimeoutError::Timeout) if !gives_up() => {}
            Err(_) => break child.kill().and(Err(io::ErrorKind::Interrupted.into())),
        }
    };
    let status = child.wait().ok();
    Ok((String::from_utf8_lossy(&printed?).trim_end().to_owned(), status))
}
