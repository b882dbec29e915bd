//! Findings, as programs and people see them.

use std::fmt;

use crosswarp_ir::mangling::{as_written, demangle};
use crosswarp_ir::{Diagnostic, Excerpt, Trap};
use crosswarp_runtime::{Direction, Fault, FaultKind, Place};
use serde::{Deserialize, Serialize};

/// One bug, at the first time that it was seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    pub kind: Kind,
    pub kernel: String,
    pub message: String,
    /// The thread at fault. Of a race, the one that came second in this run.
    #[serde(flatten)]
    pub party: Party,
    /// The other access of a race, the source of an uninitialised value, the load that was not awaited, or the thread
    /// that a barrier missed.
    pub other: Option<Party>,
    pub memory: Option<Location>,
    /// How often it happened.
    pub count: u64,
    /// What the host knows besides, such as where the program launched the kernel.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    OutOfBounds,
    Misaligned,
    Uninitialized,
    Race,
    BarrierDivergence,
    Deadlock,
    BadDma,
    MissingWait,
    ForbiddenAccess,
    FailedCall,
    Trap,
}

/// A thread at a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Party {
    /// The original source, where debug information names one. Empty if the place is unknown.
    pub file: String,
    pub line: u32,
    pub group: [u32; 3],
    pub thread: [u32; 3],
    pub action: Action,
    /// The calls that led there, such as `k.cu:12`, from the innermost outwards. Repeats may have come through others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<String>,
    /// The original line, and then the line of the module that was compiled from it.
    #[serde(skip)]
    pub excerpts: Vec<Excerpt>,
}

/// What a thread does at its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Read,
    Write,
    #[strum(to_string = "atomic update")]
    Atomic,
    Use,
    /// An uninitialised value arises.
    Origin,
    Wait,
    /// It has ended. It has no line.
    End,
    Fault,
    /// It is the host, and no thread.
    Host,
}

/// A byte of a buffer, a variable or a block of a heap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    pub name: String,
    pub offset: i64,
    pub size: Option<u64>,
}

/// What repeats have in common.
pub(crate) type Identity = (Kind, String, [Option<(String, u32)>; 2]);

impl Finding {
    /// The finding that a fault is. A trap, a failed assertion and the like are none.
    pub fn of_fault(fault: &Fault) -> Option<Self> {
        Some(Self::of_any_fault(fault)).filter(|finding| finding.kind != Kind::Trap)
    }

    pub fn of_any_fault(fault: &Fault) -> Self {
        let (kind, action) = match fault.kind {
            FaultKind::OutOfBounds { direction, .. } => (Kind::OutOfBounds, direction.into()),
            FaultKind::ReadOnly { .. } => (Kind::OutOfBounds, Action::Write),
            FaultKind::BadFree { .. } | FaultKind::Trap(Trap::OutOfBounds | Trap::StackOverflow, _) => {
                (Kind::OutOfBounds, Action::Fault)
            }
            FaultKind::Misaligned { direction, .. } => (Kind::Misaligned, direction.into()),
            FaultKind::Trap(Trap::Misaligned, _) => (Kind::Misaligned, Action::Fault),
            FaultKind::Trap(Trap::Deadlock, _) => (Kind::Deadlock, Action::Wait),
            FaultKind::Trap(Trap::BadDma, _) => (Kind::BadDma, Action::Fault),
            FaultKind::Trap(..) | FaultKind::Assertion { .. } | FaultKind::Limit(_) => (Kind::Trap, Action::Fault),
        };
        Self {
            kind,
            kernel: fault.kernel.clone(),
            message: fault.kind.to_string(),
            party: Party::new(fault.excerpts.clone(), fault.callers.clone(), fault.group, fault.thread, action),
            other: None,
            memory: fault.place.clone().map(Location::from),
            count: 1,
            notes: Vec::new(),
        }
    }

    /// One that is about no thread. `subject` stands in for the kernel.
    pub fn of_host(kind: Kind, subject: &str, message: String) -> Self {
        let party = Party::new(Vec::new(), Vec::new(), [0; 3], [0; 3], Action::Host);
        Self {
            kind,
            kernel: subject.to_owned(),
            message,
            party,
            other: None,
            memory: None,
            count: 1,
            notes: Vec::new(),
        }
    }

