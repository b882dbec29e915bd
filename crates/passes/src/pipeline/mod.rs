//! The one way to run a transformation: under its name, verified, and shown on request.

mod names;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use crosswarp_ir::{Bug, Diagnostic, Function, bug, catch_bug, verify_function};
use itertools::Itertools;
use strum::VariantArray;

pub use self::names::Pass;

/// The variable that lists the passes after which the IR is printed.
pub const DUMP_VARIABLE: &str = "CROSSWARP_DUMP";

static PIPELINE: LazyLock<Pipeline> = LazyLock::new(|| {
    let (pipeline, warning) = Pipeline::dumping(&std::env::var_os(DUMP_VARIABLE).unwrap_or_default().to_string_lossy());
    warning.iter().for_each(|warning| show(warning));
    pipeline
});

/// Runs the passes of the whole process. The [crate's page](crate) shows how.
pub struct Pipeline {
    dumped: Vec<Pass>,
    verifies: bool,
}

impl Pipeline {
    /// Runs a back end's work on a kernel. A [`bug!`] or a panic in it becomes an internal error, which names the
    /// kernel and the pass.
    pub fn compile<T>(kernel: &str, work: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        catch_bug(format_args!("kernel `{kernel}`"), work)?
    }

    /// Runs a pass. Passes may run others.
    pub fn run<T>(pass: Pass, function: &mut Function, work: impl FnOnce(&mut Function) -> T) -> T {
        let outcome = Self::stage(pass, || work(function));
        PIPELINE.finish(pass, function, true);
        outcome
    }

    /// Runs a pass that says whether it changed anything. If it did not, the function is not verified again.
    pub fn attempt(pass: Pass, function: &mut Function, work: impl FnOnce(&mut Function) -> bool) -> bool {
        let changed = Self::stage(pass, || work(function));
        PIPELINE.finish(pass, function, changed);
        changed
    }

    /// Runs a pass that makes a new function.
    pub fn build(pass: Pass, work: impl FnOnce() -> Function) -> Function {
        let function = Self::stage(pass, work);
        PIPELINE.finish(pass, &function, true);
        function
    }

    /// Runs a step that leaves no IR, such as a printer, so that an internal error in it has its name.
    pub fn stage<T>(pass: Pass, work: impl FnOnce() -> T) -> T {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
            let mut bug = Bug::from(payload);
            bug.pass.get_or_insert(pass.into());
            bug.resume()
        })
    }

    /// Shows what a [stage](Self::stage) has made of a kernel, if [`DUMP_VARIABLE`] asks for it.
    pub fn dump(pass: Pass, kernel: &str, output: &dyn std::fmt::Display) {
        if PIPELINE.dumped.contains(&pass) {
            show(&format!("// Output of {pass}, for `{kernel}`\n{output}\n"));
        }
    }

    /// Whether [`DUMP_VARIABLE`] asks for anything, so that the passes should run even if their result is cached.
    pub fn is_dumping() -> bool {
        !PIPELINE.dumped.is_empty()
    }

    /// The pipeline for a value of [`DUMP_VARIABLE`], and a warning if that names what is no pass.
    fn dumping(list: &str) -> (Self, Option<String>) {
        let (mut dumped, mut unknown) = (Vec::new(), Vec::new());
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match name.parse() {
                Ok(pass) => dumped.push(pass),
                Err(_) if name.eq_ignore_ascii_case("all") => dumped.extend(Pass::VARIANTS),
                Err(_) => unknown.push(format!("`{name}`")),
            }
        }
        let warning = (!unknown.is_empty()).then(|| {
            let (unknown, known) = (unknown.join(", "), Pass::VARIANTS.iter().format(", "));
            format!(
                "warning: {DUMP_VARIABLE} names an unknown pass: {unknown}\n  = help: give `all`, or some of: {known}\n"
            )
        });
        (Self { verifies: cfg!(debug_assertions) || !dumped.is_empty(), dumped }, warning)
    }

    fn finish(&self, pass: Pass, function: &Function, changed: bool) {
        Self::stage(pass, || {
            if self.dumped.contains(&pass) {
                let remark = if changed { "" } else { " (unchanged)" };
                show(&format!("// IR after {pass}, for `{}`{remark}\n{function:#}\n", function.name));
            }
            if changed
                && self.verifies
                && let Err(flaw) = verify_function(function)
            {
                bug!("{}", [flaw.message].into_iter().chain(flaw.notes).format(", "));
            }
        });
    }
}

/// One write, so that kernels that compile at once do not mix their text. A closed pipe is no reason to stop.
fn show(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}
