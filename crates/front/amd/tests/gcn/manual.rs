//! The manual's list of instructions is made from the reader's table.

use std::fs;

use itertools::Itertools;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/reference/input-gcn.md");
const MARKER: &str =
    "<!-- What follows is generated. To renew it: CROSSWARP_BLESS=1 cargo test -p crosswarp-front-amd manual -->\n";

#[test]
fn the_manual_lists_every_instruction() {
    let page = fs::read_to_string(PAGE).unwrap();
    let (prose, listed) = page.split_once(MARKER).expect("the page has the marker");
    let list: String =
        crosswarp_front_amd::instructions().map(|(family, mnemonics)| section(family, &mnemonics)).collect();
    if std::env::var_os("CROSSWARP_BLESS").is_some() {
        fs::write(PAGE, [prose, MARKER, &list].concat()).unwrap();
    } else {
        assert!(listed == list, "docs/reference/input-gcn.md is out of date: {MARKER}");
    }
}

/// Mnemonics that differ only in their last part are listed as one, such as `v_add_{f16,f32}`.
fn section(family: &str, mnemonics: &[&str]) -> String {
    let parts = mnemonics.iter().map(|mnemonic| mnemonic.rsplit_once('_').unwrap()).sorted();
    let stems = parts.chunk_by(|&(stem, _)| stem);
    let entries = stems.into_iter().flat_map(|(stem, group)| match group.map(|(_, ending)| ending).collect_vec() {
        endings if endings.len() > 1 && stem.contains('_') && endings.len() < 12 => {
            vec![format!("{stem}_{{{}}}", endings.join(","))]
        }
        endings => endings.iter().map(|ending| format!("{stem}_{ending}")).collect(),
    });
    let mut lines = vec![String::new()];
    for entry in entries {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line = entry,
            Some(line) if line.len() + entry.len() < 116 => *line += &format!("  {entry}"),
            _ => lines.push(entry),
        }
    }
    format!("\n### {family} ({})\n\n```\n{}\n```\n", mnemonics.len(), lines.join("\n"))
}
