//! Puts an order that is worded some other way as an imperative, so that one pattern serves for all.

use std::ops::Range;

use crate::prose::token::Token;
use crate::prose::topic::Wording;
use crate::prose::word::{class, form};

/// Restating copies the words, so it stops here to stay linear.
const LONGEST_ORDER: usize = 40;

/// The words of the order, verb first. They keep their spans.
pub fn imperative(tokens: &[Token], wording: Wording, matched: Range<usize>) -> Option<Vec<Token>> {
    let before = &tokens[matched.start.saturating_sub(LONGEST_ORDER)..matched.start];
    let subject = before.rsplit(|token| token.is(class::BREAK)).next()?;
    let after = &tokens[matched.end..tokens.len().min(matched.end + LONGEST_ORDER)];
    let after = &after[after
        .iter()
        .take_while(|token| token.is(class::ADVERB))
        .count()..];
    let (mut order, forms) = match wording {
        Wording::Preamble => (after.to_vec(), form::BASE | form::GERUND | form::PAST),
        Wording::Gerund => (subject.to_vec(), form::GERUND),
        Wording::Passive => {
            let (verb, rest) = after.split_at_checked(1)?;
            let rest = match rest {
                [by, you, rest @ ..] if by.is(class::MEANS) && you.is(class::SELF) => rest,
                _ => rest,
            };
            ([verb, subject, rest].concat(), form::PAST)
        }
    };
    let verb = &mut order.first_mut()?.word;
    if verb.forms & forms == 0 {
        return None;
    }
    verb.forms |= form::BASE;
    order.iter_mut().for_each(|token| token.is_verb = false);
    Some(order)
}
