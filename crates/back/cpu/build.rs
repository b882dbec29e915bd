//! Digests the compiler's own source, so that the cache never serves the code of another compiler.

use std::hash::{DefaultHasher, Hash, Hasher};

use walkdir::WalkDir;

/// The crates that decide what code a module becomes.
const CRATES: [&str; 6] = [".", "../lanes", "../../analysis", "../../ir", "../../libllvm", "../../passes"];

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in CRATES.map(|name| format!("{name}/src")) {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                std::fs::read(entry.path())?.hash(&mut hasher);
            }
        }
    }
    println!("cargo::rustc-env=COMPILER_DIGEST={:016x}", hasher.finish());
    Ok(())
}
