//! Requests, grants and patterns; the answer; the difference between two accesses. It knows no
//! harness and no file.

mod automaton;
mod autorun;
mod backtracking;
mod change;
mod command_line;
mod compare;
mod decision;
mod downloads;
mod examples;
mod grant;
mod limit;
pub mod pattern;
mod reach;
mod request;
mod rises;
mod search;
mod starts;

pub use autorun::{Autorun, AutorunKind, Script};
pub use change::{Change, Changed, Direction, Gap, Start};
pub use command_line::commands_in;
pub use compare::{narrowings, widenings};
pub use decision::{Access, Confinement, Hold, ONLY_THOSE, Redirection, SANDBOX, Shell, Splitting};
pub use downloads::{runs_download, unpinned_package};
pub use grant::{Grant, Layer};
pub use limit::{Excess, Limit, Signature};
pub use pattern::Pattern;
pub use request::{Action, Answer, Request};
pub use rises::Merged;
