//! Puts the check into git's hooks beside whatever is there, and takes it out again.

mod command;
mod edits;
mod folder;
mod install;
mod manager;
mod managers;
mod program;
mod reminder;
mod route;
mod script;
mod server;
mod shell;
mod state;
mod status;
mod team;
mod uninstall;
mod unstaged;

pub use edits::{Changed, Options, ToCommit};
pub use install::install;
pub use reminder::reminder;
pub use server::ServerHook;
pub use state::{State, Status};
pub use status::status;
pub use uninstall::uninstall;
pub use unstaged::{advise_staging, refuses_for_drift};
