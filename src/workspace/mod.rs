//! All that writes.

mod accept;
mod adopt;
mod demo;
mod eject;
mod export;
mod files;
mod fix;
pub mod hook;
mod import;
mod init;
mod sync;
mod writer;

pub use accept::{Excuse, accept, accept_staged};
pub use adopt::{Adoption, adopt};
pub use demo::Demo;
pub use eject::{Named, eject};
pub use export::export;
pub use fix::{FileChange, Fixed, fix};
pub use import::{ImportOptions, import};
pub use init::{Initialised, init};
pub use sync::{Action, SyncOptions, Synced, sync};
pub use writer::Writer;
