//! Shared libraries that have a vendor's name and no code.
//!
//! The loader looks for a library's symbols in those that it needs too, so one that needs ours offers all of ours. A
//! link would not do: programs ask for a symbol version that is the library's own name.

use std::io;
use std::path::Path;

use object::build::elf::{Builder, Dynamic, SectionData, VersionData, VersionDef};
use object::{Endianness, elf};

const MACHINE: elf::Machine = if cfg!(target_arch = "aarch64") { elf::EM_AARCH64 } else { elf::EM_X86_64 };
const PAGE_BYTES: u64 = 64 << 10;
/// Where the sections start: after the file's header and those of its segments.
const HEADER_BYTES: u64 = 256;

pub fn write(path: &Path, name: &str, needed: Option<&Path>) -> io::Result<()> {
    let mut library = Builder::new(Endianness::Little, true);
    (library.header.e_type, library.header.e_machine, library.header.e_phoff) = (elf::ET_DYN, MACHINE, 64);
    (library.load_align, library.hash_bucket_count) = (PAGE_BYTES, 1);
    library.version_base = Some(name.as_bytes().into());
    library
        .versions
        .add(VersionData::Def(VersionDef { flags: elf::VersionFlags(0), names: vec![name.as_bytes().into()] }));

    let text = |tag, text: &[u8]| Dynamic::String { tag, val: text.to_vec().into() };
    let tables = [
        elf::DT_HASH,
        elf::DT_SYMTAB,
        elf::DT_STRTAB,
        elf::DT_STRSZ,
        elf::DT_VERSYM,
        elf::DT_VERDEF,
        elf::DT_VERDEFNUM,
    ];
    let mut dynamic = vec![text(elf::DT_SONAME, name.as_bytes())];
    dynamic.extend(needed.map(|needed| text(elf::DT_NEEDED, needed.as_os_str().as_encoded_bytes())));
    dynamic.extend(tables.map(|tag| Dynamic::Auto { tag }));

    let sections = [
        (".hash", elf::SHT_HASH, SectionData::Hash),
        (".dynsym", elf::SHT_DYNSYM, SectionData::DynamicSymbol),
        (".dynstr", elf::SHT_STRTAB, SectionData::DynamicString),
        (".gnu.version", elf::SHT_GNU_VERSYM, SectionData::GnuVersym),
        (".gnu.version_d", elf::SHT_GNU_VERDEF, SectionData::GnuVerdef),
        (".dynamic", elf::SHT_DYNAMIC, SectionData::Dynamic(dynamic)),
    ];
    let ids = sections.map(|(name, kind, data)| {
        let section = library.sections.add();
        (section.name, section.sh_type, section.data) = (name.into(), kind, data);
        (section.sh_flags, section.sh_addralign) = (elf::SHF_ALLOC, 8);
        section.id()
    });
    let names = library.sections.add();
    (names.name, names.sh_type, names.data) = (".shstrtab".into(), elf::SHT_STRTAB, SectionData::SectionString);
    library.set_section_sizes();

    let load = library.segments.add();
    (load.p_type, load.p_flags, load.p_align) = (elf::PT_LOAD, elf::PF_R | elf::PF_W, PAGE_BYTES);
    (load.p_filesz, load.p_memsz) = (HEADER_BYTES, HEADER_BYTES);
    ids.iter().for_each(|&id| load.append_section(library.sections.get_mut(id)));
    let [.., dynamic] = ids;
    let segment = library.segments.add();
    (segment.p_type, segment.p_flags, segment.p_align) = (elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, 8);
    segment.append_section_range(library.sections.get(dynamic));
    // Without this the loader takes it to need an executable stack.
    let stack = library.segments.add();
    (stack.p_type, stack.p_flags) = (elf::PT_GNU_STACK, elf::PF_R | elf::PF_W);

    let mut bytes = Vec::new();
    library.write(&mut bytes).map_err(io::Error::other)?;
    std::fs::write(path, bytes)
}
