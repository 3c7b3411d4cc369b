//! Files laid over a work tree: an editor's buffers, or a fix that is not written yet.

use super::file::File;
use std::{collections::BTreeMap, sync::Arc};

/// By each file's real path; `None` takes the file away.
pub type Overlay = BTreeMap<Arc<str>, Option<File>>;

/// Gives `file` what the overlay has for it, and says whether it is still there.
pub(super) fn lay(overlay: &Overlay, path: &str, file: &mut File) -> bool {
    match overlay.get(file.real_path.as_deref().unwrap_or(path)) {
        Some(Some(over)) => file.content = over.content.clone(),
        Some(None) => return false,
        None => {}
    }
    true
}
