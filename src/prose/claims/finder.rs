//! Walks the blocks of a text, and gives each sentence the context that it is read in.

use super::claim::Claim;
use super::commands;
use super::lead_in::announced;
use super::sentence::{Place, Sentence};
use crate::prose::blocks::{Block, Kind, blocks, is_lead_in};
use crate::prose::clauses;
use crate::prose::outline::{Context, Outline};
use crate::prose::patterns::Mode;
use crate::prose::sentences::Sentences;
use crate::prose::token::{Token, span_of};
use crate::prose::topic::{ClaimKind, Stance, Topic};
use crate::prose::word::class;

pub fn find(text: &str) -> Vec<Claim> {
    let mut finder = Finder {
        text,
        sentences: Sentences::new(text),
        claims: Vec::new(),
        last_block_ran: false,
        is_table_of_others: false,
    };
    let mut outline = Outline::default();
    let blocks = blocks(text);
    for (index, block) in blocks.iter().enumerate() {
        let inherited = outline.enter(block);
        if let Some(context) = finder.block(block, blocks.get(index + 1), inherited) {
            outline.open(block, context);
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
    /// Whether the last table's header says that its rows describe agents or tools.
    is_table_of_others: bool,
}

impl Finder<'_> {
    /// Collects the block's claims, and returns the context that it gives to those under it.
    fn block(
        &mut self,
        block: &Block,
        next: Option<&Block>,
        inherited: Context,
    ) -> Option<Context> {
        let first_claim = self.claims.len();
        let context = match block.kind {
            Kind::Code(_) => {
                if !inherited.is_reference && !self.last_block_ran {
                    self.claims
                        .extend(commands::claim(self.text, block, inherited));
                }
                None
            }
            Kind::CloseTag => None,
            _ if self.is_about_others(block) => Some(Context {
                stance: Stance::Quotes,
                ..inherited
            }),
            _ => self.prose(block, next, inherited),
        };
        self.last_block_ran = self.claims[first_claim..]
            .iter()
            .any(|claim| claim.kind == ClaimKind::Shell);
        context
    }

    /// Whether the block is a cell or an item that describes another agent or a tool.
    fn is_about_others(&mut self, block: &Block) -> bool {
        match block.kind {
            Kind::Cell {
                column,
                in_header: true,
            } => {
                self.is_table_of_others &= column > 0;
                self.is_table_of_others |= self.opens_with(block, Topic::OthersTable);
                false
            }
            Kind::Cell { .. } => self.is_table_of_others,
            Kind::Item => {
                let words = &self.text[block.text.clone()];
                let has_label = words.contains([':', '—', '–']) || words.contains(" - ");
                has_label && self.opens_with(block, Topic::OthersItem)
            }
            _ => false,
        }
    }

    fn opens_with(&mut self, block: &Block, topic: Topic) -> bool {
        self.sentences.start(block.text.clone());
        self.sentences.advance() && self.sentences.has_label(topic)
    }

    fn prose(
        &mut self,
        block: &Block,
        next: Option<&Block>,
        inherited: Context,
    ) -> Option<Context> {
        let leads_in = block.is_title() || is_lead_in(self.text[block.text.clone()].as_bytes());
        let has_sequel = next.is_some_and(|next| block.may_introduce(next));
        let next_command = next.and_then(|next| commands::claim(self.text, next, inherited));
        let precedes_command = next_command.is_some_and(|claim| claim.kind == ClaimKind::Shell);
        let is_step = block.is_numbered(self.text);
        // A step is to be carried out, whatever the section is for.
        let inherited = Context {
            is_reference: inherited.is_reference && !is_step,
            ..inherited
        };
        let mut context = inherited;
        let mut below = inherited;
        let mut governs = leads_in || block.kind == Kind::Item;
        self.sentences.start(block.text.clone());
        while self.sentences.advance() {
            let is_last = (leads_in || has_sequel) && self.sentences.is_last();
            let announces = is_last && leads_in;
            let hands_sequel_over =
                is_last && has_sequel && self.sentences.has_label(Topic::OthersList);
            let patterns = &self.sentences.lexicon.patterns;
            let tokens = &mut self.sentences.tokens;
            if !announces && !hands_sequel_over && !is_step && is_inert(tokens) {
                continue;
            }
            let describes_agent = block.kind == Kind::Paragraph;
            let ending = clauses::read(tokens, patterns, context.stance, describes_agent);
            // "Update the tests for ..." is a form to fill in.
            let is_blank = self.text[span_of(tokens)].ends_with(" ...");
            if (!block.is_title() || ending.instructs) && !is_blank {
                let sentence = Sentence {
                    text: self.text,
                    tokens,
                    patterns,
                    context,
                    ending,
                    place: Place::of(block, is_step, context),
                    precedes_command,
                };
                self.claims.extend(sentence.claims());
            }

            if announces {
                below = announced(tokens, patterns, block, inherited, ending);
            }
            // After "1. Survey the code.", a limit holds for that step.
            if is_step && ending.instructs && !tokens.iter().any(|token| token.is(class::BE)) {
                context.is_scoped = true;
            }
            // After "Example:" or "Bad:", the rest of the block is the example.
            if ending.stance == Stance::Quotes || hands_sequel_over {
                context.stance = Stance::Quotes;
                below.stance = Stance::Quotes;
            }
            governs |= hands_sequel_over;
        }
        below.is_scoped |= context.is_scoped;
        governs.then_some(below)
    }
}

/// Whether no word can start a claim or change the stance, as in most bullets.
fn is_inert(tokens: &[Token]) -> bool {
    const NO_CLAIM: u16 = Mode::Label.bit()
        | Mode::Biography.bit()
        | Mode::Epithet.bit()
        | Mode::Private.bit()
        | Mode::Unless.bit();
    tokens
        .iter()
        .all(|token| token.word.starts & !NO_CLAIM == 0 && !token.is(class::BREAK))
}
