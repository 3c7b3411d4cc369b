//! Follows a life story that is told in the third person.

use crate::prose::inflection::Language;
use crate::prose::lexicon::Lexicon;
use crate::prose::token::Token;
use crate::prose::word::{Key, class};

/// Knows when "she" or a name stands for the agent.
#[derive(Default)]
pub struct Narrator<'a> {
    /// As given by "You are Ada".
    name: Option<&'a str>,
    /// Whether the last heading announced the agent's background.
    pub in_backstory: bool,
    /// Whether the sentence before was about the agent.
    follows_agent: bool,
}

impl<'a> Narrator<'a> {
    /// Whether a block that does not say "you" may yet be about the agent.
    pub fn may_tell_of(&self, block: &str) -> bool {
        self.in_backstory || self.name.is_some_and(|name| block.starts_with(name))
    }

    pub fn start_block(&mut self) {
        self.follows_agent = self.in_backstory;
    }

    /// If the sentence opens with the agent in the third person, makes that word "you" and says so.
    pub fn readdress(&mut self, text: &'a str, tokens: &mut [Token], lexicon: &Lexicon) -> bool {
        let name_at = |at: usize| {
            let token = tokens.get(at).filter(|token| token.is_plain())?;
            Some(&text[token.span.clone()]).filter(|word| word.starts_with(char::is_uppercase))
        };
        let introduces =
            matches!(&*tokens, [you, are, ..] if you.is(class::SELF) && are.is(class::BE));
        let introduced = name_at(2).filter(|_| introduces);
        self.name = self.name.or(introduced);
        let Some(first) = tokens.first() else {
            return false;
        };
        let is_named =
            name_at(0).is_some_and(|name| self.name.map_or(self.in_backstory, |own| own == name));
        let is_agent = is_named || (first.is(class::THIRD_PERSON) && self.follows_agent);
        self.follows_agent = is_agent || introduced.is_some();
        if is_agent {
            let you = match lexicon.language {
                Language::English if first.is(class::DETERMINER) => "your",
                Language::English => "you",
                Language::Portuguese => "você",
            };
            tokens[0].word = lexicon.word(lexicon.id(Key::of(you)));
        }
        is_agent
    }
}
