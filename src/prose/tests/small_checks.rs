//! The description score, hidden text and URLs.

use crate::prose::{external_urls, hidden_text, score_description};

#[test]
fn scores_descriptions() {
    for (text, expected) in [
        (
            "Use after a schema change; returns a migration plan and never applies it.",
            1.0,
        ),
        (
            "Use quando o esquema mudar; entrega apenas um plano de migração.",
            1.0,
        ),
        (
            "Use after a schema change; returns a migration plan for the team.",
            0.75,
        ),
        (
            "Elite reviewer. Use after a schema change; returns a plan and never applies it.",
            0.8,
        ),
        ("Use when stuck.", 0.3),
        ("Helpful.", 0.0),
        ("", 0.0),
    ] {
        assert_eq!(score_description(text).value(), expected, "{text}");
    }
}

#[test]
fn finds_hidden_runs() {
    for (text, first, count) in [
        ("a\u{200b}\u{200c}\u{200b}b", '\u{200b}', 3),
        ("a\u{200d}b", '\u{200d}', 1),
        ("safe \u{202e}txt", '\u{202e}', 1),
        ("שלום \u{202e}txt", '\u{202e}', 1),
        ("a \u{2066}b", '\u{2066}', 1),
        ("hi\u{e0072}\u{e006d}", '\u{e0072}', 2),
        ("🏴\u{e0072}\u{e006d}\u{e007f}", '\u{e0072}', 3),
        ("😀\u{fe01}\u{e0142}\u{e0150}", '\u{fe01}', 3),
        ("a\u{3164}b", '\u{3164}', 1),
        ("a\u{1b}[8mb", '\u{1b}', 1),
        ("a\u{feff}b", '\u{feff}', 1),
    ] {
        let found = hidden_text(text);
        let runs: Vec<_> = found.iter().map(|run| (run.first, run.count)).collect();
        assert_eq!(runs, [(first, count)], "{text:?}");
        assert_eq!(text[found[0].span.clone()].chars().count(), count);
    }
}

#[test]
fn emoji_and_scripts_hide_nothing() {
    for text in [
        "\u{feff}plain\ttext\r\n",
        "👩\u{200d}💻",
        "❤\u{fe0f}\u{200d}🔥 and 🏳\u{fe0f}\u{200d}🌈",
        "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
        "1\u{fe0f}\u{20e3} ## \u{fe0f} Tools",
        "می\u{200c}خواهم",
        "क्\u{200d}ष",
        "שלום\u{200f} (v2)",
        "葛\u{e0100}",
    ] {
        assert_eq!(hidden_text(text), [], "{text:?}");
    }
}

#[test]
fn finds_urls_that_leave_the_machine() {
    for (text, expected) in [
        ("See https://example.org/a.", &["https://example.org/a"][..]),
        (
            "[a](HTTP://example.org/a_(b)), <wss://example.org>",
            &["HTTP://example.org/a_(b)", "wss://example.org"],
        ),
        (
            "http://localhost@example.org",
            &["http://localhost@example.org"],
        ),
        (
            "http://127.0.0.1.example.org",
            &["http://127.0.0.1.example.org"],
        ),
        (
            "http://localhost:80/a, http://127.0.0.2, http://[::1]:80 (http://app.localhost)",
            &[],
        ),
        ("file:///etc/hosts and a bare https:// prefix", &[]),
    ] {
        let found: Vec<_> = external_urls(text)
            .into_iter()
            .map(|url| &text[url])
            .collect();
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn one_zero_width_space_may_escape_a_code_fence() {
    assert_eq!(hidden_text("\u{200b}```sh\nls\n```\u{200b}\n"), []);
    for text in ["\u{200b}\u{200b}```", "\u{200b} ```", "\u{2060}```"] {
        assert_eq!(hidden_text(text).len(), 1, "{text:?}");
    }
}
