//! NVIDIA's C interfaces, on the `cpu` device. `crosswarp exec` offers this one library under each of their names.
//!
//! `abi` turns C's pointers and handles into safe types. `driver` is `libcuda`, and the other three are built on it.

#![allow(non_snake_case, reason = "the names are NVIDIA's")]
#![allow(clippy::too_many_arguments, reason = "so are the signatures")]

mod abi;
mod driver;
mod fft;
mod library;
mod random;
mod runtime;
