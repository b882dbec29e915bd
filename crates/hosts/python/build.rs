//! Shows maturin the libraries of `crosswarp exec`, so that it puts them in the package.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    for name in ["libcrosswarp_cuda.so", "libcrosswarp_loader.so", "libcrosswarp_opencl.so"] {
        // They are links, since Cargo builds the libraries after this has run.
        let link = out.join(name);
        _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(PathBuf::from("../../../deps").join(name), link)?;
    }
    Ok(())
}
