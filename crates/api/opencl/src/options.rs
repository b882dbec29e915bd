//! Splitting a string of build options.
//!
//! Platforms agree that double quotes group words and are removed, and that `-DC='x'` defines a character constant.
//! They differ on the rest, or fail, so there we do what a shell does.

/// The options, unless a double quote is never closed.
pub fn split(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            '"' => is_quoted = !is_quoted,
            '\\' if rest.starts_with(['"', '\\']) || !is_quoted && rest.starts_with([' ', '\'']) => {
                word.extend(chars.next());
            }
            '\'' if !is_quoted && let Some((inside, after)) = split_at_apostrophe(rest) => {
                let is_character =
                    inside.chars().count() == 1 || inside == "\\\"" || !inside.contains([' ', '\t', '"']);
                let mark = if word.contains('=') && is_character { "'" } else { "" };
                word.extend([mark, inside, mark]);
                chars = after.chars();
            }
            _ if c.is_ascii_whitespace() && !is_quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    (!is_quoted).then_some(words)
}

/// What stands before and after the apostrophe that closes a quotation.
fn split_at_apostrophe(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix("\\''").map(|after| ("\\'", after)).or_else(|| text.split_once('\''))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn character_constants_keep_their_apostrophes() {
        let options = r#"-DA='0' -DB='\n' -DC=' ' -DD='"' -DE='\'' -DF='\\' -DG='a'+'bc'"#;
        assert_eq!(split(options).unwrap().join("|"), options.replace(" -", "|-"));
    }

    #[test]
    fn quotes_group_words() {
        for (options, wanted) in [
            (" -D N=3\n-DS=\"text\"\t-D \"V=1 + 2\"", "-D|N=3|-DS=text|-D|V=1 + 2"),
            (r#"-DS=\"text\" -DT="\"a b\n\"" -DU='"text"'"#, r#"-DS="text"|-DT="a b\n"|-DU="text""#),
            (r#"-I "a b" -I'c d' -I e\ f -I "it's" -I it's"#, "-I|a b|-Ic d|-I|e f|-I|it's|-I|it's"),
            ("-DV='1 + 2' -DH=# -DC=\"'x'\"", "-DV=1 + 2|-DH=#|-DC='x'"),
        ] {
            assert_eq!(split(options).unwrap().join("|"), wanted);
        }
        assert_eq!(split("-DS=\"text"), None);
    }
}
