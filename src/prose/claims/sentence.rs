//! The claims of one sentence: as it is worded, and once it is restated as an imperative.

use std::ops::Range;

use super::claim::Claim;
use super::restate::imperative;
use crate::prose::blocks::{Block, Kind};
use crate::prose::clauses::{self, Ending};
use crate::prose::outline::Context;
use crate::prose::patterns::{Match, Mode, Patterns};
use crate::prose::symbols::{is_built_in_tool, only_reads};
use crate::prose::token::{Token, Voice, span_of};
use crate::prose::topic::{ClaimKind, Stance, Topic};
use crate::prose::word::{form, shape};

/// Where a sentence stands, which decides how much it takes to make it an order.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// An item of a numbered list.
    Step,
    Paragraph,
    Item,
    /// A heading or a block quotation.
    Apart,
    /// A section that is there for looking up.
    Reference,
    Cell,
}

impl Place {
    pub fn of(block: &Block, is_step: bool, context: Context) -> Self {
        match block.kind {
            _ if is_step => Self::Step,
            Kind::Cell { .. } => Self::Cell,
            _ if context.is_reference => Self::Reference,
            Kind::Paragraph => Self::Paragraph,
            Kind::Item => Self::Item,
            _ => Self::Apart,
        }
    }
}

/// A sentence whose clauses have been read.
pub struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub patterns: &'a Patterns,
    pub context: Context,
    pub ending: Ending,
    pub place: Place,
    /// Whether the next block is code with a command that does more than read.
    pub precedes_command: bool,
}

const MOST_RESTATED: usize = 4;

