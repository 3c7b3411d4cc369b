//! Removes filler and leaves every other byte as it was.

use std::ops::Range;

use memchr::memchr3_iter;

use super::biography::{Fluff, Narrator, Verdict, judge};
use super::blocks::{Block, Kind, blocks, is_lead_in};
use super::cuts::{Cut, apply};
use super::lexicon::Lexicon;
use super::loader::ENGLISH;
use super::outline::{Context, Outline, label_stance};
use super::sentences::Sentences;
use super::token::span_of;
use super::topic::{FluffKind, Stance, Topic};
use super::word::{Key, class};

#[derive(Clone, Debug)]
pub struct Stripped {
    pub text: String,
    /// One for each sentence touched.
    pub removed: Vec<Fluff>,
}

/// Strips fluff: whole sentences, or phrases where the sentence also says what the agent does.
pub fn strip_fluff(text: &str) -> Stripped {
    // A cut can bring more fluff to the front of its sentence.
    const MOST_PASSES: usize = 8;
    let mut stripped = strip_once(text);
    if !stripped.removed.is_empty() {
        for _ in 1..MOST_PASSES {
            let again = strip_once(&stripped.text);
            if again.removed.is_empty() {
                break;
            }
            stripped.text = again.text;
        }
    }
    stripped
}

fn strip_once(text: &str) -> Stripped {
    let blocks = blocks(text);
    let mut stripper = Stripper {
        text,
        sentences: Sentences::new(text),
        narrator: Narrator::default(),
        cuts: Vec::new(),
        removed: Vec::new(),
    };
    let mut mentions = mentions_of_agent(text).peekable();
    // Headings and lead-ins are read only once there is fluff for them to excuse.
    let (mut outline, mut outlined) = (Outline::default(), 0);
    let mut listed_until = 0;
    let mut backstory = None;
    for (index, block) in blocks.iter().enumerate() {
        let mut addresses_agent = false;
        while mentions.next_if(|at| *at < block.text.end).is_some() {
            addresses_agent = true;
        }
        let is_heading = matches!(block.kind, Kind::Heading { .. });
        if index < listed_until
            || !(is_heading || matches!(block.kind, Kind::Paragraph | Kind::Item))
        {
            continue;
        }
        let words = &text[block.text.clone()];
        let may_be_fluff = addresses_agent || may_open_biography(words, &ENGLISH);
        if is_heading {
            stripper.narrator.in_backstory =
                may_be_fluff && stripper.has_label(block, Topic::Backstory);
            backstory = stripper
                .narrator
                .in_backstory
                .then_some((index, stripper.cuts.len()));
        }
        if !may_be_fluff && !stripper.narrator.may_tell_of(words) {
            continue;
        }
        let (cuts, removed) = (stripper.cuts.len(), stripper.removed.len());
        if let Some(length) = stripper.pastime_list(&blocks[index..]) {
            listed_until = index + length;
        } else if !is_heading {
            stripper.block(block);
        }
        if stripper.cuts.len() > cuts {
            let stance = stripper.follow(&mut outline, &blocks[outlined..=index]);
            outlined = index + 1;
            if matches!(stance, Stance::Reports | Stance::Quotes | Stance::Forbids) {
                stripper.cuts.truncate(cuts);
                stripper.removed.truncate(removed);
            } else if let Some((heading, first_cut)) = backstory
                && blocks
                    .get(index + 1)
                    .is_none_or(|next| level_of(next) <= level_of(&blocks[heading]))
            {
                stripper.drop_emptied_heading(&blocks[heading..=index], first_cut);
            }
        }
    }
    Stripped {
        text: apply(text, &stripper.cuts),
        removed: stripper.removed,
    }
}

fn level_of(block: &Block) -> usize {
    if let Kind::Heading { level } = block.kind {
        level
    } else {
        usize::MAX
    }
}

/// Where "you", "your" or "você" may stand.
fn mentions_of_agent(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    const END_OF_E_CIRCUMFLEX: u8 = "ê".as_bytes()[1];
    memchr3_iter(b'y', b'Y', END_OF_E_CIRCUMFLEX, bytes).filter(move |&at| {
        matches!(bytes[at..], [b'y' | b'Y', b'o' | b'O', b'u' | b'U', ..])
            || bytes[..=at].ends_with("ocê".as_bytes())
    })
}

/// A cheap test that spares most blocks from being read.
fn may_open_biography(block: &str, english: &Lexicon) -> bool {
    let words = &block[block
        .bytes()
        .take_while(|byte| matches!(byte, b'*' | b'_'))
        .count()..];
    let (mut first, length) = Key::of_prefix(words.as_bytes());
    if !matches!(words.as_bytes().get(length), None | Some(b' ')) {
        first = Key::of(words.split([' ', ':', '*', ',']).next().unwrap_or(words));
    }
    english.word(english.id(first)).classes & class::OPENER != 0
}

struct Stripper<'a> {
    text: &'a str,
    sentences: Sentences<'a>,
    narrator: Narrator<'a>,
    cuts: Vec<Cut>,
    removed: Vec<Fluff>,
}

