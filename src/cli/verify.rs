use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{check::read_named, compile, document::json, error::Result, report};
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
    let bundle = root.get("format").and(root.get("bundle")).unwrap_or(&root);
    let failed = compile::verify(&bundle.to_json());
    context.emit(&report::json(
        &serde_json::json!({"verdict": if failed.is_empty() { "pass" } else { "fail" }, "failed_checks": failed}),
    ))?;
    Ok(Outcome::failed_if(!failed.is_empty()))
}
