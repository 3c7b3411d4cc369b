//! Which project a role belongs to. A project is named by its folder: empty for the top one, and
//! otherwise ending in `/`.

use crate::document::folders_above;

pub const ROLE_FOLDER: &str = ".personas/";

/// The project that has `path` in its role folder, and the rest of the path.
pub fn in_role_folder(path: &str) -> Option<(&str, &str)> {
    let mut projects = folders_above(path);
    projects.find_map(|project| Some((project, path[project.len()..].strip_prefix(ROLE_FOLDER)?)))
}

/// The project into which a role, or its lock record, compiles. For one that the configuration
/// names elsewhere, that is the top one.
pub fn project_of_role(path: &str) -> &str {
    in_role_folder(path).map_or("", |(project, _)| project)
}
