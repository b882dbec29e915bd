//! Launches that are saved as jobs, and moving the pointers in them to where their buffers lie now.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use crosswarp::snapshot::{Extents, Snapshot, words};
use crosswarp::{Error, Instance, ParamKind, Result, ScalarType};
use itertools::Itertools;
use toml::Value;

use crate::array::Layout;
use crate::contents::Buffers;
use crate::{Job, npy};

/// The files of a job that runs a launch again, with `job.toml` last. If it has `finished`, what it changed is expected.
pub fn captured_files(snapshot: &Snapshot<'_>, finished: bool) -> Result<Vec<(String, Vec<u8>)>> {
    let (modules, options) = snapshot.module();
    let names: Vec<_> = modules.iter().map(|(name, _)| name.clone()).collect();
    let mut files: Vec<_> = modules.into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
    let mut array = |name: String, bytes: &[u8]| {
        let layout = Layout::new(ScalarType::U8, vec![bytes.len() as u64]).map_err(Error::invalid)?;
        files.push((name.clone(), [&npy::header(&layout), bytes].concat()));
        Ok::<_, Error>(format!("file = \"{name}\""))
    };
    let (pieces, launch, kernel) = (&snapshot.pieces, snapshot.launch, snapshot.call.kernel().info());
    let extents = Extents(pieces.iter().map(|piece| (piece.start, piece.bytes.len() as u64)).collect());
    let (mut buffers, mut expectations, mut symbols) = (String::new(), String::new(), Vec::new());
    for (index, piece) in pieces.iter().enumerate() {
        let contents = match piece.bytes.iter().all(|&byte| byte == 0) {
            true => format!("type = \"u8\", shape = [{}]", piece.bytes.len()),
            false => array(format!("b{index}.npy"), &piece.bytes)?,
        };
        let after = finished.then(|| snapshot.current(piece)).transpose()?.filter(|after| *after != piece.bytes);
        let has_pointers =
            piece.has_pointers || after.iter().flat_map(|it| words(it)).any(|word| extents.find(word).is_some());
        let relocate = if has_pointers { ", relocate = true" } else { "" };
        _ = writeln!(buffers, "b{index} = {{ {contents}, was_at = {:#x}{relocate} }}", piece.start);
        if let Some(after) = after {
            _ = writeln!(expectations, "b{index} = {{ {} }}", array(format!("b{index}.expected.npy"), &after)?);
        }
        symbols.extend(piece.variable.as_deref().map(|name| format!("{} = \"b{index}\"", Value::from(name))));
    }
    let args = kernel.params().iter().zip(&launch.args).enumerate().map(|(index, (param, &bits))| {
        let target = extents.find(bits).and_then(|start| pieces.iter().find_position(|piece| piece.start == start));
        match (param.kind, target, launch.local_args.iter().find(|(local, _)| *local == index)) {
            (_, _, Some((_, bytes))) => format!("{{ local = {bytes} }}"),
            (ParamKind::Bytes { .. }, Some((piece, _)), _) => format!("{{ bytes = \"b{piece}\" }}"),
            // A variable's buffer is only its copy.
            (_, Some((_, piece)), _) if piece.variable.is_some() => {
                _ = writeln!(buffers, "argument{index} = {{ type = \"u64\", values = [{bits}], relocate = true }}");
                format!("{{ bytes = \"argument{index}\" }}")
            }
            (_, Some((piece, found)), _) => {
                format!("{{ address = \"b{piece}\", offset = {} }}", bits.wrapping_sub(found.start).cast_signed())
            }
            (kind, ..) => format!("{{ u{} = {bits} }}", kind.ty().bits().max(8)),
        }
    });
    let (args, axes) = (args.map(|arg| format!("    {arg},\n")).join(""), launch.dimensions as usize);
    let keys = [
        Some(format!("module = {}\nkernel = {}", Value::from(names), Value::from(kernel.name()))),
        (!options.is_empty()).then(|| format!("options = {}", Value::from(options.to_vec()))),
        Some(format!("grid = {:?}\nblock = {:?}", &launch.grid[..axes], &launch.block[..axes])),
        launch.cluster.map(|cluster| format!("cluster = {cluster:?}")),
        (launch.global_offset != [0; 3]).then(|| format!("global_offset = {:?}", launch.global_offset)),
        (launch.local_args.is_empty() && launch.shared_bytes > 0).then(|| format!("shared = {}", launch.shared_bytes)),
        (!symbols.is_empty()).then(|| format!("symbols = {{ {} }}", symbols.join(", "))),
    ];
    let keys = keys.into_iter().flatten().join("\n");
    let text = format!("[buffers]\n{buffers}\n[[launch]]\n{keys}\nargs = [\n{args}]\n\n[expect]\n{expectations}");
    files.push(("job.toml".into(), text.into_bytes()));
    Ok(files)
}

/// Writes them into a new folder in `parent`, whose name starts with the kernel's.
pub fn write_captured(parent: &Path, kernel: &str, files: &[(String, Vec<u8>)]) -> Result<()> {
    const LONGEST: usize = 60;
    let name = crosswarp::as_written(kernel);
    let plain = name.split(['(', '<']).find(|part| !part.is_empty()).unwrap_or_default().trim_start_matches("void ");
    let stem: String =
        plain.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).take(LONGEST).collect();
    let mut folder = parent.join(&stem);
    for number in 2u64.. {
        match std::fs::create_dir(&folder) {
            Ok(()) => break,
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
                folder = parent.join(format!("{stem}-{number}"))
            }
            Err(error) => return Err(Error::io("create", &folder, &error)),
        }
    }
    files.iter().try_for_each(|(name, bytes)| crate::write_whole(&folder.join(name), bytes))
}

/// Where the buffers that have a `was_at` lie now.
pub(crate) struct Moves {
    old: Extents,
    new: BTreeMap<u64, u64>,
}

impl Moves {
    pub fn apply(&self, bytes: &mut [u8]) {
        for word in bytes.as_chunks_mut().0 {
            let pointer = u64::from_le_bytes(*word);
            if let Some(start) = self.old.find(pointer) {
                *word = pointer.wrapping_sub(start).wrapping_add(self.new[&start]).to_le_bytes();
            }
        }
    }
}

impl Job {
    /// Moves the pointers in the buffers that ask for it.
    pub(crate) fn relocate(&self, buffers: &Buffers<'_>, instances: &[Instance]) -> Result<Moves> {
        let mut variables = BTreeMap::new();
        for (launch, target) in self.spec.launch.iter().zip(self.targets()) {
            let variable = |name: &str| Some(instances.get(target.module)?.variable(name).ok()?.address());
            variables
                .extend(launch.symbols.iter().filter_map(|(name, buffer)| Some((buffer, variable(name.get_ref())?))));
        }
        let mut moves = Moves { old: Extents(BTreeMap::new()), new: BTreeMap::new() };
        for (name, spec) in &self.spec.buffers {
            let (buffer, Some(start)) = (&buffers[name.get_ref().as_str()].buffer, spec.was_at) else { continue };
            start.checked_add(buffer.len()).ok_or_else(|| self.invalid(name, "`was_at` is too large"))?;
            moves.old.0.insert(start, buffer.len());
            moves.new.insert(start, variables.get(name).copied().unwrap_or(buffer.address()));
        }
        for (name, _) in self.spec.buffers.iter().filter(|(_, spec)| spec.relocate) {
            let buffer = &buffers[name.get_ref().as_str()].buffer;
            let mut bytes = buffer.to_vec()?;
            moves.apply(&mut bytes);
            buffer.write(0, &bytes)?;
        }
        Ok(moves)
    }
}
