//! Why a launch ends early, and how that is put to the user.

use std::fmt;
use std::time::Duration;

use crosswarp_ir::{Diagnostic, Excerpt, Space, Span, Storage, Symbol, Trap};

use crate::{Context, Stopped, limits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The launch is wrong, the device cannot run it, or the diagnostic [is internal](Diagnostic::is_internal).
    Refused(Diagnostic),
    Fault(Box<Fault>),
    /// A fault of which an accelerator does not tell the place.
    Device(Diagnostic),
    Cancelled,
    TimedOut {
        kernel: String,
        timeout: Duration,
    },
}

/// Something that a thread did wrong. It stands alone, so it can outlive its module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub kernel: String,
    pub span: Span,
    /// The lines of `span`.
    pub excerpts: Vec<Excerpt>,
    /// The calls that led there, such as `k.cu:12`, from the innermost outwards. Recursive ones are left out.
    pub callers: Vec<String>,
    pub group: [u32; 3],
    pub thread: [u32; 3],
    /// What lies at or near the address at fault.
    pub place: Option<Place>,
}

/// Addresses are generic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultKind {
    OutOfBounds {
        direction: Direction,
        address: u64,
        bytes: u32,
    },
    Misaligned {
        direction: Direction,
        address: u64,
        align: u32,
    },
    ReadOnly {
        address: u64,
    },
    /// A trap, with its detail. Devices also raise these for calls and waits that go wrong.
    Trap(Trap, u64),
    Assertion {
        condition: String,
        file: String,
        line: u32,
        function: String,
    },
    /// A `free` of what is not a block of the heap in use.
    BadFree {
        address: u64,
    },
    /// One of the [`limits`] is passed. The text says which.
    Limit(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    /// A store or an atomic.
    Write,
}

/// An address, as an offset from the start of something that has a size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Buffer {
        name: String,
        size: u64,
        offset: i64,
    },
    Shared {
        size: u32,
        offset: i32,
        /// The last variable that starts at or before the address, and the offset from its start.
        variable: Option<(String, u32)>,
    },
    Private {
        offset: i32,
    },
}

/// A thread at an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub span: Span,
    /// The group's number in the grid.
    pub group: u64,
    /// The thread's index in the group.
    pub thread: u32,
}

impl Context<'_> {
    /// Ends the launch with a fault.
    #[cold]
    pub fn fault(&self, site: Site, kind: FaultKind) -> Stopped {
        self.fail(Error::Fault(Box::new(Fault {
            kernel: self.kernel().name.clone(),
            span: site.span.without_callers(),
            excerpts: self.module().sources.diagnose(site.span, "").excerpts,
            callers: self.module().sources.caller_places(site.span),
            group: self.launch().group_id(site.group),
            thread: self.launch().thread_id(site.thread),
            place: kind.address().and_then(|address| self.place(address)),
            kind,
        })))
    }

    /// Ends the launch because an access to a generic address has failed its checks, and works out which.
    #[cold]
    pub fn bad_access(&self, site: Site, direction: Direction, address: u64, bytes: u32, align: u32) -> Stopped {
        let region = self.memory().find(address).filter(|region| region.holds(address, bytes));
        let is_wild = region.is_none() && Space::resolve(address).0 == Space::Global;
        let kind = if !is_wild && !address.is_multiple_of(align.into()) {
            FaultKind::Misaligned { direction, address, align }
        } else if direction == Direction::Write && region.is_some_and(|region| !region.is_writable()) {
            FaultKind::ReadOnly { address }
        } else {
            FaultKind::OutOfBounds { direction, address, bytes }
        };
        self.fault(site, kind)
    }

    fn place(&self, generic: u64) -> Option<Place> {
        match Space::resolve(generic) {
            (Space::Shared, address) => {
                let offset = if address as i32 >= 0 { address - self.cluster().shared_start(address) } else { address };
                let variable = self.shared_variable(offset as u32).filter(|_| offset as i32 >= 0);
                Some(Place::Shared { size: self.shared_bytes(), offset: offset as i32, variable })
            }
            (Space::Private, offset) => Some(Place::Private { offset: offset as i32 }),
            (Space::Global | Space::Generic, address) => self.instance().memory().nearest(address),
        }
    }

    fn shared_variable(&self, offset: u32) -> Option<(String, u32)> {
        let (module, layout) = (self.module(), self.instance().shared_layout(self.launch().kernel));
        let variables = module.reachable(self.kernel().function).into_iter().filter_map(|symbol| {
            let Symbol::Global(global) = symbol else { return None };
            let data = &module.globals[global];
            matches!(data.storage, Storage::Shared | Storage::DynamicShared).then_some(())?;
            Some((data.name.clone(), offset.checked_sub(layout.offsets[global])?))
        });
        variables.min_by_key(|&(_, offset)| offset)
    }
}

