//! Adds up squares with a kernel that NVRTC compiles, on two streams, and prints the sum.

#![allow(unsafe_code, clippy::print_stdout)]

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

const KERNEL: &str = r#"
extern "C" __global__ void add_squares(const unsigned *values, unsigned long long *sum, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long square = i < count ? 1ull * values[i] * values[i] : 0;
    for (int step = 16; step; step /= 2) square += __shfl_down_sync(~0u, square, step);
    if (threadIdx.x % 32 == 0) atomicAdd(sum, square);
}"#;
const COUNT: u32 = 100_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = CudaContext::new(0)?;
    let kernel = context.load_module(cudarc::nvrtc::compile_ptx(KERNEL)?)?.load_function("add_squares")?;
    let (copying, computing) = (context.default_stream(), context.new_stream()?);
    let values = copying.clone_htod(&(1..=COUNT).collect::<Vec<_>>())?;
    let mut sum = computing.alloc_zeros::<u64>(1)?;
    let mut launch = computing.launch_builder(&kernel);
    launch.arg(&values).arg(&mut sum).arg(&COUNT);
    // SAFETY: these are the kernel's parameters, and it stays within them.
    unsafe { launch.launch(LaunchConfig::for_num_elems(COUNT)) }?;
    println!("{}", copying.clone_dtoh(&sum)?[0]);
    Ok(())
}
