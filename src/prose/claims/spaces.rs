//! Text in which every kind of space is a plain one, and the way back to the original's offsets.

use std::borrow::Cow;
use std::ops::Range;

pub struct PlainSpaces<'a> {
    pub text: Cow<'a, str>,
    /// For each space that was replaced, where it ends in `text` and how many bytes are lost by then.
    losses: Vec<(usize, usize)>,
}

impl<'a> PlainSpaces<'a> {
    pub fn of(original: &'a str) -> Self {
        let is_wide_space = |letter: char| !letter.is_ascii() && letter.is_whitespace();
        let mut losses = Vec::new();
        let mut lost = 0;
        for (at, space) in original.match_indices(is_wide_space) {
            let end = at - lost + 1;
            lost += space.len() - 1;
            losses.push((end, lost));
        }
        let text = match losses.is_empty() {
            true => original.into(),
            false => original.replace(is_wide_space, " ").into(),
        };
        Self { text, losses }
    }

    pub fn in_original(&self, span: &Range<usize>) -> Range<usize> {
        let offset = |at: usize| {
            let earlier = &self.losses[..self.losses.partition_point(|(end, _)| *end <= at)];
            at + earlier.last().map_or(0, |(_, lost)| *lost)
        };
        offset(span.start)..offset(span.end)
    }
}
