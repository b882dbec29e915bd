//! NVIDIA's math libraries, as work in the streams of `crosswarp_api`. `crosswarp-cuda` exports them with the driver.

#![allow(non_snake_case, reason = "the names are NVIDIA's")]
#![allow(clippy::too_many_arguments, reason = "so are the signatures")]

mod blas;
mod fft;
mod library;
mod random;
