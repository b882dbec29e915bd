//! Finding kernels and variables by the names that their authors know them by.

use cpp_demangle::DemangleOptions;
use crosswarp_ir::mangling::{as_written, demangle_with};
use itertools::Itertools;

use crate::{Error, ErrorKind, Result};

/// How many names a message lists.
const LISTED: usize = 8;

/// A note for someone who asked for `wanted`: the nearest of the `known` names, or else the first few.
pub fn suggest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let known: Vec<&str> = known.into_iter().collect();
    let near = wanted.len().div_ceil(3);
    let comparable = known.iter().filter(|name| wanted.len() <= 256 && name.len().abs_diff(wanted.len()) <= near);
    let distances = comparable.map(|name| (strsim::osa_distance(&name.to_lowercase(), &wanted.to_lowercase()), name));
    match distances.min().filter(|&(distance, _)| distance <= near) {
        Some((_, name)) => Some(format!("did you mean `{name}`?")),
        None => (!known.is_empty()).then(|| format!("it has {}", list(&known))),
    }
}

/// The item with the name `wanted`, or else the only one with a C++ spelling like it.
pub(crate) fn find<'a, T>(
    module: &str,
    what: &str,
    wanted: &str,
    items: impl Iterator<Item = (T, &'a str)>,
) -> Result<T> {
    let mut items: Vec<(T, &str)> = items.collect();
    if let Some(index) = items.iter().position(|&(_, name)| name == wanted) {
        return Ok(items.swap_remove(index).0);
    }
    let is_wanted = |spelling: &String| spelling.replace(' ', "") == wanted.replace(' ', "");
    let (found, others): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|(_, name)| spellings(name).iter().any(is_wanted));
    let (message, note) = match <[_; 1]>::try_from(found) {
        Ok([(item, _)]) => return Ok(item),
        Err(found) if found.is_empty() => {
            let short = |name: &str| spellings(name).pop().unwrap_or_else(|| name.to_owned());
            let known: Vec<String> = others.iter().map(|(_, name)| short(name)).unique().collect();
            (format!("{module} has no {what} `{wanted}`"), suggest(wanted, known.iter().map(String::as_str)))
        }
        Err(found) => {
            let note = choices(found.iter().map(|&(_, name)| name));
            (format!("{module} has {} {what}s called `{wanted}`", found.len()), Some(note))
        }
    };
    Err(Error::plain(ErrorKind::NotFound, message).with_notes(note))
}

/// A note that asks for one of `names`.
pub(crate) fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let readable: Vec<String> = names.map(as_written).collect();
    format!("name one of {}", list(&readable))
}

fn list(names: &[impl AsRef<str>]) -> String {
    let listed = names.iter().take(LISTED).map(|name| format!("`{}`", name.as_ref())).join(", ");
    if names.len() > LISTED { format!("{listed} and {} more", names.len() - LISTED) } else { listed }
}

/// From `void a::f<int>(int*)` down to `f`.
fn spellings(name: &str) -> Vec<String> {
    let whole = DemangleOptions::new();
    let forms = [whole, whole.no_return_type(), whole.no_return_type().no_params()];
    let mut spellings: Vec<String> = forms.iter().filter_map(|form| demangle_with(name, form)).collect();
    if let Some(qualified) = spellings.last().cloned() {
        let template = qualified.split('<').next().unwrap_or_default();
        let unqualified = template.rsplit("::").next().unwrap_or_default();
        spellings.extend([&qualified[template.len() - unqualified.len()..], template, unqualified].map(str::to_owned));
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 5] = ["f", "_Z5scalePfi", "_Z5scalePdi", "_ZN2nn4reluIfEEvPT_", "_Z3addPKfPf"];

    fn check(wanted: &str) -> Result<usize, String> {
        find("m", "kernel", wanted, NAMES.into_iter().enumerate())
            .map_err(|error| format!("{}; {}", error.message(), error.diagnostic().notes.join("; ")))
    }

    #[test]
    fn each_spelling_finds_its_kernel() {
        let relu = ["relu", "nn::relu", "relu<float>", "nn::relu<float>", "void nn::relu<float>(float*)"];
        assert_eq!(relu.map(check), [const { Ok(3) }; 5]);
        assert_eq!(["f", "_Z5scalePfi", "scale(double *,int)", "add"].map(check), [0, 1, 2, 4].map(Ok));
    }

    #[test]
    fn a_wrong_name_gets_advice() {
        let overloads = "m has 2 kernels called `scale`; name one of `scale(float*, int)`, `scale(double*, int)`";
        assert_eq!(check("scale").unwrap_err(), overloads);
        assert_eq!(check("rleu").unwrap_err(), "m has no kernel `rleu`; did you mean `relu`?");
        assert_eq!(check("float").unwrap_err(), "m has no kernel `float`; it has `f`, `scale`, `relu`, `add`");
    }
}
