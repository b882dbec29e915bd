//! Each file in `cases` is a module, then a line `// after PASS, PASS:`, and then what those passes make of its
//! first kernel. With `CROSSWARP_BLESS` set, the files are rewritten, and the test still fails if one changed.

use std::fs;
use std::path::Path;

use crosswarp_ir::{EntityRef, KernelId, parse};
use crosswarp_passes::{Facts, Target, compact, flatten};

const MARK: &str = "// after ";

#[test]
fn cases_give_their_snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes/cases");
    let mut failures = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap();
        let (source, rest) = text.split_once(MARK).unwrap();
        let (passes, expected) = rest.split_once(":\n").unwrap();
        let got = transform(&path.to_string_lossy(), source, passes);
        if got != expected {
            if std::env::var_os("CROSSWARP_BLESS").is_some() {
                fs::write(&path, format!("{source}{MARK}{passes}:\n{got}")).unwrap();
            }
            failures.push(format!("{} now gives\n{got}", path.display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn transform(name: &str, source: &str, passes: &str) -> String {
    let module = parse(name, source).unwrap_or_else(|flaw| panic!("{flaw}"));
    let kernel = KernelId::new(0);
    let facts = Facts::new(&module, kernel);
    let mut function = flatten(&module, kernel, Target::CPU);
    crate::apply_all(passes, &mut function, &facts);
    compact(&mut function);
    function.to_string()
}
