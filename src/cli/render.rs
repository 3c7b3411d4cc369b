use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{Assessment, WorkTree, read_named},
    compile::Prompt,
    document::{Fault, Text, closest},
    error::{Error, Result},
    history,
    persona::{
        Level, Persona, aiox,
        render::{self, Items, Language, Results},
    },
    report::printable,
    rules::Agent,
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::{
    io::IsTerminal,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    what: What,
    /// A role's slug, or a persona's id or name
    agent: String,
    /// The task's results, or the checklist's items, as JSON or YAML
    file: Option<PathBuf>,
    /// How much personality a greeting shows
    #[arg(long, default_value = "named", ignore_case = true, value_parser = PossibleValuesParser::new(Level::NAMES).try_map(|name| Level::named(&name.to_lowercase()).ok_or("unknown level")))]
    level: Level,
    /// The language of the built-in wording
    #[arg(long, alias = "language", default_value = "en", value_name = "en|pt", value_parser = |name: &str| Language::named(&name.get(..2).unwrap_or(name).to_lowercase()).ok_or(format!("use one of {}", Language::NAMES.join(", "))))]
    lang: Language,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    Prompt,
    Greeting,
    Report,
    Checklist,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    context.format(&[Format::Text, Format::Markdown])?;
    let tree = context.work_tree()?;
    let assessment = tree.assess()?;
    let agent = find(&assessment, &arguments.agent)?;
    let persona = agent
        .persona()
        .cloned()
        .or(agent.role().map(Persona::of_any_role))
        .unwrap_or_default();
    let text = match (arguments.what, arguments.file.as_deref()) {
        (What::Prompt, None) => prompt(&tree, &assessment, agent)?,
        (What::Greeting, None) => render::greeting(&persona, arguments.level, arguments.lang),
        (What::Report, Some(file)) => render::report(
            &persona,
            &assessment.personas.archetypes,
            &read(file, Results::parse)?,
            arguments.lang,
        ),
        (What::Checklist, file) => render::checklist(
            &persona,
            &file
                .map(|file| read(file, Items::parse))
                .transpose()?
                .unwrap_or_default(),
            arguments.lang,
        ),
        (What::Report, None) => {
            return Err(Error::new("a report needs the task's results")
                .help("name a JSON or YAML file with at least `task` and `status`"));
        }
        (What::Prompt | What::Greeting, Some(_)) => {
            return Err(Error::new("only a report or a checklist takes a file"));
        }
    };
    // A file or a pipe gets the text as it is; a terminal must not obey it.
    let lines = text.lines().map(|line| {
        if std::io::stdout().is_terminal() {
            printable(line)
        } else {
            line.into()
        }
    });
    context.emit(&(lines.collect::<Vec<_>>().join("\n") + "\n"))?;
    Ok(Outcome::Passed)
}

fn find<'a>(assessment: &'a Assessment, name: &str) -> Result<&'a Agent> {
    let speakers = || {
        assessment
            .agents()
            .map(|unit| unit.agent())
            .filter(|agent| !agent.is_hand_written())
    };
    let by_id =
        speakers().find(|agent| agent.name.eq_ignore_ascii_case(name) || *agent.path == *name);
    let agent = by_id
        .or_else(|| {
            speakers().find(|agent| {
                agent
                    .persona()
                    .is_some_and(|persona| persona.answers_to(name))
            })
        })
        .ok_or_else(|| {
            let meant = closest(
                name,
                &speakers()
                    .map(|agent| agent.name.as_str())
                    .collect::<Vec<_>>(),
            );
            let help = meant.map_or(
                "`persona-audit import` makes a role from a hand-written agent".to_owned(),
                |meant| format!("did you mean `{meant}`?"),
            );
            Error::new(format!("no role or persona is called `{name}`")).help(help)
        })?;
    match &agent.kind {
        crate::rules::Kind::Role(_, faults) if !faults.is_empty() => {
            Err(faults[0].clone().into_error(&agent.path, &agent.text))
        }
        _ => Ok(agent),
    }
}

fn read<T>(path: &Path, parse: fn(&str, &Text) -> Result<T, Vec<Fault>>) -> Result<T> {
    let (text, fault) = read_named(path)?;
    let (text, shown) = (text.with_unified_line_ends(), path.to_string_lossy());
    fault
        .map_or_else(|| parse(&shown, &text), |fault| Err(vec![fault]))
        .map_err(|faults| {
            let mut errors: Vec<Error> = faults
                .into_iter()
                .map(|fault| fault.into_error(&shown, &text))
                .collect();
            let last = errors
                .pop()
                .unwrap_or_else(|| Error::new("the file could not be read"));
            errors.iter().for_each(context::complain);
            last
        })
}

/// What `sync` compiles, and the mood that the committed reports give.
fn prompt(tree: &WorkTree, assessment: &Assessment, agent: &Agent) -> Result<String> {
    let role = agent
        .role()
        .cloned()
        .unwrap_or_else(|| aiox::to_role(&agent.path, &agent.text, Default::default()).0);
    let prompt = Prompt::new(&role, &assessment.config().at(&agent.project).core);
    let reviews = tree
        .repository
        .as_ref()
        .map(|repository| history::current_reviews(repository, assessment))
        .transpose()?;
    let reviews = reviews.unwrap_or_default();
    if let Some(notice) = &reviews.notice {
        super::context::remark(&format!(
            "persona-audit: {}\n",
            crate::report::printable(notice)
        ));
    }
    let mood = reviews
        .all
        .into_iter()
        .find(|review| review.path == *agent.path)
        .map(|review| review.review.mood);
    Ok(prompt.with_section(
        mood.map(|mood| format!("## Current mood: {}\n\n{}", mood.name(), mood.directive())),
    ))
}
