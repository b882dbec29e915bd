//! Finding the functions of a file without parsing them, so that one kernel of a large module can be read alone.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

/// Where the definitions of functions lie in a text, and its sections of debug information.
pub struct Outline {
    functions: Vec<Definition>,
    by_name: FxHashMap<Box<str>, usize>,
    /// What no reading needs.
    sections: Vec<Range<usize>>,
    /// The functions that variables and aliases name.
    always_needed: Vec<usize>,
}

struct Definition {
    name: Range<usize>,
    whole: Range<usize>,
    is_kernel: bool,
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%')
}

impl Outline {
    /// `None` if the kernels must be read together, or the braces do not match, which the parser has a better message
    /// for.
    pub fn new(text: &str) -> Option<Self> {
        let (mut functions, mut sections, mut initializers) = (Vec::new(), Vec::new(), Vec::new());
        let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0usize);
        // The directive that the text outside braces is in the middle of, and where that starts.
        let (mut directive, mut start, mut name) = ("", 0, None);
        while at < bytes.len() {
            if depth > 0 {
                at += bytes[at..].iter().position(|byte| matches!(byte, b'{' | b'}' | b'/' | b'"'))?;
            }
            let rest = &text[at..];
            let length = match bytes[at] {
                b'/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
                b'/' if rest.starts_with("/*") => rest.find("*/")? + 2,
                b'"' => rest[1..].find('"')? + 2,
                byte if byte == b'.' || is_in_name(byte) => {
                    1 + rest.bytes().skip(1).take_while(|&it| is_in_name(it)).count()
                }
                _ => rest.chars().next()?.len_utf8(),
            };
            let (word, end) = (&rest[..length], at + length);
            match word {
                "{" => depth += 1,
                "}" => depth = depth.checked_sub(1)?,
                ".visible" | ".weak" | ".extern" | ".common" => (directive, start) = (word, at),
                ".entry" | ".func" | ".section" | ".alias" | "=" => {
                    start =
                        if matches!(directive, ".visible" | ".weak" | ".extern") && word != "=" { start } else { at };
                    (directive, name) = (word, None);
                }
                _ if matches!(directive, ".entry" | ".func") && name.is_none() && is_in_name(bytes[at]) => {
                    name = is_outside_brackets(&text[start..at]).then_some(at..end);
                }
                _ => {}
            }
            if depth == 0 && matches!(word, "}" | ";") {
                match (directive, word) {
                    (".entry" | ".func", "}") => functions.push(Definition {
                        name: name.take()?,
                        whole: start..end,
                        is_kernel: directive == ".entry",
                    }),
                    (".section", _) => sections.push(start..end),
                    (".alias" | "=", _) => initializers.push(start..end),
                    _ => {}
                }
                (directive, start) = ("", end);
            }
            at = end;
        }
        let by_name = functions.iter().enumerate().map(|(index, it)| (text[it.name.clone()].into(), index)).collect();
        // Each reading gives functions, and the variables inside them, addresses of its own.
        let has_variable = |it: &Definition| {
            ["\t.global ", "\n.global ", "  .global "].iter().any(|start| text[it.whole.clone()].contains(start))
        };
        let passes_functions =
            [".callprototype", ".calltargets", "cudaLaunchDevice", "CDP2"].iter().any(|it| text.contains(it));
        if passes_functions || functions.iter().any(has_variable) || text.contains(crate::notes::PREFIX) {
            return None;
        }
        let outline = Self { functions, by_name, sections, always_needed: Vec::new() };
        let always_needed = initializers.into_iter().flat_map(|range| outline.named_in(&text[range])).collect();
        (depth == 0).then_some(Self { always_needed, ..outline })
    }

    /// The names of the kernels, in order. `text` is the one that was outlined.
    pub fn kernels<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.functions.iter().filter(|it| it.is_kernel).map(|it| &text[it.name.clone()])
    }

    /// The text with all its variables, and only the functions that `kernel` reaches. Lines keep their numbers.
    pub fn excerpt(&self, text: &str, kernel: Option<&str>) -> String {
        let mut pending = self.always_needed.clone();
        pending.extend(kernel.and_then(|name| self.by_name.get(name)));
        let mut needed = FxHashSet::default();
        while let Some(index) = pending.pop() {
            if needed.insert(index) {
                pending.extend(self.named_in(&text[self.functions[index].whole.clone()]));
            }
        }
        let unneeded = self.functions.iter().enumerate().filter(|(index, _)| !needed.contains(index));
        let mut gaps: Vec<_> = unneeded.map(|(_, it)| &it.whole).chain(&self.sections).collect();
        gaps.sort_by_key(|gap| gap.start);
        let (mut excerpt, mut copied, mut lines_owed) = (String::new(), 0, 0);
        for gap in gaps.into_iter().chain([&(text.len()..text.len())]) {
            let kept = &text[copied..gap.start];
            let count_lines = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count();
            if kept.lines().all(|line| line.trim_start().is_empty() || line.trim_start().starts_with("//")) {
                lines_owed += count_lines(kept);
            } else {
                excerpt.extend(std::iter::repeat_n('\n', std::mem::take(&mut lines_owed)));
                excerpt += kept;
            }
            lines_owed += count_lines(&text[gap.clone()]);
            copied = gap.end;
        }
        excerpt
    }

    fn named_in(&self, text: &str) -> impl Iterator<Item = usize> {
        text.split(|c: char| !c.is_ascii() || !is_in_name(c as u8)).filter_map(|word| self.by_name.get(word).copied())
    }
}

/// A function's results come before its name, in brackets, and so may its attributes.
fn is_outside_brackets(head: &str) -> bool {
    head.matches('(').count() == head.matches(')').count()
}
