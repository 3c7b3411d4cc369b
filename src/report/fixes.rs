//! What `check --fix` did, or would do.

use super::{count, printable, saved};
use crate::{
    document::{Text, secrets},
    model::Finding,
    snapshot::textdiff,
    workspace::{FileChange, Fixed},
};
use owo_colors::{OwoColorize, Style};

/// A line for each fix that was applied or withheld, and a total.
pub fn text(fixed: &Fixed, dry_run: bool) -> String {
    let verb = if dry_run { "would fix" } else { "fixed" };
    let mut out = String::new();
    for finding in &fixed.applied {
        out += &format!("{} {}\n", verb.green(), line(finding));
    }
    for (finding, objection) in &fixed.withheld {
        out += &format!(
            "{} {}\n  because {}\n",
            "withheld".yellow(),
            line(finding),
            printable(objection)
        );
    }
    for (path, copy) in &fixed.saved {
        out += &saved(path, copy);
    }
    match fixed.applied.len() {
        0 if fixed.withheld.is_empty() => out + "nothing to fix\n",
        0 => out,
        fixes => {
            out + &format!(
                "{verb} {} in {}; nothing was staged\n",
                count(fixes, "finding"),
                count(fixed.files.len(), "file")
            )
        }
    }
}

fn line(finding: &Finding) -> String {
    let title = finding.fix.as_ref().map_or("", |fix| &fix.title);
    format!(
        "{}:{} [{}]: {}",
        printable(&finding.path),
        finding.line,
        finding.rule,
        printable(title)
    )
}

/// A unified diff for people: hidden characters are spelt out, and credentials are masked.
pub fn patch(files: &[FileChange]) -> String {
    let mut out = String::new();
    for FileChange {
        path,
        before,
        after,
    } in files
    {
        let side = |bytes: &Option<Vec<u8>>, folder: &str| match bytes {
            Some(bytes) => (
                format!("{folder}/{}", printable(path)),
                Text::decode(bytes).0,
            ),
            None => ("/dev/null".to_owned(), Text::default()),
        };
        let ((old_name, old), (new_name, new)) = (side(before, "a"), side(after, "b"));
        let (old, new) = (secrets::masked(&old), secrets::masked(&new));
        let diff = format!(
            "--- {old_name}\n+++ {new_name}\n{}",
            textdiff::unified(&old, &new)
        );
        for line in diff.lines() {
            let style = match line.as_bytes().first() {
                Some(b'+') => Style::new().green(),
                Some(b'-') => Style::new().red(),
                _ => Style::new(),
            };
            let cells: Vec<_> = line.split('\t').map(printable).collect();
            out += &format!("{}\n", cells.join("\t").style(style));
        }
    }
    out
}
