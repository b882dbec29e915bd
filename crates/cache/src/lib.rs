//! A bounded disk cache for what compilers produce.
//!
//! An entry is one file: a checksum, then the contents. Other processes see all of it or
//! none. The cache is disposable: an entry that is damaged, or cannot be read or written, is a miss and no error.
//!
//! Entries hold machine code, so whoever can write one can run code as the user. A folder that others can write is
//! therefore neither read nor written.

#![forbid(unsafe_code)]

mod trust;

use std::fs::{self, DirBuilder, File};
use std::hash::{Hash, Hasher};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Once;
use std::time::SystemTime;

use crosswarp_atomic_file::AtomicFile;

/// Names the cache's folder. Empty turns the cache off.
pub const FOLDER_VARIABLE: &str = "CROSSWARP_CACHE";

/// Entries are spread over this many folders, each bounded alone, so that a write lists only a small one.
const SHARDS: u8 = 16;

/// Where [`Cache::user`] lies.
pub fn user_folder() -> Option<PathBuf> {
    match std::env::var_os(FOLDER_VARIABLE) {
        Some(folder) => (!folder.is_empty()).then(|| std::path::absolute(folder).ok())?,
        None => Some(dirs::cache_dir()?.join("crosswarp")),
    }
}

/// A digest of everything that an entry depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(blake3::Hash);

impl Key {
    pub fn new<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        Self(hasher.finalize())
    }

    /// The digest of what `value` hashes. It holds only for one build of the program.
    pub fn of(value: &impl Hash) -> Self {
        let mut digest = Digest(BufWriter::new(blake3::Hasher::new()));
        value.hash(&mut digest);
        Self(digest.finalize())
    }

    /// Covers the key too, so that an entry under the wrong name does not pass.
    fn checksum(self, contents: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.0.as_bytes(), contents)
    }
}

/// Values are hashed a few bytes at a time, and BLAKE3 is fast only on many.
struct Digest(BufWriter<blake3::Hasher>);

impl Digest {
    fn finalize(&self) -> blake3::Hash {
        self.0.get_ref().clone().update(self.0.buffer()).finalize()
    }
}

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        // Writing to a hasher cannot fail.
        _ = self.0.write_all(bytes);
    }

    fn finish(&self) -> u64 {
        self.finalize().as_bytes().iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }
}

#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    capacity: u64,
}

impl Cache {
    pub const DEFAULT_CAPACITY: u64 = 512 << 20;

    /// The user's cache, unless it is turned off or the user has no folder for caches.
    pub fn user() -> Option<Self> {
        Some(Self::new(user_folder()?, Self::DEFAULT_CAPACITY))
    }

    pub fn new(folder: PathBuf, capacity: u64) -> Self {
        Self { folder, capacity }
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let path = self.path(key);
        let mut file = self.is_trusted(key).then(|| File::open(&path).ok())??;
        // The entry may date from when the folder was open to others.
        if trust::to_contents(&path, &file.metadata().ok()?).is_some() {
            return None;
        }
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        let (checksum, contents) = entry.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        if key.checksum(contents) != *checksum {
            return None;
        }
        // A read-only cache still serves; it only forgets which entries are in use.
        let _ = file.set_modified(SystemTime::now());
        Some(contents.to_vec())
    }

    /// Stores an entry if it can, and drops the least recently used ones that no longer fit.
    pub fn put(&self, key: Key, contents: &[u8]) {
        if self.is_trusted(key) {
            let _ = self.write(key, contents).and_then(|()| self.trim(key));
        }
    }

    /// Whether the folders that hold `key` are safe to use. If not, the user is told once.
    fn is_trusted(&self, key: Key) -> bool {
        static WARNED: Once = Once::new();
        let objection = trust::objection(&self.folder).or_else(|| trust::objection(&self.shard(key)));
        let Some(why) = objection else { return true };
        WARNED.call_once(|| {
            let _ = writeln!(
                io::stderr(),
                "crosswarp: the cache in {} is not used, because it holds code and {why}. Make it private \
                 (`chmod go-w`), or set {FOLDER_VARIABLE} to a folder of your own, or to nothing",
                self.folder.display()
            );
        });
        false
    }

