//! Functions that the units call. Each is written once for all its uses, which keeps LLVM's work small.

use std::cell::RefCell;

use crosswarp_ir::Space;
use indexmap::IndexSet;
use itertools::Itertools;

use super::copy::Copying;
use super::located::{Places, write_lines, write_words};
use super::microkernel::Variant;
use super::ops::*;
use super::text::{Label, Reg, Ty, Writer};
use super::{ATTRIBUTES, matrix, microkernel};
use crate::plan::coalescing::Coalesced;
use crate::plan::direct::Source;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Routine {
    /// Takes the places to read and to write, the lanes that do each, and how far ahead to prefetch.
    Copy(Copying, Option<Coalesced>),
    /// Takes four vectors of words, and transposes them in place.
    Lines { lanes: u32 },
    /// Takes the places of each lane's four words, and where their four vectors go.
    Words { lanes: u32, space: Space },
    /// Takes the places of 32 lines, the frame, and a table of the four tiles' offsets in it.
    Tiles(Source),
    /// Takes an array with the places of each factor's tiles, the frame, a table of the sums' offsets in it, the caches of the two
    /// factors, flags with a bit for each of those that must be filled, and its link.
    Product(Variant),
    /// Takes the frame, a table of sums' offsets in it, and their number.
    Regroup { into_rows: bool },
}

#[derive(Default)]
pub struct Routines(RefCell<IndexSet<Routine>>);

impl Routines {
    pub fn call(&self, w: &Writer, routine: Routine, args: &[Reg]) {
        let (number, _) = self.0.borrow_mut().insert_full(routine);
        w.line(format_args!("call void @routine{number}({})", args.iter().format(", ")));
    }

    /// Writes a `special` case, which may jump to a call of the `general` routine.
    fn or_else(&self, w: &Writer, general: Routine, params: &[Reg], special: impl FnOnce(Label)) {
        let otherwise = w.label();
        special(otherwise);
        w.line(format_args!("ret void"));
        w.start(otherwise);
        self.call(w, general, params);
    }

    /// A routine may call one that no unit does.
    pub fn write(&self, w: &Writer) {
        let pointers @ [a, b, c, d, e] = ["a", "b", "c", "d", "e"].map(|name| Reg::named(Ty::POINTER, name));
        let numbers @ [x, y, _] = ["x", "y", "z"].map(|name| Reg::named(Ty::I64, name));
        for (number, routine) in (0..).map_while(|number| Some((number, self.0.borrow().get_index(number)?.clone()))) {
            let params = match routine {
                Routine::Copy(..) => &[&pointers[..4], &numbers].concat(),
                Routine::Product(_) => &[a, b, c, d, e, x, y][..],
                Routine::Regroup { .. } => &[a, b, x],
                Routine::Tiles(_) => &pointers[..4],
                Routine::Words { .. } => &pointers[..3],
                Routine::Lines { .. } => &pointers[..1],
            };
            w.begin(format_args!(
                "internal void @routine{number}({}) noinline {ATTRIBUTES}",
                params.iter().format(", ")
            ));
            match routine {
                Routine::Copy(copy, coalesced) => {
                    let places = [Places::passed([a, b], copy.spaces[0]), Places::passed([c, d], copy.spaces[1])];
                    match coalesced {
                        Some(it) => self.or_else(w, Routine::Copy(copy, None), params, |otherwise| {
                            copy.by_segments(w, &it, places, numbers, otherwise);
                        }),
                        None => copy.by_lanes(w, places, numbers),
                    }
                }
                Routine::Lines { lanes } => write_lines(w, a, lanes),
                Routine::Words { lanes, space } => write_words(w, Places::listed(a, b, space), c, lanes),
                Routine::Tiles(Source { space, is_transposed }) => {
                    matrix::write_tiles(w, Places::passed([a, b], space), [c, d], is_transposed);
                }
                Routine::Product(variant) => {
                    let general = Variant { pitches: [None; 3], ..variant };
                    let write = || microkernel::write(w, variant, [a, b, c], [d, e], [x, y]);
                    if variant == general {
                        write();
                    } else {
                        self.or_else(w, Routine::Product(general), params, |otherwise| {
                            w.expect(w.icmp(Eq, w.binary(And, x, microkernel::IRREGULAR), 0), otherwise);
                            write();
                        });
                    }
                }
                Routine::Regroup { into_rows } => microkernel::write_regroup(w, [a, b], x, into_rows),
            }
            w.line(format_args!("ret void"));
        }
    }
}
