//! `crosswarp check`, on cases that are data.

use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;

use crate::{crosswarp, root};

/// What the checker must make of the `job.toml` beside a `verdict.json`: a finding at one of the lines, or none at all.
#[derive(Deserialize)]
struct Verdict {
    kind: Option<String>,
    #[serde(default)]
    lines: Vec<u64>,
}

/// `CROSSWARP_FAULTS` names a folder of cases to use in place of `tests/faults`.
#[test]
fn every_fault_gets_its_verdict() {
    let folder = root().join(std::env::var_os("CROSSWARP_FAULTS").unwrap_or("tests/faults".into()));
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let cases = entries.filter(|path| path.is_dir()).sorted().collect_vec();
    assert!(!cases.is_empty());
    let wrong = cases.iter().filter_map(|case| judge(case)).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
}

fn judge(case: &Path) -> Option<String> {
    let verdict: Verdict = serde_json::from_slice(&std::fs::read(case.join("verdict.json")).unwrap()).unwrap();
    let ran = crosswarp(case, &["check", "job.toml", "--json", "--timeout", "300"]);
    let is_right = match &verdict.kind {
        None => ran.status == Some(0),
        Some(kind) => {
            let matches = |finding: &serde_json::Value| {
                finding["kind"] == *kind && verdict.lines.iter().any(|&line| finding["line"] == line)
            };
            ran.status == Some(1) && ran.json()["findings"].as_array().unwrap().iter().any(matches)
        }
    };
    (!is_right).then(|| format!("{}: {}{}", case.display(), ran.stdout, ran.stderr))
}

#[test]
fn a_race_names_both_threads_and_the_buffer() {
    let mentions = [
        "data race",
        "y[0] += sum;",
        "write by thread (0, 0, 0) of group (1, 0, 0)",
        "read by thread (0, 0, 0) of group (0, 0, 0)",
        "at offset 0 of `y`",
        "1 finding",
    ];
    crosswarp(root().join("tests/faults/cl-total-between-groups"), &["check", "job.toml"]).check(1, &mentions);
}

#[test]
fn an_uninitialised_value_names_its_origin() {
    let ran = crosswarp(root().join("tests/faults/cl-histogram-not-cleared"), &["check", "job.toml", "--json"]);
    let finding = &ran.json()["findings"][0];
    assert_eq!([&finding["line"], &finding["other"]["line"]], [7, 4]);
    assert!(finding["memory"]["name"].as_str().unwrap().contains("bins"));
}

#[test]
fn a_load_that_is_too_early_is_only_a_race_and_has_demangled_names() {
    let mentions = ["data race", "kernel `reverse(int*)`", "of `reverse(int*)::copy`", "1 finding"];
    crosswarp(root().join("tests/faults/cu-read-before-first-write"), &["check", "job.toml"]).check(1, &mentions);
}
