//! Which files belong to a plug-in. Manifests say so, and no path by itself.

use super::{discovery::Discovery, memo::Memo, reader::Reader};
use crate::{
    document,
    harness::{Claim, Contents, Input, Kind, Place, Plugin, Shelf},
    model::Target,
    snapshot::{File, ReadError, Snapshot},
};
use indexmap::IndexMap;
use std::{collections::BTreeMap, sync::Arc};

/// A file as one harness's format takes it.
#[derive(Clone)]
pub struct Claimed {
    pub path: Arc<str>,
    pub file: File,
    pub claim: Claim,
    /// Its plug-in, and its name on its shelf there.
    pub member: Option<(Arc<Plugin>, Arc<str>)>,
}

impl Claimed {
    fn identity(&self) -> impl std::hash::Hash + Eq {
        (
            &self.path,
            &self.file,
            self.claim.harness.id(),
            self.claim.format.kind,
            &self.member,
        )
    }

    /// A plug-in is loaded wherever the repository is opened at its top.
    pub fn place(&self) -> Place<'_> {
        match &self.member {
            Some((_, name)) => Place {
                project: "",
                folder: "",
                name,
            },
            None => self.claim.place(&self.path),
        }
    }

    pub fn input<'a>(&'a self, source: &'a Arc<document::Source>) -> Input<'a> {
        Input {
            is_link: self.file.is_link,
            plugin: self.member.as_ref().map(|(plugin, _)| &**plugin),
            ..Input::new(self.place(), source)
        }
    }
}

