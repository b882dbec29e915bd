//! NumPy's `.npy` files, as `numpy.lib.format` describes them.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use crosswarp::{Error, Result, ScalarType};
use serde::Deserialize;

use crate::array::{HostArray, Layout};

const MAGIC: &[u8; 6] = b"\x93NUMPY";
/// NumPy's own reader stops at the same length.
const MAX_HEADER_BYTES: u32 = 10_000;

/// Reads an array of any order and endianness.
pub fn read(path: &Path) -> Result<HostArray> {
    let failure = |error: io::Error| match error.kind() {
        io::ErrorKind::InvalidData => Error::invalid(format!("{} {error}", path.display())),
        io::ErrorKind::UnexpectedEof => Error::invalid(format!("{} ends inside its header", path.display())),
        _ => Error::io("read", path, &error),
    };
    File::open(path).and_then(read_file).map_err(failure)
}

/// What precedes the elements of a little-endian array in C order.
pub fn header(layout: &Layout) -> Vec<u8> {
    let shape: String = layout.shape().iter().map(|size| format!("{size},")).collect();
    let order = if layout.ty().bytes() == 1 { '|' } else { '<' };
    let text = format!("{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({shape})}}", code(layout.ty()));
    let before = MAGIC.len() + 4;
    let length = (before + text.len() + 1).next_multiple_of(64) - before;
    let padded = format!("{text:width$}\n", width = length - 1);
    [MAGIC, &[1, 0][..], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}

#[derive(Deserialize)]
struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<u64>,
}

fn read_file(mut file: File) -> io::Result<HostArray> {
    let header = read_header(&mut file)?;
    let unordered = header.descr.trim_start_matches(['<', '>', '|', '=']);
    let ty = ScalarType::ALL.into_iter().find(|&ty| code(ty) == unordered).ok_or_else(|| {
        invalid(format!("holds `{}`, not integers or floats of up to 64 bits: save a `.view` of it", header.descr))
    })?;
    let layout = Layout::new(ty, header.shape).map_err(|why| invalid(format!("has a wrong header: {why}")))?;

    let present = file.metadata()?.len().saturating_sub(file.stream_position()?);
    if present != layout.bytes() {
        return Err(invalid(format!("has {present} bytes of data, but its {layout} takes {}", layout.bytes())));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if bytes.len() as u64 != present {
        return Err(invalid("changed while it was read"));
    }
    if header.descr.starts_with('>') {
        bytes.chunks_exact_mut(ty.bytes()).for_each(<[u8]>::reverse);
    }
    if header.fortran_order && !bytes.is_empty() {
        let mut ordered = Vec::with_capacity(bytes.len());
        append_in_c_order(&mut ordered, &bytes, layout.shape(), ty.bytes(), ty.bytes());
        bytes = ordered;
    }
    Ok(HostArray { layout, bytes })
}

fn read_header(file: &mut File) -> io::Result<Header> {
    let mut start = [0; 8];
    file.read_exact(&mut start)?;
    let mut length = [0; 4];
    match start.strip_prefix(MAGIC) {
        Some([1, 0]) => file.read_exact(&mut length[..2])?,
        Some([2 | 3, 0]) => file.read_exact(&mut length)?,
        Some(_) => return Err(invalid("has a version of the .npy format after 3.0")),
        None => return Err(invalid("is not a .npy file, such as `numpy.save` writes")),
    }
    let length = u32::from_le_bytes(length);
    if length > MAX_HEADER_BYTES {
        return Err(invalid(format!("has a header of {length} bytes; the limit is {MAX_HEADER_BYTES}")));
    }
    let mut text = vec![0; length as usize];
    file.read_exact(&mut text)?;

    // The header is a Python dictionary, which is an inline TOML table but for these spellings.
    let spellings = [(":", "="), ("(", "["), (")", "]"), ("True", "true"), ("False", "false"), ("L", "")];
    let python = String::from_utf8_lossy(&text).trim().to_owned();
    let table = spellings.iter().fold(python, |text, (python, toml)| text.replace(python, toml));
    toml::de::ValueDeserializer::parse(&table)
        .and_then(Header::deserialize)
        .map_err(|_| invalid("has a header that describes no plain array of numbers"))
}

fn code(ty: ScalarType) -> String {
    let kind = match ty.range() {
        None => 'f',
        Some(range) if *range.start() < 0 => 'i',
        Some(_) => 'u',
    };
    format!("{kind}{}", ty.bytes())
}

/// Appends the elements of a Fortran array that is not empty. Those along its first axis lie `stride` bytes apart.
fn append_in_c_order(ordered: &mut Vec<u8>, fortran: &[u8], shape: &[u64], stride: usize, width: usize) {
    let Some((&size, inner)) = shape.split_first() else { return ordered.extend_from_slice(&fortran[..width]) };
    for index in 0..size as usize {
        append_in_c_order(ordered, &fortran[index * stride..], inner, stride * size as usize, width);
    }
}

fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.into())
}
