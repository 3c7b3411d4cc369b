//! The work tree, the index or one commit, as paths and bytes. The only layer that knows git.

mod ancestry;
mod changes;
mod command;
mod commits;
mod disk;
mod encoded;
mod error;
mod file;
mod filters;
mod git_config;
mod links;
mod listing;
mod objects;
mod overlay;
mod repository;
mod revision;
mod store;
#[cfg(all(test, unix))]
mod tests;
pub mod textdiff;
mod tree;
mod watched;
mod work_tree;

pub use command::{git, ignore_replacements};
pub use commits::Commit;
pub use error::ReadError;
pub use file::{Content, File, Watch};
pub use git_config::{PathSetting, configured_path};
pub use git2::Oid;
pub use listing::Listing;
pub use overlay::Overlay;
pub use repository::{PendingIndex, Repository};
pub use revision::Revision;
pub use store::Store;
pub use watched::Snapshot;

/// `base/relative` with `.` and `..` worked out; `None` if that leaves the root.
pub fn join(base: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in base.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}
