//! The markers that git leaves in a file when a merge fails.

use super::{
    fault::Fault,
    span::{Span, lines},
};

/// Git's default; `conflict-marker-size` only makes them longer in practice.
const MARKER_LENGTH: usize = 7;

fn is_marker(line: &str, mark: char) -> bool {
    let label = line.trim_start_matches(mark);
    line.len() - label.len() >= MARKER_LENGTH && (label.is_empty() || label.starts_with(' '))
}

/// The lines that open or close a conflict. A line of `=` is left out: it also underlines a heading.
pub fn markers(text: &str) -> impl Iterator<Item = Span> {
    lines(text)
        .filter(|(_, line)| is_marker(line, '<') || is_marker(line, '>'))
        .map(|(start, line)| start..start + line.len())
}

pub fn fault(marker: Span) -> Fault {
    Fault::new(
        marker,
        "a merge conflict is not settled here",
        "keep the lines that you want and delete git's markers, then run `persona-audit sync`",
    )
}

/// The text with every conflict settled for our side, and for theirs. `None` if it holds none,
/// or one that is not closed.
pub fn sides(text: &str) -> Option<[String; 2]> {
    #[derive(Clone, Copy, PartialEq)]
    enum Part {
        Common,
        Ours,
        Base,
        Theirs,
    }
    let (mut ours, mut theirs) = (String::new(), String::new());
    let (mut part, mut has_conflict) = (Part::Common, false);
    for (_, line) in lines(text) {
        match part {
            Part::Common if is_marker(line, '<') => (part, has_conflict) = (Part::Ours, true),
            Part::Ours if is_marker(line, '|') => part = Part::Base,
            Part::Ours | Part::Base if is_marker(line, '=') => part = Part::Theirs,
            Part::Theirs if is_marker(line, '>') => part = Part::Common,
            Part::Common => {
                ours.extend([line, "\n"]);
                theirs.extend([line, "\n"]);
            }
            Part::Ours => ours.extend([line, "\n"]),
            Part::Theirs => theirs.extend([line, "\n"]),
            Part::Base => {}
        }
    }
    (has_conflict && part == Part::Common).then_some([ours, theirs])
}
