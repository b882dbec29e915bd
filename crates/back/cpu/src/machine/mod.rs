//! The processors that we compile for, and the [tuned numbers](tuning).

pub mod tuning;

use crosswarp_ir::{Format, Layout, Product};

/// Set to `x86-64-v3`, it limits code to AVX2.
pub const CPU_VARIABLE: &str = "CROSSWARP_CPU";

pub const CACHE_LINE_BYTES: usize = 64;
/// The smallest page. If one byte of it can be read, all can.
pub const PAGE_BYTES: i64 = 4096;

/// What the plan needs to know about a processor. LLVM knows the rest.
#[derive(Debug, PartialEq, Eq)]
pub struct Machine {
    /// LLVM's name for the least processor of this kind.
    pub name: &'static str,
    /// The 32-bit words in a vector register.
    pub register_words: u32,
    pub registers: u32,
    /// Whether one instruction picks words from two registers by run-time indices (`vpermi2d`).
    pub has_permute: bool,
    /// Whether one instruction gives the IR's minimum or maximum of floats that do not signal (`vrangeps`).
    pub has_range: bool,
    /// Whether shuffles have pipes that multiply-adds do not need.
    pub shuffles_beside_fma: bool,
    /// Whether vectors of 64-bit integers convert to doubles and back.
    pub converts_wide_integers: bool,
    /// Whether masks have registers of their own. Without them, masked stores and gathers are slow or absent too.
    pub has_masks: bool,
    /// The narrowest element that it can store under a mask.
    pub masked_store_bits: u32,
    /// Whether one instruction collects the signs of a register's words.
    pub has_sign_bits: bool,
    /// Whether other cores see its stores in order, and it never lets a load overtake another.
    pub keeps_order: bool,
}

impl Machine {
    pub const AVX512: &Self = &Self {
        name: "x86-64-v4",
        register_words: 16,
        registers: 32,
        has_permute: true,
        has_range: true,
        shuffles_beside_fma: false,
        converts_wide_integers: true,
        has_masks: true,
        masked_store_bits: 8,
        has_sign_bits: true,
        keeps_order: true,
    };
    /// AVX-512 on AMD's processors.
    pub const ZEN: &Self = &Self { shuffles_beside_fma: true, ..*Self::AVX512 };
    pub const AVX2: &Self = &Self {
        name: "x86-64-v3",
        register_words: 8,
        registers: 16,
        has_permute: false,
        has_range: false,
        shuffles_beside_fma: false,
        converts_wide_integers: false,
        has_masks: false,
        masked_store_bits: 32,
        has_sign_bits: true,
        keeps_order: true,
    };
    pub const NEON: &Self = &Self {
        name: "armv8-a",
        register_words: 4,
        registers: 32,
        has_permute: false,
        has_range: false,
        shuffles_beside_fma: false,
        converts_wide_integers: true,
        has_masks: false,
        masked_store_bits: u32::MAX,
        has_sign_bits: false,
        keeps_order: false,
    };

    pub fn host() -> &'static Self {
        cfg_select! {
            target_arch = "x86_64" => match (is_x86_feature_detected!("avx512f"), is_x86_feature_detected!("sse4a")) {
                // Only AMD has SSE4a.
                (true, true) => Self::ZEN,
                (true, false) => Self::AVX512,
                (false, _) => Self::AVX2,
            },
            _ => Self::NEON,
        }
    }

    /// The machine that [`CPU_VARIABLE`] names, if it is set.
    pub fn requested() -> Result<Option<&'static Self>, String> {
        match std::env::var_os(CPU_VARIABLE).filter(|cpu| !cpu.is_empty()) {
            None => Ok(None),
            Some(cpu) if cpu == Self::AVX2.name => Ok(Some(Self::AVX2)),
            Some(cpu) => Err(format!("{CPU_VARIABLE} is `{}`, and may only be `{}`", cpu.display(), Self::AVX2.name)),
        }
    }

    /// The bits that each lane of a mask is kept in. AVX2 compares into, and selects by, whole words.
    pub(crate) fn mask_bits(&self, lanes: u32) -> u32 {
        if self.has_masks || lanes < self.register_words { 1 } else { 32 }
    }

    /// The block of a product's sums that takes half of the registers.
    pub(crate) fn product_block(&self, product: Product) -> ProductBlock {
        let word_bytes = product.left.sum_type().bytes() as usize;
        let (register_bytes, tile_bytes) = (4 * self.register_words as usize, product.layout.lines() * word_bytes);
        let registers = self.registers as usize / 2;
        let tiles = registers / tuning::BLOCK_ROWS * register_bytes / tile_bytes;
        let tiles = tiles.clamp(1, 1 << product.columns.trailing_zeros());
        // By rows, a block of one register's width loads for each multiply-add. By fragments, it shuffles for every other.
        let is_narrow = tiles * tile_bytes <= register_bytes && product.layout == Layout::Mma && !product.is_sparse;
        let is_by_fragments = product.left == Format::F64 || is_narrow && self.shuffles_beside_fma;
        let rows = registers / (tiles * tile_bytes).div_ceil(register_bytes);
        ProductBlock { tiles, rows: rows.min(product.layout.lines() << product.rows.trailing_zeros()), is_by_fragments }
    }

    /// How many elements of this size a register holds.
    pub(crate) fn register_elements(&self, bytes: u32) -> u32 {
        4 * self.register_words / bytes
    }

    /// Whether vectors of so many lanes can use the permute instruction.
    pub(crate) fn permutes(&self, lanes: u32) -> bool {
        self.has_permute && lanes >= self.register_words
    }
}

/// The sums of a product that are computed together, in registers.
#[derive(Clone, Copy)]
pub struct ProductBlock {
    pub tiles: usize,
    pub rows: usize,
    /// Whether a register holds several rows, as a fragment does.
    pub is_by_fragments: bool,
}

/// The words that the permute instruction picks from.
pub const PERMUTE_WORDS: u32 = 2 * Machine::AVX512.register_words;
