//! A BTHOWeN network (Susskind et al., "Weightless Neural Networks for Efficient Edge Inference", 2022).
//!
//! An image's thermometer code is shuffled and cut into tuples. Each class has a counting Bloom filter for each tuple,
//! and its score is the number of filters that have seen theirs often enough.

use std::array;
use std::cmp::Reverse;

use fastrand::Rng;
use itertools::Itertools;

use crate::data::{CLASSES, PIXELS, Sample};

/// The bits in a pixel's thermometer code.
pub const PLANES: usize = 6;
pub const IMAGE_BITS: usize = PIXELS * PLANES;
/// The bits in a tuple.
pub const INPUTS: usize = 16;
pub const FILTERS: usize = IMAGE_BITS / INPUTS;
pub const ENTRIES: usize = 512;
pub const HASHES: usize = 2;
const MOST_BLEACHING: u32 = 3;

/// The entries that an image touches in each filter, counted from the start of the first.
pub type Keys = [[usize; HASHES]; FILTERS];

pub struct Network {
    /// Which bit of the code each input of each filter takes.
    pub order: Vec<u16>,
    /// What each input that is set adds to each H3 hash.
    pub terms: [[u16; INPUTS]; HASHES],
    /// For each class, how many of its images touched each entry.
    counts: [Vec<u32>; CLASSES],
    /// The count from which an entry is taken as set.
    bleaching: u32,
}

impl Network {
    pub fn train(samples: &[Sample], random: &mut Rng) -> Self {
        let mut order = (0..IMAGE_BITS as u16).collect_vec();
        random.shuffle(&mut order);
        let terms = array::from_fn(|_| array::from_fn(|_| random.u16(..ENTRIES as u16)));
        let mut network = Self { order, terms, counts: array::from_fn(|_| vec![0; FILTERS * ENTRIES]), bleaching: 1 };

        let seen = samples.iter().map(|sample| (network.keys(sample), sample.label)).collect_vec();
        for (keys, label) in &seen {
            keys.iter().flat_map(|keys| keys.iter().dedup()).for_each(|&key| network.counts[*label][key] += 1);
        }
        // Each image is classified as if it had been left out, which takes 1 from its counts in its own class.
        let mistakes = |&bleaching: &u32| {
            let score =
                |keys, class, label| hits(&network.responses_from(bleaching + u32::from(class == label), class, keys));
            let guess = |keys, label| best(array::from_fn(|class| score(keys, class, label)));
            seen.iter().filter(|(keys, label)| guess(keys, *label) != *label).count()
        };
        network.bleaching = (1..=MOST_BLEACHING).min_by_key(mistakes).unwrap_or(1);
        network
    }

    pub fn keys(&self, sample: &Sample) -> Keys {
        let is_set = |bit: usize| usize::from(sample.pixels[bit % PIXELS]) > (bit / PIXELS + 1) * (255 / (PLANES + 1));
        array::from_fn(|filter| {
            let inputs = (0..INPUTS).filter(|input| is_set(self.order[filter * INPUTS + input].into()));
            let hashes = inputs.fold([0; HASHES], |hashes, input| array::from_fn(|n| hashes[n] ^ self.terms[n][input]));
            hashes.map(|hash| filter * ENTRIES + usize::from(hash))
        })
    }

    /// What a DPU should answer: 1 for each of a class's filters that knows its tuple.
    pub fn responses(&self, class: usize, keys: &Keys) -> [u8; FILTERS] {
        self.responses_from(self.bleaching, class, keys)
    }

    /// A class's filters with a bit for each entry, lowest first.
    pub fn packed_filters(&self, class: usize) -> Vec<u8> {
        let byte =
            |counts: &[u32]| counts.iter().rfold(0, |byte, &count| byte << 1 | u8::from(count >= self.bleaching));
        self.counts[class].chunks(8).map(byte).collect()
    }

    fn responses_from(&self, least: u32, class: usize, keys: &Keys) -> [u8; FILTERS] {
        keys.map(|keys| keys.iter().all(|&key| self.counts[class][key] >= least).into())
    }
}

/// How many filters know their tuples.
pub fn hits(responses: &[u8; FILTERS]) -> u32 {
    responses.iter().map(|&hit| u32::from(hit)).sum()
}

/// The class with the highest score. A tie goes to the lower.
pub fn best(scores: [u32; CLASSES]) -> usize {
    scores.iter().position_min_by_key(|&&score| Reverse(score)).unwrap_or(0)
}
