//! A three-way merge of prose. Git's goes by lines, so two edits of one paragraph would clash, and
//! it repeats a sentence that both sides added in different places.

use super::{difference, words::words};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What each side made of the same part of the text.
#[derive(Debug)]
pub struct Clash {
    pub ours: String,
    pub theirs: String,
}

/// A sentence, a line or a word, and the white space before it.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub gap: &'a str,
    pub text: &'a str,
}

pub fn word_pieces(text: &str) -> Vec<Piece<'_>> {
    cut(text, |_, _| true)
}

fn sentence_pieces(text: &str) -> Vec<Piece<'_>> {
    cut(text, |before, gap| {
        gap.contains('\n') || is_sentence(before)
    })
}

/// The number of a list's item ends in a full stop too.
fn is_sentence(text: &str) -> bool {
    text.ends_with(['.', '!', '?']) && text.contains(char::is_alphabetic)
}

/// Cuts at each run of white space that `ends_piece`, given the piece so far and that run.
fn cut(text: &str, ends_piece: impl Fn(&str, &str) -> bool) -> Vec<Piece<'_>> {
    let mut spans: Vec<(usize, Range<usize>)> = Vec::new();
    let mut gap_start = 0;
    for word in text.split_whitespace() {
        let start = text.len() - text[gap_start..].trim_start().len();
        let end = start + word.len();
        match spans.last_mut() {
            Some((_, open)) if !ends_piece(&text[open.clone()], &text[gap_start..start]) => {
                open.end = end
            }
            _ => spans.push((gap_start, start..end)),
        }
        gap_start = end;
    }
    let piece = |(gap_start, span): (usize, Range<usize>)| Piece {
        gap: &text[gap_start..span.start],
        text: &text[span],
    };
    spans.into_iter().map(piece).collect()
}

pub fn join(pieces: &[Piece]) -> String {
    pieces
        .iter()
        .flat_map(|piece| [piece.gap, piece.text])
        .collect()
}

/// Pieces of the base, and what a side has in their place.
struct Hunk<'a> {
    old: Range<usize>,
    new: Vec<Piece<'a>>,
}

struct Side<'a> {
    hunks: Vec<Hunk<'a>>,
    /// For each piece of the base that it kept, the gap that it has before it.
    gaps: Vec<Option<&'a str>>,
}

impl<'a> Side<'a> {
    fn new(base: &[Piece], side: &[Piece<'a>]) -> Self {
        let [old, new] = [base, side].map(|pieces| pieces.iter().map(|piece| piece.text));
        let (mut hunks, mut gaps) = (Vec::new(), Vec::with_capacity(base.len()));
        let kept = |pieces: Range<usize>| side[pieces].iter().map(|piece| Some(piece.gap));
        let mut at = 0;
        for run in difference::runs(old, new) {
            gaps.extend(kept(at..run.new.start));
            gaps.resize(run.old.end, None);
            at = run.new.end;
            hunks.push(Hunk {
                old: run.old,
                new: side[run.new].to_vec(),
            });
        }
        gaps.extend(kept(at..side.len()));
        Self { hunks, gaps }
    }
}

impl Hunk<'_> {
    fn overlaps(&self, other: &Self) -> bool {
        self.old.start.max(other.old.start) < self.old.end.min(other.old.end)
    }

    fn starts_with(&self, other: &Self) -> bool {
        let mut pairs = self.new.iter().zip(&other.new);
        self.new.len() >= other.new.len() && pairs.all(|(one, other)| one.text == other.text)
    }

    /// Whether this makes the change that `other` does, and perhaps adds to it.
    fn includes(&self, other: &Self) -> bool {
        let has = |wanted: &Piece| self.new.iter().any(|piece| piece.text == wanted.text);
        other.new.iter().all(has) && other.new.is_empty() == self.new.is_empty()
    }
}

/// Both sides' changes to `base`, sentence by sentence. Where both add, ours comes first.
pub fn by_sentence(base: &str, ours: &str, theirs: &str) -> Result<String, Clash> {
    merge([base, ours, theirs], sentence_pieces, |ours, theirs| {
        let [ours, theirs] = [ours, theirs].map(|hunk| join(&hunk.new).trim().to_owned());
        Err(Clash { ours, theirs })
    })
}

/// The same word by word, with their words wherever the two clash.
pub fn by_word_for_theirs(base: &str, ours: &str, theirs: &str) -> String {
    merge([base, ours, theirs], word_pieces, |_, _| Ok(())).unwrap_or_default()
}

/// A clash that `on_clash` lets pass goes to their side.
fn merge(
    texts: [&str; 3],
    pieces_of: fn(&str) -> Vec<Piece>,
    on_clash: impl Fn(&Hunk, &Hunk) -> Result<(), Clash>,
) -> Result<String, Clash> {
    // So that the first piece has a gap too, wherever it ends up.
    let texts = texts.map(|text| format!("\n\n{}", text.trim_start_matches('\n')));
    let [base, our_pieces, their_pieces] = texts.each_ref().map(|text| pieces_of(text));
    let (mut ours, mut theirs) = (
        Side::new(&base, &our_pieces),
        Side::new(&base, &their_pieces),
    );
    for our in &mut ours.hunks {
        for their in &mut theirs.hunks {
            if !our.overlaps(their) {
                continue;
            } else if our.includes(their) {
                their.new.clear();
                continue;
            } else if !their.includes(our) {
                on_clash(our, their)?;
            }
            our.new.clear();
        }
    }
    drop_repeats(&ours.hunks, &mut theirs.hunks);

    let mut hunks: Vec<&Hunk> = ours.hunks.iter().chain(&theirs.hunks).collect();
    hunks.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));
    let mut hunks = hunks.into_iter().peekable();
    let mut merged = Vec::new();
    for (index, piece) in base.iter().enumerate() {
        while let Some(hunk) = hunks.next_if(|hunk| hunk.old.start <= index) {
            merged.extend(&hunk.new);
        }
        if let (Some(our_gap), Some(their_gap)) = (ours.gaps[index], theirs.gaps[index]) {
            let gap = if their_gap == piece.gap {
                our_gap
            } else {
                their_gap
            };
            merged.push(Piece { gap, ..*piece });
        }
    }
    merged.extend(hunks.flat_map(|hunk| &hunk.new));
    if let Some(first) = merged.first_mut() {
        first.gap = first.gap.rsplit_once('\n').map_or("", |(_, margin)| margin);
    }
    Ok(join(&merged))
}

/// Takes from their hunks what ours add too: a sentence wherever it stands, and anything else,
/// such as a line of code, only as part of the same insertion.
fn drop_repeats(ours: &[Hunk], theirs: &mut [Hunk]) {
    let mut added: FxHashMap<String, usize> = FxHashMap::default();
    for our in ours {
        for their in theirs.iter_mut().filter(|their| their.old == our.old) {
            if their.starts_with(our) {
                their.new.drain(..our.new.len());
            } else if our.starts_with(their) {
                their.new.clear();
            }
        }
        for piece in our.new.iter().filter(|piece| is_sentence(piece.text)) {
            *added.entry(words(piece.text)).or_default() += 1;
        }
    }
    let mut is_their_own = |piece: &Piece| match added.get_mut(&words(piece.text)) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    };
    for their in theirs {
        their.new.retain(&mut is_their_own);
    }
}
