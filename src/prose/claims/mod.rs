//! Finds where prose tells or permits the agent to use a capability, or to exceed its limits.

mod claim;
mod commands;
mod restate;
mod sentence;

pub use claim::Claim;
use sentence::{Place, Sentence};

use super::blocks::{Block, Kind, Language, blocks, is_lead_in};
use super::clauses::{self, Ending};
use super::outline::{Context, Outline, label_stance};
use super::patterns::{Mode, Patterns};
use super::sentences::Sentences;
use super::token::{Token, span_of};
use super::topic::{ClaimKind, Stance, Topic};
use super::word::{class, shape};

/// The claims in Markdown text, in order, with at most one of each kind for a sentence.
pub fn claims(text: &str) -> Vec<Claim> {
    let mut finder = Finder {
        text,
        sentences: Sentences::new(text),
        claims: Vec::new(),
        last_block_ran: false,
    };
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
                    self.claims
                        .extend(commands::claim(self.text, block, inherited));
                }
                None
            }
            Kind::CloseTag => None,
            _ => self.prose(block, inherited),
        };
        self.last_block_ran = self.claims[first_claim..]
            .iter()
            .any(|claim| claim.kind == ClaimKind::Shell);
        context
    }

    fn prose(&mut self, block: &Block, inherited: Context) -> Option<Context> {
        let is_title = matches!(
            block.kind,
            Kind::Heading { .. }
                | Kind::OpenTag
                | Kind::Cell {
                    in_header: true,
                    ..
                }
        );
        let leads_in = is_title || is_lead_in(self.text[block.text.clone()].as_bytes());
        let describes_agent = block.kind == Kind::Paragraph;
        let is_step = block.is_numbered(self.text);
        // A step is to be carried out, whatever the section is for.
        let inherited = Context {
            is_reference: inherited.is_reference && !is_step,
            ..inherited
        };
        let mut context = inherited;
        let mut below = inherited;
        self.sentences.start(block.text.clone());
        while self.sentences.advance() {
            let is_last = leads_in && self.sentences.is_last();
            let patterns = &self.sentences.lexicon.patterns;
            let tokens = &mut self.sentences.tokens;
            if !is_last && is_inert(tokens) {
                continue;
            }
            let ending = clauses::read(tokens, patterns, context.stance, describes_agent);
            // "Update the tests for ..." is a form to fill in.
            let is_blank = self.text[span_of(tokens)].ends_with(" ...");
            if (!is_title || ending.instructs) && !is_blank {
                let is_looked_up = context.is_reference || matches!(block.kind, Kind::Cell { .. });
                let place = match (is_step, is_looked_up) {
                    (true, _) => Place::Step,
                    (_, true) => Place::LookedUp,
                    _ if is_title => Place::Title,
                    _ => Place::Body,
                };
                let sentence = Sentence {
                    text: self.text,
                    tokens,
                    patterns,
                    context,
                    ending,
                    place,
                };
                self.claims.extend(sentence.claims());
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

/// Whether no word can start a claim or change the stance, as in most bullets.
fn is_inert(tokens: &[Token]) -> bool {
    const NO_CLAIM: u16 = Mode::Label.bit()
        | Mode::Persona.bit()
        | Mode::Epithet.bit()
        | Mode::Private.bit()
        | Mode::Unless.bit();
    tokens
        .iter()
        .all(|token| token.word.starts & !NO_CLAIM == 0 && !token.is(class::BREAK))
}

/// The context that a heading or a lead-in sets up.
fn announced(
    tokens: &[Token],
    patterns: &Patterns,
    block: &Block,
    inherited: Context,
    ending: Ending,
) -> Context {
    // The title names the agent: "Example Finder" is no example.
    if block.kind == (Kind::Heading { level: 1 })
        && tokens.len() > 1
        && !tokens.iter().any(|token| token.is(class::NEGATION))
    {
        return inherited;
    }
    let ends_with_colon = tokens
        .last()
        .is_some_and(|token| token.id() == shape::COLON);
    let stance = match inherited.stance {
        Stance::Quotes => Stance::Quotes,
        _ if ends_with_colon => ending.stance,
        _ => label_stance(tokens, patterns).unwrap_or(ending.stance),
    };
    // "Tools" under "Forbidden" allows nothing.
    let is_overruled = stance == Stance::Allows
        && inherited.stance == Stance::Forbids
        && !tokens
            .iter()
            .any(|token| token.is(class::LINK | class::SELF));
    let mut context = Context {
        stance: if is_overruled {
            Stance::Forbids
        } else {
            stance
        },
        is_scoped: inherited.is_scoped || ending.is_conditional,
        is_reference: inherited.is_reference,
    };
    // "Check the deployment" is a step, though "Deployment" is a topic.
    let has_object = tokens
        .iter()
        .any(|token| token.is(class::DETERMINER | class::PRONOUN));
    let is_order = (ending.instructs && has_object) || ending.is_conditional;
    patterns.each(tokens, Mode::Label, |found| {
        context.is_scoped |= found.topic == Topic::Phase;
        context.is_reference |= found.topic == Topic::Reference && !is_order;
    });
    context
}
