//! Finds bugs in kernels by watching the interpreter run them.
//!
//! `observer` hands each event to three checks, which tell `report` what they find:
//!
//! - `values` follows which bits are uninitialised, and which variable each pointer came from.
//! - `races` keeps the last accesses to each byte, and what each thread is ordered after.
//! - `barriers` sees that threads which must meet at one barrier do.

#![forbid(unsafe_code)]

mod accesses;
mod barriers;
mod finding;
mod observer;
mod races;
mod report;
mod values;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crosswarp_interp::Interpreter;
use crosswarp_ir::Diagnostic;
use crosswarp_runtime::{Context, Error, Launch, Program, Settings, Workers};
use indexmap::IndexMap;
use parking_lot::Mutex;

pub use crate::finding::{Action, Finding, Kind, Location, Party};
use crate::observer::Watcher;

/// Collects the findings of any number of launches. Clones share them.
#[derive(Clone, Default)]
pub struct Checker {
    findings: Arc<Mutex<IndexMap<finding::Identity, Finding>>>,
}

impl Checker {
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs a launch under the checker. A fault still ends it, and is a finding too if it has a [`Kind`]. A launch that
    /// was too large to check in full runs to its end and keeps its findings, but gives an error.
    pub fn run(&self, interpreter: &Interpreter, launch: &Launch, settings: &Settings) -> Result<(), Error> {
        // One observer must see all of a grid's groups. That also makes findings the same from run to run.
        let settings = Settings { workers: Workers::new(NonZeroUsize::MIN), ..settings.clone() };
        let is_incomplete = Arc::new(AtomicBool::new(false));
        let watch =
            |context: &Context<'_>| Box::new(Watcher::new(context, self.clone(), Arc::clone(&is_incomplete))) as _;
        let outcome = crosswarp_runtime::run(&interpreter.observed(&watch), launch, &settings);
        if let Err(Error::Fault(fault)) = &outcome {
            self.add(Finding::of_fault(fault));
        }
        if outcome.is_ok() && is_incomplete.load(Ordering::Relaxed) {
            let kernel = &interpreter.instance().module().kernels[launch.kernel].name;
            let message = format!("the check of kernel `{kernel}` is incomplete, and may have missed races");
            let limits = "the checker can follow 2^18 lines that access memory, and 2^36 synchronisations in a grid";
            return Err(Error::Refused(Diagnostic::new(message).with_note(limits)));
        }
        outcome
    }

    /// What has been found so far, in that order, with repeats folded into one.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings.lock().values().cloned().collect()
    }

    fn add(&self, new: impl IntoIterator<Item = Finding>) {
        let mut findings = self.findings.lock();
        for finding in new {
            findings.entry(finding.identity()).and_modify(|first| first.count += finding.count).or_insert(finding);
        }
    }
}
