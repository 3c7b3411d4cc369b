//! Git's line diff, on texts in memory.

use git2::{DiffOptions, Patch};

const MAX_DIFF_LINES: usize = 40;
const MAX_LINE_BYTES: usize = 400;

fn patch<'a>(old: &'a str, new: &'a str, context_lines: u32) -> Option<Patch<'a>> {
    let mut options = DiffOptions::new();
    options.context_lines(context_lines).force_text(true);
    Patch::from_buffers(
        old.as_bytes(),
        None,
        new.as_bytes(),
        None,
        Some(&mut options),
    )
    .ok()
}

/// The hunks of a unified diff, whole.
pub fn unified(old: &str, new: &str) -> String {
    let mut out = String::new();
    if let Some(mut patch) = patch(old, new, 3) {
        let _ = patch.print(&mut |_, _, line| {
            let content = String::from_utf8_lossy(line.content());
            match line.origin() {
                'F' => {}
                // Git quotes a line after the numbers, which it may cut inside a character.
                'H' => out += &format!("{} @@\n", content.split(" @@").next().unwrap_or_default()),
                mark @ ('+' | '-' | ' ') => out += &format!("{mark}{content}"),
                _ => out += &content,
            }
            true
        });
    }
    out
}

/// The lines that differ, marked `-` and `+` under `@@` headers and cut to a readable length,
/// and the number of the first such line in `new`.
pub fn diff(old: &str, new: &str) -> (String, usize) {
    let mut lines = Vec::new();
    let mut first = 1;
    if let Some(mut patch) = patch(old, new, 0) {
        first = patch
            .hunk(0)
            .map_or(1, |(hunk, _)| hunk.new_start().max(1) as usize);
        let _ = patch.print(&mut |_, hunk, line| {
            let content = String::from_utf8_lossy(line.content());
            let content = content.trim_end_matches('\n');
            let shown = &content[..content.floor_char_boundary(MAX_LINE_BYTES)];
            match (line.origin(), hunk) {
                (mark @ ('+' | '-'), _) => lines.push(format!(
                    "{mark}{shown}{}",
                    if shown == content { "" } else { "…" }
                )),
                ('H', Some(hunk)) => lines.push(format!(
                    "@@ -{},{} +{},{} @@",
                    hunk.old_start(),
                    hunk.old_lines(),
                    hunk.new_start(),
                    hunk.new_lines()
                )),
                _ => {}
            }
            true
        });
    }
    if lines.len() > MAX_DIFF_LINES {
        let more = lines.split_off(MAX_DIFF_LINES).len();
        lines.push(format!("… and {more} more lines"));
    }
    (lines.join("\n"), first)
}
