//! Having NVIDIA's compiler libraries keep PTX.
//!
//! A cubin that is built with `-lineinfo` holds its PTX for debuggers. So the entries of NVRTC and nvJitLink that take
//! options are wrapped, by changing their addresses in the library's table of dynamic symbols. That reaches every way of
//! binding them, and leaves their code alone.

use std::ffi::{CStr, c_char, c_void};
use std::io;
use std::mem::offset_of;
use std::path::Path;

use crosswarp_stand_ins::{FileName, LINE_INFORMATION, asks_for_debugging, code};
use memmap2::MmapMut;
use object::NativeEndian;
use object::elf::{self, Sym64};
use object::read::elf::Sym;

use crate::image::Image;

/// Both `nvrtcCompileProgram` and `nvJitLinkCreate`.
type TakesOptions = unsafe extern "C" fn(*mut c_void, i32, *const *const c_char) -> i32;

/// The bit of a symbol's version that hides it from `dlsym`, and not from the libraries that are linked to it.
const HIDDEN_VERSION: u16 = 0x8000;

pub fn keep_ptx(path: &Path, image: &Image<'_>) -> io::Result<()> {
    let name = path.file_name().and_then(|name| FileName::parse(name.to_str()?));
    if !name.is_some_and(|name| ["libnvrtc", "libnvrtc.alt", "libnvJitLink"].iter().any(|stem| name.is_of(stem))) {
        return Ok(());
    }
    let Some(table) = image.file.section_address(elf::SHT_DYNSYM) else { return Ok(()) };
    let (symbols, mut patches) = (image.file.symbols(elf::SHT_DYNSYM), Vec::new());
    for (index, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| !symbol.is_undefined(NativeEndian)) {
        let name = symbols.symbol_name(NativeEndian, symbol).unwrap_or_default();
        if matches!(name, b"nvrtcCompileProgram" | b"nvJitLinkCreate") || name.starts_with(b"__nvJitLinkCreate_") {
            let wrapper = wrap(symbol.st_value(NativeEndian).wrapping_add(image.bias))?;
            let field = index * size_of::<Sym64<NativeEndian>>() + offset_of!(Sym64<NativeEndian>, st_value);
            patches.push((table + field as u64, wrapper.wrapping_sub(image.bias).to_ne_bytes().to_vec()));
        } else if name == b"nvJitLinkVersion" {
            // Numba and cuda.core then give their PTX to the driver's linker, which is quicker and keeps its lines.
            let versions = image.file.section_address(elf::SHT_GNU_VERSYM).zip(image.file.symbol_versions().get(index));
            patches.extend(versions.map(|(table, version)| {
                let hidden = version.0.get(NativeEndian).0 | HIDDEN_VERSION;
                (table + 2 * index as u64, hidden.to_ne_bytes().to_vec())
            }));
        }
    }
    image.apply(&patches)
}

/// The address of new code that calls `function` through [`with_line_information`].
fn wrap(function: u64) -> io::Result<u64> {
    let code = code::jump_with_argument(with_line_information as *const () as u64, function);
    let mut page = MmapMut::map_anon(code.len())?;
    page.copy_from_slice(&code);
    Ok(Box::leak(Box::new(page.make_exec()?)).as_ptr() as u64)
}

unsafe extern "C" fn with_line_information(
    object: *mut c_void,
    count: i32,
    options: *const *const c_char,
    function: TakesOptions,
) -> i32 {
    // SAFETY: the caller gives so many C strings. What is plainly invalid is passed on for the library to refuse.
    unsafe {
        let given =
            if count > 0 && !options.is_null() { std::slice::from_raw_parts(options, count as usize) } else { &[] };
        let texts = || given.iter().filter(|it| !it.is_null()).map(|&it| CStr::from_ptr(it).to_string_lossy());
        let wants_cubin = texts().any(|option| option.starts_with("sm_") || option.contains("=sm_"));
        let has_lines =
            texts().any(|it| matches!(&*it, "-lineinfo" | "--generate-line-info") || asks_for_debugging(it.as_bytes()));
        if !wants_cubin || has_lines {
            return function(object, count, options);
        }
        let all = [given, &[LINE_INFORMATION.as_ptr()]].concat();
        function(object, count + 1, all.as_ptr())
    }
}
