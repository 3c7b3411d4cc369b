//! What the product talks about: capabilities, roles, findings and the configuration.

mod addition;
mod approval;
mod capability;
mod config;
mod core;
mod date;
mod digest;
mod exceptions;
mod finding;
mod fix;
mod globs;
mod paths;
mod policy;
mod project;
mod role;
mod schema;
mod scopes;
#[cfg(test)]
mod shapes;
mod target;
mod version;

pub use self::core::Core;
pub use addition::{Addition, AdditionKind};
pub use capability::{Capabilities, Capability};
pub use config::{CONFIG_FILE, Config};
pub use date::parse_date;
pub use digest::{sha256, sha256_of_parts};
pub use exceptions::Accepted;
pub use finding::{Excerpt, Finding, Line, Severity};
pub use fix::{Edit, Fix};
pub use globs::Globs;
pub use paths::Paths;
pub use policy::Policy;
pub use project::{ROLE_FOLDER, in_role_folder, project_of_role};
pub use role::{MAX_CHECKPOINT_ROUNDS, Role, is_slug, slugify, unsettled_conflict};
pub use schema::Names;
pub use scopes::PathScope;
pub use target::Target;
