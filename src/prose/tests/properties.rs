use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::prose::{claims, external_urls, hidden_text, score_description, strip_fluff};

/// Pieces that reach every part of the scanner and the grammar, separated by `¦`.
const PLAIN: &str = "\n¦\n\n¦\r\n¦- ¦1. ¦# ¦> ¦    ¦|¦---¦```¦`¦\"¦“¦”¦'¦**¦*¦(¦)¦[¦]¦<example>¦</example>¦\
    . ¦, ¦: ¦; ¦ — ¦?¦/¦é¦❌¦\u{200d}¦\u{feff}¦https://¦a.md ¦You ¦You are ¦a ¦an ¦the ¦and ¦who ¦with ¦\
    to ¦of ¦in ¦not ¦never ¦without ¦if ¦As ¦run ¦running ¦edit ¦files ¦tests ¦user ¦reviewer ¦sandbox ¦\
    must be ¦by you ¦is allowed ¦before ¦that ¦<step>¦your ¦tool ¦denied ¦Você é ¦um ¦não ¦de ¦que ¦";
const FLUFF: &str = "You are an elite ¦elite ¦wizard ¦novice ¦woman ¦10 years of experience ¦10 years in ¦\
    grew up ¦your weekends ¦though you are ¦This agent ¦## Backstory\n¦love jazz ¦Age: 5¦in the world ¦lendário ¦truly ";

fn text_of(pieces: &[&'static str]) -> impl Strategy<Value = String> + use<> {
    let pieces: Vec<_> = pieces.iter().flat_map(|list| list.split('¦')).collect();
    prop::collection::vec(select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![8 => text_of(&[PLAIN, FLUFF, FLUFF]), 1 => any::<String>()]
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_span_is_a_slice_of_the_text(text in any_text()) {
        let mut spans = external_urls(&text);
        spans.extend(claims(&text).into_iter().flat_map(|claim| [claim.span, claim.sentence]));
        spans.extend(strip_fluff(&text).removed.into_iter().map(|fluff| fluff.span));
        spans.extend(hidden_text(&text).into_iter().map(|run| run.span));
        for span in spans {
            prop_assert!(text.get(span).is_some_and(|words| !words.is_empty()));
        }
        prop_assert!((0.0..=1.0).contains(&score_description(&text).value()));
    }

    #[test]
    fn claims_are_in_order(text in any_text()) {
        prop_assert!(claims(&text).is_sorted_by_key(|claim| claim.span.start));
    }

    #[test]
    fn stripping_twice_changes_nothing_more(text in any_text()) {
        let once = strip_fluff(&text).text;
        let twice = strip_fluff(&once);
        prop_assert!(twice.removed.is_empty());
        prop_assert_eq!(twice.text, once);
    }

    #[test]
    fn text_without_fluff_is_unchanged(text in text_of(&[PLAIN])) {
        prop_assert_eq!(strip_fluff(&text).text, text);
    }

    #[test]
    fn the_kind_of_space_makes_no_difference(text in text_of(&[PLAIN, "Run `git log`. ¦run the tests "]), space in select(&["\u{a0}", "\u{202f}"][..])) {
        let found = |text: &str| -> Vec<_> {
            let words = |span| text.get(span).map(|words: &str| words.replace(space, " "));
            claims(text).into_iter().map(|claim| (claim.kind, claim.is_unmistakable, words(claim.span))).collect()
        };
        prop_assert_eq!(found(&text), found(&text.replace(' ', space)));
    }

    #[test]
    fn line_ends_make_no_difference(text in any_text()) {
        let kinds = |text: &str| claims(text).iter().map(|claim| claim.kind).collect::<Vec<_>>();
        let unix = text.replace('\r', "");
        prop_assert_eq!(kinds(&unix), kinds(&unix.replace('\n', "\r\n")));
    }
}
