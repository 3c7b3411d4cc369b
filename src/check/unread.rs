//! The files of a snapshot that may grant something, and of which no answer takes account.

use super::{assessment::Assessment, reader::Reader};
use crate::{
    harness::{self, Component, Ownership},
    snapshot::{Content, File},
};
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::{collections::BTreeMap, sync::Arc};

const LEFT_OUT: &str = "its plug-in's manifest leaves it out";

#[derive(Clone, Debug, Serialize)]
pub struct Unread {
    pub path: String,
    pub why: String,
}

impl Assessment {
    /// The Markdown files directly in a plug-in's folder that nothing else lists. Some plug-ins keep their agents there.
    fn beside_manifests(&self) -> BTreeMap<Arc<str>, File> {
        let snapshot = self.snapshot();
        let roots = self.view.references.claims.roots.iter();
        let found = roots
            .filter_map(|root| snapshot.at(root.strip_suffix('/')?).ok())
            .flatten();
        found
            .filter(|(path, _)| path.ends_with(".md") && !snapshot.files.contains_key(path))
            .collect()
    }

    /// The files that can't be read, and those that look like a tool's configuration and are not modelled.
    pub fn unread(&self) -> Vec<Unread> {
        let mut unread: BTreeMap<&str, &str> = BTreeMap::new();
        let references = &self.view.references;
        let named: FxHashSet<&str> = references
            .named
            .values()
            .flatten()
            .map(|(path, _)| path.as_str())
            .collect();
        let beside_manifests = self.beside_manifests();
        let reader = Reader {
            store: self.snapshot().store.clone(),
            ..Reader::default()
        };
        for (path, file) in self.snapshot().files.iter().chain(&beside_manifests) {
            let class = self.view.discovery.classify(path);
            let is_on_shelf = |root: &String| {
                let below = path.strip_prefix(root.as_str()).unwrap_or_default();
                below.starts_with("agents/") || below.starts_with("commands/")
            };
            let why = match file.content {
                _ if class.grants()
                    || !references.claims.on(path).is_empty()
                    || named.contains(&**path) =>
                {
                    None
                }
                Content::Unreachable(why) => {
                    Some(why).filter(|_| self.view.unreachable_kind(path).is_some())
                }
                _ if references.claims.roots.iter().any(is_on_shelf) => Some(LEFT_OUT),
                _ if beside_manifests.contains_key(path) => {
                    harness::states_grants(&reader.text(file).0).then_some(LEFT_OUT)
                }
                _ => harness::why_unmodelled(path).or_else(|| {
                    let is_stray = !class.is_aiox
                        && harness::may_be_stray(path)
                        && harness::states_grants(&reader.text(file).0);
                    is_stray.then_some("no harness loads it from here")
                }),
            };
            unread.extend(why.map(|why| (&**path, why)));
        }
        for component in self
            .parts
            .files
            .iter()
            .filter(|file| file.claim.format.ownership != Ownership::Borrowed)
            .flat_map(|file| &file.components)
        {
            if let Component::Unreadable(_, source, fault) = component {
                unread.insert(&source.path, &fault.message);
            }
        }
        unread.extend(
            self.agents()
                .filter_map(|unit| Some((&*unit.agent().path, unit.fault()?.message.as_str()))),
        );
        let kept = unread
            .into_iter()
            .filter(|(path, _)| !self.view.terms.excludes(path));
        kept.map(|(path, why)| Unread {
            path: path.to_owned(),
            why: why.to_owned(),
        })
        .collect()
    }
}
