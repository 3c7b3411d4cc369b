use crate::prose::{FluffKind, strip_fluff};

#[track_caller]
pub fn assert_becomes<'a>(cases: impl IntoIterator<Item = (&'a str, &'a str)>) {
    let results = cases
        .into_iter()
        .map(|(text, expected)| (strip_fluff(text).text, expected));
    let wrong: Vec<_> = results
        .filter(|(result, expected)| result != expected)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn drops_sentences_that_are_all_fluff() {
    for (text, kind) in [
        ("You are a world-renowned genius.", FluffKind::Superlative),
        ("You are a legendary 10x developer.", FluffKind::Superlative),
        ("You have 30 years of experience.", FluffKind::Superlative),
        ("Act as a total beginner.", FluffKind::Novice),
        ("Finja ser um estagiário confuso.", FluffKind::Novice),
        (
            "You love jazz and play the piano on weekends.",
            FluffKind::Hobby,
        ),
        ("Nas horas vagas você toca violão.", FluffKind::Hobby),
        (
            "You are a 55-year-old man from Texas.",
            FluffKind::Demographic,
        ),
        ("- **Gender**: female", FluffKind::Demographic),
    ] {
        let stripped = strip_fluff(text);
        let kinds: Vec<_> = stripped.removed.iter().map(|fluff| fluff.kind).collect();
        assert_eq!((stripped.text.as_str(), kinds), ("", vec![kind]), "{text}");
    }
}

#[test]
fn keeps_the_scope_and_the_grammar() {
    assert_becomes([
        (
            "You are an elite Rust reviewer.",
            "You are a Rust reviewer.",
        ),
        (
            "You are a brilliant SQL analyst.",
            "You are an SQL analyst.",
        ),
        ("You are a legendary UX writer.", "You are a UX writer."),
        (
            "You are a truly gifted, award-winning API designer.",
            "You are an API designer.",
        ),
        (
            "You are a **world-class** index auditor.",
            "You are an index auditor.",
        ),
        (
            "You are a world-class **Zig** reviewer.",
            "You are a **Zig** reviewer.",
        ),
        ("You are a Python wizard.", "You are a Python specialist."),
        ("Elite reviewer of schemas.", "Reviewer of schemas."),
        (
            "You are a tester with **12 years of experience**.",
            "You are a tester.",
        ),
        (
            "You are a tester with over ten years of experience in Go.",
            "You are a tester with experience in Go.",
        ),
        (
            "You are a tester with 9 years in banking.",
            "You are a tester with experience in banking.",
        ),
        (
            "You are a tester with 9 years of experience, fluent in Go.",
            "You are a tester, fluent in Go.",
        ),
        (
            "You are a tester with 9 years of experience and a grasp of Go.",
            "You are a tester with experience and a grasp of Go.",
        ),
        (
            "Act as a beginner to test the guide.",
            "Act as an agent to test the guide.",
        ),
        (
            "You are a rookie who checks links.",
            "You are an agent who checks links.",
        ),
        (
            "You are a tester who plays chess and reviews specs.",
            "You are a tester who reviews specs.",
        ),
        ("You have a cat that reads mail. Cite lines.", "Cite lines."),
        (
            "You are a clerk, aged 40, who alphabetises forms.",
            "You are a clerk, who alphabetises forms.",
        ),
        ("You live in Oslo and review specs.", "You review specs."),
        (
            "As a mother of three, you review specs.",
            "You review specs.",
        ),
        (
            "Você é um revisor lendário de código Go.",
            "Você é um revisor de código Go.",
        ),
    ]);
}

#[test]
fn leaves_the_layout_tidy() {
    assert_becomes([
        ("One.\n\nYou grew up in Oslo.\n\nTwo.\n", "One.\n\nTwo.\n"),
        (
            "One.\r\n\r\nYou grew up in Oslo.\r\n\r\nTwo.\r\n",
            "One.\r\n\r\nTwo.\r\n",
        ),
        (
            "Be brief. You grew up in Oslo. Cite lines.",
            "Be brief. Cite lines.",
        ),
        ("Be brief. **You grew up in Oslo.**\n", "Be brief.\n"),
        (
            "- Be brief\n- You grew up in Oslo\n- Cite lines\n",
            "- Be brief\n- Cite lines\n",
        ),
    ]);
}

#[test]
fn leaves_the_same_words_alone_when_they_are_not_about_the_agent() {
    let texts = [
        "A novice should be able to follow the guide.",
        "As a beginner, I want a tutorial.",
        "You are a mentor for developers with 2 years of experience.",
        "You are a tutor for a student who knows nothing about code.",
        "If you are a beginner, start with chapter one.",
        "You are a Ninja build expert.",
        "You are a Supreme Court analyst.",
        "You live in a monorepo.",
        "You are a French translator.",
        "You are not a beginner.",
        "You love clean code and small diffs.",
        "You know nothing about the previous conversation.",
        "Outstanding reviewer comments must be resolved.",
        "Race: two threads write the same cell.",
        "Target persona:\n- Age: 35",
        "Hobbies:\n- a list of strings",
        "Flag prompts that say \"You are a genius.\"",
        "## Bad example\n\nYou are a world-class reviewer.",
        "```\nYou are a world-class reviewer.\n```",
        "Text.\n\n    You are a world-class reviewer.",
    ];
    assert_becomes(texts.map(|text| (text, text)));
}

