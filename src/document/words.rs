//! The words of Markdown text, apart from what a formatter may restyle.

/// One token after another, separated by spaces. Wrapping, list markers, emphasis, rules, table
/// padding and the kind of quotes are left out; inside code only spacing and quotes are.
pub fn words(markdown: &str) -> String {
    let mut out = String::with_capacity(markdown.len());
    let mut in_fence = false;
    for line in markdown.lines().map(str::trim) {
        if line.starts_with("```") || line.starts_with("~~~") {
            in_fence = !in_fence;
            tokens(line.trim_start_matches(['`', '~']), true, &mut out);
        } else if in_fence {
            tokens(line, true, &mut out);
        } else if !line.bytes().all(|byte| b"-=*_|: ".contains(&byte)) {
            for (index, piece) in without_marker(line).split('`').enumerate() {
                tokens(piece, index % 2 == 1, &mut out);
            }
        }
    }
    out
}

fn without_marker(line: &str) -> &str {
    let line = line.trim_start_matches(['>', ' ']);
    let Some((first, rest)) = line.split_once([' ', '\t']) else { return line };
    let ordinal = first.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u16>().is_ok());
    if ordinal || first == "-" || first == "+" || first.bytes().all(|byte| byte == b'#') { rest } else { line }
}

fn tokens(text: &str, is_code: bool, out: &mut String) {
    let mut in_word = false;
    for letter in text.chars() {
        let continues = in_word && letter.is_alphanumeric();
        in_word = letter.is_alphanumeric();
        if letter.is_whitespace() || !is_code && matches!(letter, '*' | '_' | '\\' | '|') {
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
    }

    #[test]
    fn edits_change_the_words() {
        for (before, after) in
            [("keep it > 5", "keep it < 5"), ("`rm a`", "`rm a*`"), ("do not", "donot"), ("a", "a\n<!-- b -->")]
        {
            assert_ne!(words(before), words(after));
        }
    }
}
