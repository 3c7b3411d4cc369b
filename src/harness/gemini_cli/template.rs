//! Gemini CLI takes each `${word}` in a prompt for an input, in code blocks too, and can't start an
//! agent that names one which it does not supply.

use crate::document::Span;

const SUPPLIED: [&str; 4] = ["query", "cliVersion", "activeModel", "today"];

pub fn unknown_inputs(prompt: &str) -> impl Iterator<Item = Span> {
    memchr::memmem::find_iter(prompt.as_bytes(), "${").filter_map(|start| {
        let rest = &prompt[start + 2..];
        let name =
            &rest[..rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')?];
        let is_input =
            !name.is_empty() && rest[name.len()..].starts_with('}') && !SUPPLIED.contains(&name);
        is_input.then_some(start..start + name.len() + 3)
    })
}

/// The prompt with each such input in a spelling that means the same and is left alone: a shell's
/// for a name in capitals, and JavaScript's for any other.
pub fn escaped(prompt: &str) -> String {
    let (mut out, mut copied) = (String::with_capacity(prompt.len()), 0);
    for input in unknown_inputs(prompt) {
        let name = &prompt[input.start + 2..input.end - 1];
        let is_shell = !name.contains(|letter: char| letter.is_ascii_lowercase());
        out.push_str(&prompt[copied..input.start]);
        out.extend(if is_shell {
            ["${", name, ":-}"]
        } else {
            ["${ ", name, " }"]
        });
        copied = input.end;
    }
    out + &prompt[copied..]
}
