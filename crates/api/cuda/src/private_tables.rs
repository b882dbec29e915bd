//! The driver's private tables, which Crosswarp does not imitate.
//!
//! Whatever asks for them is code of NVIDIA's that `exec` could not replace. The file that it is in tells why, and what
//! the user can do.

#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::fs::File;
use std::path::{Path, PathBuf};

use crosswarp_api::abi::{Out, Result, enter};
use crosswarp_api::status::{NOT_SUPPORTED, UNKNOWN};
use crosswarp_stand_ins::{FileName, LOADER, StandIn};
use object::{Object, ObjectSection, ObjectSymbol, ReadCache};

/// Libraries that have no stand-in, by the start of their file's name.
const LIBRARIES: &[(&str, &str)] = &[
    ("libcudnn", "cuDNN"),
    ("libcusparse", "cuSPARSE"),
    ("libcusolver", "cuSOLVER"),
    ("libnpp", "NPP"),
    ("libnccl", "NCCL"),
    ("libcutensor", "cuTENSOR"),
    ("libnvjpeg", "nvJPEG"),
    ("libnvinfer", "TensorRT"),
];
/// A function that shows each library, and how to link its shared form.
const SHARED_FORMS: &[(&str, &str)] = &[
    ("cublasCreate_v2", "-lcublas"),
    ("cublasLtCreate", "-lcublasLt"),
    ("cufftCreate", "-lcufft"),
    ("curandCreateGenerator", "-lcurand"),
];
const REGISTER: &str = "__cudaRegisterFatBinary";
/// Of what asks for the tables, only a runtime has the names of its errors.
const RUNTIME_TEXT: &[u8] = b"cudaErrorInsufficientDriver";

const OLD_RELEASE: &str = "is built on CUDA 11 or older, and Crosswarp has releases 12 and 13. Get or make a build \
    for one of those";
const STRIPPED: &str = "has the CUDA runtime linked statically and its symbols stripped, so Crosswarp cannot find the \
    runtime's functions to replace them. Use a copy that is not stripped (no `strip`, no `-s`), link it with \
    `nvcc -cudart shared`, or call the driver API in its place";
const NOT_AUDITED: &str = "runs NVIDIA's own code, as the process was started without the LD_AUDIT that `crosswarp exec` \
    sets. Pass that variable on, or start this process with `crosswarp exec` too";

/// Exports functions that pass their return address on to [`refuse`].
macro_rules! with_caller {
    ($($name:ident)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        extern "C" fn $name() {
            #[cfg(target_arch = "x86_64")]
            naked_asm!("mov rsi, [rsp]", "jmp {}", sym refuse);
            #[cfg(target_arch = "aarch64")]
            naked_asm!("mov x1, x30", "b {}", sym refuse);
        }
    )*};
}

with_caller!(cuGetExportTable cudaGetExportTable);

extern "C" fn refuse(table: Out<usize>, caller: usize) -> Result {
    enter(Err(UNKNOWN), || {
        table.put(0)?;
        // Compilers and profilers ask too, and do without.
        file_at(caller).and_then(|path| explain(&path));
        Err(NOT_SUPPORTED)
    })
}

fn explain(path: &Path) -> Option<()> {
    let data = ReadCache::new(File::open(path).ok()?);
    let file = object::File::parse(&data).ok()?;
    let cause = cause(path.file_name()?.to_str()?, &file)?;
    crosswarp_api::say_once(format_args!("{} {cause}", path.display()));
    // Its kernels are left out, whichever others run.
    match file.section_by_name(".nvFatBinSegment") {
        Some(_) => crosswarp_api::refused_launch(),
        None => crosswarp_api::refused_code(),
    }
    Some(())
}

fn cause<'a>(name: &str, file: &object::File<'a, &'a ReadCache<File>>) -> Option<String> {
    if let Some((_, library)) = LIBRARIES.iter().find(|(start, _)| name.starts_with(start)) {
        return Some(format!(
            "is NVIDIA's {library}, which runs only on NVIDIA's driver and which Crosswarp does not replace. Turn off or \
            leave out the part of the program that calls {library}"
        ));
    }
    if StandIn::releases_of(name).next().is_some() {
        return Some(if StandIn::replacing(name).is_some() { NOT_AUDITED } else { OLD_RELEASE }.to_owned());
    }
    let defines = |name| file.symbols().any(|symbol| symbol.is_definition() && symbol.name() == Ok(name));
    if !defines(REGISTER) {
        let constants = file.section_by_name(".rodata")?.data().ok()?;
        let is_profiler = FileName::parse(name).is_some_and(|name| name.is_of("libcupti"));
        return (!is_profiler && memchr::memmem::find(constants, RUNTIME_TEXT).is_some()).then(|| STRIPPED.to_owned());
    }
    if defines("cudaBindTexture") {
        Some(OLD_RELEASE.to_owned())
    } else if !std::env::var("LD_AUDIT").is_ok_and(|auditors| auditors.contains(LOADER)) {
        Some(NOT_AUDITED.to_owned())
    } else {
        let (_, option) = SHARED_FORMS.iter().find(|(function, _)| defines(function))?;
        Some(format!("has one of NVIDIA's libraries linked statically. Link its shared form, with `{option}`"))
    }
}

/// The file that is mapped at `address`.
fn file_at(address: usize) -> Option<PathBuf> {
    let maps = std::fs::read("/proc/self/maps").ok()?;
    String::from_utf8_lossy(&maps).lines().find_map(|line| {
        let (start, end) = line.split_once(' ')?.0.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        range.contains(&address).then_some(line[line.find('/')?..].into())
    })
}
