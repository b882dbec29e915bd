//! What `exec --capture` and `exec --profile` keep of a program's launches.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use crosswarp::snapshot::Snapshot;
use crosswarp::{Call, ErrorKind, Profiler, Result, RunOptions};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{checking, say_once, tally};

/// Holds a [`Request`] as JSON.
pub const RECORDING_VARIABLE: &str = "CROSSWARP_RECORDING";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub folder: PathBuf,
    /// The most bytes that the folder may come to hold.
    pub most_bytes: u64,
    /// Only the kernels whose names have this in them.
    pub kernel: String,
    /// Which launches of each kernel are kept, counted from 1.
    pub launches: std::ops::RangeInclusive<u64>,
    /// Those that fault, or have a finding, are kept too.
    pub keeps_failures: bool,
    pub times: bool,
}

/// A launch on the timeline. Times are in microseconds.
#[derive(Serialize, Deserialize)]
pub struct Timing {
    pub kernel: String,
    pub start: f64,
    pub compiling: f64,
    pub running: f64,
    pub process: u32,
    pub thread: String,
    /// That of a DPU's launch, which is counted as it runs.
    pub profile: Option<String>,
}

struct State {
    room: u64,
    /// Of each kernel, by its module's address and its name.
    launches: std::collections::BTreeMap<(usize, String), u64>,
    /// The kernels of which a failure has been kept.
    failed: BTreeSet<String>,
}

pub(crate) static REQUEST: LazyLock<Option<Request>> =
    LazyLock::new(|| serde_json::from_str(&std::env::var(RECORDING_VARIABLE).ok()?).ok());

static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
    let files = REQUEST.iter().flat_map(|request| walkdir::WalkDir::new(&request.folder)).flatten();
    let used = files.filter_map(|file| file.metadata().ok()).filter(|it| it.is_file()).map(|it| it.len()).sum();
    let room = REQUEST.as_ref().map_or(0, |request| request.most_bytes.saturating_sub(used));
    Mutex::new(State { room, launches: Default::default(), failed: BTreeSet::new() })
});

impl Request {
    /// Runs a launch through `run`, and keeps what is asked for.
    pub(crate) fn record(
        &self,
        call: &Call,
        options: RunOptions,
        run: impl FnOnce(RunOptions) -> Result<()>,
    ) -> Result<()> {
        let (info, _lifted) = (call.kernel().info(), checking::guard::lift());
        let (name, is_dpu) = (info.name(), info.module().has_group_variables());
        let shown = crosswarp::as_written(name);
        let (number, room) = {
            let state = &mut *STATE.lock();
            let count =
                state.launches.entry((std::ptr::from_ref(info.module().ir()).addr(), name.to_owned())).or_default();
            *count += 1;
            (*count, state.room)
        };
        let is_chosen = shown.contains(&self.kernel) && !(is_dpu && self.times);
        let is_wanted = is_chosen && self.launches.contains(&number);
        let snapshot = (is_wanted || is_chosen && self.keeps_failures).then(|| Snapshot::new(call, room));

        let (findings, profiler) = (checking::finding_count(), (is_dpu && self.times).then(Profiler::new));
        let (start, began) = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now());
        if self.times && !is_dpu {
            // The launch reports whatever is wrong.
            drop(call.compile_with(&options));
        }
        let compiling = began.elapsed();
        let outcome = run(profiler.iter().fold(options, RunOptions::with_profiler));
        if self.times {
            let [start, compiling, running] =
                [start, compiling, began.elapsed() - compiling].map(|it| it.as_secs_f64() * 1e6);
            let (process, thread) = (std::process::id(), format!("{:?}", std::thread::current().id()));
            let profile = profiler.map(|it| it.profile().to_string());
            tally::record_timing(&Timing {
                kernel: shown.clone(),
                start,
                compiling,
                running,
                process,
                thread,
                profile,
            });
        }

        let has_failed =
            outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::Fault) || checking::finding_count() > findings;
        let is_first_failure = has_failed && STATE.lock().failed.insert(name.to_owned());
        if let Some(snapshot) = snapshot.filter(|_| is_wanted || is_first_failure)
            && let Err(error) = snapshot.and_then(|snapshot| self.keep(&snapshot, outcome.is_ok()))
        {
            let verb = if self.times { "counted by line" } else { "captured" };
            say_once(format_args!("a launch of `{shown}` is not {verb}: {}", error.message()));
        }
        outcome
    }

    fn keep(&self, snapshot: &Snapshot<'_>, finished: bool) -> Result<()> {
        let files = crosswarp_job::captured_files(snapshot, finished && !self.times)?;
        let (bytes, state) = (files.iter().map(|(_, bytes)| bytes.len() as u64).sum(), &mut *STATE.lock());
        let too_large = || crosswarp::Error::invalid(format!("the folder would hold over {} bytes", self.most_bytes));
        state.room = state.room.checked_sub(bytes).ok_or_else(too_large)?;
        crosswarp_job::write_captured(&self.folder, snapshot.call.kernel().info().name(), &files)
    }
}
