//! A profile as data, and as text.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::sync::Arc;

use crosswarp_ir::{Line, SecondaryMap, Sources, Span};
use itertools::Itertools;
use serde::Serialize;

use crate::timing::CYCLES_A_SECOND;
use crate::{Counts, Record, unit_of};

/// How much of a line's text the table shows.
const TEXT_WIDTH: usize = 80;

#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    /// In the order of their first launches. Grids that a kernel launches count as part of it.
    pub kernels: Vec<KernelProfile>,
}

#[derive(Clone, Debug, Serialize)]
pub struct KernelProfile {
    pub kernel: String,
    pub launches: u64,
    pub unit: Unit,
    pub total: Counts,
    /// For a DPU.
    pub estimate: Option<Estimate>,
    /// By line of the module's own files.
    pub lines: Vec<LineProfile>,
    /// The same by line of the files that those were compiled from, where debug information names them.
    pub original_lines: Vec<LineProfile>,
    /// The text of each file that has a line there, by its name.
    #[serde(skip)]
    pub texts: BTreeMap<String, Arc<str>>,
}

/// What counts as an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// One of the IR's, before it is optimised, in one thread.
    Ir,
    /// One of a DPU's.
    Dpu,
}

/// What a model, not a measurement, gives for the slowest DPU of each launch.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub cycles: u64,
    pub seconds: f64,
    pub instructions: u64,
    /// The cycles in which a DMA was under way.
    pub dma_cycles: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct LineProfile {
    /// Absent for code that belongs to no line.
    #[serde(flatten)]
    pub place: Option<Place>,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub text: Option<String>,
}

pub(crate) fn kernel_profile(record: &Record) -> KernelProfile {
    let (module, slowest) = (&record.module, record.tally.slowest);
    let named =
        record.tally.lines.keys().flat_map(|span| [span.origin, span.line]).flatten().map(|line| line.file).unique();
    let on_disk = |name: &str| {
        Some(String::from_utf8_lossy(&Path::new(name).is_file().then(|| std::fs::read(name).ok())??).into())
    };
    let files = named.map(|file| &module.sources.files[file]);
    let texts = files
        .filter_map(|file| Some((file.name.clone(), file.text.clone().or_else(|| on_disk(&file.name))?)))
        .collect();
    let by = |line: fn(Span) -> Option<Line>| {
        let mut lines = BTreeMap::<Option<Line>, Counts>::new();
        record.tally.lines.iter().for_each(|(&span, &counts)| *lines.entry(line(span)).or_default() += counts);
        quote(&module.sources, &texts, lines)
    };
    let (unit, mut total) = (unit_of(module), Counts::default());
    record.tally.lines.values().for_each(|&counts| total += counts);
    let has_origins = record.tally.lines.keys().any(|span| span.origin.is_some());
    KernelProfile {
        kernel: module.kernels[record.kernel].name.clone(),
        launches: record.launches,
        unit,
        total,
        estimate: (unit == Unit::Dpu).then(|| Estimate {
            cycles: slowest.cycles,
            seconds: slowest.cycles as f64 / CYCLES_A_SECOND as f64,
            instructions: slowest.instructions,
            dma_cycles: slowest.dma_cycles,
        }),
        lines: by(|span| span.line),
        original_lines: if has_origins { by(|span| span.origin) } else { Vec::new() },
        texts,
    }
}

fn quote(
    sources: &Sources,
    known: &BTreeMap<String, Arc<str>>,
    lines: BTreeMap<Option<Line>, Counts>,
) -> Vec<LineProfile> {
    let mut texts = SecondaryMap::<_, Vec<&str>>::new();
    for (file, source) in &sources.files {
        texts[file] = known.get(&source.name).into_iter().flat_map(|text| text.lines()).collect();
    }
    let place = |Line { file, number }| Place {
        file: sources.files[file].name.clone(),
        line: number,
        text: texts[file].get(number.saturating_sub(1) as usize).map(|text| text.split_whitespace().join(" ")),
    };
    lines.into_iter().map(|(line, counts)| LineProfile { place: line.map(place), counts }).collect()
}

impl Display for Profile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.kernels.iter().format("\n\n").fmt(f)
    }
}

