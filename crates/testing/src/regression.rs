//! A case as a file: its module as IR, then its launch and buffers in comments.
//!
//! A seed gives another kernel whenever the generator changes, so a case that once failed is kept in this form.

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

use crosswarp_ir::{EntityRef, KernelId, parse};
use crosswarp_runtime::Launch;

use crate::{Argument, Buffer, Case, Recipe};

/// Starts each line of the launch. Other comments are free.
const PREFIX: &str = "//: ";
const BYTES_PER_LINE: usize = 56;

/// Every case in the `regressions` folder of this crate.
#[expect(clippy::panic, reason = "a test must not pass because it could not read its cases")]
pub fn regressions() -> Vec<Case> {
    let read = |path: &Path| std::fs::read_to_string(path).map_err(|why| why.to_string())?.parse::<Case>();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("regressions");
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.unwrap_or_else(|why| panic!("{}: {why}", folder.display()));
    paths.sort();
    paths.iter().map(|path| read(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()))).collect()
}

impl Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Launch { grid, block, shared_bytes, global_offset, .. } = self.launch;
        writeln!(f, "{}\n{PREFIX}seed {}", self.module, self.recipe.seed)?;
        if self.recipe.may_fault {
            writeln!(f, "{PREFIX}may_fault")?;
        }
        for (key, [x, y, z]) in
            [("grid", grid.map(u64::from)), ("block", block.map(u64::from)), ("offset", global_offset)]
        {
            writeln!(f, "{PREFIX}{key} {x} {y} {z}")?;
        }
        writeln!(f, "{PREFIX}shared {shared_bytes}")?;
        for argument in &self.arguments {
            match argument {
                Argument::Bits(bits) => writeln!(f, "{PREFIX}pass_bits {bits}")?,
                Argument::Buffer(index) => writeln!(f, "{PREFIX}pass_buffer {index}")?,
                Argument::Local(offset) => writeln!(f, "{PREFIX}pass_local {offset}")?,
            }
        }
        for Buffer { name, bytes, straddles_4gib } in &self.buffers {
            writeln!(f, "{PREFIX}buffer {name} {} {straddles_4gib}", bytes.len())?;
            for (line, bytes) in bytes.chunks(BYTES_PER_LINE).enumerate() {
                if bytes.iter().any(|&byte| byte != 0) {
                    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                    writeln!(f, "{PREFIX}bytes {} {digits}", line * BYTES_PER_LINE)?;
                }
            }
        }
        Ok(())
    }
}

impl FromStr for Case {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut case = Self {
            recipe: Recipe::new(0),
            module: parse("case.cwir", text).map_err(|why| why.to_string())?,
            launch: Launch::new(KernelId::new(0), [1; 3], [1; 3], Vec::new()),
            arguments: Vec::new(),
            buffers: Vec::new(),
            statements: Vec::new(),
        };
        for line in text.lines().filter_map(|line| line.strip_prefix(PREFIX)) {
            case.set(&line.split(' ').collect::<Vec<_>>()).ok_or_else(|| format!("cannot read `{line}`"))?;
        }
        Ok(case)
    }
}

impl Case {
    fn set(&mut self, words: &[&str]) -> Option<()> {
        match *words {
            ["seed", seed] => self.recipe = Recipe::new(seed.parse().ok()?),
            ["may_fault"] => self.recipe.may_fault = true,
            ["grid", x, y, z] => self.launch.grid = axes(x, y, z)?,
            ["block", x, y, z] => self.launch.block = axes(x, y, z)?,
            ["offset", x, y, z] => self.launch.global_offset = axes(x, y, z)?,
            ["shared", bytes] => self.launch.shared_bytes = bytes.parse().ok()?,
            ["pass_bits", bits] => self.arguments.push(Argument::Bits(bits.parse().ok()?)),
            ["pass_buffer", index] => self.arguments.push(Argument::Buffer(index.parse().ok()?)),
            ["pass_local", offset] => self.arguments.push(Argument::Local(offset.parse().ok()?)),
            ["buffer", name, size, straddles] => {
                let (bytes, straddles_4gib) = (vec![0; size.parse().ok()?], straddles.parse().ok()?);
                self.buffers.push(Buffer { name: name.into(), bytes, straddles_4gib });
            }
            ["bytes", offset, digits] => {
                let bytes = self.buffers.last_mut()?.bytes.get_mut(offset.parse().ok()?..)?;
                for (byte, start) in bytes.iter_mut().zip((0..digits.len()).step_by(2)) {
                    *byte = u8::from_str_radix(digits.get(start..start + 2)?, 16).ok()?;
                }
            }
            _ => return None,
        }
        Some(())
    }
}

fn axes<T: FromStr>(x: &str, y: &str, z: &str) -> Option<[T; 3]> {
    Some([x.parse().ok()?, y.parse().ok()?, z.parse().ok()?])
}