impl Sentence<'_> {
    /// In order, with at most one of each kind.
    pub fn claims(&self) -> Vec<Claim> {
        let Self {
            tokens,
            patterns,
            context,
            ..
        } = *self;
        let mut claims = Vec::new();
        if tokens
            .last()
            .is_some_and(|token| token.id() == shape::QUESTION)
            || (context.is_reference && is_catalogue_entry(tokens))
            || (self.place == Place::Item && explains_command(tokens))
        {
            return claims;
        }
        let is_granted = context.stance == Stance::Allows || self.ending.stance == Stance::Allows;
        // Each kind is judged once, since looking for what cancels it reads the whole sentence.
        let mut judged = Vec::new();
        let mut add = |kind: ClaimKind, span| {
            if !judged.contains(&kind.broadly()) {
                judged.push(kind.broadly());
                claims.extend(self.claim(kind, span));
            }
        };
        let mut orders = Vec::new();
        let mut unmistakable = Vec::new();
        self.each_match(tokens, is_granted, |found| match found.topic {
            Topic::Claim(kind) => add(kind, span_of(&tokens[found.tokens])),
            Topic::Unmistakable(kind) => unmistakable.push((kind, found.tokens)),
            Topic::UnmistakableBlock if self.precedes_command => {
                unmistakable.push((ClaimKind::Shell, found.tokens))
            }
            Topic::Order(wording)
                if orders.len() < MOST_RESTATED && context.stance != Stance::Reports =>
            {
                orders.extend(imperative(tokens, wording, found.tokens));
            }
            _ => {}
        });
        for mut order in orders {
            clauses::read(&mut order, patterns, Stance::Neutral, false);
            self.each_match(&order, false, |found| match found.topic {
                Topic::Claim(kind) if kind != ClaimKind::ReadOnly => {
                    add(kind, span_around(&order[found.tokens]));
                }
                _ => {}
            });
        }
        for claim in &mut claims {
            let order = unmistakable
                .iter()
                .find(|(kind, _)| *kind == claim.kind.broadly());
            if let Some((_, order)) = order.filter(|_| self.addresses_agent()) {
                claim.is_unmistakable = true;
                claim.span = span_of(&tokens[order.clone()]);
            }
        }
        claims.sort_by_key(|claim| claim.span.start);
        claims
    }

    /// Tries at each word the patterns that its voice calls for.
    fn each_match(&self, tokens: &[Token], is_granted: bool, mut found: impl FnMut(Match)) {
        let placed = match self.place {
            Place::Step => Mode::Applied.bit() | Mode::Step.bit(),
            Place::Paragraph | Place::Item | Place::Apart => Mode::Applied.bit(),
            Place::Reference | Place::Cell => 0,
        };
        let within = Mode::Within.bit() | Mode::Affirmed.bit() | placed;
        let granted = if is_granted { Mode::Granted.bit() } else { 0 };
        let stated = Mode::Stated.bit() | Mode::Affirmed.bit() | placed | granted;
        for (at, token) in tokens.iter().enumerate() {
            let modes = match token.voice {
                Voice::Told if token.is_verb => Mode::Told.bit() | within,
                Voice::Told => within,
                Voice::Forbidden if token.is_verb => Mode::Forbidden.bit(),
                Voice::Stated => stated,
                Voice::Forbidden | Voice::Aside => continue,
            };
            self.patterns.each_at(tokens, at, modes, &mut found);
        }
    }

    fn claim(&self, kind: ClaimKind, span: Range<usize>) -> Option<Claim> {
        (!self.cancels(kind.broadly())).then(|| {
            let kind = if kind == ClaimKind::Shell && self.only_looks_up() {
                ClaimKind::Lookup
            } else {
                kind
            };
            Claim {
                kind,
                span,
                sentence: span_of(self.tokens),
                is_unmistakable: false,
                is_served: self.is_served(),
            }
        })
    }

    fn cancels(&self, kind: ClaimKind) -> bool {
        let has = |mode| self.patterns.any(self.tokens, mode, Topic::Claim(kind));
        let is_scoped = self.context.is_scoped || self.ending.is_conditional;
        let is_template = self.context.stance == Stance::Reports
            && !(kind == ClaimKind::Write && has(Mode::Label));
        let is_about_part = kind == ClaimKind::ReadOnly && (is_scoped || self.place == Place::Cell);
        is_about_part
            || is_template
            || has(Mode::Unless)
            || self.patterns.any(self.tokens, Mode::Unless, Topic::Mention)
    }

    /// Whether an order in it is given to the agent outright.
    fn addresses_agent(&self) -> bool {
        let stands_as_order = match self.place {
            Place::Paragraph => true,
            // A list under "Output format" is likely a template.
            Place::Step | Place::Item => self.context.stance != Stance::Reports,
            Place::Apart | Place::Reference | Place::Cell => false,
        };
        let describes = |token: &Token| {
            token.is_verb
                && token.word.forms & (form::BASE | form::THIRD_PERSON) == form::THIRD_PERSON
        };
        stands_as_order
            && !self.context.is_hedged
            && !self.patterns.any(self.tokens, Mode::Label, Topic::Hedge)
            && !self.tokens.iter().any(describes)
    }

    fn is_served(&self) -> bool {
        let is_added_tool = |token: &Token| {
            matches!(token.id(), shape::SHELL_TOOL | shape::WRITE_TOOL)
                && !is_built_in_tool(self.text[token.span.clone()].trim_matches('`'))
        };
        self.tokens.iter().any(is_added_tool)
            || self.patterns.any(self.tokens, Mode::Label, Topic::Served)
    }

    /// Whether it names commands, all of which only read, and does not ask for a shell to run them.
    fn only_looks_up(&self) -> bool {
        let is_command =
            |token: &&Token| matches!(token.id(), shape::COMMAND | shape::PROGRAM | shape::UTILITY);
        let mut commands = self.tokens.iter().filter(is_command).peekable();
        commands.peek().is_some()
            && commands.all(|command| only_reads(self.text[command.span.clone()].trim_matches('`')))
            && !self.cancels(ClaimKind::Lookup)
    }
}

/// The words of a restated order are out of sequence.
fn span_around(words: &[Token]) -> Range<usize> {
    let spans = words.iter().map(|word| word.span.clone());
    spans
        .reduce(|all, span| all.start.min(span.start)..all.end.max(span.end))
        .unwrap_or_default()
}

/// As in "`tool clear` - clear the cache".
fn explains_command(tokens: &[Token]) -> bool {
    matches!(tokens, [first, second, ..]
        if first.id() == shape::COMMAND && matches!(second.id(), shape::COLON | shape::DASH))
}

/// That, or as in "Clear the cache: `tool clear`" or "Stale -> run `tool clear`".
fn is_catalogue_entry(tokens: &[Token]) -> bool {
    let divides = |token: &Token| matches!(token.id(), shape::COLON | shape::DASH);
    let is_command = |token: &Token| token.id() == shape::COMMAND;
    explains_command(tokens)
        || tokens
            .windows(2)
            .any(|pair| divides(&pair[0]) && is_command(&pair[1]))
        || tokens
            .windows(3)
            .any(|run| run[0].id() == shape::DASH && run[1].is_verb && is_command(&run[2]))
}
