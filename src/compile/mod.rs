//! A role becomes one output for each harness, and a bundle of their digests.

mod bundle;
mod compiled;
mod lock;
mod meaning;
mod prompt;
mod read_back;

pub use bundle::{Bundle, CompiledTarget, verify};
pub use compiled::{Compiled, Output, compile, targets};
pub use lock::{LOCK_FOLDER, Lock, LockError};
pub use meaning::Meaning;
pub use prompt::Prompt;
pub use read_back::{read_back, read_source};
