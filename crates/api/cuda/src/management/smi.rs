//! The `nvidia-smi` that `exec` puts on the path. Scripts search its output, so that has NVIDIA's labels.

use std::io::Write;
use std::time::Duration;

use crosswarp_api::abi::enter;
use crosswarp_api::export;

use super::fields::{self, Field};
use super::{DRIVER_VERSION, bus_id, cuda_version, family, is_bus_id, nvml_version, uuid};
use crate::device::NAME;

const USAGE: &str = "\
nvidia-smi, for Crosswarp's device. With no option it prints a summary.

  -L, --list-gpus             the device's name and UUID
  -q, --query                 its details
  --query-gpu=FIELD,...       chosen fields, which --help-query-gpu lists
  --query-compute-apps=...    the processes, of which none is listed
  --format=csv[,noheader][,nounits]
  -i, --id=ID                 the device: 0, its UUID or its bus's identifier
  -l SECONDS, -lms MILLISECONDS   repeat
  --version";

/// A message and NVIDIA's exit status.
struct Failure(String, i32);

const INVALID_ARGUMENT: i32 = 2;
const NOT_FOUND: i32 = 6;
const INTERNAL_ERROR: i32 = 255;

export!("crosswarp_nvidia_smi", () -> (), std::process::exit(enter(INTERNAL_ERROR, main)));

fn main() -> i32 {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let Err(Failure(message, status)) = Request::parse(words).and_then(|request| request.serve()) else { return 0 };
    drop(writeln!(std::io::stderr(), "{message}"));
    status
}

#[derive(Default)]
enum Report {
    #[default]
    Summary,
    List,
    Details,
    Fields(String),
    Processes(String),
    FieldNames,
    Version,
    Usage,
}

#[derive(Default)]
struct Request {
    report: Report,
    format: String,
    period: Option<Duration>,
}

impl Request {
    fn parse(words: impl Iterator<Item = String>) -> Result<Self, Failure> {
        let (mut request, mut words) = (Self::default(), words.peekable());
        while let Some(word) = words.next() {
            let invalid = || Failure(format!("nvidia-smi cannot take `{word}`\n\n{USAGE}"), INVALID_ARGUMENT);
            let (option, attached) = word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value)));
            let mut value = || attached.map(str::to_owned).or_else(|| words.next_if(|next| !next.starts_with('-')));
            match option {
                "-L" | "--list-gpus" => request.report = Report::List,
                "-q" | "--query" | "-a" => request.report = Report::Details,
                "--query-gpu" => request.report = Report::Fields(value().ok_or_else(invalid)?),
                "--query-compute-apps" => request.report = Report::Processes(value().ok_or_else(invalid)?),
                "--help-query-gpu" => request.report = Report::FieldNames,
                "--version" => request.report = Report::Version,
                "-h" | "--help" => request.report = Report::Usage,
                "--format" => request.format = value().ok_or_else(invalid)?,
                // The details are few, so all are shown.
                "-d" | "--display" => drop(value().ok_or_else(invalid)?),
                "-i" | "--id" => {
                    let is_ours = |id: &str| id == "0" || id.eq_ignore_ascii_case(&uuid()) || is_bus_id(id);
                    if !value().ok_or_else(invalid)?.split(',').all(is_ours) {
                        return Err(Failure("No devices were found".to_owned(), NOT_FOUND));
                    }
                }
                "-l" | "--loop" | "-lms" | "--loop-ms" => {
                    let unit = if option.ends_with("ms") { Duration::from_millis } else { Duration::from_secs };
                    let period = value().map_or(Ok(Duration::from_secs(5)), |count| count.parse().map(unit));
                    request.period = Some(period.map_err(|_| invalid())?);
                }
                _ => return Err(invalid()),
            }
        }
        Ok(request)
    }

    fn serve(&self) -> Result<(), Failure> {
        let mut has_header = !self.has_format("noheader");
        // A reader such as `head` that has seen enough is no error.
        while self.lines(has_header)?.iter().try_for_each(|line| writeln!(std::io::stdout(), "{line}")).is_ok() {
            let Some(period) = self.period else { break };
            std::thread::sleep(period);
            has_header = false;
        }
        Ok(())
    }

    fn has_format(&self, option: &str) -> bool {
        self.format.split(',').any(|given| given.trim() == option)
    }

    fn lines(&self, has_header: bool) -> Result<Vec<String>, Failure> {
        let fields = fields::all();
        Ok(match &self.report {
            Report::Summary => summary(&fields),
            Report::List => vec![format!("GPU 0: {NAME} (UUID: {})", uuid())],
            Report::Details => details(&fields),
            Report::Fields(names) => {
                let chosen = names.split(',').map(|name| find(&fields, name.trim())).collect::<Result<Vec<_>, _>>()?;
                let row = |cell: &dyn Fn(&Field) -> String| Vec::from_iter(chosen.iter().map(|it| cell(it))).join(", ");
                let heading = |it: &Field| {
                    format!("{}{}", it.names[0], it.unit.map_or(String::new(), |unit| format!(" [{unit}]")))
                };
                let values = row(&|it| if self.has_format("nounits") { it.value.clone() } else { with_unit(it) });
                has_header.then(|| row(&heading)).into_iter().chain([values]).collect()
            }
            Report::Processes(names) => Vec::from_iter(has_header.then(|| names.replace(',', ", "))),
            Report::FieldNames => fields.iter().map(|field| format!("\"{}\"", field.names.join("\" or \""))).collect(),
            Report::Version => vec![
                format!("NVIDIA-SMI version  : {DRIVER_VERSION}"),
                format!("NVML version        : {}", nvml_version()),
                format!("DRIVER version      : {DRIVER_VERSION}"),
                format!("CUDA Version        : {}", cuda_version()),
            ],
            Report::Usage => vec![USAGE.to_owned()],
        })
    }
}

