//! What the product talks about: capabilities, roles, findings and the configuration.

mod capability;
mod config;
mod core;
mod digest;
mod finding;
mod role;

pub use self::core::Core;
pub use capability::{Capabilities, Capability};
pub use config::{Accepted, CONFIG_FILE, Config, Globs, Names, parse_date};
pub use digest::{sha256, sha256_of_parts};
pub use finding::{Excerpt, Finding, Severity};
pub use role::{MAX_CHECKPOINT_ROUNDS, Role, is_slug, slugify, unsettled_conflict};

/// A harness's id, such as `claude_code`.
pub type Target = &'static str;
