//! The library behind the `persona-audit` command.

mod document;
mod error;
mod harness;
mod model;
mod snapshot;
