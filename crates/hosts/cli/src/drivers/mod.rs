//! Making a program find Crosswarp's libraries where it looks for the vendors'. See `docs/internals/exec.md`.

mod folder;
mod stand_in;

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crosswarp::{Device, Error, ErrorKind, NVIDIA_DRIVER_VARIABLE, Result};
use crosswarp_stand_ins::{LOADER, NVCC_FLAGS, STATIC_PROGRAM, flags_that_keep_ptx};
use object::{Object, ReadCache};

use self::folder::Folder;

/// Names the folder that holds the libraries, where that is not the command's own.
pub const LIBRARIES_VARIABLE: &str = "CROSSWARP_LIBRARIES";

const NAMES: [&str; 3] = ["libcrosswarp_cuda.so", "libcrosswarp_opencl.so", LOADER];

static CARRIED: OnceLock<[&[u8]; 3]> = OnceLock::new();

/// Gives the contents of the libraries for CUDA, for OpenCL and the loader, for a command that is installed alone.
pub fn carry(libraries: [&'static [u8]; 3]) {
    CARRIED.get_or_init(|| libraries);
}

/// Where Crosswarp's own libraries are.
enum Origin {
    Files([PathBuf; 3]),
    /// Within this program.
    Carried(PathBuf, [&'static [u8]; 3]),
}

impl Origin {
    /// Cargo leaves the libraries that a command depends on in `deps`, and only sometimes beside it too.
    fn find() -> Result<Self> {
        let failure = |error| Error::io("find", Path::new(NAMES[0]), &error);
        let (named, command) = (env::var_os(LIBRARIES_VARIABLE), env::current_exe().map_err(failure)?);
        let folder = named.as_ref().map_or(Ok(command.with_file_name("")), std::path::absolute).map_err(failure)?;
        let locate = |name| [folder.join("deps").join(name), folder.join(name)].into_iter().find(|path| path.is_file());
        match (NAMES.map(locate), CARRIED.get().filter(|_| named.is_none())) {
            ([Some(cuda), Some(opencl), Some(loader)], _) => Ok(Self::Files([cuda, opencl, loader])),
            (_, Some(&contents)) => Ok(Self::Carried(command, contents)),
            _ => Err(Error::plain(
                ErrorKind::Unavailable,
                format!("{} does not hold all of {}", folder.display(), NAMES.join(", ")),
            )),
        }
    }

    /// A file that tells this installation from others, and changes when it does.
    fn mark(&self) -> &Path {
        match self {
            Self::Files([path, ..]) | Self::Carried(path, _) => path,
        }
    }
}

/// Has `command` use the stand-ins. They are written to `scratch` if no lasting folder can hold them.
pub fn offer(scratch: &Path, command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program());
    if is_static_cuda_program(program) == Some(true) {
        return Err(Error::plain(ErrorKind::Unavailable, format!("{} {STATIC_PROGRAM}", program.display())));
    }
    let folder = Folder::prepare(&Origin::find()?, scratch)?;

    // Of nested commands, the innermost serves the program.
    let auditors = list("LD_AUDIT").into_iter().filter(|path| !path.ends_with(LOADER));
    set_list(command, "LD_AUDIT", auditors.chain([folder.libraries().join(LOADER)]));
    let without_ours = |variable| list(variable).into_iter().filter(|path| !folder.contains(path));
    let searched = [folder.libraries()].into_iter().chain(without_ours("LD_LIBRARY_PATH"));
    set_list(command, "LD_LIBRARY_PATH", searched.chain([folder.unversioned()]));
    set_list(command, "LIBRARY_PATH", without_ours("LIBRARY_PATH").chain([folder.libraries()]));
    let usual = env::var_os("PATH").is_none().then(|| ["/usr/bin", "/bin"].map(PathBuf::from)).into_iter().flatten();
    set_list(command, "PATH", [folder.programs()].into_iter().chain(without_ours("PATH")).chain(usual));
    command.env(NVCC_FLAGS, flags_that_keep_ptx(&env::var_os(NVCC_FLAGS).unwrap_or_default(), "".as_ref()));

    // The program is not in the environment in which this command found clang.
    command.envs(crosswarp::clang_path().map(|path| ("CROSSWARP_CLANG", path)));

    // The loaders of Khronos and of ocl-icd both read every `.icd` file in this folder, and then no other.
    command.env("OCL_ICD_VENDORS", folder.vendors().join("")).env_remove("OCL_ICD_FILENAMES");
    Ok(())
}

/// Gives `command` the real driver under a name that no stand-in replaces.
pub fn keep_nvidia_driver(scratch: &Path, command: &mut Command) -> Result<()> {
    if list("LD_AUDIT").iter().any(|path| path.ends_with(LOADER)) {
        return Err(Error::plain(ErrorKind::Unavailable, "the `exec` around this one hides NVIDIA's driver"));
    }
    let (_device, maps, link) = (Device::open("cuda")?, Path::new("/proc/self/maps"), scratch.join("nvidia-driver"));
    let maps = std::fs::read_to_string(maps).map_err(|error| Error::io("read", maps, &error))?;
    let mut loaded = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    let driver = loaded.find(|path| path.contains("/libcuda.so"));
    let driver =
        driver.ok_or_else(|| Error::plain(ErrorKind::Unavailable, "cannot find the file of NVIDIA's driver"))?;
    std::os::unix::fs::symlink(driver, &link).map_err(|error| Error::io("create", &link, &error))?;
    command.env(NVIDIA_DRIVER_VARIABLE, link);
    Ok(())
}

/// The loader would say so too, but such a program mostly crashes as it opens the driver.
fn is_static_cuda_program(program: &Path) -> Option<bool> {
    let folders = if program.components().count() > 1 { vec![PathBuf::new()] } else { list("PATH") };
    let path = folders.iter().map(|folder| folder.join(program)).find(|path| path.is_file())?;
    let data = ReadCache::new(File::open(path).ok()?);
    let file = object::File::parse(&data).ok()?;
    Some(file.section_by_name(".interp").is_none() && file.section_by_name(".nvFatBinSegment").is_some())
}

fn list(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).filter(|list| !list.is_empty()).iter().flat_map(env::split_paths).collect()
}

fn set_list(command: &mut Command, variable: &str, paths: impl Iterator<Item = PathBuf>) {
    command.env(variable, paths.map(OsString::from).collect::<Vec<_>>().join(":".as_ref()));
}
