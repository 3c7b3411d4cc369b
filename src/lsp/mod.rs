//! Findings and fixes for editors, over the Language Server Protocol.

mod buffer;
mod folder;
mod incoming;
mod protocol;
mod server;
mod uri;

pub use server::serve;