impl PartialEq for Claimed {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Claimed {}

impl std::hash::Hash for Claimed {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// Every claim on a snapshot's files, in the order of their paths.
#[derive(Default, PartialEq)]
pub struct Claims {
    pub all: Vec<Claimed>,
    /// The folders of the plug-ins.
    pub roots: Vec<String>,
}

impl Claims {
    pub fn on(&self, path: &str) -> &[Claimed] {
        let start = self.all.partition_point(|claimed| *claimed.path < *path);
        let count = self.all[start..].partition_point(|claimed| *claimed.path == *path);
        &self.all[start..start + count]
    }
}

#[derive(Default)]
pub struct Membership(Memo<Claimed, Vec<Contents>>);

/// The descriptions of one plug-in: its manifest first, then its entries in marketplaces.
type Described<'a> = (&'a Claimed, Vec<&'a Contents>);

impl Membership {
    pub fn claims(
        &self,
        snapshot: &Snapshot,
        discovery: &Discovery,
        reader: &Reader,
    ) -> Result<Claims, ReadError> {
        let on_files = snapshot.files.iter().filter_map(|(path, file)| {
            let claimed = |claim: &Claim| Claimed {
                path: path.clone(),
                file: file.clone(),
                claim: *claim,
                member: None,
            };
            let all: Vec<Claimed> = discovery
                .classify(path)
                .claims
                .iter()
                .map(claimed)
                .collect();
            (!all.is_empty()).then(|| (path.clone(), all))
        });
        let mut by_path: BTreeMap<Arc<str>, Vec<Claimed>> = on_files.collect();
        let manifests = by_path
            .values()
            .flatten()
            .filter_map(|it| Some((it.clone(), it.claim.format.plugins?)));
        let manifests: Vec<_> = manifests.collect();
        let contents = self.0.all(&manifests, |manifest, describe| {
            let (source, _) = reader.source(
                &manifest.path,
                &manifest.file,
                manifest.claim.format.max_bytes,
            );
            describe(&manifest.input(&source))
        });
        let described = manifests
            .iter()
            .zip(&contents)
            .flat_map(|((manifest, _), all)| all.iter().map(move |it| (manifest, it)));
        let mut roots = Vec::new();
        for (manifest, descriptions) in by_plugin(described.collect()) {
            roots.push(descriptions[0].plugin.root.clone());
            for member in members(snapshot, manifest, &descriptions)? {
                if discovery.classify(&member.path).role.is_none() {
                    admit(by_path.entry(member.path.clone()).or_default(), member);
                }
            }
        }
        Ok(Claims {
            all: by_path.into_values().flatten().collect(),
            roots,
        })
    }
}

/// Entries of a marketplace that share a folder are several plug-ins, unless it has a manifest.
fn by_plugin<'a>(mut all: Vec<(&'a Claimed, &'a Contents)>) -> Vec<Described<'a>> {
    let position = |id: Target| {
        crate::harness::HARNESSES
            .iter()
            .position(|harness| harness.id() == id)
    };
    all.sort_by_key(|(file, contents)| (position(file.claim.harness.id()), !contents.is_manifest));
    let mut plugins: IndexMap<(Target, &str, Option<&str>), Described> = IndexMap::new();
    for (file, contents) in all {
        let (harness, Plugin { name, root }) = (file.claim.harness.id(), &contents.plugin);
        let has_manifest =
            contents.is_manifest || plugins.contains_key(&(harness, root.as_str(), None));
        let key = (
            harness,
            root.as_str(),
            (!has_manifest).then_some(name.as_str()),
        );
        plugins
            .entry(key)
            .or_insert((file, Vec::new()))
            .1
            .push(contents);
    }
    plugins.into_values().collect()
}

fn members(
    snapshot: &Snapshot,
    manifest: &Claimed,
    descriptions: &[&Contents],
) -> Result<Vec<Claimed>, ReadError> {
    let plugin = Arc::new(descriptions[0].plugin.clone());
    let mut found = Vec::new();
    for (position, (shelf, _)) in descriptions[0].shelves.iter().enumerate() {
        let mut files = Vec::new();
        let mut named = descriptions
            .iter()
            .flat_map(|it| &it.shelves[position].1)
            .peekable();
        if !shelf.is_replaced || named.peek().is_none() {
            files.extend(on_shelf(
                shelf,
                &format!("{}{}", plugin.root, shelf.usual),
                &snapshot.files,
            ));
        }
        for path in named {
            match on_shelf(shelf, path, &snapshot.files) {
                unlisted if unlisted.is_empty() => files.extend(on_shelf(
                    shelf,
                    path,
                    &snapshot.at(path)?.into_iter().collect(),
                )),
                listed => files.extend(listed),
            }
        }
        found.extend(files.into_iter().map(|(path, file, name)| Claimed {
            path,
            file,
            claim: Claim {
                format: shelf.format,
                ..manifest.claim
            },
            member: Some((plugin.clone(), name)),
        }));
    }
    Ok(found)
}

/// The file at `place`, or those that the shelf takes from the folder there, each with its name.
fn on_shelf(
    shelf: &Shelf,
    place: &str,
    files: &BTreeMap<Arc<str>, File>,
) -> Vec<(Arc<str>, File, Arc<str>)> {
    let is_file = |path: &&Arc<str>| document::file_name(path).contains('.');
    if let Some((path, file)) = files.get_key_value(place).filter(|(path, _)| is_file(path)) {
        return vec![(path.clone(), file.clone(), document::file_name(path).into())];
    }
    let folder: Arc<str> = if place.is_empty() {
        "".into()
    } else {
        format!("{place}/").into()
    };
    let below = files
        .range(folder.clone()..)
        .map_while(|(path, file)| Some((path, file, path.strip_prefix(&*folder)?)));
    let taken = below.filter(|(.., name)| shelf.takes(name));
    taken
        .map(|(path, file, name)| (path.clone(), file.clone(), name.into()))
        .collect()
}

/// Adds a plug-in's claim to those on its file.
fn admit(claims: &mut Vec<Claimed>, mut member: Claimed) {
    let harness = member.claim.harness.id();
    let is_agent = member.claim.format.kind == Kind::Agent;
    // An agent is written for one harness, and the first that has it stands for the rest.
    if claims
        .iter()
        .any(|known| known.member.is_some() && (is_agent || known.claim.harness.id() == harness))
    {
        return;
    }
    let Some((plugin, _)) = &mut member.member else {
        return;
    };
    if is_agent && !claims.is_empty() {
        // Its path or the configuration already makes it an agent, which keeps its name and its exceptions.
        if claims
            .iter()
            .any(|known| known.claim.harness.id() != harness || !known.place().folder.is_empty())
        {
            return;
        }
        Arc::make_mut(plugin).name.clear();
    }
    // What looks like a project's own file is none inside a plug-in's folder.
    claims.retain(|known| {
        known.claim.harness.id() != harness && (known.member.is_some() || plugin.root.is_empty())
    });
    claims.push(member);
}
