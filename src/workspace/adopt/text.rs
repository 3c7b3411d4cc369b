//! Carries an edit of an output's description and prompt into the role.

use super::{Draft, Version};
use crate::{
    compile::Prompt,
    document::{
        code, front_matter,
        merge::{self, Piece, join, word_pieces},
        words::words,
    },
    error::Result,
    harness::{Reading, carried},
};
use serde_json::json;
use std::ops::Range;

/// A prompt without its generated lines.
struct Typed {
    /// The instructions, what was typed among or after the generated lines, and the handoff notes
    /// under their heading: one text, so that a sentence is merged once wherever it was typed.
    text: String,
    /// The generated lines that are no longer there, unless all are gone.
    changed: Vec<String>,
}

impl Draft<'_> {
    pub(super) fn take_text(
        &mut self,
        base: &Version,
        now: &Version,
        edited: &Reading,
    ) -> Result<()> {
        if carried::has_prompt_address(edited) {
            return Err(self
                .job
                .give_up("its prompt is a file's address, and a role holds the words themselves"));
        }
        let [was, is, theirs] = [&base.reading, &now.reading, edited].map(carried::description);
        if let Some(merged) = self.merged([&was, &is, &theirs], &now.role.description.text)? {
            self.set(&["description"], json!(merged))?;
        }

        let [was, is, theirs] = [(&base.reading, base), (&now.reading, now), (edited, base)]
            .map(|(reading, version)| Typed::of(&reading.prompt_text(), &version.prompt));
        let is_still_generated =
            |line: &&String| generated_lines(&now.prompt).any(|own| own == *line);
        if let Some(line) = theirs.changed.iter().find(is_still_generated) {
            return Err(self
                .job
                .give_up(&format!("it changes the generated line \"{line}\"")));
        }
        let notes = now.role.handoff_notes.iter().map(|note| note.text.trim());
        let notes = notes.collect::<Vec<_>>().join("\n\n");
        let instructions = now.role.instructions.text.trim_end();
        let source = match notes.is_empty() {
            true => instructions.to_owned(),
            false => format!("{instructions}\n\n{}\n\n{notes}", Prompt::HANDOFF_HEADING),
        };
        let Some(merged) = self.merged([&was.text, &is.text, &theirs.text], &source)? else {
            return Ok(());
        };
        let parts = merged
            .rsplit_once(Prompt::HANDOFF_HEADING)
            .filter(|_| !notes.is_empty());
        let (new_instructions, new_notes) = parts.unwrap_or((&merged, ""));
        if new_notes.trim() != notes {
            self.set(&["handoff_notes"], json!(new_notes.trim()))?;
        }
        if new_instructions.trim() != instructions.trim() {
            self.set_instructions(new_instructions.trim_end())?;
        }
        Ok(())
    }

    /// What the role's text `source` is to become, given what its output was, would be now, and
    /// was edited to. `None` if the edit brings nothing new.
    fn merged(&mut self, [was, is, theirs]: [&str; 3], source: &str) -> Result<Option<String>> {
        let says_same = |one: &str, other: &str| {
            words(one) == words(other) && code::layout(one) == code::layout(other)
        };
        if says_same(was, theirs) {
            return Ok(None);
        }
        let output = merge::by_sentence(was, is, theirs).map_err(|clash| {
            let [ours, theirs] = [&clash.ours, &clash.theirs].map(|side| match side.is_empty() {
                true => "(deleted)",
                false => side,
            });
            self.job.give_up(&format!(
                "it and the role changed the same lines\nthe role: {ours}\nthe edit: {theirs}"
            ))
        })?;
        if says_same(is, &output) {
            return Ok(None);
        }
        // The role has words that no output shows: its fluff, and characters that a harness rewrites.
        Ok(Some(
            merge::by_sentence(is, source, &output).unwrap_or_else(|_| {
                self.may_drop_words = true;
                merge::by_word_for_theirs(is, source, &output)
            }),
        ))
    }

    fn set_instructions(&mut self, instructions: &str) -> Result<()> {
        let role = self.role()?;
        if role.keys.get("instructions").is_some() || !front_matter::opens(self.text.trim_start()) {
            return self.set(&["instructions"], json!(instructions));
        }
        let body = &role.instructions;
        let gap = body.text.len() - body.text.trim_start_matches('\n').len();
        self.text
            .replace_range(body.span.start + gap.., &format!("{instructions}\n"));
        self.notes.push("instructions".to_owned());
        Ok(())
    }
}

fn has_handoff(compiled: &Prompt) -> bool {
    let first = compiled.sections.first();
    first.is_some_and(|section| section.starts_with(Prompt::HANDOFF_HEADING))
}

fn generated_lines(compiled: &Prompt) -> impl DoubleEndedIterator<Item = &str> {
    let sections = &compiled.sections[usize::from(has_handoff(compiled))..];
    let lines = sections.iter().flat_map(|section| section.lines());
    lines.filter(|line| !line.trim().is_empty())
}

/// Where `line` last stands among `pieces`, however it was wrapped and styled.
fn last_place(pieces: &[Piece], line: &str) -> Option<Range<usize>> {
    let letters = |word: &str| word.replace(|letter: char| !letter.is_alphanumeric(), "");
    let wanted: Vec<String> = line.split_whitespace().map(letters).collect();
    let is_line = |window: &[Piece]| {
        window
            .iter()
            .zip(&wanted)
            .all(|(piece, word)| letters(piece.text) == *word)
    };
    let start = pieces.windows(wanted.len()).rposition(is_line)?;
    Some(start..start + wanted.len())
}

impl Typed {
    /// Takes out of `prompt` what the compiler added for `compiled`.
    fn of(prompt: &str, compiled: &Prompt) -> Self {
        let mut pieces = word_pieces(prompt);
        let (mut typed, mut changed, mut has_any) = (Vec::new(), Vec::new(), false);
        for line in generated_lines(compiled).rev() {
            match last_place(&pieces, line) {
                // A heading counts only above its lines: the instructions may have one like it.
                Some(place) if has_any || !line.starts_with('#') => {
                    typed.splice(..0, pieces.drain(place.end..));
                    pieces.truncate(place.start);
                    has_any = true;
                }
                _ if line.starts_with('#') => {}
                _ => changed.push(line.to_owned()),
            }
        }
        let heading =
            last_place(&pieces, Prompt::HANDOFF_HEADING).filter(|_| has_handoff(compiled));
        let handoff = pieces.split_off(heading.map_or(pieces.len(), |heading| heading.start));
        if let Some(first) = typed.first_mut() {
            first.gap = "\n\n";
        }
        changed.retain(|_| has_any);
        Self {
            text: join(&[pieces, typed, handoff].concat()),
            changed,
        }
    }
}
