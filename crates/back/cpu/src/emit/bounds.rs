//! The tests that lanes are aligned and inside their memory. In global memory that is the buffer which the site last
//! used: when a test fails the host looks the address up, and remembers what it finds.

use std::mem::offset_of;

use crosswarp_ir::{Space, Value};

use super::address::{Address, Extension};
use super::body::Emitter;
use super::text::{Label, Reg, Ty, Writer};
use crate::abi::{Bounds, Extent, Header, MARGIN};
use itertools::Itertools;

/// Indices this close to wrapping are left to the host, so that a small step from a tested one never wraps.
const INDEX_MARGIN: i64 = 512;

pub struct Guard<'a, 'e> {
    pub emitter: &'a Emitter<'e>,
    pub site: usize,
    pub extent: Extent,
    pub predicate: Value,
}

/// The addresses `base + indices * scale`.
pub struct Indexed {
    pub base: Reg,
    pub indices: Reg,
    pub scale: u64,
}

impl Guard<'_, '_> {
    /// Goes to `slow` unless the whole reach from `lowest` on can be read, and the active lanes written.
    /// `addresses` gives each lane's, which must be regular if `is_regular` holds. Idle lanes read up to `stray` bytes
    /// from an active one.
    pub fn expect_vector(
        &self,
        lowest: Reg,
        is_regular: Reg,
        stray: u64,
        addresses: impl FnOnce() -> Reg,
        slow: Label,
    ) {
        let (w, values, space) = (self.w(), &self.emitter.values, self.extent.space);
        let fits = w.and(is_regular, self.fits(lowest));
        // One private address in all lanes is inside for all of them or for none.
        let is_row = space == Space::Private && self.extent.reach == u64::from(values.lanes) * self.extent.lane_bytes;
        if space == Space::Global || is_row || values.is_uniform(self.predicate) || stray > MARGIN as u64 {
            w.expect(fits, slow);
            return;
        }
        // Small memories are often accessed by vectors whose idle lanes stick out, into the margin.
        let (fast, retry) = (w.label(), w.label());
        w.expect(fits, retry);
        w.jump(fast);
        w.start(retry);
        let inside = values.aside(|| w.and(self.all_inside(addresses()), w.any(self.mask())));
        w.branch(w.and(is_regular, inside), fast, slow);
        w.start(fast);
    }

    /// Whether the whole reach from a constant address on is aligned and inside.
    pub fn is_surely_inside(&self, lowest: i64) -> bool {
        let Extent { space, align, reach, .. } = self.extent;
        let size = self.emitter.memory(space).1.as_constant().filter(|_| space != Space::Global);
        lowest >= 0 && lowest % i64::from(align) == 0 && size.is_some_and(|size| lowest + reach as i64 <= size)
    }

    /// Goes to `slow` unless each active lane is aligned and inside.
    pub fn expect_lanes(&self, address: &Address, slow: Label) -> Indexed {
        let (places, inside) = self.by_narrow_index(address).unwrap_or_else(|| {
            let indices = address.vector(&self.emitter.values);
            (
                Indexed { base: self.pointer(indices.ty.scalar().constant(0)), indices, scale: 1 },
                self.all_inside(indices),
            )
        });
        self.w().expect(inside, slow);
        places
    }

    pub fn pointer(&self, address: Reg) -> Reg {
        match self.extent.space {
            Space::Global => self.w().cast("inttoptr", address, Ty::POINTER),
            space => self.w().index(self.emitter.memory(space).0, address, 1),
        }
    }

    pub fn mask(&self) -> Reg {
        self.emitter.values.vector(self.predicate)
    }

