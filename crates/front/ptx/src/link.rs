//! Reading several texts into one module, in which each may use what the others make visible.

use std::collections::hash_map::Entry;
use std::ops::Range;

use crosswarp_ir::{Diagnostic, Module};
use crosswarp_math::Library;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::lower::{Declared, Symbols, variable_size};
use crate::notes;
use crate::syntax::{self, Linkage, Unit};

/// Reads `files`, each a name for messages and a text, as one module.
///
/// A `.visible` definition wins over `.common` and `.weak` ones; of those, the largest variable or the first function.
pub fn link(files: &[(&str, &str)]) -> Result<Module, Diagnostic> {
    // Editors add the byte order mark, and NVRTC's output ends as a C string.
    let is_padding = |c: char| c == '\0' || c.is_whitespace();
    let trimmed =
        files.iter().map(|&(name, text)| (name, text.trim_start_matches('\u{feff}').trim_end_matches(is_padding)));
    let files: Vec<(&str, &str)> = trimmed.collect();
    let mut module = read_all(&files).map_err(|(index, error)| error.diagnose(files[index].0, files[index].1))?;
    if let [(name, text)] = files[..] {
        notes::apply(&mut module, name, text)?;
    }
    Ok(module)
}

/// An error comes with the index of its file.
fn read_all(files: &[(&str, &str)]) -> Result<Module, (usize, Error)> {
    let parsed = files.iter().enumerate().map(|(index, file)| syntax::parse_module(file.1).map_err(|it| (index, it)));
    let mut units = parsed.collect::<Result<Vec<_>, _>>()?;
    if units.len() > 1 {
        units.iter_mut().filter(|unit| is_device_runtime(unit)).for_each(|unit| *unit = Unit::default());
    }
    let owners = choose_owners(&units, files)?;
    for (index, unit) in units.iter_mut().enumerate() {
        demote_losers(unit, |name| owners.get(name).is_some_and(|owner| owner.file != index));
    }

    let (mut module, mut math) = (Module::default(), Library::default());
    let declared = units.iter().zip(files).enumerate().map(|(index, (unit, &(name, text)))| {
        Declared::new(&mut module, Symbols::default(), name, text, unit).map_err(|error| (index, error))
    });
    let declared = declared.collect::<Result<Vec<_>, _>>()?;
    let exported =
        owners.iter().filter_map(|(&name, owner)| Some((name.into(), declared[owner.file].get(name)?.clone())));
    let exports: Symbols = exported.collect();
    for (index, unit) in declared.into_iter().enumerate() {
        unit.define(&mut module, &mut math, &exports).map_err(|error| (index, error))?;
    }
    Ok(module)
}

/// NVIDIA's device runtime launches kernels through the driver's private calls, so [ours](crate::runtime_function)
/// takes its place.
fn is_device_runtime(unit: &Unit<'_>) -> bool {
    unit.functions.iter().any(|function| function.name.starts_with("__cuda_syscall_cnp"))
}

/// The definition that a name stands for in every file that does not keep that name to itself.
struct Owner {
    file: usize,
    linkage: Linkage,
    size: u64,
}

fn choose_owners<'t>(units: &[Unit<'t>], files: &[(&str, &str)]) -> Result<FxHashMap<&'t str, Owner>, (usize, Error)> {
    let mut owners = FxHashMap::<&str, Owner>::default();
    for (file, unit) in units.iter().enumerate() {
        for (name, at, new) in definitions(unit, file).filter(|(.., it)| it.linkage >= Linkage::Weak) {
            match owners.entry(name) {
                Entry::Vacant(vacant) => _ = vacant.insert(new),
                Entry::Occupied(mut old) => match (old.get(), new.linkage) {
                    (&Owner { linkage: Linkage::Visible, file: first, .. }, Linkage::Visible) if first != file => {
                        return Err((file, Error::new(at, format!("`{name}` is defined in {} too", files[first].0))));
                    }
                    (it, _) if (new.linkage, new.size) > (it.linkage, it.size) => _ = old.insert(new),
                    _ => {}
                },
            }
        }
    }
    Ok(owners)
}

fn definitions<'u, 't>(unit: &'u Unit<'t>, file: usize) -> impl Iterator<Item = (&'t str, &'u Range<usize>, Owner)> {
    let functions = unit.functions.iter().filter(|function| function.body.is_some());
    let functions = functions.map(move |it| (it.name, &it.at, Owner { file, linkage: it.linkage, size: 0 }));
    let variables = unit.variables.iter().map(move |it| {
        (it.name, &it.at, Owner { file, linkage: it.linkage, size: variable_size(it).unwrap_or_default() })
    });
    functions.chain(variables)
}

/// Turns the definitions that lost to another file's into declarations.
fn demote_losers(unit: &mut Unit<'_>, is_defined_elsewhere: impl Fn(&str) -> bool) {
    for function in unit.functions.iter_mut().filter(|it| it.linkage >= Linkage::Weak && is_defined_elsewhere(it.name))
    {
        function.body = None;
    }
    for variable in unit.variables.iter_mut().filter(|it| it.linkage >= Linkage::Weak && is_defined_elsewhere(it.name))
    {
        variable.linkage = Linkage::Extern;
    }
}
