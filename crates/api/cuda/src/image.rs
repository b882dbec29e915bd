//! Finding the PTX in what programs load: text, fat binaries, cubins, object files and archives.

use std::io::Read;

use crosswarp::Source;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use crosswarp_api::abi::{Error, In, Result};
use crosswarp_api::model::Model;
use crosswarp_api::status::{INVALID_IMAGE, NO_BINARY_FOR_GPU};

const ELF: &[u8] = b"\x7fELF";
const ARCHIVE: &[u8] = b"!<arch>\n";
const FAT_BINARY: &[u8] = &0xba55_ed50_u32.to_le_bytes();
/// What nvcc and clang register with the runtime: it points to a fat binary.
const WRAPPER: &[u8] = &0x4662_43b1_u32.to_le_bytes();
/// What our linker gives as a cubin. The names and texts of its inputs follow, as JSON.
const LINKED: &[u8] = b"Crosswarp linked PTX\n";

const PTX_ENTRY: u64 = 1;
const CUBIN_ENTRY: u64 = 2;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
/// As in `sm_90a` and `sm_100f`.
const ONE_ARCHITECTURE: u64 = 0x10_0000;
const ONE_FAMILY: u64 = 0x20_0000;

const NO_PTX: &str = "the program loads machine code for a GPU (a cubin) with no PTX in it, and Crosswarp runs only PTX. \
    Build it afresh under `crosswarp exec`, or with `-lineinfo`, or to PTX (`nvcc -ptx`, `-arch=compute_80`)";

/// One file of PTX: a name for messages, and the text.
pub type Ptx = (String, String);

/// The PTX of an image whose size only its contents tell.
pub fn at(image: In<u8>, name: &str) -> Result<Vec<Ptx>> {
    // No magic number has a NUL, so this stops within the shortest text.
    let starts_with = |magic: &[u8]| magic.iter().enumerate().all(|(index, &byte)| image.at(index).get() == Ok(byte));
    if starts_with(WRAPPER) {
        return in_wrapper(image.cast().get()?, name);
    }
    let size = if starts_with(FAT_BINARY) {
        fat_binary_size(image.bytes(16)?)?
    } else if starts_with(ELF) {
        elf_size(image.bytes(64)?)?
    } else {
        image.text().bytes()?.len()
    };
    within(image.bytes(size)?, name)
}

pub fn within(image: &[u8], name: &str) -> Result<Vec<Ptx>> {
    if image.starts_with(FAT_BINARY) {
        in_fat_binary(image, name)
    } else if image.starts_with(ELF) {
        in_elf(image, name)
    } else if image.starts_with(ARCHIVE) {
        in_archive(image)
    } else if let Some(json) = image.strip_prefix(LINKED) {
        serde_json::from_slice(json.strip_suffix(b"\0").unwrap_or(json)).or(Err(INVALID_IMAGE))
    } else {
        Ok(vec![text(name, image)])
    }
}

/// An image that holds `files`. A program may store it, and load it in a later run.
pub fn linked(files: &[Ptx]) -> Vec<u8> {
    [
        LINKED,
        serde_json::Value::from_iter(files.iter().map(|(name, text)| [name.as_str(), text])).to_string().as_bytes(),
        b"\0",
    ]
    .concat()
}

fn text(name: &str, bytes: &[u8]) -> Ptx {
    (name.to_owned(), String::from_utf8_lossy(bytes).into_owned())
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    fat_binary: In<u8>,
    /// In version 2, the fat binaries from which it was linked, and then null.
    parts: In<In<u8>>,
}

fn in_wrapper(wrapper: Wrapper, name: &str) -> Result<Vec<Ptx>> {
    if wrapper.version != 2 {
        return at(wrapper.fat_binary, name);
    }
    let parts = (0..).map_while(|index| wrapper.parts.at(index).get().ok().filter(|part| !part.is_null()));
    let mut files = parts.map(|part| at(part, name)).collect::<Result<Vec<_>>>()?.concat();
    // One may be NVIDIA's device runtime, which launches kernels by private calls. Crosswarp supplies its own.
    files.retain(|(_, text)| !text.contains("__cuda_syscall_cnp"));
    Ok(files)
}

/// The little-endian number in `size` bytes at `offset`.
fn field(bytes: &[u8], offset: usize, size: usize) -> Result<u64> {
    let bytes = bytes.get(offset..offset + size).ok_or(INVALID_IMAGE)?;
    Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn limited(size: u64) -> Result<usize> {
    let most = Source::MAX_BYTES;
    let too_large = || INVALID_IMAGE.because(format_args!("a module's image may have {} MiB at most", most >> 20));
    if size <= most { Ok(size as usize) } else { Err(too_large()) }
}

fn fat_binary_size(header: &[u8]) -> Result<usize> {
    limited(field(header, 6, 2)?.saturating_add(field(header, 8, 8)?))
}

/// In a cubin the tables of sections and of segments come last.
fn elf_size(header: &[u8]) -> Result<usize> {
    let end = |start, entry| {
        Ok(field(header, start, 8)?.saturating_add(field(header, entry, 2)? * field(header, entry + 2, 2)?))
    };
    limited(end(32, 54)?.max(end(40, 58)?))
}

/// One architecture's code in a fat binary. NVIDIA documents no layout; this is what its tools write.
struct Entry<'a> {
    header: &'a [u8],
    payload: &'a [u8],
}

