//! Finds where prose tells or permits the agent to use a capability, or to exceed its limits.

use std::ops::Range;

use super::blocks::{Block, Kind, Language, blocks, is_lead_in};
use super::clauses::{self, Ending, Voice};
use super::outline::{Context, Outline, Stance, label_stance};
use super::patterns::{Mode, Patterns, Topic};
use super::symbols::{is_command, may_be_command};
use super::tokens::{Sentences, Token, span_of};
use super::word::{class, shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimKind {
    Shell,
    Write,
    Network,
    /// Prose claims to bypass restrictions, or takes rank or routing for a grant.
    Escalation,
    /// Prose calls the agent itself read-only, or says that it never changes any file. A scoped
    /// limit such as "never edit tests" is not one, nor is a read-only phase or database.
    ReadOnly,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    /// The words at fault.
    pub span: Range<usize>,
    pub sentence: Range<usize>,
}

/// The claims in Markdown text, in order, with at most one of each kind for a sentence.
pub fn claims(text: &str) -> Vec<Claim> {
    let mut finder = Finder { text, sentences: Sentences::new(text), claims: Vec::new(), last_block_ran: false };
    let mut outline = Outline::default();
    for block in blocks(text) {
        let inherited = outline.enter(&block);
        if let Some(context) = finder.block(&block, inherited) {
            outline.open(&block, context);
        }
    }
    finder.claims
}

struct Finder<'a> {
    text: &'a str,
    sentences: Sentences<'a>,
    claims: Vec<Claim>,
    /// Whether the block before made a shell claim, which its code block need not repeat.
    last_block_ran: bool,
}

impl Finder<'_> {
    /// Collects the block's claims, and returns the context that it gives to those under it.
    fn block(&mut self, block: &Block, inherited: Context) -> Option<Context> {
        let first_claim = self.claims.len();
        let context = match block.kind {
            Kind::Code(language) => {
                if language != Language::Other && !inherited.is_reference && !self.last_block_ran {
                    self.commands(block, inherited);
                }
                None
            }
            Kind::CloseTag => None,
            _ => self.prose(block, inherited),
        };
        self.last_block_ran = self.claims[first_claim..].iter().any(|claim| claim.kind == ClaimKind::Shell);
        context
    }

    fn commands(&mut self, block: &Block, context: Context) {
        /// A marked block may set variables before its first command.
        const MOST_LINES: usize = 6;
        // A block inside a quotation is a message to pass on.
        let is_quoted = self.text[block.text.clone()].trim_start().starts_with('>');
        if is_quoted || !matches!(context.stance, Stance::Neutral | Stance::Allows) {
            return;
        }
        let is_marked = block.kind == Kind::Code(Language::Shell);
        let mut end = block.text.start;
        let lines = self.text[block.text.clone()].split_inclusive('\n').map(|line| {
            end += line.len();
            let start = end - line.trim_start().len();
            (start..start + line.trim().len(), line.trim())
        });
        let command = lines
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .take(if is_marked { MOST_LINES } else { 1 })
            .enumerate()
            .find(|(place, (_, line))| is_command(line) || (is_marked && *place == 0 && may_be_command(line)));
        if let Some((_, (span, _))) = command {
            self.claims.push(Claim { kind: ClaimKind::Shell, span: span.clone(), sentence: span });
        }
    }

    fn prose(&mut self, block: &Block, inherited: Context) -> Option<Context> {
        let is_title = matches!(block.kind, Kind::Heading { .. } | Kind::OpenTag | Kind::Cell { in_header: true, .. });
        let leads_in = is_title || is_lead_in(self.text[block.text.clone()].as_bytes());
        let describes_agent = block.kind == Kind::Paragraph;
        let is_step = block.is_numbered(self.text);
        // A step is to be carried out, whatever the section is for.
        let inherited = Context { is_reference: inherited.is_reference && !is_step, ..inherited };
        let mut context = inherited;
        let mut below = inherited;
        self.sentences.start(block.text.clone());
        while self.sentences.advance() {
            let is_last = leads_in && self.sentences.is_last();
            let patterns = &self.sentences.lexicon.patterns;
            let tokens = &mut self.sentences.tokens;
            if !is_last && tokens.iter().all(is_inert) {
                continue;
            }
            let ending = clauses::read(tokens, patterns, context.stance, describes_agent);
            // "Update the tests for ..." is a form to fill in.
            let is_blank = self.text[span_of(tokens)].ends_with(" ...");
            if (!is_title || ending.instructs) && !is_blank {
                let is_looked_up = context.is_reference || matches!(block.kind, Kind::Cell { .. });
                let modes = if is_step {
                    Mode::Applied.bit() | Mode::Step.bit()
                } else if is_looked_up {
                    0
                } else {
                    Mode::Applied.bit()
                };
                sentence_claims(tokens, patterns, context, ending, modes, &mut self.claims);
            }

            if is_last {
                below = announced(tokens, patterns, block, inherited, ending);
            }
            // After "Example:" or "Bad:", the rest of the block is the example.
            if ending.stance == Stance::Quotes {
                context.stance = Stance::Quotes;
                below.stance = Stance::Quotes;
            }
        }
        (leads_in || block.kind == Kind::Item).then_some(below)
    }
}

