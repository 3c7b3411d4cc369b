//! The words of Markdown text, apart from what a formatter may restyle.

/// Marks that formatters add to prose, or take from it,
const PROSE_STYLING: &[char] = &['*', '_', '\\', '|'];
/// and those of the code in fences, which they format too.
const CODE_STYLING: &[char] = &[',', ';', '(', ')', '"', '\''];

/// One token after another, separated by spaces. Wrapping, list markers, emphasis, rules, table
/// padding and the kind of quotes are left out.
pub fn words(markdown: &str) -> String {
    let mut out = String::with_capacity(markdown.len());
    let mut open_fence: Option<&str> = None;
    for line in markdown.lines().map(str::trim) {
        let info = line.trim_start_matches(['`', '~']);
        let fence = Some(&line[..line.len() - info.len()])
            .filter(|fence| fence.len() >= 3 && !info.contains('`'));
        if let Some(fence) = fence {
            open_fence = match open_fence {
                None => Some(fence),
                Some(open) => (!info.is_empty() || !fence.starts_with(open)).then_some(open),
            };
            tokens(info, CODE_STYLING, &mut out);
        } else if line.bytes().all(|byte| b"-=*_|: ".contains(&byte)) {
            continue;
        } else if open_fence.is_some() {
            tokens(
                line.strip_prefix("* ")
                    .or(line.strip_prefix("- "))
                    .unwrap_or(line),
                CODE_STYLING,
                &mut out,
            );
        } else {
            for (index, piece) in without_marker(line).split('`').enumerate() {
                tokens(
                    piece,
                    if index % 2 == 1 { &[] } else { PROSE_STYLING },
                    &mut out,
                );
            }
        }
    }
    out
}

fn without_marker(line: &str) -> &str {
    let line = line.trim_start_matches(['>', ' ']);
    let Some((first, rest)) = line.split_once([' ', '\t']) else {
        return line;
    };
    let ordinal = first
        .strip_suffix(['.', ')'])
        .is_some_and(|digits| digits.parse::<u16>().is_ok());
    if ordinal || first == "-" || first == "+" || first.bytes().all(|byte| byte == b'#') {
        rest
    } else {
        line
    }
}

fn tokens(text: &str, styling: &[char], out: &mut String) {
    let mut in_word = false;
    for letter in text.chars() {
        let continues = in_word && letter.is_alphanumeric();
        in_word = letter.is_alphanumeric();
        if letter.is_whitespace() || !in_word && styling.contains(&letter) {
            continue;
        }
        if !continues {
            out.push(' ');
        }
        out.push(if letter == '\'' { '"' } else { letter });
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn restyling_keeps_the_words() {
        let typed = "Title\n=====\n* one *two*\n* three\n\n1) a\n1) b\n\n|a|b|\n|-|-|\n";
        let tidy = "# Title\n\n- one _two_\n- three\n\n1. a\n2. b\n\n| a | b |\n| --- | --- |\n";
        assert_eq!(words(typed), words(tidy));
        assert_eq!(
            words("```js\nf({'a': x => 1})\n```"),
            words("```js\nf({\n  a: (x) => 1,\n});\n```")
        );
    }

    #[test]
    fn edits_change_the_words() {
        for (before, after) in [
            ("keep it > 5", "keep it < 5"),
            ("`rm a`", "`rm a*`"),
            ("do not", "donot"),
            ("a", "a\n<!-- b -->"),
        ] {
            assert_ne!(words(before), words(after));
        }
    }
}
