use super::render::{Items, Language, Results};
use super::report::{Status, Tests};
use super::*;
use crate::document::Text;
use crate::model::Role;
use crate::model::{Capabilities, Capability};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const PATH: &str = ".aiox-core/development/agents/welder.md";
const AGENT: &str = "# welder\n\n```yaml
agent:
  name: Rivet
  id: welder
  title: Joiner
  icon: 🦫
  whenToUse: Use to join modules
persona_profile:
  archetype: Builder
  zodiac: ♉ Taurus

  communication:
    tone: pragmatic
    emoji_frequency: low
    vocabulary: [join, weld, grind, measure, fit]
    greeting_levels: {minimal: 🦫 here, named: Rivet here, archetypal: ♉ Rivet the Builder here}
    signature_closing: — Rivet 🔨
commands:
  - join: Joins two modules
dependencies:
  tools: [git, anvil]
  git_restrictions: {blocked_operations: [git push]}
```\n\nKeep seams small.\n";

fn text(content: &str) -> Text {
    Text::new(content.to_owned())
}

fn agent(content: &str) -> aiox::Agent {
    aiox::read(PATH, &text(content)).unwrap()
}

fn role(keys: &str) -> Role {
    Role::parse(
        "owl.yaml",
        &text(&format!("description: d\ninstructions: i\n{keys}")),
        &[],
    )
    .0
}

fn subjects(remarks: &[Remark]) -> Vec<&str> {
    remarks
        .iter()
        .map(|remark| remark.subject.rsplit(": ").next().unwrap())
        .collect()
}

fn rendered(persona: &Persona, results: serde_json::Value, language: Language) -> String {
    let results = Results::parse("r.json", &text(&results.to_string())).unwrap();
    render::report(persona, &Archetypes::default(), &results, language)
}

fn sample(status: &str, output: &str) -> String {
    let tests = if status == "error" { "1/4" } else { "4/4" };
    let results = json!({"task": "t", "status": status, "tests": tests, "output": output});
    rendered(&agent(AGENT).persona, results, Language::English)
}

fn only_report(markdown: &str) -> Report {
    let mut reports = report::find(&text(markdown));
    assert_eq!(reports.len(), 1, "{markdown}");
    reports.remove(0)
}

#[test]
fn sources_are_told_from_look_alikes() {
    for path in [
        PATH,
        ".aios-core/agents/a.md",
        "app/.aios-core/development/agents/a.md",
        "squads/docs/agents/a.md",
    ] {
        assert!(aiox::is_source(path) && !copy::may_be_copy(path), "{path}");
    }
    for path in [
        "tests/squads/s/agents/a.md",
        "squads/s/agents/a/MEMORY.md",
        ".aios-core/agents/_README.md",
    ] {
        assert!(!aiox::is_source(path), "{path}");
    }
    assert!(aiox::read(PATH, &text("# Agent Renamed: see welder\n")).is_none());
}

#[test]
fn profiles_are_open_unless_strict() {
    let remarks = |content: &str, strict| {
        subjects(&agent(content).remarks(&Archetypes::default(), strict)).join(", ")
    };
    assert_eq!(remarks(AGENT, true), "");
    let unusual = AGENT
        .replace("pragmatic", "dry")
        .replace("archetype: Builder", "archetype: Smith");
    assert_eq!(remarks(&unusual, false), "");
    assert_eq!(remarks(&unusual, true), "tone dry, archetype smith");
    assert_eq!(
        remarks(&AGENT.replace(", fit", "").replace("named:", "x:"), false),
        "missing greetings, vocabulary size"
    );
    let prose = aiox::read("squads/s/agents/a.md", &text("Only prose.")).unwrap();
    assert!(prose.remarks(&Archetypes::default(), false).is_empty());
    assert!(subjects(&prose.remarks(&Archetypes::default(), true)).contains(&"missing profile"));
}

#[test]
fn broken_parts_leave_the_rest_readable() {
    let broken = agent(
        &AGENT
            .replace("Joins two", "Joins: two")
            .replace("Use to", "Use: to"),
    );
    assert_eq!(
        subjects(&broken.remarks(&Archetypes::default(), true)),
        ["broken agent", "broken commands"]
    );
    assert_eq!(
        (broken.persona.name.as_str(), broken.persona.archetype()),
        ("Rivet", Some("Builder"))
    );
}

#[test]
fn declarations_widen_by_item() {
    let before = agent(AGENT).declared;
    let after = agent(&AGENT.replace("anvil", "anvil, exa").replace("git push", "")).declared;
    assert_eq!(
        after.widened_from(&before),
        ["tool exa", "no block on git push"]
    );
    assert!(
        agent(&AGENT.replace("anvil]", "anvil"))
            .declared
            .widened_from(&before)
            .is_empty()
    );
}

#[test]
fn an_aiox_role_keeps_its_work_and_loses_its_decoration() {
    let compile = |content: &str| aiox::to_role(PATH, &text(content), Capability::Read.into());
    let (role, faults) = compile(AGENT);
    assert!(faults.is_empty());
    let persona = Persona::of_role(&role).unwrap();
    let prompt = role.instructions.text.to_string() + &persona.directives();
    assert!(
        ["Joins two modules", "Keep seams small.", "\"weld\""]
            .iter()
            .all(|kept| prompt.contains(kept))
    );
    assert!(
        !["Taurus", "Rivet here", "persona_profile"]
            .iter()
            .any(|cut| prompt.contains(cut))
    );
    assert_eq!(
        (persona.name.as_str(), &*role.description.text),
        ("Rivet", "Use to join modules")
    );
    assert_ne!(
        role.digest(),
        compile(&AGENT.replace("grind", "file")).0.digest()
    );
    assert_ne!(
        role.digest(),
        aiox::to_role(PATH, &text(AGENT), Capabilities::ALL)
            .0
            .digest()
    );
}

#[test]
fn only_whole_copies_are_compared() {
    let footer = format!("---\n*AIOX Agent - Synced from {PATH}*\n");
    let marker = format!("<!-- ACORE-CLAUDE-AGENT-SKILL: generated -->\n<!-- Source: {PATH} -->\n");
    for whole in [
        format!("{AGENT}{footer}"),
        format!("---\nname: w\n---\n\n{marker}\n{AGENT}"),
    ] {
        let copy = copy::read(&text(&whole)).unwrap();
        assert!(
            copy.matches(&text(AGENT)) && !copy.matches(&text(&AGENT.replace("small", "tiny")))
        );
        assert!(whole[copy.span.clone()].contains(PATH));
        assert_eq!(
            copy.source_path("app/.codex/agents/welder.md"),
            format!("app/{PATH}")
        );
        assert!(
            !copy::read(&text(&format!("{whole}A hand edit.\n")))
                .unwrap()
                .matches(&text(AGENT))
        );
    }
    assert!(copy::read(&text(&format!("# Rivet\nA summary.\n{footer}"))).is_none());
}

#[test]
fn behaviour_takes_both_spellings_and_explains_faults() {
    assert!(Persona::of_role(&role("")).is_none());
    let good = role(
        "behavior: {emojiUsage: 0, humour: 0.9, coreValues: [Care], visualIdentity: {colour: '#0AF'}}",
    );
    assert!(behavior_faults(&good).is_empty());
    let persona = Persona::of_role(&good).unwrap();
    assert_eq!(
        persona.directives(),
        "- Keep emoji to status icons.\n- Be playful, except about failures."
    );
    let behavior = persona.behavior.unwrap();
    assert_eq!(
        (behavior.color.as_deref(), behavior.core_values.len()),
        (Some("#0af"), 1)
    );
    for bad in [
        "formality: 2",
        "formality: NaN",
        "humor: 0, humour: 1",
        "visual_identity: 'red;}'",
        "mannerisms: {}",
    ] {
        assert_eq!(
            behavior_faults(&role(&format!("behavior: {{{bad}}}"))).len(),
            1,
            "{bad}"
        );
    }
    assert_eq!(
        behavior_faults(&role("behavior: {formalty: 1}"))[0].help,
        "did you mean `formality`?"
    );
}

#[test]
fn report_structure() {
    let good = sample("success", "Joined.");
    for (from, to, expected) in [
        ("**Duration", "\n**Duration", "misplaced Duration"),
        ("**Task:** t\n", "", "missing Task"),
        ("### Output", "Output", "missing Output"),
        ("- Linting", "### Notes\n- Linting", "metrics not last"),
        ("- Linting", "#### Notes\n- Linting", ""),
        ("✅", "", "status icon"),
        ("📊 ", "", "heading"),
    ] {
        assert_eq!(
            subjects(&only_report(&good.replace(from, to)).structure).join(", "),
            expected
        );
    }
    let reports = report::find(&text(&format!(
        "````\n{good}````\n{good}\n{good}\n## Later\n### More\n"
    )));
    assert!(
        reports.len() == 2
            && reports[0].identity != reports[1].identity
            && reports[1].structure.is_empty()
    );
    assert_eq!(
        (reports[0].status, reports[0].tests),
        (
            Some(Status::Success),
            Some(Tests {
                passed: 4,
                total: 4
            })
        )
    );
}

#[test]
fn voice_follows_the_repository_s_archetypes() {
    let persona = agent(AGENT).persona;
    assert!(persona.voice_remarks(&Archetypes::default()).is_empty());
    let off = only_report(
        &sample("success", "talvez 🎉")
            .replace("Done", "Acho que 🎉 🏗")
            .replace("— Rivet", "Bye"),
    );
    let remarks = off.voice_remarks(&persona, &Archetypes::default());
    assert_eq!(
        subjects(&remarks),
        ["acho que in the status", "🎉 in the status", "signature"]
    );

    let (own, remarks) = Archetypes::parse(&text(
        "archetypes:\n  builder: {avoid_words: [done, rivet], emoji: []}",
    ));
    assert_eq!((remarks.len(), persona.voice_remarks(&own).len()), (1, 3));
    let results = Results::parse("r.yaml", &text("task: t\nstatus: ok")).unwrap();
    let report = only_report(&render::report(&persona, &own, &results, Language::English));
    assert!(report.voice_remarks(&persona, &own).is_empty());
}

#[test]
fn checklists_and_workflows_opt_in() {
    let check = |content: &str| subjects(&checklist::remarks(&text(content))).join(", ");
    assert_eq!(check("## Execution Validation\n"), "");
    let swapped = "## Execution Validation\n## Pre-Execution Checks\n";
    assert_eq!(
        check(swapped),
        "misplaced Execution Validation, missing Post-Execution Review"
    );
    let check = |content: &str| {
        subjects(&workflow::remarks(&text(content), |id| id == "welder")).join(", ")
    };
    assert_eq!(check("# personality_mode\nsteps: [{agent: ghost}]"), "");
    assert_eq!(
        check("agents: [{id: welder, personality_mode: loud}]\nsteps: [{agent: ghost}]"),
        "mode loud, agent ghost"
    );
}

#[test]
fn results_may_be_nested_or_flat() {
    let persona = Persona::of_any_role(&role(""));
    let (start, end) = ("2026-01-01T10:00:00Z", "2026-01-01T10:01:30Z");
    let nested = json!({"task": {"name": "t"}, "status": "warning", "timestamp": {"start": start, "end": end},
        "tokens": {"input": 1, "output": 2}, "tests": {"passed": 3, "total": 4}, "coverage": 0, "lint": {"status": "ok"}});
    let flat = json!({"task": "t", "status": "warn", "started": start, "completed": end, "inputTokens": 1,
        "tokens_output": 2, "tests": "3/4", "coverage": "0%", "lint": "ok", "runner": "ci"});
    let report = rendered(&persona, nested, Language::English);
    assert_eq!(report, rendered(&persona, flat, Language::English));
    assert!(
        ["1m 30s", "1 in / 2 out / 3 total", "Coverage: 0%"]
            .iter()
            .all(|part| report.contains(part)),
        "{report}"
    );
    for bad in [
        "tests: {passed: 5, total: 4}",
        "tests: {passed: 5}",
        "coverage: 101",
        "covrage: 1",
        "tokens: -1",
    ] {
        assert_eq!(
            Results::parse("r", &text(&format!("task: t\nstatus: ok\n{bad}")))
                .unwrap_err()
                .len(),
            1,
            "{bad}"
        );
    }
    assert_eq!(
        Results::parse("r", &text("status: fine"))
            .unwrap_err()
            .len(),
        2
    );
}

#[test]
fn failures_shift_the_mood() {
    let (persona, archetypes) = (agent(AGENT).persona, Archetypes::default());
    let mut timeline = Timeline::default();
    for (commit, status) in [["success"; 4], ["error"; 4], ["success"; 4]]
        .concat()
        .into_iter()
        .enumerate()
    {
        timeline.report_added(
            &only_report(&sample(status, "")),
            &persona,
            &archetypes,
            &json!({"commit": commit}),
        );
    }
    let review = timeline.review(&persona, &archetypes);
    let moods: Vec<&str> = review.shifts.iter().map(|shift| shift.to.name()).collect();
    assert_eq!(
        moods,
        [
            "confident",
            "wary",
            "strained",
            "stuck",
            "wary",
            "recovering",
            "steady"
        ]
    );
    assert_eq!(
        json!(review)["shifts"][1],
        json!({"from": "confident", "to": "wary", "commit": 4})
    );
    assert_eq!(
        review.suggestions,
        ["Replace vocabulary that no report uses: weld, grind, measure, fit."]
    );
}

#[test]
fn edits_teach_style() {
    let persona = Persona::of_role(&role(
        "behavior: {emoji_usage: 0.9, explanation_depth: 0.9}",
    ))
    .unwrap();
    let long = only_report(&sample("success", &"word 🔨 ".repeat(200)));
    let (mut timeline, archetypes) = (Timeline::default(), Archetypes::default());
    (0..5).for_each(|_| timeline.report_added(&long, &persona, &archetypes, &()));
    assert!(
        timeline
            .review(&persona, &archetypes)
            .suggestions
            .is_empty()
    );
    (0..10).for_each(|_| timeline.report_edited(&long, &only_report(&sample("success", "Short."))));
    let review = timeline.review(&persona, &archetypes);
    assert!(
        review.learned["emoji_usage"] < 0.6 && review.suggestions.len() == 2,
        "{review:?}"
    );
}

/// Pieces of our own formats, in any order.
fn hostile() -> impl Strategy<Value = String> {
    let pieces = "\n|\n|\n|\r| |    |\t|- |> |```|````|~~~|```yaml\n|---|===|***|#|### Metrics|### Status|<!--|\\|é|❌|🎉|(|\
        ## 📊 Task Execution Report|# Task Execution Report|**Agent:** x|## Execution Validation|- Tests: 9/9|sempre|\
        agent:|\n  id: |\"|: |[|persona_profile:|personality_mode: |\n---\n*AIOX Agent - Synced from a*|\u{a0}|\0|word";
    let pieces = proptest::sample::select(pieces.split('|').collect::<Vec<_>>());
    proptest::collection::vec(pieces, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_panics(noise in hostile(), at in 0..AGENT.len()) {
        let (head, tail) = AGENT.split_at(AGENT.floor_char_boundary(at));
        for content in [text(&noise), text(&format!("{head}{noise}")), text(&format!("{head}{noise}{tail}"))] {
            let (archetypes, mut remarks) = Archetypes::parse(&content);
            remarks.extend(aiox::read(PATH, &content).iter().flat_map(|agent| agent.remarks(&archetypes, true)));
            remarks.extend(report::find(&content).into_iter().flat_map(|report| report.structure));
            remarks.extend(checklist::remarks(&content).into_iter().chain(workflow::remarks(&content, |_| false)));
            prop_assert!(remarks.iter().all(|remark| remark.span.end <= content.len()));
            aiox::to_role(PATH, &content, Capabilities::ALL).0.digest();
            let _ = (copy::read(&content), Results::parse("r", &content), Items::parse("i", &content));
        }
    }

    #[test]
    fn what_is_rendered_passes(
        [name, signature, word, value, output] in [hostile(), hostile(), hostile(), hostile(), hostile()],
        (archetype, tone, status, language) in (0..5usize, 0..4usize, 0..3usize, 0..2usize),
    ) {
        let archetypes = Archetypes::default();
        let profile = json!({"name": name, "archetype": archetypes.names().get(archetype), "tone": profile::TONES[tone],
            "emoji_frequency": "high", "vocabulary": [word], "signature_closing": signature});
        let keys = text(&json!({"persona_profile": profile}).to_string());
        let persona = Persona::of_role(&Role::parse("owl.json", &keys, &[]).0).unwrap();
        let language = Language::named(Language::NAMES[language]).unwrap();
        let (word, status) = [("ok", Status::Success), ("warn", Status::Warning), ("error", Status::Error)][status];
        let results = json!({"task": format!("t{value}"), "status": word, "start": value, "output": output,
            "lint": format!("l{value}")});
        let markdown = rendered(&persona, results, language);
        let report = only_report(&markdown);
        prop_assert!(report.structure.is_empty(), "{markdown}");
        prop_assert!(report.voice_remarks(&persona, &archetypes).is_empty(), "{markdown}");
        prop_assert!(persona.answers_to(report.agent.as_deref().unwrap()), "{markdown}");
        prop_assert_eq!((report.status, report.tests), (Some(status), None));

        let items = text(&json!({"title": value, "pre": [output], "note": value}).to_string());
        let list = text(&render::checklist(&persona, &Items::parse("i.json", &items).unwrap(), language));
        prop_assert!(checklist::remarks(&list).is_empty() && report::find(&list).is_empty());
        prop_assert_eq!(render::greeting(&persona, Level::Archetypal, language).lines().count(), 1);
    }
}
