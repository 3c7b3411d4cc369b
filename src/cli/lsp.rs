use super::{context::Context, outcome::Outcome};
use crate::{error::Result, lsp};
use std::io::{BufReader, stdin, stdout};

#[derive(clap::Args)]
pub struct Arguments {
    /// Some editors pass this; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(context: &Context) -> Result<Outcome> {
    let was_shut_down = lsp::serve(
        BufReader::new(stdin()),
        &mut stdout(),
        context.folder(),
        &context.options,
    )?;
    Ok(Outcome::failed_if(!was_shut_down))
}
