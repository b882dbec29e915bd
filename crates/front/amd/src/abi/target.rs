//! The processors of the gfx9 family, and how they differ.

use crate::Refusal;

#[derive(Clone, Copy)]
pub struct Target {
    /// `v0` starts with all three of the thread's coordinates, in ten bits each.
    pub packs_thread_id: bool,
    /// The hardware finds scratch by itself, and no register holds its place.
    pub architected_scratch: bool,
}

impl Target {
    /// From the string of `.amdgcn_target`, such as `amdgcn-amd-amdhsa--gfx906:xnack-` or, from newer compilers,
    /// `amdgpu9.42-amd-amdhsa-unknown-gfx942`.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let is_amd = |&(architecture, _): &(&str, &str)| architecture == "amdgcn" || architecture.starts_with("amdgpu");
        let Some((architecture, rest)) = text.split_once("-amd-amdhsa").filter(is_amd) else {
            return Err(format!("`{text}` is not supported: compile for the target amdgcn-amd-amdhsa"));
        };
        let processor = match rest.find("gfx") {
            Some(start) => rest[start..].to_owned(),
            None => architecture.replace("amdgpu", "gfx").replace('.', ""),
        };
        match processor.split([':', '+']).next().unwrap_or_default() {
            "gfx900" | "gfx902" | "gfx904" | "gfx906" | "gfx908" | "gfx909" | "gfx90c" | "gfx9-generic" => {
                Ok(Self { packs_thread_id: false, architected_scratch: false })
            }
            "gfx90a" => Ok(Self { packs_thread_id: true, architected_scratch: false }),
            "gfx940" | "gfx941" | "gfx942" | "gfx9-4-generic" => {
                Ok(Self { packs_thread_id: true, architected_scratch: true })
            }
            other => Err(format!("`{other}` is not supported: compile for gfx900, gfx906, gfx908, gfx90a or gfx942")),
        }
    }
}
