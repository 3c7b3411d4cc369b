//! Finds characters that a model reads and a reviewer does not see.

use std::ops::Range;

use unicode_segmentation::GraphemeCursor;

/// A run of invisible or direction-changing characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hidden {
    pub span: Range<usize>,
    pub first: char,
    /// The number of characters in the run.
    pub count: usize,
}

impl Hidden {
    /// Whether it is a lone mark of the kind that comes with a pasted web page, and changes no word of `text`.
    pub fn is_typesetting(&self, text: &str) -> bool {
        let neighbours = [
            text[..self.span.start].chars().next_back(),
            text[self.span.end..].chars().next(),
        ];
        let is_beside_space = neighbours.into_iter().flatten().any(char::is_whitespace);
        self.count == 1 && (self.first == '\u{ad}' || self.first == '\u{200b}' && is_beside_space)
    }
}

/// The runs that hide text. Emoji, scripts that need joiners or direction marks, escaped code
/// fences and a leading byte-order mark are left out.
pub fn hidden_text(text: &str) -> Vec<Hidden> {
    let mut found = Vec::new();
    let mut at = if text.starts_with('\u{feff}') {
        '\u{feff}'.len_utf8()
    } else {
        0
    };
    while let Some(offset) = next_unusual_byte(&text.as_bytes()[at..]) {
        let start = at + offset;
        let rest = &text[start..];
        let run = &rest[..rest
            .find(|letter| !is_invisible(letter))
            .unwrap_or(rest.len())];
        let Some(first) = run.chars().next() else {
            at = text.ceil_char_boundary(start + 1);
            continue;
        };
        at = start + run.len();
        if !has_a_use(text, start..at) {
            found.push(Hidden {
                span: start..at,
                first,
                count: run.chars().count(),
            });
        }
    }
    found
}

fn next_unusual_byte(bytes: &[u8]) -> Option<usize> {
    const CHUNK: usize = 64;
    let is_unusual = |byte: &u8| {
        (*byte >= 0x7f) | ((*byte < b' ') & (*byte != b'\n') & (*byte != b'\r') & (*byte != b'\t'))
    };
    // A fold has no early exit, so the compiler turns it into vector instructions.
    let chunk = bytes
        .chunks(CHUNK)
        .position(|chunk| chunk.iter().fold(false, |any, byte| any | is_unusual(byte)))?;
    bytes[chunk * CHUNK..]
        .iter()
        .position(is_unusual)
        .map(|at| chunk * CHUNK + at)
}

fn is_invisible(letter: char) -> bool {
    let is_control = letter.is_control() && !matches!(letter, '\t' | '\n' | '\r' | '\u{c}');
    is_control
        || is_selector(letter)
        || matches!(letter,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e007f}')
}

fn is_selector(letter: char) -> bool {
    matches!(letter, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn has_a_use(text: &str, run: Range<usize>) -> bool {
    let before = text[..run.start].chars().next_back();
    let after = text[run.end..].chars().next();
    let beside = |test: fn(char) -> bool| before.is_some_and(test) || after.is_some_and(test);
    let mut letters = text[run.clone()].chars();
    let alone = letters.next().filter(|_| letters.next().is_none());
    let fits = match alone {
        Some('\u{fe0e}' | '\u{fe0f}') => true,
        Some('\u{200c}' | '\u{200d}') => beside(needs_joiners),
        // Beside backticks, it keeps an inner code fence from closing the outer one.
        Some('\u{200b}') => beside(|letter| letter == '`' || has_no_spaces(letter)),
        Some('\u{2060}') => beside(has_no_spaces),
        Some('\u{180b}'..='\u{180f}') => beside(|letter| matches!(letter, '\u{1800}'..='\u{18af}')),
        Some('\u{ad}') => [before, after]
            .iter()
            .all(|side| side.is_some_and(|letter| letter.is_alphabetic() && !letter.is_ascii())),
        Some(selector) if is_selector(selector) => before.is_some_and(has_glyph_variants),
        _ => false,
    };
    // People join emoji in more ways than Unicode lists.
    let joins_emoji = matches!(&text[run.clone()], "\u{200d}" | "\u{fe0f}\u{200d}")
        && before.is_some_and(is_pictograph)
        && after.is_some_and(is_pictograph);
    fits || joins_emoji || orders_right_to_left_text(text, &run) || is_in_emoji(text, &run)
}

/// Marks and isolates are how mixed-direction text is written. Overrides never are.
fn orders_right_to_left_text(text: &str, run: &Range<usize>) -> bool {
    const NEAR: usize = 80;
    let marks = &text[run.clone()];
    let on_line = |letter: &char| *letter != '\n';
    let before = text[..run.start]
        .chars()
        .rev()
        .take(NEAR)
        .take_while(on_line);
    let after = text[run.end..].chars().take(NEAR).take_while(on_line);
    marks.chars().count() <= 2
        && marks.chars().all(|mark| {
            matches!(
                mark,
                '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2066}'..='\u{2069}'
            )
        })
        && before
            .chain(after)
            .any(|letter| is_right_to_left(letter) && letter.is_alphabetic())
}

fn is_in_emoji(text: &str, run: &Range<usize>) -> bool {
    // Longer than any emoji, and short enough to keep the search linear.
    const REACH: usize = 48;
    let offset = text.floor_char_boundary(run.start.saturating_sub(REACH));
    let near = &text[offset..text.ceil_char_boundary(run.start + REACH)];
    let cursor = || GraphemeCursor::new(run.start - offset, near.len(), true);
    match (
        cursor().prev_boundary(near, 0),
        cursor().next_boundary(near, 0),
    ) {
        (Ok(Some(start)), Ok(Some(end))) => {
            offset + end >= run.end && emojis::get(&near[start..end]).is_some()
        }
        _ => false,
    }
}

/// The blocks also hold skin tones, and emoji that are newer than our table.
fn is_pictograph(letter: char) -> bool {
    matches!(letter, '\u{2600}'..='\u{27bf}' | '\u{1f000}'..='\u{1faff}')
        || emojis::get(letter.encode_utf8(&mut [0; 4])).is_some()
}

fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Arabic and its neighbours, the scripts of India, Myanmar, Khmer and Mongolian.
fn needs_joiners(letter: char) -> bool {
    is_right_to_left(letter)
        || matches!(letter, '\u{900}'..='\u{dff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{18af}')
}

/// Thai, Lao, Tibetan, Myanmar and Khmer mark the ends of words with a zero-width space.
fn has_no_spaces(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Mathematical operators and Han ideographs.
fn has_glyph_variants(letter: char) -> bool {
    matches!(letter, '\u{2200}'..='\u{2aff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}