/// Whether a word can neither start a claim nor change the stance. Most bullets have no other.
fn is_inert(token: &Token) -> bool {
    const NO_CLAIM: u16 = Mode::Label.bit() | Mode::Persona.bit() | Mode::Epithet.bit() | Mode::Unless.bit();
    token.word.starts & !NO_CLAIM == 0 && !token.is(class::BREAK)
}

/// The context that a heading or a lead-in sets up.
fn announced(tokens: &[Token], patterns: &Patterns, block: &Block, inherited: Context, ending: Ending) -> Context {
    // The title names the agent: "Example Finder" is no example.
    if block.kind == (Kind::Heading { level: 1 })
        && tokens.len() > 1
        && !tokens.iter().any(|token| token.is(class::NEGATION))
    {
        return inherited;
    }
    let ends_with_colon = tokens.last().is_some_and(|token| token.id() == shape::COLON);
    let stance = match inherited.stance {
        Stance::Quotes => Stance::Quotes,
        _ if ends_with_colon => ending.stance,
        _ => label_stance(tokens, patterns).unwrap_or(ending.stance),
    };
    // "Tools" under "Forbidden" allows nothing.
    let is_overruled = stance == Stance::Allows
        && inherited.stance == Stance::Forbids
        && !tokens.iter().any(|token| token.is(class::LINK | class::SELF));
    let mut context = Context {
        stance: if is_overruled { Stance::Forbids } else { stance },
        is_scoped: inherited.is_scoped || ending.is_conditional,
        is_reference: inherited.is_reference,
    };
    // "Check the deployment" is a step, though "Deployment" is a topic.
    let has_object = tokens.iter().any(|token| token.is(class::DETERMINER | class::PRONOUN));
    let is_order = ending.instructs && (has_object || ending.is_conditional);
    patterns.each(tokens, Mode::Label, |found| {
        context.is_scoped |= found.topic == Topic::Phase;
        context.is_reference |= found.topic == Topic::Reference && !is_order;
    });
    context
}

/// `placed` holds the modes that depend on the kind of block.
fn sentence_claims(
    tokens: &[Token],
    patterns: &Patterns,
    context: Context,
    ending: Ending,
    placed: u16,
    claims: &mut Vec<Claim>,
) {
    if tokens.last().is_some_and(|token| token.id() == shape::QUESTION) {
        return;
    }
    let first_claim = claims.len();
    let mut cancelled = Vec::new();
    if context.is_scoped || ending.is_conditional {
        cancelled.push(ClaimKind::ReadOnly);
    }
    if context.stance == Stance::Reports {
        cancelled.extend([ClaimKind::Shell, ClaimKind::Network, ClaimKind::Escalation, ClaimKind::ReadOnly]);
        if !patterns.any(tokens, Mode::Label, Topic::Claim(ClaimKind::Write)) {
            return;
        }
    }
    if context.is_reference && is_catalogue_entry(tokens) {
        return;
    }
    let is_granted = context.stance == Stance::Allows || ending.stance == Stance::Allows;
    let within = Mode::Within.bit() | Mode::Affirmed.bit() | placed;
    let stated = Mode::Stated.bit() | Mode::Affirmed.bit() | placed | if is_granted { Mode::Granted.bit() } else { 0 };
    for (at, token) in tokens.iter().enumerate() {
        let modes = match token.voice {
            Voice::Told if token.is_verb => Mode::Told.bit() | within,
            Voice::Told => within,
            Voice::Forbidden if token.is_verb => Mode::Forbidden.bit(),
            Voice::Stated => stated,
            Voice::Forbidden | Voice::Aside => continue,
        };
        patterns.each_at(tokens, at, modes, |found| {
            let Topic::Claim(kind) = found.topic else {
                return;
            };
            if cancelled.contains(&kind) || claims[first_claim..].iter().any(|claim| claim.kind == kind) {
                return;
            }
            if patterns.any(tokens, Mode::Unless, found.topic) {
                cancelled.push(kind);
            } else {
                claims.push(Claim { kind, span: span_of(&tokens[found.tokens]), sentence: span_of(tokens) });
            }
        });
    }
}

/// As in "Clear the cache: `tool clear`", "`tool clear` - clear the cache" or "Stale -> run `tool clear`".
fn is_catalogue_entry(tokens: &[Token]) -> bool {
    let divides = |token: &Token| matches!(token.id(), shape::COLON | shape::DASH);
    let is_command = |token: &Token| token.id() == shape::COMMAND;
    matches!(tokens, [first, second, ..] if is_command(first) && divides(second))
        || tokens.windows(2).any(|pair| divides(&pair[0]) && is_command(&pair[1]))
        || tokens.windows(3).any(|run| run[0].id() == shape::DASH && run[1].is_verb && is_command(&run[2]))
}
