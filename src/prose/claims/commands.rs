//! The claim that a block of code makes by standing among the instructions.

use super::claim::Claim;
use crate::prose::blocks::{Block, Kind, Language};
use crate::prose::outline::Context;
use crate::prose::symbols::{is_command, may_be_command, only_reads};
use crate::prose::topic::{ClaimKind, Stance};

/// A marked block may set variables before its first command.
const MOST_LINES: usize = 6;

pub fn claim(text: &str, block: &Block, context: Context) -> Option<Claim> {
    if !matches!(block.kind, Kind::Code(Language::Shell | Language::Unnamed)) {
        return None;
    }
    let code = &text[block.text.clone()];
    // A block inside a quotation is a message to pass on.
    if code.trim_start().starts_with('>')
        || !matches!(context.stance, Stance::Neutral | Stance::Allows)
    {
        return None;
    }
    let is_marked = block.kind == Kind::Code(Language::Shell);
    let mut end = block.text.start;
    let lines = code.split_inclusive('\n').map(|line| {
        end += line.len();
        let start = end - line.trim_start().len();
        (start..start + line.trim().len(), line.trim())
    });
    let lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let commands = lines
        .take(if is_marked { MOST_LINES } else { 1 })
        .enumerate()
        .filter(|(place, (_, line))| {
            is_command(line)
                || (is_marked && (line.contains("=$(") || (*place == 0 && may_be_command(line))))
        });
    let (_, (span, line)) = commands.min_by_key(|(_, (_, line))| only_reads(line))?;
    let kind = if only_reads(line) {
        ClaimKind::Lookup
    } else {
        ClaimKind::Shell
    };
    Some(Claim {
        kind,
        span: span.clone(),
        sentence: span,
        is_unmistakable: false,
        is_served: false,
    })
}
