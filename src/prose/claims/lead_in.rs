//! What a heading or a lead-in says about the blocks under it.

use crate::prose::blocks::{Block, Kind};
use crate::prose::clauses::Ending;
use crate::prose::outline::{Context, label_stance};
use crate::prose::patterns::{Mode, Patterns};
use crate::prose::token::Token;
use crate::prose::topic::{Stance, Topic};
use crate::prose::word::{class, shape};

/// The context that a heading or a lead-in sets up.
pub fn announced(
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
        ..inherited
    };
    // "Check the deployment" is a step, though "Deployment" is a topic.
    let has_object = tokens
        .iter()
        .any(|token| token.is(class::DETERMINER | class::PRONOUN));
    let is_order = (ending.instructs && has_object) || ending.is_conditional;
    patterns.each(tokens, Mode::Label, |found| {
        context.is_scoped |= found.topic == Topic::Phase;
        context.is_hedged |= found.topic == Topic::Hedge;
        context.is_reference |= found.topic == Topic::Reference && !is_order;
    });
    context
}
