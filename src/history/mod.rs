//! The audit: the hook's step, repeated over a window of history.

mod assembly;
mod audit;
mod compliance;
mod exceptions;
mod ledger;
mod lifetimes;
mod months;
mod notices;
mod personas;
mod remote;
mod selection;
mod standing;
mod walk;
mod window;

pub use assembly::{Request, audit, standing_gains};
pub use audit::*;
pub use personas::current_reviews;
pub use remote::{Forge, Remote};
pub use window::Window;
