//! The entry function: the loops over groups and their vectors, which call the units.

use std::mem::offset_of;

use crosswarp_back_lanes::Geometry;

use super::text::{Label, Reg, Ty, Writer};
use super::{GROUP, WORKER};
use crate::abi::{Header, Turn, Turns};

/// A loop that runs at least once.
struct Counted {
    counter: Reg,
    following: Reg,
    top: Label,
    bottom: Label,
}

impl Counted {
    fn open(w: &Writer, first: Reg) -> Self {
        let (top, bottom, following) = (w.label(), w.label(), w.reserve(first.ty));
        let before = w.jump(top);
        w.start(top);
        Self { counter: w.phi((first, before), (following, bottom)), following, top, bottom }
    }

    fn close(&self, w: &Writer, step: u32, end: Reg) {
        let after = w.label();
        w.jump(self.bottom);
        w.start(self.bottom);
        w.define(self.following, format_args!("add nuw {}, {step}", self.counter));
        w.branch(w.compare("icmp ult", self.following, end), self.top, after);
        w.start(after);
    }
}

/// Which vectors run next to each other.
#[derive(Clone, Copy)]
pub struct Team {
    /// Those of one row of a group, or of all its rows.
    row_vectors: u32,
    /// In so many groups along X.
    pub groups: u32,
}

impl Team {
    pub fn whole_group(geometry: Geometry) -> Self {
        Self { row_vectors: geometry.vectors(), groups: 1 }
    }

    /// Memory is mostly laid out along X, so following a row through many groups gives long streams. The row is taken
    /// from as many groups as have about so many `vectors`.
    pub fn along_x(geometry: Geometry, vectors: u32) -> Self {
        let row =
            Some(geometry.row_seats.div_ceil(geometry.lanes)).filter(|&row| geometry.vectors().is_multiple_of(row));
        let row_vectors = row.unwrap_or(geometry.vectors());
        Self { row_vectors, groups: vectors.div_ceil(row_vectors) }
    }

    pub fn vectors(self) -> usize {
        (self.row_vectors * self.groups) as usize
    }
}

/// From the outside in, the loops are over the rows of a group, over teams along X, over rounds, over the groups of a
/// team, and over the vectors of a row. `units` has the unit of each place to resume at.
pub fn write(w: &Writer, geometry: Geometry, turns: Turns, team: Team, units: &[usize]) {
    let (vectors, row_vectors) = (geometry.vectors(), team.row_vectors);
    let field = |offset: usize| w.load(Ty::I32, w.offset(WORKER, offset));
    let (first_group, group_end) = (field(offset_of!(Header, group_id)), field(offset_of!(Header, group_end)));

    let rows = Counted::open(w, Ty::I32.constant(0));
    let teams = Counted::open(w, first_group);
    if turns == Turns::Rounds {
        let turn_bytes = Ty::I64.constant((team.vectors() * size_of::<Turn>()) as i64);
        w.call("llvm.memset.p0.i64", None, &[GROUP, Ty::I8.constant(0), turn_bytes, Ty::I1.constant(0)]);
    }
    let (round, ended, unfinished) = (w.label(), w.label(), w.variable(Ty::I1));
    w.jump(round);
    w.start(round);
    w.store(Ty::I1.constant(0), unfinished);
    let groups = (team.groups > 1).then(|| Counted::open(w, teams.counter));
    let in_row = Counted::open(w, Ty::I32.constant(0));

    let vector = w.binary("add nuw", rows.counter, in_row.counter);
    let x = groups.as_ref().unwrap_or(&teams).counter;
    let member =
        w.binary("add", w.binary("mul", w.binary("sub", x, teams.counter), i64::from(row_vectors)), in_row.counter);
    let turn = w.index(GROUP, w.cast("zext", member, Ty::I64), size_of::<Turn>() as u64);
    let resume = if turns == Turns::Once { Ty::I32.constant(0) } else { w.load(Ty::I32, turn) };
    let resume = run_vector(w, units, resume, |unit, resume| {
        w.value(Ty::I32, format_args!("call i32 @unit{unit}({WORKER}, {GROUP}, {x}, {vector}, {member}, {resume})"))
    });
    if turns != Turns::Once {
        w.store(resume, turn);
        let has_paused = w.compare("icmp ne", resume, i64::from(Turn::ENDED));
        w.store(w.binary("or", w.load(Ty::I1, unfinished), has_paused), unfinished);
    }

    in_row.close(w, 1, Ty::I32.constant(row_vectors.into()));
    if let Some(groups) = groups {
        groups.close(w, 1, w.intrinsic("umin", &[w.binary("add", teams.counter, i64::from(team.groups)), group_end]));
    }
    w.branch(if turns == Turns::Rounds { w.load(Ty::I1, unfinished) } else { Ty::I1.constant(0) }, round, ended);
    w.start(ended);
    teams.close(w, team.groups, group_end);
    rows.close(w, row_vectors, Ty::I32.constant(vectors.into()));
    w.line(format_args!("ret void"));
}

/// Calls units until the vector pauses or ends, and gives where it will resume.
fn run_vector(w: &Writer, units: &[usize], resume: Reg, call: impl Fn(usize, Reg) -> Reg) -> Reg {
    let last = units.iter().copied().max().unwrap_or(0);
    if last == 0 {
        return call(0, resume);
    }
    let (top, done, place) = (w.label(), w.label(), w.variable(Ty::I32));
    let labels: Vec<Label> = (0..=last).map(|_| w.label()).collect();
    w.store(resume, place);
    w.jump(top);
    w.start(top);
    let resume = w.load(Ty::I32, place);
    w.switch(resume, units.iter().map(|&unit| labels[unit]).enumerate(), done);
    for (unit, &label) in labels.iter().enumerate() {
        w.start(label);
        let next = call(unit, resume);
        w.store(w.binary("and", next, !i64::from(Turn::AT_ONCE)), place);
        w.branch(w.compare("icmp ne", w.binary("and", next, i64::from(Turn::AT_ONCE)), 0), top, done);
    }
    w.start(done);
    w.load(Ty::I32, place)
}
