//! Comparing a printer's output with text that is checked in.

use std::fs;
use std::path::Path;

use crosswarp_ir::{Module, parse_as_source};

/// Compares what `print` makes of each module in this crate's `snapshots` folder with the file of the same name, and
/// this `extension`, in `folder`. With `CROSSWARP_BLESS` set, a file that differs is rewritten, and is still reported.
pub fn check_snapshots(folder: &Path, extension: &str, print: impl Fn(&Module) -> String) -> Result<(), String> {
    check_snapshots_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots"), folder, extension, print)
}

/// The same for the `.cwir` files in `inputs`.
pub fn check_snapshots_of(
    inputs: &Path,
    folder: &Path,
    extension: &str,
    print: impl Fn(&Module) -> String,
) -> Result<(), String> {
    let mut failures = Vec::new();
    for entry in inputs.read_dir().map_err(|why| why.to_string())? {
        let entry = entry.map_err(|why| why.to_string())?;
        if entry.path().extension().is_none_or(|extension| extension != "cwir") {
            continue;
        }
        let text = fs::read_to_string(entry.path()).map_err(|why| why.to_string())?;
        let module = parse_as_source(&entry.file_name().to_string_lossy(), &text).map_err(|why| why.to_string())?;
        let (got, path) = (print(&module), folder.join(entry.file_name()).with_extension(extension));
        if fs::read_to_string(&path).ok().as_ref() != Some(&got) {
            if std::env::var_os("CROSSWARP_BLESS").is_some() {
                fs::write(&path, &got).map_err(|why| why.to_string())?;
            }
            failures.push(format!("{} now gives\n{got}", path.display()));
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
}
