//! Keeping clang's output between runs.
//!
//! Which files a source includes is known only once it has been compiled. So one entry, keyed by the request, lists
//! the files to watch; a second, keyed by the request and what is in those files, holds the output.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crosswarp_cache::{Cache, Key};

use crate::invocation::Compiled;
use crate::options::Options;
use crate::{Clang, Error, Input, Output, headers, read_file};

const ENVIRONMENT: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"];

/// What makes the output depend on more than the files that were included.
const UNREPEATABLE: [&str; 4] = ["__has_include", "__DATE__", "__TIME", "#embed"];

pub fn compile(
    cache: &Cache,
    clang: &Clang,
    input: &Input<'_>,
    options: &Options,
    compile: impl FnOnce() -> Result<Compiled, Error>,
) -> Result<Output, Error> {
    let (request, folder) = (request(clang, input, options)?, input.folder());
    let list_key = Key::new([request.as_bytes()]);
    let output_key = |watched: &str| {
        let contents: Vec<_> = watched.lines().map(|path| read_file(&folder.join(path))).collect();
        let states = contents
            .iter()
            .flat_map(|contents| contents.as_deref().map_or([&b"absent"[..], b""], |bytes| [b"", bytes]));
        Key::new([request.as_bytes(), watched.as_bytes()].into_iter().chain(states))
    };
    let text = |key| String::from_utf8(cache.get(key)?).ok();
    if let Some(entry) = text(list_key).and_then(|watched| text(output_key(&watched)))
        && let Some((ir, warnings)) = entry.split_once('\0')
    {
        return Ok(Output { ir: ir.to_owned(), warnings: warnings.to_owned() });
    }

    let started = SystemTime::now();
    let Compiled { output, included } = compile()?;
    let watched = watched(&included, options);
    let key = output_key(&watched);
    let settled =
        |path: &PathBuf| folder.join(path).metadata().and_then(|file| file.modified()).is_ok_and(|time| time < started);
    let users = included.iter().filter(|path| is_users(path, options)).filter_map(|path| read_file(&folder.join(path)));
    if included.iter().all(settled)
        && is_repeatable(input.text)
        && input.headers.iter().all(|header| is_repeatable(header.text))
        && users.into_iter().all(|bytes| is_repeatable(&String::from_utf8_lossy(&bytes)))
    {
        cache.put(key, format!("{}\0{}", output.ir, output.warnings).as_bytes());
        cache.put(list_key, watched.as_bytes());
    }
    Ok(output)
}

/// All that the output depends on, but for included files.
fn request(clang: &Clang, input: &Input<'_>, options: &Options) -> Result<String, Error> {
    let program = clang.path().canonicalize()?;
    let file = program.metadata()?;
    let compiler = (&program, file.len(), file.modified()?, ENVIRONMENT.map(std::env::var_os));
    // These files decide what clang is asked.
    let ours = [include_str!("invocation.rs"), include_str!("device_launch.rs"), include_str!("host_code.rs")];
    let ours = Key::new(ours.into_iter().chain(headers::all().flat_map(<[&str; 2]>::from)).map(str::as_bytes));
    let place = std::path::absolute(Path::new(".").join(input.name))?;
    let headers = Key::new(input.headers.iter().flat_map(|header| [header.name, header.text]).map(str::as_bytes));
    let settings = (compiler, ours, input.language, input.name, place, &options.arguments, headers);
    Ok(format!("clang {settings:?}\n{}", input.text))
}

/// The included files, and the places where a new file would be found in the stead of one.
fn watched(included: &[PathBuf], options: &Options) -> String {
    let beside = included.iter().filter(|path| is_users(path, options)).filter_map(|path| path.parent());
    let folders: BTreeSet<&Path> =
        beside.chain(options.folders.iter().map(PathBuf::as_path)).chain([Path::new(".")]).collect();
    let mut watched: BTreeSet<PathBuf> = included.iter().cloned().collect();
    for path in included {
        let names = path.ancestors().skip(1).take(3).filter_map(|folder| path.strip_prefix(folder).ok());
        watched.extend(names.flat_map(|name| folders.iter().map(move |folder| folder.join(name))));
    }
    watched.extend(headers::all().flat_map(|(name, _)| folders.iter().map(move |folder| folder.join(name))));
    watched.iter().map(|path| format!("{}\n", path.display())).collect()
}

fn is_users(path: &Path, options: &Options) -> bool {
    path.is_relative() || options.folders.iter().any(|folder| path.starts_with(folder))
}

fn is_repeatable(text: &str) -> bool {
    !UNREPEATABLE.iter().any(|word| text.contains(word))
}