fn find<'a>(fields: &'a [Field], name: &str) -> Result<&'a Field, Failure> {
    let unknown = || Failure(format!("Field \"{name}\" is not a valid field to query."), INVALID_ARGUMENT);
    fields.iter().find(|field| field.names.iter().any(|it| it.eq_ignore_ascii_case(name))).ok_or_else(unknown)
}

fn with_unit(field: &Field) -> String {
    field.unit.map_or_else(|| field.value.clone(), |unit| format!("{} {unit}", field.value))
}

fn shown(fields: &[Field], name: &str) -> String {
    find(fields, name).map(with_unit).unwrap_or_default()
}

fn summary(fields: &[Field]) -> Vec<String> {
    let [used, total] = ["memory.used", "memory.total"].map(|name| shown(fields, name).replace(' ', ""));
    let row = |device: &str, bus: &str, memory: &str, capability: &str| {
        format!("{device:<24}| {bus:<18}| {memory:>22} | {capability:>12}")
    };
    let versions = format!(
        "NVIDIA-SMI {DRIVER_VERSION}     Driver Version: {DRIVER_VERSION}     CUDA Version: {}",
        cuda_version()
    );
    let device = row(&format!("  0  {NAME}"), &bus_id(), &format!("{used} / {total}"), &shown(fields, "compute_cap"));
    let rule = format!("+{}+", "-".repeat(85));
    let rows = [versions, row("GPU  Name", "Bus-Id", "Memory-Usage", "Compute Cap."), device];
    rows.into_iter().flat_map(|row| [rule.clone(), format!("| {row:<83} |")]).chain([rule.clone()]).collect()
}

fn details(fields: &[Field]) -> Vec<String> {
    let line = |label: &str, value: &str| format!("{label:<42}: {value}");
    let field = |label, name| line(label, &shown(fields, name));
    vec![
        field("Timestamp", "timestamp"),
        field("Driver Version", "driver_version"),
        line("CUDA Version", &cuda_version()),
        String::new(),
        field("Attached GPUs", "count"),
        format!("GPU {}", bus_id()),
        field("    Product Name", "name"),
        line("    Product Architecture", family().0),
        field("    GPU UUID", "uuid"),
        field("    Minor Number", "index"),
        field("    Compute Mode", "compute_mode"),
        "    FB Memory Usage".to_owned(),
        field("        Total", "memory.total"),
        field("        Reserved", "memory.reserved"),
        field("        Used", "memory.used"),
        field("        Free", "memory.free"),
        "    Utilization".to_owned(),
        field("        GPU", "utilization.gpu"),
        field("        Memory", "utilization.memory"),
        "    Clocks".to_owned(),
        field("        Graphics", "clocks.gr"),
        field("        SM", "clocks.sm"),
        field("        Memory", "clocks.mem"),
    ]
}