    fn shard(&self, key: Key) -> PathBuf {
        self.folder.join(format!("entries-{:x}", key.0.as_bytes()[0] % SHARDS))
    }

    fn path(&self, key: Key) -> PathBuf {
        self.shard(key).join(key.0.to_hex().as_str())
    }

    fn write(&self, key: Key, contents: &[u8]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(self.shard(key))?;
        let mut entry = AtomicFile::create_unnamed(&self.path(key), 0o600)?;
        entry.file().write_all(&[key.checksum(contents).as_bytes(), contents].concat())?;
        entry.commit()
    }

    fn trim(&self, key: Key) -> io::Result<()> {
        // Another process may remove an entry at any point.
        let listed = fs::read_dir(self.shard(key))?.filter_map(|entry| {
            let entry = entry.ok()?;
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        });
        let mut entries: Vec<_> = listed.collect();
        entries.sort_unstable();
        let mut kept = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            kept += bytes;
            if kept > self.capacity / u64::from(SHARDS) {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn key(number: u32) -> Key {
        Key::new([&number.to_le_bytes()[..]])
    }

    #[test]
    fn a_damaged_entry_is_a_miss_and_can_be_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into(), Cache::DEFAULT_CAPACITY);
        cache.put(key(1), b"object code");
        let whole = fs::read(cache.path(key(1))).unwrap();
        for damaged in [&whole[..whole.len() - 1], &whole[..5], &[whole.as_slice(), b"!"].concat()] {
            fs::write(cache.path(key(1)), damaged).unwrap();
            assert_eq!(cache.get(key(1)), None);
        }
        cache.put(key(1), b"again");
        assert_eq!(cache.get(key(1)).unwrap(), b"again");
    }

    #[test]
    fn only_what_others_cannot_write_is_used() {
        let root = tempfile::tempdir().unwrap();
        let (parent, link) = (root.path().join("parent"), root.path().join("link"));
        let folder = parent.join("cache");
        symlink("parent/cache", &link).unwrap();
        let direct = Cache::new(folder.clone(), Cache::DEFAULT_CAPACITY);
        direct.put(key(1), b"code");
        assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);
        let cases = [
            (&folder, 0o755, true),
            (&folder, 0o777, false),
            (&folder, 0o1777, false),
            (&parent, 0o777, false),
            (&parent, 0o1777, true),
            (&direct.shard(key(1)), 0o777, false),
        ];
        for cache in [direct.clone(), Cache::new(link, Cache::DEFAULT_CAPACITY)] {
            for (path, mode, is_used) in cases {
                direct.put(key(1), b"old");
                fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
                assert_eq!(cache.get(key(1)).is_some(), is_used, "{path:?} {mode:o}");
                cache.put(key(1), b"new");
                fs::set_permissions(path, fs::Permissions::from_mode(0o700)).unwrap();
                assert_eq!(cache.get(key(1)).unwrap(), if is_used { b"new" } else { b"old" });
            }
        }
        fs::set_permissions(direct.path(key(1)), fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(direct.get(key(1)), None);
    }

    #[test]
    fn the_size_stays_within_the_capacity() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into(), 64 << 10);
        (0..300).for_each(|number| cache.put(key(number), &[0; 1000]));
        let kept = (0..300).filter(|&number| cache.get(key(number)).is_some()).count();
        assert!((16..=64).contains(&kept), "{kept} entries are left");
    }

    #[test]
    fn a_reader_never_sees_half_an_entry() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into(), Cache::DEFAULT_CAPACITY);
        cache.put(key(1), &[0; 4096]);
        std::thread::scope(|scope| {
            scope.spawn(|| (0..100).for_each(|byte| cache.put(key(1), &[byte; 4096])));
            (0..100).for_each(|_| assert_eq!(cache.get(key(1)).unwrap().len(), 4096));
        });
    }

    #[test]
    fn parts_of_a_key_do_not_run_together() {
        assert_ne!(Key::new([&b"ab"[..], b"c"]), Key::new([&b"a"[..], b"bc"]));
    }
}