impl Error {
    pub fn diagnostic(&self) -> Diagnostic {
        match self {
            Self::Refused(diagnostic) | Self::Device(diagnostic) => diagnostic.clone(),
            Self::Fault(fault) => fault.diagnostic(),
            Self::Cancelled => Diagnostic::new("the launch was cancelled"),
            Self::TimedOut { kernel, timeout } => {
                Diagnostic::new(format!("kernel `{kernel}` did not end within its timeout of {timeout:?}"))
            }
        }
    }
}

impl Fault {
    pub fn diagnostic(&self) -> Diagnostic {
        let ([x, y, z], [group_x, group_y, group_z]) = (self.thread, self.group);
        let thread = format!("in thread ({x}, {y}, {z}) of group ({group_x}, {group_y}, {group_z})");
        let address = self.kind.address().map(|address| match &self.place {
            Some(place) => format!("the address is {place}"),
            None if address == 0 => "the address is null".to_owned(),
            None => format!("the address is {address:#x}, which is near no buffer"),
        });
        let callers = self.callers.iter().map(|place| format!("called from {place}"));
        Diagnostic {
            message: format!("kernel `{}` faulted: {}", self.kernel, self.kind),
            excerpts: self.excerpts.clone(),
            notes: std::iter::once(thread).chain(address).chain(callers).collect(),
            is_internal: false,
        }
    }
}

impl FaultKind {
    /// The generic address of the memory at fault.
    pub fn address(&self) -> Option<u64> {
        match *self {
            Self::OutOfBounds { address, .. }
            | Self::Misaligned { address, .. }
            | Self::ReadOnly { address }
            | Self::BadFree { address }
            | Self::Trap(Trap::OutOfBounds | Trap::Misaligned, address) => Some(address),
            Self::Trap(..) | Self::Assertion { .. } | Self::Limit(_) => None,
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfBounds { direction, bytes: 1, .. } => write!(f, "out-of-bounds {direction} of 1 byte"),
            Self::OutOfBounds { direction, bytes, .. } => write!(f, "out-of-bounds {direction} of {bytes} bytes"),
            Self::Misaligned { direction, align, .. } => {
                write!(f, "misaligned {direction}, whose address must be a multiple of {align}")
            }
            Self::ReadOnly { .. } => f.write_str("write to read-only memory"),
            Self::Trap(Trap::Abort, 0) => f.write_str("trap"),
            Self::Trap(Trap::Abort, code) => write!(f, "trap with code {code}"),
            Self::Trap(Trap::Unreachable, _) => f.write_str("reached code that its source calls unreachable"),
            Self::Trap(Trap::StackOverflow, size @ 1..) => {
                write!(f, "stack overflow (the thread's stack has {size} bytes)")
            }
            Self::Trap(Trap::StackOverflow, 0) => write!(
                f,
                "stack overflow (the limits are a call depth of {} and {} KiB of private memory)",
                limits::CALL_DEPTH,
                Space::PRIVATE_BYTES >> 10
            ),
            Self::Trap(Trap::BadCodeAddress, address) => {
                write!(f, "call or jump to {address:#x}, which is not the address of suitable code")
            }
            Self::Trap(Trap::OutOfBounds, _) => f.write_str("out-of-bounds access"),
            Self::Trap(Trap::Misaligned, _) => f.write_str("misaligned access"),
            Self::Trap(Trap::Deadlock, _) => f.write_str("deadlock: threads wait for each other, and none can go on"),
            Self::Trap(Trap::BadDma, address) => match Space::resolve(*address) {
                (Space::Shared, at) => write!(f, "bad DMA: from address {at:#x}, it passes the end of working memory"),
                (_, at) => write!(f, "bad DMA: from address {at:#x}, it passes the end of the memory bank"),
            },
            Self::Trap(Trap::HeapFull, 0) => f.write_str("the heap is full"),
            Self::Trap(Trap::HeapFull, bytes) => write!(f, "the heap is full: it has no room for {bytes} bytes"),
            Self::Trap(Trap::DivisionByZero, _) => f.write_str("division by zero"),
            Self::Trap(Trap::NoSuchThread, index) => write!(f, "the group has no thread {index}"),
            Self::Trap(Trap::NotCooperative, _) => f.write_str("a grid can synchronise only in a cooperative launch"),
            Self::Trap(Trap::PartialSubgroup, _) => {
                f.write_str("a matrix instruction needs all the threads of its warp or wave")
            }
            Self::Assertion { condition, file, line, function } => {
                write!(f, "assertion `{condition}` failed at {file}:{line}, in `{function}`")
            }
            Self::BadFree { .. } => f.write_str("freed memory that is not an allocated block of the heap"),
            Self::Limit(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Buffer { name, size, offset } => write!(f, "at offset {offset} of `{name}`, which has {size} bytes"),
            Self::Shared { size, offset, variable } => {
                write!(f, "at offset {offset} of shared memory, which has {size} bytes")?;
                variable.iter().try_for_each(|(name, offset)| {
                    write!(f, " (offset {offset} of `{}`)", crosswarp_ir::mangling::as_written(name))
                })
            }
            Self::Private { offset } => write!(f, "at offset {offset} of the thread's private memory"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic().fmt(f)
    }
}

impl std::error::Error for Error {}
