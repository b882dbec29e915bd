//! Comparing a device or a pass with the interpreter, and cutting a failing kernel down.

use std::fmt;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crosswarp_ir::{Module, parse_as_source, verify};
use crosswarp_runtime::{Instance, Program};

use crate::{Case, Feature, Recipe};

/// No new attempt to cut a kernel down starts after this long.
const SHRINKING_TIME: Duration = Duration::from_secs(15);

/// A case for each seed, each with features of its own. `CROSSWARP_SEEDS` overrides `seeds`.
pub fn cases(seeds: Range<u64>) -> impl Iterator<Item = Case> {
    self::seeds(seeds).map(|seed| Recipe::new(seed).generate())
}

/// As [`cases`], but with only the features that `allow` lets through.
pub fn cases_with(seeds: Range<u64>, allow: impl Fn(Feature) -> bool) -> impl Iterator<Item = Case> {
    self::seeds(seeds).map(move |seed| {
        let mut recipe = Recipe::new(seed);
        recipe.features.retain(|&feature| allow(feature));
        recipe.generate()
    })
}

/// As [`cases`], but one thread of each kernel is likely to fault.
pub fn faulting_cases(seeds: Range<u64>) -> impl Iterator<Item = Case> {
    self::seeds(seeds).map(|seed| {
        let mut recipe = Recipe::new(seed);
        recipe.may_fault = true;
        recipe.generate()
    })
}

/// The seeds that `CROSSWARP_SEEDS` names, or else the usual ones.
#[expect(clippy::expect_used, reason = "a test that was asked for other seeds must not pass on its usual ones")]
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("CROSSWARP_SEEDS") else { return usual };
    let number = |text: &str| text.parse::<u64>().expect("CROSSWARP_SEEDS is a seed or a range such as 0..100");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(start, end)| number(start)..number(end))
}

/// Checks that the device which `load` loads a module on gives the interpreter's results, or its fault.
pub fn check_device<P: Program>(
    cases: impl IntoIterator<Item = Case>,
    load: impl Fn(Arc<Instance>) -> P,
) -> Result<(), Failure> {
    check(cases, |case| {
        // This gives each instruction the line that it has in the case's text, for a fault to name.
        let module = parse_as_source("case.cwir", &case.module.to_string()).map_err(|why| why.to_string())?;
        case.run(module.clone(), &load)?.compare(&case.interpret(module)?)
    })
}

/// Checks that `pass` leaves valid IR with the same results.
pub fn check_pass(cases: impl IntoIterator<Item = Case>, pass: impl Fn(&Case, &mut Module)) -> Result<(), Failure> {
    check(cases, |case| {
        let expected = case.interpret(case.module.clone())?;
        let mut module = case.module.clone();
        pass(case, &mut module);
        let outcome = verify(&module).map_err(|flaw| flaw.to_string()).and_then(|()| case.interpret(module.clone()));
        outcome.and_then(|got| got.compare(&expected)).map_err(|why| format!("{why}\nafter the pass:\n{module}"))
    })
}

/// Puts each case to `test`, and gives the first that fails or panics, cut down.
pub fn check(cases: impl IntoIterator<Item = Case>, test: impl Fn(&Case) -> Result<(), String>) -> Result<(), Failure> {
    let attempt = |case: Case| {
        let verdict = catch_unwind(AssertUnwindSafe(|| test(&case))).unwrap_or_else(|_| Err("a panic".into()));
        verdict.err().map(|why| Failure { case: Box::new(case), why })
    };
    let Some(mut failure) = cases.into_iter().find_map(attempt) else { return Ok(()) };
    let start = Instant::now();
    for statement in failure.case.statements.clone() {
        if start.elapsed() < SHRINKING_TIME && failure.case.statements.contains(&statement) {
            failure = attempt(failure.case.recipe.without(statement).generate()).unwrap_or(failure);
        }
    }
    Err(failure)
}

pub struct Failure {
    pub case: Box<Case>,
    pub why: String,
}

/// Readable, as this is what `unwrap` prints.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { case, why } = self;
        writeln!(f, "\n----- To keep this case, save it as crates/testing/regressions/NAME.cwir.\n{case}-----")?;
        write!(f, "seed {} fails: {why}", case.recipe.seed)
    }
}
