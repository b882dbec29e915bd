//! Files, before anything has read them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crosswarp_front_fatbin::{self as fatbin, Wanted};

use crate::{Error, ErrorKind, Result};

/// The contents of a file, and the name that messages call it by.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    bytes: Vec<u8>,
    /// What came out of a binary is text, whatever it starts with.
    is_unpacked: bool,
}

impl Source {
    /// The limit on a source's size.
    pub const MAX_BYTES: u64 = 256 << 20;

    /// A source that is already in memory.
    ///
    /// # Errors
    /// If it is larger than [`Source::MAX_BYTES`].
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let (name, bytes) = (name.into(), bytes.into());
        check_size(&name, bytes.len() as u64)?;
        Ok(Self { name, bytes, is_unpacked: false })
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, or is larger than [`Source::MAX_BYTES`].
    pub fn file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.to_string_lossy();
        let failure = |error| Error::io("read", path, &error);
        let file = File::open(path).map_err(failure)?;
        check_size(&name, file.metadata().map_err(failure)?.len())?;
        // A pipe states no size.
        let mut bytes = Vec::new();
        file.take(Self::MAX_BYTES + 1).read_to_end(&mut bytes).map_err(failure)?;
        Self::new(name, bytes)
    }

    /// The name that it was given, or its path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents, untouched.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The contents as UTF-8 with `\n` for line ends, less a byte order mark and the NULs that end a C string.
    ///
    /// # Errors
    /// If the contents are not text.
    pub fn text(&self) -> Result<String> {
        let text = String::from_utf8_lossy(&self.bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        // The DPU's compiler leaves NULs in its comments.
        let has_nul = |line: &str| line.split_once("//").map_or(line, |(code, _)| code).contains('\0');
        if text.contains('\0') && text.lines().any(has_nul) {
            let message = format!("{} is not UTF-8 text: it has NUL bytes, as binary and UTF-16 files do", self.name);
            return Err(Error::plain(ErrorKind::Module, message));
        }
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Whether it is a fat binary, or a file that may hold some.
    pub(crate) fn is_binary(&self) -> bool {
        fatbin::is_binary(&self.bytes) && !self.is_unpacked
    }

    /// The PTX in a binary, as an `sm_80` GPU would choose it. Text is left as it is.
    pub(crate) fn unpack(&self) -> Result<Vec<Self>> {
        if !self.is_binary() {
            return Ok(vec![self.clone()]);
        }
        let wanted = Wanted { name: &self.name, architecture: 80, most_bytes: Self::MAX_BYTES };
        let files = fatbin::extract(&self.bytes, wanted).map_err(|error| {
            let advice = "Crosswarp reads PTX: build with `-arch=compute_80`, or any `-arch=sm_NN`, which keeps both";
            let advice = (error == fatbin::Error::NoPtx).then(|| advice.to_owned());
            Error::plain(ErrorKind::Module, format!("{} {error}", self.name)).with_notes(advice)
        })?;
        let source = |(name, text): fatbin::Ptx| Self { name: name + ".ptx", bytes: text.into(), is_unpacked: true };
        Ok(files.into_iter().map(source).collect())
    }

    /// The name's extension, in lower case.
    pub(crate) fn extension(&self) -> String {
        Path::new(&self.name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }
}

fn check_size(name: &str, bytes: u64) -> Result<()> {
    if bytes > Source::MAX_BYTES {
        let message = format!("{name} is larger than the limit of {} MiB", Source::MAX_BYTES >> 20);
        return Err(Error::plain(ErrorKind::Module, message));
    }
    Ok(())
}
