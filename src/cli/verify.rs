use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{
    check::read_named,
    compile::{self, Bundle, Lock},
    document::json,
    error::Result,
    report,
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A bundle as `compile` prints it, or a lock record
    bundle: PathBuf,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    context.format(&[Format::Json])?;
    let (text, fault) = read_named(&arguments.bundle)?;
    let parsed = fault.map_or_else(|| json::parse(&text, json::Dialect::Strict), Err);
    let root =
        parsed.map_err(|fault| fault.into_error(&arguments.bundle.to_string_lossy(), &text))?;
    let bundle = match (
        root.get("format").and(root.get("bundle")),
        Lock::parse("", &text),
    ) {
        (Some(stored), _) => stored.to_json(),
        // A record holds no slug and no rounds, and no check asks for them.
        (None, Ok(record)) => serde_json::json!(Bundle::new("", 0, record.targets())),
        (None, Err(_)) => root.to_json(),
    };
    let failed = compile::verify(&bundle);
    context.emit(&report::json(
        &serde_json::json!({"verdict": if failed.is_empty() { "pass" } else { "fail" }, "failed_checks": failed}),
    ))?;
    Ok(Outcome::failed_if(!failed.is_empty()))
}
