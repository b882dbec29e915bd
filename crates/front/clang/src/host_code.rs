//! Leaving out the host code that does not compile against our headers, since only the kernels are wanted.
//!
//! The statement or declaration around each error is replaced, on the same lines. Its replacement compiles only where
//! we take it to be: in a function of the host, or outside any function and class. So a mistake in finding it is an
//! error too, and never changes a kernel. The other statements stay, as their launches instantiate templates.

use std::collections::BTreeMap;
use std::ops::Range;

/// The prelude declares it for the host alone.
const STATEMENT: &str = "__crosswarp_host_only();";
const DECLARATION: &str = "namespace {}";

const OF_DEVICE: [&str; 5] = ["__global__", "__device__", "__constant__", "__managed__", "constexpr"];

/// How the names of headers start that declare nothing for device code.
const HOST_HEADERS: &str = "cublas cufft curand.h cusparse cusolver cudnn cutensor cufile cupti npp nvjpeg nvrtc nvml nvJitLink \
    nvToolsExt nvtx3/ nccl mpi.h omp.h cuda_gl_interop.h cudaGL.h cudaProfiler.h GL/ GLFW/ EGL/ vulkan/ opencv";

/// The header of a library for the host that clang's `errors` say is missing.
pub fn missing_header(errors: &str) -> Option<&str> {
    let name = errors.split_once("' file not found")?.0.rsplit_once('\'')?.1;
    (!name.contains("..") && HOST_HEADERS.split_whitespace().any(|start| name.starts_with(start))).then_some(name)
}

/// The lines and columns of the errors in each file. One in a library counts where the user's code reaches it.
pub fn places(errors: &str) -> BTreeMap<&str, Vec<[usize; 2]>> {
    let (mut places, mut is_wanted) = (BTreeMap::<_, Vec<_>>::new(), false);
    for line in errors.lines() {
        let error = line.split_once(": error: ").inspect(|_| is_wanted = true);
        let Some((place, _)) = error.or(line.split_once(": note: ").filter(|it| it.1.ends_with("requested here")))
        else {
            continue;
        };
        let mut parts = place.rsplitn(3, ':');
        let [column, number] = [(); 2].map(|()| parts.next().and_then(|part| part.parse().ok()));
        if let (true, Some(file), Some(number), Some(column)) = (is_wanted, parts.next(), number, column)
            && !file.starts_with("/usr/")
            && !file.starts_with(crate::headers::PREFIX)
        {
            places.entry(file).or_default().push([number, column]);
            is_wanted = false;
        }
    }
    places
}

/// `text` without the code at these places, or `None` if device code might depend on any of that.
pub fn without(text: &str, places: &[[usize; 2]]) -> Option<String> {
    let (code, mut result) = (only_code(text), text.as_bytes().to_vec());
    let line_starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let items = items(&code);
    let mut chosen = BTreeMap::new();
    for &[line, column] in places {
        let offset = line_starts.get(line.checked_sub(1)?)? + column.saturating_sub(1);
        // Inner items come first.
        let item = items.iter().find(|item| item.range.contains(&offset) && item.scope != Scope::Class)?;
        chosen.insert((item.range.start, usize::MAX - item.range.end), item.replacement(&code)?);
    }
    let mut outermost = Vec::<(Range<usize>, &str)>::new();
    for ((start, from_end), replacement) in chosen {
        if outermost.last().is_none_or(|(earlier, _)| earlier.end <= start) {
            outermost.push((start..usize::MAX - from_end, replacement));
        }
    }
    for (range, replacement) in outermost.into_iter().rev() {
        // Line ends, directives and comments stay.
        let kept = range.clone().map(|at| if code[at].is_ascii_whitespace() { result[at] } else { b' ' });
        let new: Vec<u8> = replacement.bytes().chain(kept).collect();
        result.splice(range, new);
    }
    String::from_utf8(result).ok()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    File,
    Namespace,
    Class,
    Function { is_of_device: bool },
}

/// A statement or a declaration, with any blocks that it has.
struct Item {
    range: Range<usize>,
    scope: Scope,
    is_function: bool,
}

fn has_word(code: &[u8], wanted: &[&str]) -> bool {
    code.split(|&c| c != b'_' && !c.is_ascii_alphanumeric()).any(|word| wanted.iter().any(|it| it.as_bytes() == word))
}

impl Item {
    fn replacement(&self, code: &[u8]) -> Option<&'static str> {
        let own = &code[self.range.clone()];
        // Without a specialisation, or a name that hides another, device code could still compile and mean something else.
        let is_plain = self.is_function || (self.scope == Scope::File && !has_word(own, &["template"]));
        match self.scope {
            Scope::Function { is_of_device } => (!is_of_device && own != STATEMENT.as_bytes()).then_some(STATEMENT),
            _ => (is_plain && !has_word(own, &OF_DEVICE) && own != DECLARATION.as_bytes()).then_some(DECLARATION),
        }
    }
}