    /// The finding as a compiler would put it. `Display` shows this.
    pub fn diagnostic(&self) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(format!("{} [{}]", self.message, self.kind));
        let parties = [&self.party].into_iter().chain(&self.other).filter(|party| party.action != Action::Host);
        diagnostic.notes.extend(parties.clone().next().map(|_| format!("in kernel `{}`", as_written(&self.kernel))));
        for party in parties {
            if !diagnostic.excerpts.ends_with(&party.excerpts) {
                diagnostic.excerpts.extend_from_slice(&party.excerpts);
            }
            diagnostic.notes.push(party.to_string());
            diagnostic.notes.extend(party.callers.iter().map(|place| format!("called from {place}")));
        }
        diagnostic.notes.extend(self.memory.as_ref().map(|memory| format!("the memory is {memory}")));
        diagnostic.notes.extend_from_slice(&self.notes);
        diagnostic.notes.extend((self.count > 1).then(|| format!("seen {} times", self.count)));
        diagnostic.with_note(format!("to suppress it: {}", self.suppression()))
    }

    /// Whether the value is uninitialised because its load came before the store that it races with.
    pub(crate) fn follows_from(&self, race: &Self) -> bool {
        let memory = |finding: &Self| finding.memory.as_ref().map(|memory| memory.name.clone());
        let is_origin = |read: &Party| {
            read.action == Action::Read && self.other.as_ref().is_some_and(|origin| origin.excerpts == read.excerpts)
        };
        (self.kind, race.kind) == (Kind::Uninitialized, Kind::Race)
            && memory(self) == memory(race)
            && [&race.party].into_iter().chain(&race.other).any(is_origin)
    }

    pub(crate) fn identity(&self) -> Identity {
        let second = self.other.as_ref().filter(|_| self.kind == Kind::Race);
        let mut lines = [Some(&self.party), second].map(|party| party.map(|party| (party.file.clone(), party.line)));
        lines.sort();
        let subject = if self.party.action == Action::Host { &self.message } else { &self.kernel };
        (self.kind, subject.clone(), lines)
    }
}

impl Party {
    /// Leads with the innermost line that is the user's own.
    pub(crate) fn new(
        mut excerpts: Vec<Excerpt>,
        mut callers: Vec<String>,
        group: [u32; 3],
        thread: [u32; 3],
        action: Action,
    ) -> Self {
        if excerpts.first().is_some_and(|first| is_library(&first.file))
            && let Some(own) = callers.iter().position(|place| !is_library(place))
            && let Some((file, line)) = callers[own].rsplit_once(':')
        {
            let line = line.parse().unwrap_or_default();
            excerpts.insert(0, Excerpt { file: file.to_owned(), line, text: None, highlight: None });
            callers.drain(..=own);
        }
        let (file, line) = excerpts.first().map(|first| (first.file.clone(), first.line)).unwrap_or_default();
        Self { file, line, group, thread, action, callers, excerpts }
    }
}

/// Whether a path looks like that of a compiler's or a toolkit's file. This only chooses which line a finding leads with.
pub fn is_library(path: &str) -> bool {
    const FOLDERS: [&str; 9] = [
        "/usr/include/",
        "/include/c++/",
        "/targets/",
        "/nvidia/cu",
        "/cuda/include/",
        "/cccl/",
        "/cub/",
        "/thrust/",
        "/triton/language/",
    ];
    FOLDERS.iter().any(|folder| path.contains(folder))
}

impl From<Direction> for Action {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Read => Self::Read,
            Direction::Write => Self::Write,
        }
    }
}

impl Location {
    pub fn new(name: String, offset: i64, size: u64) -> Self {
        Self { name, offset, size: Some(size) }
    }
}

impl From<Place> for Location {
    fn from(place: Place) -> Self {
        let (name, offset, size) = match place {
            Place::Buffer { name, size, offset } => (format!("`{name}`"), offset, Some(size)),
            Place::Shared { variable: Some((name, offset)), .. } => (format!("`{name}`"), offset.into(), None),
            Place::Shared { size, offset, .. } => ("shared memory".to_owned(), offset.into(), Some(size.into())),
            Place::Private { offset } => ("private memory".to_owned(), offset.into(), None),
        };
        Self { name, offset, size }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic().fmt(f)
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([x, y, z], [group_x, group_y, group_z]) = (self.thread, self.group);
        let thread = format!("thread ({x}, {y}, {z}) of group ({group_x}, {group_y}, {group_z})");
        match self.action {
            Action::End => return write!(f, "{thread} ends without coming to it"),
            Action::Origin => write!(f, "the value comes from {thread}")?,
            action => write!(f, "{action} by {thread}")?,
        }
        if self.file.is_empty() { Ok(()) } else { write!(f, ", at {}:{}", self.file, self.line) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variable = demangle(self.name.trim_matches('`')).map(|name| format!("`{name}`"));
        write!(f, "at offset {} of {}", self.offset, variable.as_ref().unwrap_or(&self.name))?;
        self.size.iter().try_for_each(|size| write!(f, ", which has {size} bytes"))
    }
}
