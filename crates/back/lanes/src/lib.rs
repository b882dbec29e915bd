//! Turns the program of one thread into that of a vector of threads.
//!
//! The result is still IR, with one property more: all lanes of a vector take every branch together. What a lane
//! would have skipped, it computes and discards, and its accesses are predicated off. The only collectives left are
//! `Ballot`, `Shuffle` and `Reduce` over the whole vector, and `ThreadIndex` numbers seats.
//! [`Shapes`] then tell a back end which values need a vector.

#![forbid(unsafe_code)]

mod canonical;
mod ids;
mod linearize;
mod predicate;
mod private;
mod routes;
mod schedule;
mod shape;
mod spin;

use crosswarp_ir::analysis::Loops;
use crosswarp_ir::{Builder, Function, IntOp, Span, Special, Type, Value};
use crosswarp_passes::{Facts, simplify};

pub use canonical::{Homes, funnel};
pub use ids::derive_from_seat as derive_ids_from_index;
pub use private::{interleaved, is_cold};
use routes::Routes;
pub use shape::{Guesses, Offsets, Regular, Shape, Shapes};
pub use spin::waiting_edges;

/// How the threads of a group lie in vectors: row after row, each in a *seat*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// A power of two up to 64. It must be the subgroup size if the kernel has collectives.
    pub lanes: u32,
    pub block: [u32; 3],
    /// The seats of each row. Those beyond the block's width are empty.
    pub row_seats: u32,
    /// The seats of all rows, and of the threads that pad the last subgroup.
    pub seats: u32,
}

impl Geometry {
    /// So many threads in the order of their indices, with no empty seat between them.
    pub fn packed(lanes: u32, block: [u32; 3], threads: u32) -> Self {
        Self { lanes, block, row_seats: block[0], seats: threads }
    }

    /// With each row at the same place in its vectors, which keeps addresses regular whatever the block's width.
    pub fn aligned(lanes: u32, block: [u32; 3]) -> Self {
        let row_seats = block[0].next_multiple_of(block[0].next_power_of_two().min(lanes));
        Self { lanes, block, row_seats, seats: row_seats * block[1] * block[2] }
    }

    pub fn vectors(self) -> u32 {
        self.seats.div_ceil(self.lanes)
    }

    /// The index of the thread in a lane.
    pub fn thread(self, vector: u32, lane: u32) -> u32 {
        let seat = vector * self.lanes + lane;
        seat / self.row_seats * self.block[0] + seat % self.row_seats
    }

    /// Whether the lane has a thread to run.
    fn occupied(self, b: &Builder<'_>) -> Value {
        let seat = b.special(Special::ThreadIndex);
        let in_group = (!self.seats.is_multiple_of(self.lanes)).then(|| b.lt_u(seat, self.seats));
        let in_row =
            (self.row_seats > self.block[0]).then(|| b.lt_u(b.int(IntOp::RemU, seat, self.row_seats), self.block[0]));
        in_group.into_iter().chain(in_row).reduce(|a, c| b.and(a, c)).unwrap_or(b.number(Type::I1, true))
    }

    fn lane(self, b: &Builder<'_>) -> Value {
        b.and(b.special(Special::ThreadIndex), self.lanes - 1)
    }
}

/// What it took to keep a vector's lanes together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// They never part.
    Uniform,
    /// Where they part, each side runs in turn under a mask.
    Masked,
    /// They may have to wait for each other, so each keeps its own place and a scheduler picks among them.
    Scheduled(Obstacle, Span),
}

/// Why masks alone do not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    IrreducibleLoop,
    DivergentBarrier,
    DivergentCollective,
    DivergentWait,
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::IrreducibleLoop => "a loop has several entries, or a function calls itself",
            Self::DivergentBarrier => "lanes of a subgroup may reach a barrier apart",
            Self::DivergentCollective => "lanes may wait for others that are on another path",
            Self::DivergentWait => "a loop may wait for another lane of its subgroup",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vectorized {
    pub form: Form,
    /// The private memory of one thread. A private address is now [`interleaved`].
    pub private_bytes: u32,
}

/// Rewrites a kernel's function, which has no calls and no generic accesses.
pub fn vectorize(function: &mut Function, geometry: Geometry) -> Vectorized {
    ids::derive_from_seat(function, geometry);
    simplify(function, &Facts::default());
    let form = unify_control(function, geometry);
    let private_bytes = private::interleave(function, geometry);
    simplify(function, &Facts::default());
    Vectorized { form, private_bytes }
}

/// The part of [`vectorize`] that makes all lanes take every branch together.
pub fn unify_control(function: &mut Function, geometry: Geometry) -> Form {
    if Shapes::new(function, geometry).branches_are_uniform(function) {
        predicate::throughout(function, geometry);
        return Form::Uniform;
    }
    canonical::prepare(function);
    let loops = Loops::of(function);
    let routes = match loops.irreducible_edges() {
        [] => {
            let routes = Routes::new(function, loops, geometry);
            routes.obstacle(function).map_or(Ok(routes), Err)
        }
        [(from, _), ..] => Err((Obstacle::IrreducibleLoop, function.blocks[*from].terminator_span)),
    };
    let (form, routes) = match routes {
        Ok(routes) => (Form::Masked, routes),
        Err((obstacle, span)) => {
            schedule::run(function, span);
            canonical::prepare(function);
            (Form::Scheduled(obstacle, span), Routes::new(function, Loops::of(function), geometry))
        }
    };
    linearize::run(function, &routes, geometry);
    form
}