impl Display for KernelProfile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plural = if self.launches == 1 { "" } else { "es" };
        let unit = if self.unit == Unit::Dpu { "DPU" } else { "IR" };
        write!(
            f,
            "profile of `{}`, {} launch{plural}: ",
            crosswarp_ir::mangling::as_written(&self.kernel),
            self.launches
        )?;
        write!(f, "{} {unit} instructions; memory traffic is in bytes", self.total.instructions)?;
        if let Some(Estimate { cycles, seconds, instructions, dma_cycles }) = self.estimate {
            let (milliseconds, megahertz) = (seconds * 1e3, CYCLES_A_SECOND / 1_000_000);
            write!(f, "\nestimated cycles: {cycles} ({milliseconds:.3} ms at {megahertz} MHz) on the slowest DPU, ")?;
            write!(f, "with the pipeline {} busy and DMA {}", share(instructions, cycles), share(dma_cycles, cycles))?;
            write!(f, "\nthis is an estimate from a published model, not a measurement")?;
        }
        self.table(f, "line", &self.lines)?;
        if self.original_lines.is_empty() { Ok(()) } else { self.table(f, "original line", &self.original_lines) }
    }
}

impl KernelProfile {
    /// The title of each column of numbers, and its cell for some counts. Those with nothing in them are left out.
    fn columns(&self, counts: &Counts) -> Vec<(String, String)> {
        let memories =
            if self.unit == Unit::Dpu { ["MRAM", "WRAM", "private"] } else { ["global", "shared", "private"] };
        let titles = memories.iter().flat_map(|memory| [format!("{memory} read"), format!("{memory} written")]);
        let titles = titles.chain(["sectors/request", "bank conflicts", "idle lanes"].map(str::to_owned));
        let cells = |it: &Counts| {
            let bytes = [it.global, it.shared, it.private].into_iter().flat_map(|it| [it.read, it.written]);
            let costs = [
                (it.sectors, format!("{:.1}", it.sectors as f64 / it.requests as f64)),
                (it.bank_conflicts, it.bank_conflicts.to_string()),
                (it.idle_lanes, share(it.idle_lanes, it.instructions + it.idle_lanes)),
            ];
            let all = bytes.map(|bytes| (bytes, bytes.to_string())).chain(costs);
            all.map(|(count, text)| (count > 0).then_some(text)).collect_vec()
        };
        let used = itertools::izip!(titles, cells(counts), cells(&self.total)).filter(|(.., total)| total.is_some());
        let first = [
            ("instructions".into(), counts.instructions.to_string()),
            ("share".into(), share(counts.instructions, self.total.instructions)),
        ];
        first.into_iter().chain(used.map(|(title, cell, _)| (title, cell.unwrap_or_default()))).collect()
    }

    pub(crate) fn titles(&self) -> Vec<String> {
        self.columns(&self.total).into_iter().map(|(title, _)| title).collect()
    }

    pub(crate) fn cells(&self, counts: &Counts) -> Vec<String> {
        self.columns(counts).into_iter().map(|(_, cell)| cell).collect()
    }

    fn table(&self, f: &mut Formatter<'_>, heading: &str, lines: &[LineProfile]) -> fmt::Result {
        let row = |name: String, counts: &Counts| [vec![name], self.cells(counts)].concat();
        let mut rows = vec![([vec![heading.to_owned()], self.titles()].concat(), "")];
        for LineProfile { place, counts } in lines {
            let name = place.as_ref().map_or_else(|| "(no line)".to_owned(), Place::to_string);
            rows.push((row(name, counts), place.as_ref().and_then(|place| place.text.as_deref()).unwrap_or_default()));
        }
        rows.push((row("total".to_owned(), &self.total), ""));

        let width = |column: usize| rows.iter().map(|(cells, _)| cells[column].chars().count()).max().unwrap_or(0);
        let widths = (0..rows[0].0.len()).map(width).collect_vec();
        writeln!(f)?;
        rows.iter().try_for_each(|(cells, text)| {
            let numbers = cells.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("{cell:>width$}")).join("  ");
            let text: String = text.chars().filter(|c| !c.is_control()).take(TEXT_WIDTH).collect();
            write!(f, "\n{}", format!("{:1$}  {numbers}  {text}", cells[0], widths[0]).trim_end())
        })
    }
}

/// The file's own name, and the line.
impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", Path::new(&self.file).file_name().unwrap_or_default().display(), self.line)
    }
}

fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