/// What the brace after `head` opens, unless that is part of an expression.
fn opened_by(head: &[u8], outer: Scope) -> Option<Scope> {
    let is_of_device = has_word(head, &OF_DEVICE[..2]);
    let head = head.trim_ascii_end();
    let follows_keyword = ["else", "do", "try"].iter().any(|word| head.ends_with(word.as_bytes()));
    match outer {
        Scope::Function { is_of_device: within } => (matches!(head.last(), None | Some(b')' | b':'))
            || follows_keyword)
            .then_some(Scope::Function { is_of_device: within || is_of_device }),
        _ if has_word(head, &["namespace"]) => Some(Scope::Namespace),
        _ if head.ends_with(b"\"") && has_word(head, &["extern"]) => Some(outer),
        _ if head.ends_with(b"=") => None,
        _ if head.ends_with(b")") || (head.contains(&b')') && !has_word(head, &["struct", "class", "union"])) => {
            Some(Scope::Function { is_of_device })
        }
        _ => Some(Scope::Class),
    }
}

/// In the order of their ends.
fn items(code: &[u8]) -> Vec<Item> {
    let (mut items, mut open) = (Vec::new(), Vec::new());
    let (mut scope, mut start, mut brackets) = (Scope::File, None, 0usize);
    for (at, &c) in code.iter().enumerate().filter(|(_, c)| !c.is_ascii_whitespace()) {
        let first = *start.get_or_insert(at);
        match c {
            b'{' if brackets == 0
                && let Some(inner) = opened_by(&code[first..at], scope) =>
            {
                open.push((scope, first));
                (scope, start) = (inner, None);
            }
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' | b'}' if brackets > 0 => brackets -= 1,
            b'}' => {
                let (inner, (outer, first)) = (scope, open.pop().unwrap_or((Scope::File, at)));
                // A class goes on to its semicolon.
                (scope, start) = (outer, (inner == Scope::Class).then_some(first));
                if let Scope::Function { .. } = inner {
                    items.push(Item { range: first..at + 1, scope, is_function: true });
                }
            }
            b';' if brackets == 0 => {
                items.push(Item {
                    range: first..at + 1,
                    scope,
                    is_function: code[first..at].trim_ascii_end().ends_with(b")"),
                });
                start = None;
            }
            _ => {}
        }
    }
    items
}

/// The text with spaces for its comments and directives, and `_` for what is between quotes.
fn only_code(text: &str) -> Vec<u8> {
    let (bytes, mut code) = (text.as_bytes(), Vec::with_capacity(text.len()));
    while let Some(rest) = bytes.get(code.len()..).filter(|rest| !rest.is_empty()) {
        // The length up to and with the first `end` that is not escaped.
        let until = |from: usize, end: &[u8]| {
            let mut at = from;
            while at < rest.len() && !rest[at..].starts_with(end) {
                at += if rest[at] == b'\\' && end != b"*/" { 2 } else { 1 };
            }
            rest.len().min(at + end.len())
        };
        let is_in_number = code.last().is_some_and(u8::is_ascii_alphanumeric);
        match rest {
            [b'/', b'/', ..] | [b'#', ..] => code.resize(code.len() + until(1, b"\n"), b' '),
            [b'/', b'*', ..] => code.resize(code.len() + until(2, b"*/"), b' '),
            [quote @ (b'"' | b'\''), ..] if *quote == b'"' || !is_in_number => {
                let length = until(1, &[*quote]);
                code.extend(rest[..length - 1].iter().map(|&c| if c == b'\n' { c } else { b'_' }).chain([b'"']));
            }
            _ => code.push(rest[0]),
        }
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_each_bad(text: &str) -> Option<String> {
        let places = text.lines().enumerate().filter_map(|(index, line)| Some([index + 1, line.find("bad")? + 1]));
        Some(without(text, &places.collect::<Vec<_>>())?.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn only_the_code_around_an_error_goes() {
        let text = "bad handle;\nint main() {\n for (;;) { f(\";}\",\n bad); k<int><<<1, 1>>>(); }\n if (bad) { g(); } // }\n}";
        let wanted = "namespace {} int main() { for (;;) { HOST k<int><<<1, 1>>>(); } HOST // } }";
        assert_eq!(at_each_bad(text).unwrap(), wanted.replace("HOST", STATEMENT));
        assert_eq!(at_each_bad("struct S { int n;\n bad h; } s;\nint x;").unwrap(), "namespace {} int x;");
    }

    #[test]
    fn what_device_code_might_need_stays() {
        for text in [
            "__global__ void k() { if (1) { bad(); } }",
            "template <> struct Tile<float> { bad h; };",
            "namespace n { const int size = bad; }",
            "__device__ bad x;",
        ] {
            assert_eq!(at_each_bad(text), None, "{text}");
        }
    }
}
