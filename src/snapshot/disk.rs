//! The work tree, or a plain folder.

use super::{
    Content, File, IS_SUBMODULE, LEADS_NOWHERE, LEAVES_REPOSITORY, MAX_NESTED_LINKS, Repository,
    Snapshot, Store, Watch,
    objects::Kind,
    path_text,
    repository::{os_path, run},
};
use crate::error::Result;
use std::{collections::BTreeMap, path::Path, sync::Arc};

type Files = BTreeMap<Arc<str>, File>;

/// The file at `relative`, if there is one.
pub(super) fn file(root: &Path, relative: &Path) -> Option<File> {
    let path = root.join(relative);
    let kind = path.symlink_metadata().ok()?.file_type();
    if !kind.is_symlink() {
        return kind.is_file().then(|| File::on_disk(&path));
    }
    match path.canonicalize() {
        Err(_) => Some(File::unreachable(LEADS_NOWHERE)),
        Ok(real) if !root.canonicalize().is_ok_and(|root| real.starts_with(root)) => {
            Some(File::unreachable(LEAVES_REPOSITORY))
        }
        Ok(real) => real.is_file().then(|| File {
            is_link: true,
            ..File::on_disk(&path)
        }),
    }
}

fn real_path(root: &Path, relative: &Path) -> Option<Arc<str>> {
    let real = root.join(relative).canonicalize().ok()?;
    let inside = real.strip_prefix(root).ok()?;
    let text = path_text(inside.as_os_str().as_encoded_bytes());
    Some(text.replace(std::path::MAIN_SEPARATOR, "/").into())
}

/// Adds the file at `relative`, or the files behind it if it links to a folder.
fn add(
    root: &Path,
    relative: &Path,
    shown: &str,
    watch: &dyn Watch,
    hops: usize,
    files: &mut Files,
) {
    match file(root, relative) {
        Some(mut file)
            if watch.wants(shown)
                || matches!(file.content, Content::Unreachable(_)) && watch.routes(shown) =>
        {
            if file.is_link || hops < MAX_NESTED_LINKS {
                file.real_path = real_path(root, relative);
            }
            files.insert(shown.into(), file);
        }
        None if hops > 0 && watch.routes(shown) && root.join(relative).is_symlink() => {
            let folder = root.join(relative);
            let to_ancestor = folder.parent().and_then(|parent| {
                Some(
                    parent
                        .canonicalize()
                        .ok()?
                        .starts_with(folder.canonicalize().ok()?),
                )
            });
            if to_ancestor == Some(false) {
                walk(
                    root,
                    ignore::WalkBuilder::new(folder).standard_filters(false),
                    watch,
                    hops - 1,
                    files,
                );
            }
        }
        _ => {}
    }
}

fn walk(
    root: &Path,
    walker: &ignore::WalkBuilder,
    watch: &dyn Watch,
    hops: usize,
    files: &mut Files,
) {
    for entry in walker.build().flatten().filter(|entry| entry.depth() > 0) {
        if let Ok(relative) = entry.path().strip_prefix(root) {
            let shown = path_text(relative.as_os_str().as_encoded_bytes())
                .replace(std::path::MAIN_SEPARATOR, "/");
            add(root, relative, &shown, watch, hops, files);
        }
    }
}

impl Snapshot {
    /// A folder outside any repository; its `.gitignore` files still apply.
    pub fn of_folder(root: &Path, watch: &dyn Watch) -> Self {
        let mut files = Files::new();
        walk(
            root,
            ignore::WalkBuilder::new(root)
                .hidden(false)
                .require_git(false)
                .parents(false),
            watch,
            MAX_NESTED_LINKS,
            &mut files,
        );
        Self {
            files: files.into(),
            store: Store::default(),
            root: Some(root.into()),
        }
    }
}

impl Repository {
    /// Tracked files, and untracked ones that git does not ignore. A file outside a sparse
    /// checkout is taken from the index.
    pub fn work_tree(&self, watch: &dyn Watch) -> Result<Snapshot> {
        let root = self.root()?;
        let listed = run(super::git(
            root,
            [
                "ls-files",
                "-z",
                "-t",
                "--stage",
                "--cached",
                "--others",
                "--exclude-standard",
            ],
        ))?;
        let records: Vec<&[u8]> = listed
            .split(|byte| *byte == 0)
            .filter(|record| record.len() > 2)
            .collect();
        let found = crate::parallel::map(&records.chunks(256).collect::<Vec<_>>(), |records| {
            let mut files = Files::new();
            records
                .iter()
                .try_for_each(|record| self.add_listed(root, record, watch, &mut files))
                .map(|()| files)
        });
        let files = found
            .into_iter()
            .collect::<Result<Vec<Files>>>()?
            .into_iter()
            .flatten()
            .collect();
        Ok(Snapshot {
            files: Arc::new(files),
            store: Store(Some(self.objects.clone())),
            root: Some(root.into()),
        })
    }

    fn add_listed(
        &self,
        root: &Path,
        record: &[u8],
        watch: &dyn Watch,
        files: &mut Files,
    ) -> Result<()> {
        let (tag, rest) = (record[0], &record[2..]);
        let (details, path) = match memchr::memchr(b'\t', rest).filter(|_| tag != b'?') {
            Some(tab) => (&rest[..tab], &rest[tab + 1..]),
            None => (&rest[..0], rest),
        };
        let shown = path_text(path);
        let mut details = details.split(|byte| *byte == b' ');
        let kind = details
            .next()
            .filter(|mode| !mode.is_empty())
            .and_then(Kind::of);
        if !(watch.wants(&shown) || kind != Some(Kind::File) && watch.routes(&shown)) {
            return Ok(());
        }
        let relative = os_path(path);
        if kind == Some(Kind::Submodule) {
            files.insert(shown.into(), File::unreachable(IS_SUBMODULE));
        } else if tag == b'S' && kind == Some(Kind::File) && !root.join(&relative).exists() {
            files.insert(
                shown.into(),
                File::blob(self.parse_id(details.next().unwrap_or_default())?),
            );
        } else {
            add(root, &relative, &shown, watch, MAX_NESTED_LINKS, files);
        }
        Ok(())
    }
}
