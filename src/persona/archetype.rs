//! The words and emoji that belong to each archetype.

use super::{
    phrases::{bare, phrases},
    remark::Remark,
};
use crate::document::{self, Fault, Fields, Text, yaml};
use indexmap::IndexMap;

#[derive(Clone, Debug, Default)]
pub(super) struct Archetype {
    pub name: String,
    pub verbs: Vec<String>,
    pub avoided: Vec<String>,
    /// Empty when any emoji will do.
    pub palette: Vec<String>,
}

/// The known archetypes; by default the four of the standard. Others have no voice to check.
#[derive(Clone, Debug)]
pub struct Archetypes(IndexMap<String, Archetype>);

const BUILT_IN: [[&str; 4]; 4] = [
    [
        "Builder",
        "construir,implementar,refatorar,resolver,otimizar",
        "talvez,possivelmente,acho que,mais ou menos",
        "⚡,🔨,🏗️,✅,🔧,🛠️",
    ],
    [
        "Guardian",
        "validar,verificar,proteger,garantir,auditar",
        "aproximadamente,parece,creio",
        "✅,🛡️,🔍,⚠️,📋,🎯",
    ],
    [
        "Balancer",
        "equilibrar,harmonizar,mediar,alinhar,integrar",
        "sempre,nunca,impossível",
        "⚖️,🤝,📊,✨,🎯",
    ],
    [
        "Flow_Master",
        "adaptar,pivotar,ajustar,fluir,evoluir",
        "rígido,fixo,imutável",
        "🌊,🔄,💫,⚡,🎭",
    ],
];

impl Default for Archetypes {
    fn default() -> Self {
        let list = |words: &str| words.split(',').map(str::to_owned).collect();
        let archetypes = BUILT_IN.map(|[name, verbs, avoided, palette]| Archetype {
            name: name.to_owned(),
            verbs: list(verbs),
            avoided: list(avoided),
            palette: list(palette),
        });
        Self(
            archetypes
                .into_iter()
                .map(|archetype| (bare(&archetype.name), archetype))
                .collect(),
        )
    }
}

impl Archetypes {
    /// Whether `path` is an `archetype-vocabulary.yaml`.
    pub fn is_file(path: &str) -> bool {
        matches!(
            document::file_name(path),
            "archetype-vocabulary.yaml" | "archetype-vocabulary.yml"
        )
    }

    /// The built-in archetypes with each list that the file gives replaced, and the file's own archetypes.
    pub fn parse(text: &Text) -> (Self, Vec<Remark>) {
        let mut archetypes = Self::default();
        let faults = archetypes.overlay(text).unwrap_or_else(|fault| vec![fault]);
        let remark =
            |fault: Fault| Remark::new(&fault.span, &fault.message, &fault.message, fault.help);
        (archetypes, faults.into_iter().map(remark).collect())
    }

    fn overlay(&mut self, text: &Text) -> Result<Vec<Fault>, Fault> {
        let root = yaml::parse(text, 0)?.checked()?;
        let listed = root
            .get("archetypes")
            .filter(|node| node.is_map())
            .ok_or_else(|| {
                Fault::new(
                    0..0,
                    "the file has no `archetypes` map",
                    "list each archetype by name under `archetypes:`",
                )
            })?;
        let mut faults = Vec::new();
        for entry in listed.entries() {
            let known = [
                "primary_verbs",
                "avoid_words",
                "emoji_palette",
                "emotional_signature",
            ];
            let mut fields = Fields::new(
                &entry.node,
                &format!("the archetype `{}`", entry.key),
                &known,
            );
            let new = || Archetype {
                name: entry.key.clone(),
                ..Archetype::default()
            };
            let Archetype {
                verbs,
                avoided,
                palette,
                ..
            } = self.0.entry(bare(&entry.key)).or_insert_with(new);
            for (key, list) in known.into_iter().zip([verbs, avoided, palette]) {
                if let Some(node) = fields.sentences(key).and(fields.get(key)) {
                    *list = phrases(node)
                        .into_iter()
                        .map(|word| word.text.to_string())
                        .collect();
                }
            }
            faults.append(&mut fields.faults);
        }
        Ok(faults)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Archetype> {
        self.0.get(&bare(name))
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.0
            .values()
            .map(|archetype| archetype.name.as_str())
            .collect()
    }
}
