//! Files that `.gitattributes` hands to a filter. We run no filter, so what git stores for such
//! a file is judged only if the filter left it readable.

use super::{
    command::os_path,
    error::ReadError,
    file::Watch,
    links::{Files, Layout, Node, child, split},
    store::Store,
};
use gix_attributes::{
    Search,
    glob::pattern::Case,
    search::{MetadataCollection, Outcome},
};
use std::{collections::BTreeSet, path::Path, sync::Arc};
use tracing::debug;

pub(super) const ATTRIBUTES_FILE: &str = ".gitattributes";

/// Git ignores a larger file.
const MAX_ATTRIBUTES_BYTES: usize = 100 << 20;

/// Marks each file that can grant something and goes through a filter.
pub(super) fn mark(
    files: &mut Arc<Files>,
    layout: &dyn Layout,
    store: &Store,
    watch: &dyn Watch,
) -> Result<(), ReadError> {
    let sources = attribute_files(files, layout, store)?;
    let names_filter = |bytes: &[u8]| memchr::memmem::find(bytes, b"filter").is_some();
    if !sources.iter().any(|source| names_filter(&source.bytes)) {
        return Ok(());
    }
    let (mut search, mut names) = (Search::default(), MetadataCollection::default());
    for Source { path, bytes } in &sources {
        let may_define_macros = path == ATTRIBUTES_FILE.as_bytes();
        let (path, root) = (os_path(path), Some(Path::new("")));
        search
            .add_patterns_buffer(bytes, path.clone(), root, &mut names, may_define_macros)
            .map_err(|error| ReadError::Failed(format!("{}: {error}", path.display())))?;
    }
    let mut outcome = Outcome::default();
    outcome.initialize_with_selection(&names, ["filter"]);
    for (path, file) in Arc::make_mut(files) {
        let real = file.real_path.as_deref().unwrap_or(path);
        outcome.reset();
        search.pattern_matching_relative_path(
            real.into(),
            Case::Sensitive,
            Some(false),
            &mut outcome,
        );
        let mut states = outcome.iter_selected().map(|found| found.assignment.state);
        if states.any(|state| state.as_bstr().is_some()) && watch.routes(path) {
            debug!(path = real, "goes through a git filter");
            file.is_filtered = true;
        }
    }
    Ok(())
}

struct Source {
    path: Vec<u8>,
    bytes: Vec<u8>,
}

/// Those in the folders above `files`, outer ones first.
fn attribute_files(
    files: &Files,
    layout: &dyn Layout,
    store: &Store,
) -> Result<Vec<Source>, ReadError> {
    let mut folders = BTreeSet::new();
    for (path, file) in files {
        let real = file.real_path.as_deref().unwrap_or(path);
        let mut folder = split(real.as_bytes()).0;
        while folders.insert(folder) {
            folder = split(folder).0;
        }
    }
    let mut sources = Vec::new();
    for folder in folders {
        let path = child(folder, ATTRIBUTES_FILE.as_bytes());
        // Git follows no link to such a file.
        let Node::File(file) = layout.node(&path)? else {
            continue;
        };
        match store.read(&file, MAX_ATTRIBUTES_BYTES) {
            Ok(bytes) => sources.push(Source { path, bytes }),
            Err(ReadError::TooLarge { .. }) => {}
            Err(ReadError::Failed(why)) => {
                let path = super::file::path_text(&path);
                return Err(ReadError::Failed(format!("could not read {path}: {why}")));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(sources)
}
