//! What a block inherits from the headings, tags, lead-ins and list items above it.

use super::blocks::{Block, Kind};
use super::patterns::{Mode, Patterns};
use super::token::Token;
use super::topic::{Stance, Topic};

/// The stance that a label takes, if it takes any.
pub fn label_stance(label: &[Token], patterns: &Patterns) -> Option<Stance> {
    let mut strongest = None;
    patterns.each(label, Mode::Label, |found| {
        if let Topic::Stance(stance) = found.topic {
            strongest = strongest.max(Some(stance));
        }
    });
    strongest
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub stance: Stance,
    /// What is said here holds for one phase or case only.
    pub is_scoped: bool,
    /// A command here is for looking up, not a step to carry out.
    pub is_reference: bool,
    /// An order here is an offer, or holds only if the agent has the means.
    pub is_hedged: bool,
}

/// What opened a context, which decides where it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Opener {
    Tag,
    Heading { level: usize },
    LeadIn { indent: usize, is_used: bool },
    Item { indent: usize },
}

#[derive(Default)]
pub struct Outline {
    open: Vec<(Opener, Context)>,
    columns: Vec<Context>,
}

/// Deeper nesting is ignored, so that closing a tag never searches far.
const DEEPEST: usize = 64;

impl Outline {
    /// Closes whatever does not reach this block, and returns what the block inherits.
    pub fn enter(&mut self, block: &Block) -> Context {
        if block.kind == Kind::CloseTag
            && let Some(tag) = self
                .open
                .iter()
                .rposition(|(opener, _)| *opener == Opener::Tag)
        {
            self.open.truncate(tag);
        }
        while self
            .open
            .last()
            .is_some_and(|(opener, _)| !reaches(*opener, block))
        {
            self.open.pop();
        }
        if let Some((Opener::LeadIn { is_used, .. }, _)) = self.open.last_mut() {
            *is_used = true;
        }
        let context = self
            .open
            .last()
            .map(|(_, context)| *context)
            .unwrap_or_default();
        match block.kind {
            Kind::Cell {
                column,
                in_header: false,
            } => self.columns.get(column).copied().unwrap_or(context),
            Kind::Cell { column: 1.., .. } => context,
            _ => {
                self.columns.clear();
                context
            }
        }
    }

    /// Hands `context` to the blocks that this one governs.
    pub fn open(&mut self, block: &Block, context: Context) {
        let indent = block.indent;
        let opener = match block.kind {
            Kind::Heading { level } => Opener::Heading { level },
            Kind::OpenTag => Opener::Tag,
            Kind::Item => Opener::Item { indent },
            Kind::Paragraph | Kind::Quotation => Opener::LeadIn {
                indent,
                is_used: false,
            },
            Kind::Cell {
                in_header: true, ..
            } => return self.columns.push(context),
            Kind::Cell { .. } | Kind::Code(_) | Kind::CloseTag => return,
        };
        if self.open.len() < DEEPEST {
            self.open.push((opener, context));
        }
    }
}

fn reaches(opener: Opener, block: &Block) -> bool {
    match (opener, &block.kind) {
        // A placeholder such as `<name>` never closes, so a main heading ends it.
        (Opener::Tag, Kind::Heading { level }) => *level > 2,
        (Opener::Tag, _) => true,
        (Opener::Heading { level }, Kind::Heading { level: next }) => *next > level,
        (Opener::Heading { .. }, _) => true,
        (_, Kind::Heading { .. } | Kind::OpenTag) => false,
        (Opener::LeadIn { indent, is_used }, Kind::Paragraph) => block.indent > indent || !is_used,
        (Opener::LeadIn { indent, .. }, _) => block.indent >= indent,
        (Opener::Item { indent }, Kind::Code(_) | Kind::Quotation) => block.indent >= indent,
        (Opener::Item { indent }, _) => block.indent > indent,
    }
}