    /// Where lanes differ in one narrow index, bounds on that index save widening it.
    fn by_narrow_index(&self, address: &Address) -> Option<(Indexed, Reg)> {
        let (w, values) = (self.w(), &self.emitter.values);
        let (uniform, varying): (Vec<_>, Vec<_>) = address.terms.iter().partition(|term| values.is_uniform(term.value));
        let term = varying.into_iter().exactly_one().ok().filter(|term| term.extension != Extension::None)?;
        let scale = u64::try_from(term.scale)
            .ok()
            .filter(|scale| scale.is_power_of_two() && *scale >= self.extent.align.into())?;
        let signed = term.extension == Extension::Sign;
        let base = address.scalar(values, uniform.into_iter());
        let indices = w.cast(if signed { "sext" } else { "zext" }, values.vector(term.value), Ty::I32);

        let least = Ty::I64.constant(if signed { i64::from(i32::MIN) + INDEX_MARGIN } else { 0 });
        let greatest = Ty::I64.constant(i64::from(i32::MAX) - INDEX_MARGIN);
        let index_at = |distance: Reg| {
            let index = w.binary("ashr", w.binary("add", distance, scale as i64 - 1), i64::from(scale.ilog2()));
            w.splat(
                w.cast("trunc", w.intrinsic("smin", &[w.intrinsic("smax", &[index, least]), greatest]), Ty::I32),
                values.lanes,
            )
        };
        let to_start = w.binary("sub", self.bound(offset_of!(Bounds, start)), base);
        let to_end = w.binary("add", to_start, self.bound(offset_of!(Bounds, lane_places)));
        let outside = w.binary(
            "or",
            w.compare("icmp slt", indices, index_at(to_start)),
            w.compare("icmp sge", indices, index_at(to_end)),
        );
        let inside = w.and(w.not(self.is_misaligned(base)), w.none(w.and(outside, self.mask())));
        Some((Indexed { base: self.pointer(base), indices, scale }, inside))
    }

    /// How many accesses are aligned and inside, if the first is at `lowest` and each is `step` bytes further.
    pub fn steps_inside(&self, lowest: Reg, step: i64) -> Reg {
        let (w, (place, places)) = (self.w(), self.place_among(lowest));
        let left = w.cast("zext", w.intrinsic("usub.sat", &[places, place]), Ty::I64);
        match step / i64::from(self.extent.align) {
            0 => w.cast("sext", w.compare("icmp ne", left, 0), Ty::I64),
            step => w.binary("udiv", w.binary("add", left, step - 1), step),
        }
    }

    /// How far `base` lies into the site's buffer, and what that plus an aligned offset must be below.
    pub fn around(&self, base: Reg) -> (Reg, Reg) {
        let w = self.w();
        let limit = w.binary("mul", self.bound(offset_of!(Bounds, vector_places)), i64::from(self.extent.align));
        (
            w.binary("sub", base, self.bound(offset_of!(Bounds, start))),
            w.select(w.not(self.is_misaligned(base)), limit, 0),
        )
    }

    pub fn fits(&self, lowest: Reg) -> Reg {
        let (place, places) = self.place_among(lowest);
        self.w().compare("icmp ult", place, places)
    }

    /// The number of an address among the aligned ones where the reach fits, and how many of those there are. Rotating
    /// gives a misaligned address a huge number, so one comparison tests both.
    fn place_among(&self, lowest: Reg) -> (Reg, Reg) {
        let (w, Extent { space, align, reach, .. }) = (self.w(), self.extent);
        let shift = i64::from(align.ilog2());
        let (offset, places) = match space {
            Space::Global => (
                w.binary("sub", lowest, self.bound(offset_of!(Bounds, start))),
                self.bound(offset_of!(Bounds, vector_places)),
            ),
            _ => (lowest, w.binary("lshr", w.binary("add", self.places(reach), i64::from(align) - 1), shift)),
        };
        (w.intrinsic("fshr", &[offset, offset, offset.ty.constant(shift)]), places)
    }

    fn all_inside(&self, addresses: Reg) -> Reg {
        let (w, lanes) = (self.w(), self.emitter.values.lanes);
        let (offsets, places) = match self.extent.space {
            Space::Global => {
                let start = w.splat(self.bound(offset_of!(Bounds, start)), lanes);
                (w.binary("sub", addresses, start), self.bound(offset_of!(Bounds, lane_places)))
            }
            _ => (addresses, self.places(self.extent.lane_bytes)),
        };
        let outside = w.compare("icmp uge", offsets, w.splat(places, lanes));
        w.none(w.and(w.binary("or", outside, self.is_misaligned(addresses)), self.mask()))
    }

    fn is_misaligned(&self, address: Reg) -> Reg {
        self.w().compare("icmp ne", self.w().binary("and", address, i64::from(self.extent.align) - 1), 0)
    }

    /// How many addresses of shared or private memory have room for so many bytes.
    fn places(&self, bytes: u64) -> Reg {
        self.w().intrinsic("usub.sat", &[self.emitter.memory(self.extent.space).1, Ty::I32.constant(bytes as i64 - 1)])
    }

    fn bound(&self, field: usize) -> Reg {
        self.emitter.bound(Header::bounds(self.site) + field)
    }

    fn w(&self) -> &Writer {
        self.emitter.w
    }
}