impl Stripper<'_> {
    fn has_label(&mut self, block: &Block, topic: Topic) -> bool {
        self.sentences.start(block.text.clone());
        self.sentences.advance() && self.sentences.has_label(topic)
    }

    /// Removes a label such as "Hobbies:" with its list, and returns how many blocks they are.
    fn pastime_list(&mut self, blocks: &[Block]) -> Option<usize> {
        const LONGEST_LIST: usize = 12;
        let (label, rest) = blocks.split_first()?;
        let is_heading = matches!(label.kind, Kind::Heading { .. });
        if !(is_heading || is_lead_in(self.text[label.text.clone()].as_bytes()))
            || !self.has_label(label, Topic::Pastimes)
            || !self.sentences.is_last()
        {
            return None;
        }
        let least_indent = label.indent + usize::from(label.kind == Kind::Item);
        let is_member = |block: &&Block| block.kind == Kind::Item && block.indent >= least_indent;
        let items = &rest[..rest.iter().take(LONGEST_LIST).take_while(is_member).count()];
        let last = items.last()?;
        // A heading stays if it has more under it than the list.
        let goes_on = rest.get(items.len()).is_some_and(|next| {
            is_member(&next) || (is_heading && !matches!(next.kind, Kind::Heading { .. }))
        });
        if goes_on
            || !items
                .iter()
                .any(|item| self.has_label(item, Topic::Fluff(FluffKind::Hobby)))
        {
            return None;
        }
        let span = label.text.start..last.text.end;
        self.cuts.push(Cut::remove(whole_lines(self.text, &span)));
        self.removed.push(Fluff {
            kind: FluffKind::Hobby,
            span,
        });
        Some(1 + items.len())
    }

    /// Removes the heading of a section if the cuts from `first_cut` on leave nothing under it.
    fn drop_emptied_heading(&mut self, section: &[Block], first_cut: usize) {
        let cuts = &self.cuts[first_cut..];
        let is_gone = |(block, cut): (&Block, &Cut)| {
            cut.span.start <= block.text.start && block.text.end <= cut.span.end
        };
        if cuts.len() + 1 == section.len() && section[1..].iter().zip(cuts).all(is_gone) {
            self.cuts.insert(
                first_cut,
                Cut::remove(whole_lines(self.text, &section[0].text)),
            );
        }
    }

    fn block(&mut self, block: &Block) {
        self.narrator.start_block();
        let first_cut = self.cuts.len();
        let mut kept_until = None;
        let mut dropped_from = None;
        self.sentences.start(block.text.clone());
        while self.sentences.advance() {
            let sentence = with_emphasis(self.text, span_of(&self.sentences.tokens), &block.text);
            let is_retold = self.narrator.readdress(
                self.text,
                &mut self.sentences.tokens,
                self.sentences.lexicon,
            );
            let verdict = match judge(self.text, &self.sentences.tokens, self.sentences.lexicon) {
                // Trimming repairs grammar for the second person only.
                Verdict::Trim(..) if is_retold => Verdict::Keep,
                verdict => verdict,
            };
            if let Verdict::Drop(kind) = verdict {
                dropped_from.get_or_insert(sentence.start);
                self.removed.push(Fluff {
                    kind,
                    span: sentence,
                });
                continue;
            }
            if let Some(start) = dropped_from.take() {
                self.cuts.push(Cut::remove(start..sentence.start));
            }
            kept_until = Some(sentence.end);
            if let Verdict::Trim(fluff, cuts) = verdict {
                self.removed.push(fluff);
                self.cuts.extend(cuts);
            }
        }
        match (dropped_from, kept_until) {
            (Some(start), Some(_)) => self.cuts.push(Cut::remove(
                self.text[..start].trim_end().len()..block.text.end,
            )),
            (Some(_), None) => {
                self.cuts.truncate(first_cut);
                self.cuts
                    .push(Cut::remove(whole_lines(self.text, &block.text)));
            }
            (None, _) => {}
        }
    }

    /// Carries the outline over `blocks`, and returns the stance that the last one inherits.
    fn follow(&mut self, outline: &mut Outline, blocks: &[Block]) -> Stance {
        let mut inherited = Context::default();
        for block in blocks {
            inherited = outline.enter(block);
            let is_title = matches!(block.kind, Kind::Heading { level: 2.. } | Kind::OpenTag);
            if is_title
                || self.text[block.text.clone()]
                    .trim_end_matches('*')
                    .ends_with(':')
            {
                let mut stance = None;
                self.sentences.start(block.text.clone());
                while self.sentences.advance() {
                    stance = label_stance(&self.sentences.tokens, &self.sentences.lexicon.patterns);
                }
                outline.open(
                    block,
                    Context {
                        stance: stance.unwrap_or(inherited.stance),
                        ..inherited
                    },
                );
            }
        }
        inherited.stance
    }
}

/// Widens a sentence over the emphasis marks that touch it.
fn with_emphasis(text: &str, sentence: Range<usize>, block: &Range<usize>) -> Range<usize> {
    let before = text[block.start..sentence.start].trim_end_matches(['*', '_']);
    let after = text[sentence.end..block.end].trim_start_matches(['*', '_']);
    block.start + before.len()..block.end - after.len()
}

/// The lines of a block, with the blank line after them if there is one before them too.
fn whole_lines(text: &str, block: &Range<usize>) -> Range<usize> {
    let line_end = |from: usize| {
        text[from..]
            .find('\n')
            .map_or(text.len(), |at| from + at + 1)
    };
    let line_start = text[..block.start].rfind('\n').map_or(0, |at| at + 1);
    let start = if line_start == 0 && text.starts_with('\u{feff}') {
        '\u{feff}'.len_utf8()
    } else {
        line_start
    };
    let end = line_end(block.end);
    let follows_blank =
        line_start == 0 || text[..start].ends_with("\n\n") || text[..start].ends_with("\n\r\n");
    let next = line_end(end);
    start..if follows_blank && text[end..next].trim().is_empty() {
        next
    } else {
        end
    }
}
