//! Turning what the checks see into findings. Only the first of a kind at a line costs more than a count.

use std::sync::Arc;

use crosswarp_interp::Event;
use crosswarp_ir::{Module, Span};
use crosswarp_runtime::{Cluster, Context, Launch, Site};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{Action, Checker, Finding, Kind, Location, Party};

/// The findings of one grid, which go to the checker when it ends.
pub struct Report {
    checker: Checker,
    module: Arc<Module>,
    launch: Launch,
    cluster: Cluster,
    findings: IndexMap<(Kind, Span, Option<Span>), Finding, FxBuildHasher>,
}

/// A thread, and what it does where.
pub type Step = (Site, Action);

pub fn step(event: &Event, lane: usize, action: Action) -> Step {
    (Site { span: event.span, group: event.subgroup.group, thread: event.subgroup.first_thread + lane as u32 }, action)
}

impl Report {
    pub fn new(context: &Context<'_>, checker: Checker) -> Self {
        let (module, launch) = (Arc::clone(context.instance().module()), context.launch().clone());
        Self { checker, module, launch, cluster: context.cluster(), findings: IndexMap::default() }
    }

    pub fn finding(&self, index: usize) -> Option<&Finding> {
        self.findings.get_index(index).map(|(_, finding)| finding)
    }

    pub fn is_empty(&self) -> bool {
        self.findings.is_empty()
    }

    /// `describe` gives the message and the memory.
    #[cold]
    pub fn add(
        &mut self,
        kind: Kind,
        step: Step,
        other: Option<Step>,
        describe: impl FnOnce() -> (String, Option<Location>),
    ) {
        let sources = &self.module.sources;
        let party = |(site, action): Step| {
            let site = self.cluster.site(&self.launch, site);
            let (excerpts, callers) = (sources.diagnose(site.span, "").excerpts, sources.caller_places(site.span));
            Party::new(excerpts, callers, self.launch.group_id(site.group), self.launch.thread_id(site.thread), action)
        };
        let key = (kind, step.0.span.without_callers(), other.map(|(site, _)| site.span.without_callers()));
        let finding = self.findings.entry(key).or_insert_with(|| {
            let (kernel, (message, memory)) = (self.module.kernels[self.launch.kernel].name.clone(), describe());
            Finding {
                kind,
                kernel,
                message,
                party: party(step),
                other: other.map(party),
                memory,
                count: 0,
                notes: Vec::new(),
            }
        });
        finding.count += 1;
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        let is_cause = |finding: &&Finding| !self.findings.values().any(|other| finding.follows_from(other));
        self.checker.add(self.findings.values().filter(is_cause).cloned());
    }
}
