//! A kernel in UPMEM's DPU assembly classifies handwritten digits.

mod data;
mod network;

use std::array;
use std::path::PathBuf;
use std::process::ExitCode;

use bytemuck::cast_slice;
use clap::{Parser, value_parser};
use crosswarp::{Error, Instance, Launch, Result};
use crosswarp_examples::{Picture, Report, Target, progress};
use data::{CLASSES, PIXELS, SIDE, Sample};
use itertools::Itertools;
use network::{ENTRIES, FILTERS, HASHES, IMAGE_BITS, INPUTS, Network, PLANES, best, hits};

const TASKLETS: u32 = 11;
/// One image in so many is kept from training.
const HELD_OUT: usize = 5;
const LEAST_PERCENT: f64 = 95.0;
const MOST_DRAWN: usize = 360;

/// For one class, what each filter says of each image.
type Responses = Vec<[u8; FILTERS]>;

/// Trains weightless neural networks on handwritten digits, and classifies the images kept from training on DPUs.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    target: Target,
    /// The images: `optdigits.tes` of "Optical Recognition of Handwritten Digits" (E. Alpaydin and C. Kaynak, UCI
    /// Machine Learning Repository, CC BY 4.0), or scikit-learn's `digits.csv.gz` once it is unpacked
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// How many networks vote; each takes ten DPUs
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u32).range(1..=256))]
    size: u32,
    /// Where to draw the images kept from training, with the mistakes in red
    #[arg(long, value_name = "FILE", default_value = "digits.png")]
    picture: PathBuf,
}

fn main() -> ExitCode {
    crosswarp_examples::main(run)
}

fn run(options: &Options, report: &mut Report) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples = data::read(&options.data)?;
    random.shuffle(&mut samples);
    let (tests, training) = samples.split_at(samples.len().div_ceil(HELD_OUT));
    if training.len() < CLASSES {
        return Err(Error::invalid(format!("{} has too few images to train on", options.data.display())));
    }
    let module = options.target.module_or("respond.s", include_str!("respond.s"))?;
    let dpus = options.target.device()?.load(&module)?;

    let (mut scores, mut disagreements) = (vec![[0; CLASSES]; tests.len()], 0);
    for _ in progress("training and classifying", options.size).wrap_iter(0..options.size) {
        let network = Network::train(training, &mut random);
        let answers = classify(&dpus, &network, tests)?;
        for (image, sample) in tests.iter().enumerate() {
            let keys = network.keys(sample);
            for (class, responses) in answers.iter().enumerate() {
                disagreements += usize::from(responses[image] != network.responses(class, &keys));
                scores[image][class] += hits(&responses[image]);
            }
        }
    }

    let verdicts = tests.iter().zip(scores).map(|(sample, scores)| (sample, best(scores))).collect_vec();
    let right = verdicts.iter().filter(|(sample, guess)| sample.label == *guess).count();
    let accuracy = 100.0 * right as f64 / tests.len() as f64;
    report.note(format!("{} networks, trained on {} images", options.size, training.len()));
    report.check(disagreements == 0, format!("the DPUs and the host disagree on {disagreements} answers"));
    report.check(
        accuracy >= LEAST_PERCENT,
        format!("{right} of the {} images kept from training are classified rightly: {accuracy:.1}%", tests.len()),
    );
    let drawn = verdicts.iter().take(MOST_DRAWN).sorted_by_key(|(_, guess)| guess);
    Picture::grid(&drawn.map(|&(sample, guess)| draw(sample, guess)).collect_vec(), 36).save(&options.picture)?;
    report.note(format!("drew {}", options.picture.display()));
    Ok(())
}

/// Gives each class's discriminator to a DPU, and every image to all of them.
fn classify(dpus: &Instance, network: &Network, samples: &[Sample]) -> Result<[Responses; CLASSES]> {
    let arguments = dpus.group_variable("DPU_INPUT_ARGUMENTS")?;
    let heap = dpus.group_variable("DPU_MRAM_HEAP_POINTER_NAME")?;
    let (order, terms) = (cast_slice::<_, u8>(&network.order), cast_slice::<_, u8>(&network.terms));
    let images = samples.iter().flat_map(|sample| sample.pixels).collect_vec();
    let sizes = [FILTERS * ENTRIES / 8, order.len(), 0, terms.len(), images.len(), samples.len() * FILTERS];
    let shape = [PIXELS, PLANES, IMAGE_BITS, FILTERS, INPUTS, ENTRIES, HASHES, samples.len()];
    let words = sizes.into_iter().chain(shape).map(|word| word as u32).collect_vec();
    // The last DPU goes first, so that the device makes room for all ten at once.
    for class in (0..CLASSES).rev() {
        arguments.write(class as u32, 0, &words)?;
        heap.write(class as u32, 0, &[&network.packed_filters(class), order, terms, &images].concat())?;
    }

    dpus.kernel("main")?.launch(Launch::new(CLASSES as u32, TASKLETS), &[])?;

    let offset = sizes[..5].iter().sum::<usize>() as u64;
    let mut answers = array::from_fn(|_| vec![[0; FILTERS]; samples.len()]);
    (0..).zip(&mut answers).try_for_each(|(dpu, responses)| heap.read(dpu, offset, responses))?;
    Ok(answers)
}

fn draw(sample: &Sample, guess: usize) -> Picture {
    let picture = Picture::draw(SIDE, SIDE, |x, y| {
        let paper = u8::MAX - sample.pixels[y * SIDE + x];
        if guess == sample.label { [paper; 3] } else { [u8::MAX, paper / 5 * 4, paper / 5 * 4] }
    });
    picture.enlarged_to(2 * SIDE)
}
