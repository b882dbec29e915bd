//! Findings, as programs and people see them.

use std::fmt;

use crosswarp_ir::{Diagnostic, Excerpt, Trap};
use crosswarp_runtime::{Direction, Fault, FaultKind, Place};
use serde::Serialize;

/// One bug, at the first time that it was seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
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
}

/// A thread at a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Party {
    /// The original source, where debug information names one. Empty if the place is unknown.
    pub file: String,
    pub line: u32,
    pub group: [u32; 3],
    pub thread: [u32; 3],
    pub action: Action,
    /// The calls that led there, such as `k.cu:12`, from the innermost outwards. Repeats may have come through others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<String>,
    /// The original line, and then the line of the module that was compiled from it.
    #[serde(skip)]
    pub excerpts: Vec<Excerpt>,
}

/// What a thread does at its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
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
}

/// A byte of a buffer, a variable or a block of a heap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
            FaultKind::Trap(..) | FaultKind::Assertion { .. } | FaultKind::Limit(_) => return None,
        };
        Some(Self {
            kind,
            kernel: fault.kernel.clone(),
            message: fault.kind.to_string(),
            party: Party::new(fault.excerpts.clone(), fault.callers.clone(), fault.group, fault.thread, action),
            other: None,
            memory: fault.place.clone().map(Location::from),
            count: 1,
        })
    }

    /// The finding as a compiler would put it. `Display` shows this.
    pub fn diagnostic(&self) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(format!("{} [{}]", self.message, self.kind));
        diagnostic.notes.push(format!("in kernel `{}`", self.kernel));
        for party in [&self.party].into_iter().chain(&self.other) {
            if !diagnostic.excerpts.ends_with(&party.excerpts) {
                diagnostic.excerpts.extend_from_slice(&party.excerpts);
            }
            diagnostic.notes.push(party.to_string());
            diagnostic.notes.extend(party.callers.iter().map(|place| format!("called from {place}")));
        }
        diagnostic.notes.extend(self.memory.as_ref().map(|memory| format!("the memory is {memory}")));
        diagnostic.notes.extend((self.count > 1).then(|| format!("seen {} times", self.count)));
        diagnostic
    }

    pub(crate) fn identity(&self) -> Identity {
        let second = self.other.as_ref().filter(|_| self.kind == Kind::Race);
        let mut lines = [Some(&self.party), second].map(|party| party.map(|party| (party.file.clone(), party.line)));
        lines.sort();
        (self.kind, self.kernel.clone(), lines)
    }
}

impl Party {
    pub(crate) fn new(
        excerpts: Vec<Excerpt>,
        callers: Vec<String>,
        group: [u32; 3],
        thread: [u32; 3],
        action: Action,
    ) -> Self {
        let (file, line) = excerpts.first().map(|first| (first.file.clone(), first.line)).unwrap_or_default();
        Self { file, line, group, thread, action, callers, excerpts }
    }
}

impl From<Direction> for Action {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Read => Self::Read,
            Direction::Write => Self::Write,
        }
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
        write!(f, "at offset {} of {}", self.offset, self.name)?;
        self.size.iter().try_for_each(|size| write!(f, ", which has {size} bytes"))
    }
}
