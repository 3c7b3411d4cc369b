//! The parts of a path in the repository.

/// The part of a path after its last `/`.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The last extension, in lower case.
pub fn extension(path: &str) -> String {
    file_name(path)
        .rsplit_once('.')
        .map_or(String::new(), |(_, end)| end.to_ascii_lowercase())
}

/// The part of a path up to its last `/`, with that; empty at the top.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// Each folder that holds `path` in the same form, the nearest first.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let below_top = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
    below_top.chain([""])
}

/// Whether `file` is `place`, or lies below it.
pub fn is_at(file: &str, place: &str) -> bool {
    let rest = file.strip_prefix(place);
    place.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
