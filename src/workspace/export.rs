//! Writes one role's outputs under a folder that the user names, with no lock record.

use super::Writer;
use crate::{
    compile::{Compiled, Output},
    document::Text,
    error::{Error, Result},
};
use std::path::Path;

pub fn export(compiled: &Compiled, folder: &Path, force: bool) -> Result<()> {
    let writer = Writer::under(folder)?;
    let mut files = Vec::new();
    for output in &compiled.outputs {
        let there = std::fs::read(writer.resolve(&output.path)?)
            .map(|bytes| Text::decode(&bytes).0)
            .unwrap_or_default();
        let (old, new) = match output.harness.shared_format().zip(output.entry.as_ref()) {
            None => (there.to_string(), output.text.to_string()),
            Some((format, name)) => {
                let fault = |fault: crate::document::Fault| fault.into_error(&output.path, &there);
                let old = format.entry(&there, name).map_err(fault)?;
                let new = (format.edit)(
                    &there,
                    &[(name.clone(), Some(output.text.to_string()))].into(),
                )
                .map_err(fault)?;
                (old.unwrap_or_default(), new)
            }
        };
        if !force && !old.is_empty() && !is_ours(output, old) {
            let message = format!(
                "{} is in the way, and was not compiled by persona-audit",
                folder.join(&output.path).display()
            );
            return Err(Error::new(message).help("choose another folder, or add `--force`"));
        }
        files.push((&output.path, new));
    }
    files
        .into_iter()
        .try_for_each(|(path, text)| writer.write(path, text.as_bytes()))
}

/// With no record to go by, the closing line of every compiled prompt marks a file as ours.
fn is_ours(output: &Output, text: String) -> bool {
    let last_line =
        |reading: crate::harness::Reading| reading.prompt_text().lines().last().map(str::to_owned);
    let there = crate::compile::read_back(output.harness, &output.path, &Text::new(text));
    last_line(there) == last_line(output.read_back())
}
