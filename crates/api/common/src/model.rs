//! The GPUs that the device can claim to be. It has their limits, so that what runs here fits them.

use std::sync::LazyLock;

/// Names the model, unless it is empty.
pub const MODEL_VARIABLE: &str = "CROSSWARP_GPU";

pub struct Model {
    pub name: &'static str,
    /// As in `sm_80`.
    pub architecture: u32,
    /// These are of one multiprocessor.
    pub shared_bytes: u32,
    pub threads: u32,
    pub blocks: u32,
}

/// From the table of compute capabilities in the CUDA programming guide. The first is the default.
pub const MODELS: &[Model] = &[
    Model { name: "sm_80", architecture: 80, shared_bytes: 164 << 10, threads: 2048, blocks: 32 },
    Model { name: "sm_86", architecture: 86, shared_bytes: 100 << 10, threads: 1536, blocks: 16 },
    Model { name: "sm_89", architecture: 89, shared_bytes: 100 << 10, threads: 1536, blocks: 24 },
    Model { name: "sm_90", architecture: 90, shared_bytes: 228 << 10, threads: 2048, blocks: 32 },
];

impl Model {
    /// The error is a sentence for the user.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        MODELS.iter().find(|model| model.name.eq_ignore_ascii_case(name.trim_end_matches('a'))).ok_or_else(|| {
            let known: Vec<_> = MODELS.iter().map(|model| model.name).collect();
            format!("the device cannot claim to be `{name}`; the models are {}", known.join(", "))
        })
    }

    pub(crate) fn requested() -> Result<&'static Self, String> {
        std::env::var(MODEL_VARIABLE)
            .ok()
            .filter(|name| !name.is_empty())
            .map_or(Ok(&MODELS[0]), |name| Self::named(&name))
    }

    /// The one that this process's device claims to be. With a wrong name there is no device.
    pub fn claimed() -> &'static Self {
        static CLAIMED: LazyLock<&Model> = LazyLock::new(|| Model::requested().unwrap_or(&MODELS[0]));
        &CLAIMED
    }
}
