//! `exec --capture` and `exec --profile`.
//!
//! A profile times each launch as it runs. Its counts come afterwards, from the interpreter's run of captured launches, so that
//! they do not disturb the times.

use std::fmt::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crosswarp::profile::Profile;
use crosswarp::{Device, Error, ErrorKind, Profiler, ReadOptions, Result, RunOptions};
use crosswarp_api::recording::{RECORDING_VARIABLE, Request, Timing};
use crosswarp_job::{Job, Session, write_whole};
use itertools::Itertools;
use serde_json::json;

use crate::terminal;

/// How long the counting of one launch may take.
const COUNTING: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct RecordingArgs {
    /// Save launches as jobs in DIR: each kernel's first, and its first that faults or has a finding
    #[arg(long, value_name = "DIR", conflicts_with = "profile")]
    capture: Option<PathBuf>,
    /// Capture, or count by line, only the kernels whose names have this text
    #[arg(long, value_name = "TEXT")]
    kernel: Option<String>,
    /// Capture, or count by line, only these launches of each kernel, counted from 1
    #[arg(long, value_name = "N|N-M|all", value_parser = parse_launches)]
    launches: Option<RangeInclusive<u64>>,
    /// The most that the captured launches may take on disk
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    capture_limit: u64,
    /// Print the time of each kernel, and what its source's lines would cost on a GPU
    #[arg(long, conflicts_with = "check")]
    profile: bool,
    /// Write the profile as a page
    #[arg(long, value_name = "FILE", requires = "profile")]
    html: Option<PathBuf>,
    /// Write the launches as a timeline that Perfetto opens
    #[arg(long, value_name = "FILE", requires = "profile")]
    timeline: Option<PathBuf>,
}

fn parse_launches(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range =
        if text == "all" { Some(1..=u64::MAX) } else { first.parse().ok().zip(last.parse().ok()).map(|(a, b)| a..=b) };
    range
        .filter(|range| *range.start() > 0 && !range.is_empty())
        .ok_or("expected a number from 1 up, a range such as 3-5, or `all`")
}

impl RecordingArgs {
    pub fn request(&self, scratch: &Path, command: &mut Command) -> Result<()> {
        let Some(folder) = self.capture.clone().or_else(|| self.profile.then(|| scratch.join("launches"))) else {
            let is_unused = self.kernel.is_some() || self.launches.is_some();
            return if is_unused {
                Err(Error::invalid("--kernel and --launches go with --capture or --profile"))
            } else {
                Ok(())
            };
        };
        let made = std::fs::create_dir_all(&folder).and_then(|()| folder.canonicalize());
        let request = Request {
            folder: made.map_err(|error| Error::io("create", &folder, &error))?,
            most_bytes: self.capture_limit.saturating_mul(1 << 20),
            kernel: self.kernel.clone().unwrap_or_default(),
            launches: self.launches.clone().unwrap_or(1..=1),
            keeps_failures: self.launches.is_none() && !self.profile,
            times: self.profile,
        };
        let text = serde_json::to_string(&request)
            .map_err(|error| Error::invalid(format!("{}: {error}", folder.display())))?;
        command.env(RECORDING_VARIABLE, text);
        Ok(())
    }

    pub fn report(&self, scratch: &Path, timings: &[Timing]) -> Result<()> {
        if !self.profile {
            return Ok(());
        }
        let (mut profile, mut forms, mut notes) = (Profile { kernels: Vec::new() }, Vec::new(), String::new());
        let folders = std::fs::read_dir(scratch.join("launches")).into_iter().flatten().flatten();
        for job in folders.map(|it| it.path().join("job.toml")).filter(|job| job.exists()).sorted() {
            let Counted { name, form, profile: counted, outcome } = count(&job)?;
            if let Err(error) = outcome {
                let why = if error.kind() == ErrorKind::TimedOut { "it was long" } else { error.message() };
                _ = write!(notes, "\nthe counts of `{name}` cover only a part of its launch: {why}");
            }
            for mut kernel in counted.kernels {
                kernel.kernel.clone_from(&name);
                // A program's user has not seen its PTX.
                if !kernel.original_lines.is_empty() {
                    kernel.lines = std::mem::take(&mut kernel.original_lines);
                }
                profile.kernels.push(kernel);
            }
            forms.push((name, form));
        }
        let summary = times(timings, &forms) + &notes;
        terminal::remark(&summary);
        let tables =
            timings.iter().filter_map(|it| it.profile.clone()).chain(profile.kernels.iter().map(ToString::to_string));
        tables.for_each(|table| terminal::remark(format!("\n{table}")));
        self.html.iter().try_for_each(|path| write_whole(path, profile.page(&summary).to_string().as_bytes()))?;
        self.timeline.iter().try_for_each(|path| write_whole(path, timeline(timings).as_bytes()))
    }
}

struct Counted {
    name: String,
    form: String,
    profile: Profile,
    outcome: Result<()>,
}

fn count(path: &Path) -> Result<Counted> {
    let (job, device, profiler) = (Job::load(path)?, Device::open("interp")?, Profiler::new());
    let (instances, target) = (job.load_modules(&device, &ReadOptions::default())?, job.targets()[0]);
    let kernel = instances[0].module().kernel(target.kernel.unwrap_or_default())?;
    let form =
        kernel.vectorization(target.block).map(|it| format!("{}, {} lanes", it.form, it.lanes)).unwrap_or_default();
    let options = RunOptions::default().with_profiler(&profiler).with_timeout(COUNTING).with_print(|_| {});
    let outcome = Session::new(&job, &instances, &device)?.run(&options);
    let name = crosswarp::as_written(kernel.name());
    Ok(Counted { name, form, profile: profiler.profile(), outcome })
}

/// A row for each kernel, the longest first.
fn times(timings: &[Timing], forms: &[(String, String)]) -> String {
    let milliseconds =
        |launches: &[&Timing], of: fn(&Timing) -> f64| launches.iter().map(|it| of(it)).sum::<f64>() / 1e3;
    let kernels = timings.iter().into_group_map_by(|it| &it.kernel).into_iter();
    let rows = kernels.map(|(name, all)| {
        (milliseconds(&all, |it| it.running), milliseconds(&all, |it| it.compiling), all.len(), name)
    });
    let total: f64 = timings.iter().map(|it| it.running / 1e3).sum();
    let rows = rows.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(running, compiling, launches, name)| {
        let form = forms.iter().find(|(other, _)| other == name).map_or("", |(_, form)| form);
        format!("\n{running:10.3}  {:5.1}%  {launches:8}  {compiling:12.1}  {form:19}  {name}", 100.0 * running / total)
    });
    format!("running ms   share  launches  compiling ms  {:19}  kernel{}", "form", rows.format(""))
}

/// In Chrome's trace event format.
fn timeline(timings: &[Timing]) -> String {
    let origin = timings.iter().map(|it| it.start).fold(f64::INFINITY, f64::min);
    let threads = timings.iter().map(|it| &it.thread).unique().collect_vec();
    let events = timings.iter().flat_map(|it| {
        let thread = threads.iter().position(|&other| *other == it.thread);
        let event = |name: &str, start: f64, time: f64| json!({ "name": name, "ph": "X", "ts": start - origin, "dur": time, "pid": it.process, "tid": thread });
        let compiling = (it.compiling > 1e3).then(|| event("compiling", it.start, it.compiling));
        compiling.into_iter().chain([event(&it.kernel, it.start + it.compiling, it.running)])
    });
    json!({ "traceEvents": events.collect_vec() }).to_string()
}
