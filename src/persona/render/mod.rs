//! A persona's greeting, report and checklist. Each passes the checks of this layer, whatever the
//! values put in it, and ends with a line end.

mod escape;
mod input;
mod items;
mod results;
mod wording;

pub use items::Items;
pub use results::Results;
pub use wording::Language;

use super::behavior::Dial;
use super::directives::band;
use super::profile::TONES;
use super::report::{FIELDS, HEADING, Status};
use super::voice::{Voice, emoji_in, is_fixed_icon};
use super::{
    archetype::Archetypes,
    checklist::SECTIONS,
    identity::Persona,
    phrases::{bare, one_line},
    profile::Level,
};
use escape::{block, inline, line};

const UNKNOWN: &str = "n/a";

/// The profile's own greeting, or else one made from the persona's name.
pub fn greeting(persona: &Persona, level: Level, language: Language) -> String {
    let profile = persona.profile.as_ref();
    if let Some(own) = profile.and_then(|profile| profile.greetings[level as usize].as_ref()) {
        return format!("{}\n", own.text);
    }
    let zodiac = profile
        .and_then(|profile| profile.zodiac.as_ref())
        .map(|zodiac| &*zodiac.text);
    let traits: Vec<&str> = match level {
        Level::Minimal => Vec::new(),
        Level::Named => Vec::from_iter(persona.archetype()),
        Level::Archetypal => persona.archetype().into_iter().chain(zodiac).collect(),
    };
    let name = if level == Level::Minimal {
        &persona.id
    } else {
        &persona.name
    };
    let traits = if traits.is_empty() {
        String::new()
    } else {
        format!(" ({})", traits.join(", "))
    };
    let icon = persona.icon.as_deref().unwrap_or_default();
    one_line(&format!(
        "{icon} {name}{traits} {}",
        language.wording().greetings[level as usize]
    )) + "\n"
}

/// A task execution report. Its labels are structure, so they stay in English.
pub fn report(
    persona: &Persona,
    archetypes: &Archetypes,
    results: &Results,
    language: Language,
) -> String {
    let known = |value: &Option<String>| value.as_deref().map_or(UNKNOWN.to_owned(), inline);
    let values = [
        byline(persona),
        inline(&results.task),
        known(&results.started),
        known(&results.completed),
        known(&results.duration),
        known(&results.tokens),
    ];
    let header: String = FIELDS
        .iter()
        .zip(values)
        .map(|(name, value)| format!("**{name}:** {value}\n"))
        .collect();
    let status = status_line(persona, archetypes, results.status, language);
    let output = Some(block(&results.output)).filter(|output| !output.is_empty());
    let output = output.as_deref().unwrap_or(language.wording().no_output);
    let tests = results.tests.map_or(UNKNOWN.to_owned(), |tests| {
        format!("{}/{}", tests.passed, tests.total)
    });
    let coverage = results
        .coverage
        .map_or(UNKNOWN.to_owned(), |percent| format!("{percent}%"));
    let lint = known(&results.lint);
    let closing = persona
        .signature()
        .map(|signature| format!("\n---\n{}\n", line(signature)))
        .unwrap_or_default();
    format!(
        "{HEADING}\n\n{header}\n---\n\n### Status\n{status}\n\n### Output\n{output}\n\n\
         ### Metrics\n- Tests: {tests}\n- Coverage: {coverage}\n- Linting: {lint}\n{closing}"
    )
}

/// A checklist; what `items` leaves out gets a default.
pub fn checklist(persona: &Persona, items: &Items, language: Language) -> String {
    let wording = language.wording();
    let given = |value: &Option<String>, default| inline(value.as_deref().unwrap_or(default));
    let (title, purpose) = (
        given(&items.title, wording.title),
        given(&items.purpose, wording.purpose),
    );
    let mut text = format!(
        "# {} - {title}\n\n**Agent:** {}\n**Purpose:** {purpose}\n\n---\n",
        inline(&persona.id),
        byline(persona)
    );
    for ((section, checks), defaults) in SECTIONS.iter().zip(&items.sections).zip(wording.checks) {
        let checks = if checks.is_empty() {
            defaults.to_vec()
        } else {
            checks.iter().map(String::as_str).collect()
        };
        text += &format!("\n## {section}\n\n");
        text.extend(
            checks
                .into_iter()
                .map(|check| format!("- [ ] {}\n", inline(check))),
        );
    }
    let note = given(&items.note, wording.notes[tone_index(persona)]);
    text + &format!("\n---\n\n**{} Note:** {note}\n", inline(&persona.name))
}

/// The name by which the persona is known again when its report is read.
fn byline(persona: &Persona) -> String {
    let name = inline(if persona.answers_to(&persona.name) {
        &persona.name
    } else {
        &persona.id
    });
    match persona.archetype() {
        Some(archetype) => format!("{name} ({})", inline(archetype)),
        None => name,
    }
}

/// Tones outside the standard speak as the first, pragmatic one.
fn tone_index(persona: &Persona) -> usize {
    let tone = bare(persona.tone().unwrap_or_default());
    TONES.iter().position(|known| *known == tone).unwrap_or(0)
}

/// A repository may bar any word, so each part is left out or replaced if the voice refuses it.
fn status_line(
    persona: &Persona,
    archetypes: &Archetypes,
    status: Status,
    language: Language,
) -> String {
    let voice = Voice::of(persona, archetypes);
    let fits = |text: &String| voice.as_ref().is_none_or(|voice| voice.accepts(text));
    let wording = language.wording();
    let tones = std::iter::once(tone_index(persona)).chain(0..TONES.len());
    let mut sentences = tones.map(|tone| {
        format!(
            "{} {}",
            status.icon(),
            wording.statuses[tone][status as usize]
        )
    });
    let sentence = sentences.find(fits).unwrap_or(status.icon().to_owned());
    if status != Status::Success {
        return sentence;
    }
    // The word stands apart from the sentence, since it may be of any language or part of speech.
    let verbs = voice
        .iter()
        .flat_map(|voice| &voice.archetype.verbs)
        .filter(|_| language == Language::Portuguese);
    let words = persona.vocabulary().chain(verbs.map(String::as_str));
    let focused = words
        .map(|word| format!("{sentence} {}: {}.", wording.focus, inline(word)))
        .find(fits);
    let sentence = focused.unwrap_or(sentence);
    let likes_emoji = persona
        .declared(Dial::Emoji)
        .is_some_and(|usage| band(usage) > 0);
    let mut palette = voice
        .iter()
        .flat_map(|voice| &voice.archetype.palette)
        .flat_map(|text| emoji_in(text));
    match palette.find(|emoji| likes_emoji && !is_fixed_icon(emoji)) {
        Some(emoji) => format!("{sentence} {emoji}"),
        None => sentence,
    }
}
