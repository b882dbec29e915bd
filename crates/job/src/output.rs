//! Writing files without harming what is there.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crosswarp::{Error, Result};
use crosswarp_atomic_file::AtomicFile;

use crate::array::DeviceArray;
use crate::{Job, npy};

/// Writes a file whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, |file| file.write_all(bytes).map_err(|error| Error::io("write", path, &error)))
}

pub(crate) fn write_array(path: &Path, array: &DeviceArray) -> Result<()> {
    replace(path, |file| {
        let mut append = |bytes: &[u8]| file.write_all(bytes).map_err(|error| Error::io("write", path, &error));
        append(&npy::header(&array.layout))?;
        array.read_chunks(|_, chunk| append(chunk))
    })
}

fn replace(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let failure = |error| Error::io("write", path, &error);
    // Renaming over a pipe or a device such as /dev/null would destroy it.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return write(&mut File::create(path).map_err(failure)?);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(failure)?;
    let mut file = AtomicFile::create(&target, 0o666).map_err(failure)?;
    write(file.file())?;
    file.commit().map_err(failure)
}

/// A file name that stays in its folder whatever `name` holds, and that no other name gives.
pub(crate) fn file_name(name: &str) -> String {
    let escape = |c: char| match c.is_ascii_control() || r#"/\:*?"<>|%"#.contains(c) {
        true => format!("%{:02X}", c as u8),
        false => c.to_string(),
    };
    name.chars().map(escape).collect()
}

pub(crate) fn array_name(buffer: &str) -> String {
    file_name(buffer) + ".npy"
}

impl Job {
    /// Makes `folder`, and refuses it if [`Session::save`](crate::Session::save) would replace an input there.
    pub fn prepare_output(&self, folder: &Path) -> Result<()> {
        self.prepare_folder(folder, self.spec.buffers.keys().map(|name| array_name(name.get_ref())))
    }

    pub(crate) fn prepare_folder(&self, folder: &Path, files: impl IntoIterator<Item = String>) -> Result<()> {
        let modules = self.spec.launch.iter().flat_map(|launch| launch.files());
        let named = modules.chain(self.array_files().map(|file| file.get_ref())).map(|file| self.resolve(file));
        let inputs: HashSet<PathBuf> = named.chain([self.path.clone()]).flat_map(fs::canonicalize).collect();
        let mut outputs = files.into_iter().map(|file| folder.join(file));
        if let Some(path) = outputs.find(|path| path.canonicalize().is_ok_and(|path| inputs.contains(&path))) {
            let message =
                format!("writing {} would replace an input of the job: choose another folder", path.display());
            return Err(Error::invalid(message));
        }
        fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, &error))
    }

    pub(crate) fn array_files(&self) -> impl Iterator<Item = &crate::spec::Name> {
        let inputs = self.spec.buffers.values().filter_map(|buffer| buffer.file.as_ref());
        inputs.chain(self.spec.expect.values().filter_map(|expect| expect.file.as_ref()))
    }
}
