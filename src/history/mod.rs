//! The audit: the hook's step, repeated over a window of history.

mod audit;
mod ledger;
mod lifetimes;
mod months;
mod personas;
mod selection;
mod walk;
mod window;

pub use audit::*;
pub use personas::current_reviews;
pub use walk::{Request, audit};
pub use window::Window;
