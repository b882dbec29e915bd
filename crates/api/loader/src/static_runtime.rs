//! Serving a CUDA runtime that is linked statically, as nvcc does by default.
//!
//! Each of its public functions is found by name in the object's symbol table, and starts anew with a jump to the
//! stand-in's function of that name. Nothing is read of NVIDIA's code. A runtime that is left alone, being stripped or
//! of release 11, goes on to ask the driver for its private tables, and the driver tells the user what is wrong.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::io;
use std::sync::LazyLock;

use crosswarp_stand_ins::{RUNTIME_12, RUNTIME_13, Slot, StandIn, code};
use object::NativeEndian;
use object::elf;
use object::read::elf::Sym;

use crate::image::{self, Elf, Image, Patch, Symbols};
use crate::{FOLDER, bind, search};

/// Compilers align functions to this, so a short one has padding after it.
const FUNCTION_ALIGNMENT: u64 = 16;

struct Function {
    address: u64,
    size: u64,
}

/// By the function's name.
type Slots = BTreeMap<&'static [u8], &'static Slot>;

static SLOTS_12: LazyLock<Option<Slots>> = LazyLock::new(|| slots(&RUNTIME_12));
static SLOTS_13: LazyLock<Option<Slots>> = LazyLock::new(|| slots(&RUNTIME_13));

pub fn redirect(image: &Image<'_>) -> io::Result<()> {
    let symbols = image.file.symbols(elf::SHT_SYMTAB);
    let functions = hidden_functions(&symbols);
    // The runtime's functions share one section, so a linker keeps all of them or none.
    let has = |name: &str| functions.contains_key(name.as_bytes());
    if !has("__cudaRegisterFatBinary") || has("cudaBindTexture") {
        return Ok(());
    }
    let slots = if has("cudaGetDeviceProperties_v2") { &*SLOTS_12 } else { &*SLOTS_13 };
    let slots = slots.as_ref().ok_or_else(|| io::Error::other(format!("{} has been emptied", FOLDER.display())))?;
    // A name that the stand-in lacks may be the program's own. Aliases get one jump between them.
    let known = functions.iter().filter_map(|(name, it)| Some((it.address, (room(it, &symbols), *slots.get(name)?))));
    image.apply(&jumps(&known.collect())?)
}

/// Those that start as the runtime's do. A library that exports such names is no static runtime: it is ours, or a
/// tool that passes the calls on.
fn hidden_functions<'a>(symbols: &Symbols<'a>) -> BTreeMap<&'a [u8], Function> {
    let functions = symbols.iter().filter(|symbol| {
        let is_hidden = symbol.st_bind() == elf::STB_LOCAL || symbol.st_visibility() == elf::STV_HIDDEN;
        is_hidden && symbol.st_type() == elf::STT_FUNC && !symbol.is_undefined(NativeEndian)
    });
    let named = functions.filter_map(|symbol| {
        let name = symbols.symbol_name(NativeEndian, symbol).ok()?;
        let function = Function { address: symbol.st_value(NativeEndian), size: symbol.st_size(NativeEndian) };
        name.strip_prefix(b"__").unwrap_or(name).starts_with(b"cuda").then_some((name, function))
    });
    named.collect()
}

/// The bytes that can be overwritten: the function, and the padding after a short one.
fn room(function: &Function, symbols: &Symbols<'_>) -> u64 {
    if function.size >= FUNCTION_ALIGNMENT {
        return function.size;
    }
    let later = symbols.iter().filter_map(|symbol| symbol.st_value(NativeEndian).checked_sub(function.address));
    let aligned = (function.address + function.size).next_multiple_of(FUNCTION_ALIGNMENT) - function.address;
    later.filter(|&distance| distance > 0).fold(aligned, u64::min)
}

/// A function with no room for its jump gets a near one, to a copy in the body of a long function.
fn jumps(functions: &BTreeMap<u64, (u64, &Slot)>) -> io::Result<Vec<Patch>> {
    let jump_bytes = code::jump_through_slot(0).len() as u64;
    let mut spare = functions.iter().filter(|(_, (room, _))| *room >= 2 * jump_bytes).map(|(at, _)| at + jump_bytes);
    let mut patches = Vec::new();
    for (&address, &(room, slot)) in functions {
        let jump = code::jump_through_slot((&raw const *slot).expose_provenance() as u64);
        if room >= jump_bytes {
            patches.push((address, jump));
            continue;
        }
        let detour = spare.next().map(|spare| (spare, code::near_jump(spare.wrapping_sub(address) as i32)));
        let detour = detour.filter(|(_, near)| near.len() as u64 <= room);
        let (spare, near) = detour.ok_or_else(|| io::Error::other("one is too short; link with `-cudart shared`"))?;
        patches.extend([(address, near), (spare, jump)]);
    }
    Ok(patches)
}

fn slots(stand_in: &StandIn) -> Option<Slots> {
    let contents = image::map(&FOLDER.join(stand_in.soname))?;
    let symbols = Elf::parse(&contents)?.symbols(elf::SHT_DYNSYM);
    let slots = symbols.iter().filter(|symbol| !symbol.is_undefined(NativeEndian)).map(|symbol| {
        let name = &*Box::leak(CString::new(symbols.symbol_name(NativeEndian, symbol).ok()?).ok()?.into_boxed_c_str());
        Some((name.to_bytes(), bind::slot(search::path_of(stand_in), name)))
    });
    slots.collect()
}
