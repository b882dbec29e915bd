//! The YAML that lists each kernel's arguments.

use crosswarp_ir::{ParamKind, Type};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::Refusal;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<KernelMetadata>,
}

#[derive(Deserialize)]
pub struct KernelMetadata {
    #[serde(rename = ".symbol")]
    symbol: String,
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size", default)]
    pub kernarg_bytes: u32,
    #[serde(rename = ".reqd_workgroup_size")]
    pub required_block: Option<[u32; 3]>,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_threads: Option<u32>,
}

#[derive(Deserialize)]
pub struct Argument {
    #[serde(rename = ".name")]
    pub name: Option<String>,
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    #[serde(rename = ".value_kind")]
    pub kind: String,
    #[serde(rename = ".type_name")]
    type_name: Option<String>,
}

/// The kernels, by the symbols of their descriptors.
pub fn parse(yaml: &str) -> Result<FxHashMap<String, KernelMetadata>, Refusal> {
    let metadata: Metadata =
        serde_saphyr::from_str(yaml).map_err(|error| format!("cannot read the metadata: {error}"))?;
    Ok(metadata.kernels.into_iter().map(|kernel| (kernel.symbol.clone(), kernel)).collect())
}

impl Argument {
    /// What the launch passes for an explicit argument.
    pub fn param_kind(&self) -> ParamKind {
        let bits = Type::int(self.size.saturating_mul(8));
        match (self.kind.as_str(), bits) {
            ("global_buffer", Some(Type::I64)) => ParamKind::Pointer,
            ("dynamic_shared_pointer", Some(Type::I32)) => ParamKind::Local,
            // OpenCL C names the type; HIP does not.
            (_, Some(ty)) => match (self.type_name.as_deref().unwrap_or_default(), ty) {
                ("char" | "short" | "int" | "long", _) => ParamKind::Signed(ty),
                ("uchar" | "ushort" | "uint" | "ulong", _) => ParamKind::Unsigned(ty),
                ("half", Type::I16) => ParamKind::Float(Type::F16),
                ("float", Type::I32) => ParamKind::Float(Type::F32),
                ("double", Type::I64) => ParamKind::Float(Type::F64),
                _ => ParamKind::Bits(ty),
            },
            (_, None) => ParamKind::Bytes { size: self.size, align: 16 },
        }
    }
}
