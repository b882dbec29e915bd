//! Making a program find Crosswarp's libraries where it looks for the vendors'.

mod stand_in;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crosswarp::{Error, ErrorKind, Result};

/// Names the folder that holds the libraries, where that is not the command's own.
pub const LIBRARIES_VARIABLE: &str = "CROSSWARP_LIBRARIES";

const CUDA: &str = "libcrosswarp_cuda.so";
const OPENCL: &str = "libcrosswarp_opencl.so";

/// The libraries that ours replaces. Each is also offered under its name without the version.
const REPLACED: &[&str] =
    &["libcuda.so.1", "libcudart.so.12", "libcudart.so.13", "libcufft.so.11", "libcufft.so.12", "libcurand.so.10"];
/// NVIDIA's linker turns PTX into machine code. Where it is empty, programs hand their PTX to the driver's instead.
/// They load it by its path, so only a copy that is there first takes its place.
const EMPTIED: &[&str] = &["libnvJitLink.so.12", "libnvJitLink.so.13"];

/// Fills `folder` with stand-ins, and has `command` use them.
pub fn offer(folder: &Path, command: &mut Command) -> Result<()> {
    // The loader splits its lists at these, and knows no escape.
    if folder.to_string_lossy().contains([' ', ':', ';']) {
        return Err(Error::invalid(format!(
            "the loader cannot search {}; set TMPDIR to a plainer path",
            folder.display()
        )));
    }
    let write = |name: &str, target: Option<&Path>| {
        let path = folder.join(name);
        stand_in::write(&path, name, target).map_err(|error| Error::io("write", &path, &error))
    };
    let cuda = locate(CUDA)?;
    for name in REPLACED {
        write(name, Some(&cuda))?;
        write(name.rsplit_once('.').map_or(name, |(unversioned, _)| unversioned), Some(&cuda))?;
    }
    EMPTIED.iter().try_for_each(|name| write(name, None))?;
    prepend(command, "LD_LIBRARY_PATH", [folder.to_owned()]);
    prepend(command, "LD_PRELOAD", EMPTIED.iter().map(|name| folder.join(name)));

    // The loaders of Khronos and of ocl-icd both read every `.icd` file in this folder, and then no other.
    let (icd, opencl) = (folder.join("crosswarp.icd"), locate(OPENCL)?);
    std::fs::write(&icd, opencl.as_os_str().as_encoded_bytes()).map_err(|error| Error::io("write", &icd, &error))?;
    command.env("OCL_ICD_VENDORS", folder.join("")).env_remove("OCL_ICD_FILENAMES");
    Ok(())
}

fn prepend(command: &mut Command, variable: &str, paths: impl IntoIterator<Item = PathBuf>) {
    let old = env::var_os(variable).filter(|old| !old.is_empty());
    let all: Vec<OsString> = paths.into_iter().map(OsString::from).chain(old).collect();
    command.env(variable, all.join(":".as_ref()));
}

/// Cargo leaves the libraries that a command depends on in `deps`, and only sometimes beside it too.
fn locate(name: &str) -> Result<PathBuf> {
    let folder = match env::var_os(LIBRARIES_VARIABLE) {
        Some(folder) => std::path::absolute(folder),
        None => env::current_exe().map(|command| command.with_file_name("")),
    };
    let folder = folder.map_err(|error| Error::io("find", Path::new(name), &error))?;
    [folder.join("deps").join(name), folder.join(name)].into_iter().find(|path| path.is_file()).ok_or_else(|| {
        let advice = "`cargo install` leaves it out: run `cargo run --release -- exec` in a checkout, or use the wheel";
        Error::plain(ErrorKind::Unavailable, format!("{name} is not in {}", folder.display()))
            .with_notes([advice.to_owned()])
    })
}
