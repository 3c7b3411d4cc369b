//! A first configuration, for the harnesses that a repository already uses.

use super::Writer;
use crate::{
    check::{Assessment, WorkTree},
    compile::Lock,
    error::Result,
    harness::{self, HARNESSES, Harness},
    model::Target,
};

const TEMPLATE: &str = include_str!("init.yaml.in");

pub enum Initialised {
    /// With no targets, the default of every harness holds.
    Wrote {
        targets: Vec<Target>,
    },
    KeptExisting,
}

pub fn init(tree: &WorkTree, assessment: &Assessment, writer: &Writer) -> Result<Initialised> {
    if tree.options.config.is_some()
        || tree
            .root
            .join(&tree.config_file.path)
            .symlink_metadata()
            .is_ok()
    {
        return Ok(Initialised::KeptExisting);
    }
    // Roles that were compiled for every harness would be left with orphans by a shorter list.
    let has_compiled = assessment
        .snapshot()
        .files
        .keys()
        .any(|path| Lock::at(path).is_some());
    let in_use = HARNESSES
        .iter()
        .copied()
        .filter(|harness| !has_compiled && is_in_use(*harness, tree, assessment));
    let targets: Vec<Target> = in_use.map(|harness| harness.id()).collect();
    let targets_line = match &targets[..] {
        [] => format!("# targets: [{}]", harness::targets()[..2].join(", ")),
        targets => format!("targets: [{}]", targets.join(", ")),
    };
    let text = TEMPLATE
        .replace("{harnesses}", &harness::targets().join(", "))
        .replace("{targets}", &targets_line)
        .replace("{agents}", &agents_lines(tree));
    writer.write_durably(&tree.config_file.path, text.as_bytes())?;
    Ok(Initialised::Wrote { targets })
}

fn is_in_use(harness: &dyn Harness, tree: &WorkTree, assessment: &Assessment) -> bool {
    harness
        .facts()
        .signs
        .iter()
        .any(|path| tree.root.join(path).exists())
        || assessment
            .harnesses_in_use()
            .iter()
            .any(|used| used.id() == harness.id())
}

/// Keeps what `--agents` named, so that the hook sees those files too.
fn agents_lines(tree: &WorkTree) -> String {
    let lines = harness::targets().into_iter().filter_map(|target| {
        let named = tree.options.agents.iter().filter(|(id, _)| *id == target);
        let patterns: Vec<&String> = named.flat_map(|(_, globs)| &globs.patterns).collect();
        (!patterns.is_empty()).then(|| format!("\n  {target}: {}", serde_json::json!(patterns)))
    });
    match lines.collect::<String>() {
        lines if lines.is_empty() => {
            let (target, glob) = harness::examples::AGENTS_OPTION
                .split_once('=')
                .unwrap_or_default();
            format!("# agents:\n#   {target}: [\"{glob}\"]")
        }
        lines => format!("agents:{lines}"),
    }
}
