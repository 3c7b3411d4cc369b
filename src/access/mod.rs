//! Requests, grants and patterns; the answer; the difference between two accesses. It knows no
//! harness and no file.

mod automaton;
mod backtracking;
mod change;
mod command_line;
mod compare;
mod decision;
mod examples;
mod grant;
mod limit;
pub mod pattern;
mod reach;
mod request;
mod rises;
mod search;

pub use change::{Change, Changed, Direction, Gap};
pub use compare::{narrowings, widenings};
pub use decision::{
    Access, Autorun, AutorunKind, Confinement, Hold, Redirection, SANDBOX, Shell, Splitting,
};
pub use grant::{Grant, Layer};
pub use limit::{Excess, Limit, Signature};
pub use pattern::Pattern;
pub use request::{Action, Answer, Request};
pub use rises::Merged;
