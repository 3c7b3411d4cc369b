//! A role becomes one output for each harness, and a bundle of their digests.

mod bundle;
mod compiled;
mod frame;
mod lock;
mod meaning;
mod prompt;
mod read_back;
mod stored_lock;

pub use bundle::{Bundle, verify};
pub use compiled::{Compiled, Output, compile, targets};
pub use lock::{LOCK_FOLDER, Lock};
pub use meaning::Meaning;
pub use prompt::Prompt;
pub use read_back::{read_back, read_source, read_with};
pub use stored_lock::LockError;