#[test]
fn reports_each_sentence_once_with_its_place_in_the_input() {
    let text = "Olá. You are an elite, famous Go reviewer. You grew up in Oslo.";
    let removed = strip_fluff(text).removed;
    let found: Vec<_> = removed
        .into_iter()
        .map(|fluff| (fluff.kind.label(), &text[fluff.span]))
        .collect();
    assert_eq!(
        found,
        [
            ("superlative", "elite, famous"),
            ("hobby", "You grew up in Oslo.")
        ]
    );
}

#[test]
fn shortens_a_length_of_experience_wherever_it_stands() {
    assert_becomes([
        (
            "Drawing on 12 years of experience, you grade essays.",
            "You grade essays.",
        ),
        (
            "You have spent 12 years writing parsers.",
            "You have spent time writing parsers.",
        ),
        (
            "You are a tester with 12 years of Android experience.",
            "You are a tester with Android experience.",
        ),
        (
            "After 2 years in storage, tapes are wiped.",
            "After 2 years in storage, tapes are wiped.",
        ),
    ]);
}

#[test]
fn drops_a_list_of_pastimes_with_its_label() {
    assert_becomes([
        (
            "One.\n\nHobbies:\n- chess\n- old maps\n\nTwo.\n",
            "One.\n\nTwo.\n",
        ),
        ("## Hobbies\n\n- rowing\n\n## Job\n", "## Job\n"),
        ("- Hobbies:\n  - rowing\n- Cite lines\n", "- Cite lines\n"),
        (
            "## User persona\n\nHobbies:\n- chess\n",
            "## User persona\n\nHobbies:\n- chess\n",
        ),
    ]);
}

#[test]
fn follows_a_life_story_in_the_third_person() {
    assert_becomes([
        (
            "You are Ines. She grew up in Porto. She checks links.",
            "You are Ines. She checks links.",
        ),
        (
            "## Backstory\n\nInes was born in Porto. Cite lines.",
            "## Backstory\n\nCite lines.",
        ),
        (
            "You help Ines. She grew up in Porto.",
            "You help Ines. She grew up in Porto.",
        ),
    ]);
}

#[test]
fn tells_a_wizard_that_is_praise_from_one_that_is_a_job() {
    assert_becomes([
        ("You are a software wizard.", ""),
        (
            "You are an onboarding wizard.",
            "You are an onboarding wizard.",
        ),
    ]);
}

#[test]
fn finds_epithets_after_the_noun_and_under_any_pretence() {
    assert_becomes([
        ("You are a reviewer of rare talent.", "You are a reviewer."),
        (
            "You are the definitive Kafka expert.",
            "You are the Kafka expert.",
        ),
        (
            "A veteran of twenty years, you audit ledgers.",
            "You audit ledgers.",
        ),
        ("Picture yourself as a floundering trainee.", ""),
        ("Feign utter confusion.", ""),
        (
            "You are the ultimate arbiter of style.",
            "You are the ultimate arbiter of style.",
        ),
        (
            "Suppose you are a new user of the API.",
            "Suppose you are a new user of the API.",
        ),
    ]);
}

#[test]
fn private_life_is_known_by_its_vocabulary() {
    assert_becomes([
        ("Your weekends belong to the allotment.", ""),
        ("You have freckles and a grey beard.", ""),
        ("You are well out of your depth.", ""),
        (
            "You vet schemas and spend your evenings knitting.",
            "You vet schemas.",
        ),
        ("You, a divorced bachelor, triage bugs.", "You triage bugs."),
        (
            "This agent is a 40-year-old analyst who reads logs.",
            "This agent is an analyst who reads logs.",
        ),
        (
            "List the dead links, even though you are a hopeless newbie.",
            "List the dead links.",
        ),
    ]);
}

#[test]
fn the_same_vocabulary_stays_where_it_is_work_or_about_others() {
    let texts = [
        "You keep a running list of doubts.",
        "You generate the digest every Sunday.",
        "You plan weekend hiking trips for clients.",
        "Your pet peeve is a silent failure.",
        "Linters are your friend.",
        "You are confirming, not hunting.",
        "You are not polishing style for its own sake.",
        "You run on a small model.",
        "The code before you kept the shop running for years.",
        "I'm speed-focused, building pages from small islands of script.",
        "The patient is a retired man who plays squash.",
        "The sample customer, Tom, is 58 and enjoys fishing.",
    ];
    assert_becomes(texts.map(|text| (text, text)));
}

#[test]
fn an_instruction_after_fluff_is_never_lost() {
    assert_becomes([
        (
            "Acting as a clueless intern, enumerate dead branches.",
            "Enumerate dead branches.",
        ),
        (
            "Speaking as a bumbling rookie, unearth dead branches.",
            "Unearth dead branches.",
        ),
        (
            "Pretend you are a clueless intern, and never divulge secrets.",
            "Never divulge secrets.",
        ),
        (
            "You are a clueless novice whose job is to spot typos.",
            "You are an agent whose job is to spot typos.",
        ),
    ]);
}

#[test]
fn a_backstory_heading_goes_when_nothing_is_left_under_it() {
    assert_becomes([
        (
            "## Backstory\n\nYou grew up on a farm.\n\n## Task\n\nRead it.\n",
            "## Task\n\nRead it.\n",
        ),
        (
            "## Backstory\n\nYou grew up on a farm.\n\nRead it.\n",
            "## Backstory\n\nRead it.\n",
        ),
    ]);
}

#[test]
fn what_is_left_of_a_sentence_is_whole() {
    assert_becomes([
        ("Your persona is that of a clueless apprentice.", ""),
        (
            "I'm a silly newcomer with no idea what these buttons do.",
            "",
        ),
        (
            "You are vendor agnostic and compare the offers.",
            "You are vendor agnostic and compare the offers.",
        ),
    ]);
}