impl Entry<'_> {
    fn contents(&self) -> Result<Vec<u8>> {
        let flags = field(self.header, 40, 8)?;
        if flags & (LZ4 | ZSTD) == 0 {
            return Ok(self.payload.to_vec());
        }
        let packed = self.payload.get(..field(self.header, 16, 4)? as usize).ok_or(INVALID_IMAGE)?;
        let mut contents = vec![0; limited(field(self.header, 56, 8)?)?];
        if flags & LZ4 != 0 {
            lz4_flex::block::decompress_into(packed, &mut contents).or(Err(INVALID_IMAGE))?;
        } else {
            let mut decoder = ruzstd::decoding::StreamingDecoder::new(packed).or(Err(INVALID_IMAGE))?;
            decoder.read_exact(&mut contents).or(Err(INVALID_IMAGE))?;
        }
        Ok(contents)
    }
}

/// Takes what a GPU would: the code for the latest architecture that the device claims to be, or else for the earliest
/// after that. Code with an architecture's own features comes first, and nothing else can stand in for it.
fn in_fat_binary(image: &[u8], name: &str) -> Result<Vec<Ptx>> {
    let own = u64::from(Model::claimed().architecture);
    let mut rest = image.get(field(image, 6, 2)? as usize..fat_binary_size(image)?).ok_or(INVALID_IMAGE)?;
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let (header, after) = rest.split_at_checked(field(rest, 4, 4)? as usize).ok_or(INVALID_IMAGE)?;
        let (payload, after) = after.split_at_checked(field(header, 8, 8)? as usize).ok_or(INVALID_IMAGE)?;
        let (kind, architecture, flags) = (field(header, 0, 2)?, field(header, 28, 4)?, field(header, 40, 8)?);
        let generality = [ONE_ARCHITECTURE, ONE_FAMILY].iter().position(|flag| flags & flag != 0).unwrap_or(2);
        // What is specific to an earlier architecture does not run on this one.
        let is_foreign = architecture > own || (architecture < own && flags & ONE_ARCHITECTURE != 0);
        if matches!(kind, PTX_ENTRY | CUBIN_ENTRY) {
            entries.push(((is_foreign, architecture.abs_diff(own), generality, kind), Entry { header, payload }));
        }
        rest = after;
    }
    NO_BINARY_FOR_GPU.unless(!entries.is_empty())?;
    entries.sort_by_key(|&(rank, _)| rank);
    for ((is_foreign, _, generality, kind), entry) in entries {
        let contents = entry.contents()?;
        let files = if kind == CUBIN_ENTRY { in_cubin(&elf(&contents)?, name)? } else { vec![text(name, &contents)] };
        if !files.is_empty() {
            return Ok(files);
        }
        if generality < 2 && !is_foreign {
            break;
        }
    }
    Err(no_ptx())
}

fn no_ptx() -> Error {
    crosswarp_api::refused_code();
    NO_BINARY_FOR_GPU.because(NO_PTX)
}

fn elf(image: &[u8]) -> Result<object::File<'_>> {
    object::File::parse(image).or(Err(INVALID_IMAGE))
}

/// The host's object file holds a fat binary.
fn in_elf(image: &[u8], name: &str) -> Result<Vec<Ptx>> {
    let file = elf(image)?;
    match ["__nv_relfatbin", ".nv_fatbin"].into_iter().find_map(|section| file.section_by_name(section)) {
        Some(section) => in_fat_binary(section.data().or(Err(INVALID_IMAGE))?, name),
        None => Some(in_cubin(&file, name)?).filter(|files| !files.is_empty()).ok_or_else(no_ptx),
    }
}

/// A cubin with line information keeps the PTX of each of its inputs for debuggers, with a NUL for each line's end.
fn in_cubin(file: &object::File<'_>, name: &str) -> Result<Vec<Ptx>> {
    let mut files = Vec::<Ptx>::new();
    for section in file.sections().filter(|it| it.name().is_ok_and(|name| name.starts_with(".nv_debug_ptx_txt"))) {
        let (_, lines) = text(name, section.data().or(Err(INVALID_IMAGE))?);
        for line in lines.split('\0') {
            if files.is_empty()
                || (line.starts_with(".version") && files.last().is_some_and(|it| it.1.contains(".version")))
            {
                files.push((name.to_owned(), String::new()));
            }
            files.last_mut().into_iter().for_each(|(_, text)| text.extend([line, "\n"]));
        }
    }
    Ok(files)
}

fn in_archive(image: &[u8]) -> Result<Vec<Ptx>> {
    let mut files = Vec::new();
    for member in ArchiveFile::parse(image).or(Err(INVALID_IMAGE))?.members() {
        let member = member.or(Err(INVALID_IMAGE))?;
        files.extend(in_elf(member.data(image).or(Err(INVALID_IMAGE))?, &String::from_utf8_lossy(member.name()))?);
    }
    Ok(files)
}
