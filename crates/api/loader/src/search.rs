//! Turning a search for a vendor's library into one for its stand-in, whatever `RPATH` or a full path says.

use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::LazyLock;

use crosswarp_stand_ins::{STAND_INS, StandIn};

use crate::FOLDER;
use crate::image::{self, Elf};

/// The stand-in for a name that the program gave.
///
/// A bare name other than the stand-in's own waits for [`for_candidate`]. The dynamic linker would forget it, and then
/// stop at the symbol versions that are needed of a library by that name.
pub fn for_request(name: &Path) -> Option<&'static StandIn> {
    match name.as_os_str().as_encoded_bytes().contains(&b'/') {
        true => for_candidate(name),
        false => STAND_INS.iter().find(|stand_in| name == stand_in.soname),
    }
}

/// The stand-in for a file that the dynamic linker is about to try.
pub fn for_candidate(path: &Path) -> Option<&'static StandIn> {
    let name = path.file_name()?.to_str()?;
    StandIn::releases_of(name).next()?;
    StandIn::replacing(name).or_else(|| StandIn::replacing(Elf::parse(&image::map(path)?)?.soname()?))
}

pub fn path_of(stand_in: &StandIn) -> &'static CStr {
    static PATHS: LazyLock<Vec<CString>> = LazyLock::new(|| {
        let path = |it: &StandIn| CString::new(FOLDER.join(it.soname).into_os_string().into_vec()).unwrap_or_default();
        STAND_INS.iter().map(path).collect()
    });
    STAND_INS.iter().zip(&*PATHS).find(|(it, _)| *it == stand_in).map_or(c"", |(_, path)| path)
}
