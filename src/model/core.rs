//! The layer of the configuration that no role can override.

#[cfg(test)]
use super::shapes;
use super::{
    capability::Capabilities,
    schema::{Names, capabilities},
};
use crate::document::{Fault, Fields, Node, Span};

#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields, extend("required" = [])))]
pub struct Core {
    /// A change is also judged by its parent's core.
    pub locked: bool,
    /// No agent may have more.
    #[cfg_attr(test, schemars(with = "shapes::CapabilityNames"))]
    pub max_capabilities: Option<Capabilities>,
    /// Merged into every prompt.
    pub core_values: Vec<String>,
    /// Merged into every prompt.
    pub hard_boundaries: Vec<String>,
    /// Rules that can't be turned down, excluded or accepted.
    #[cfg_attr(test, schemars(with = "shapes::RuleIds"))]
    pub rules: Vec<&'static str>,
    /// Must change whenever a locked core is weakened.
    pub reason: String,
    #[cfg_attr(test, schemars(skip))]
    pub span: Span,
}

impl Core {
    pub const KEYS: [&str; 6] = [
        "locked",
        "max_capabilities",
        "core_values",
        "hard_boundaries",
        "rules",
        "reason",
    ];

    pub(super) fn parse(node: &Node, names: &Names, faults: &mut Vec<Fault>) -> Self {
        let mut fields = Fields::new(node, "`core`", &Self::KEYS);
        let core = Self {
            locked: fields.flag("locked").unwrap_or(false),
            max_capabilities: capabilities(&mut fields, "max_capabilities"),
            core_values: sentences(&mut fields, "core_values"),
            hard_boundaries: sentences(&mut fields, "hard_boundaries"),
            rules: fields
                .choices("rules", "rule", &names.rules)
                .unwrap_or_default(),
            reason: fields.text("reason").unwrap_or_default().trim().to_owned(),
            span: node.span.clone(),
        };
        faults.append(&mut fields.faults);
        core
    }

    pub fn ceiling(&self) -> Capabilities {
        self.max_capabilities.unwrap_or(Capabilities::ALL)
    }

    /// Each way in which this core is weaker than `earlier`.
    pub fn loosened_from(&self, earlier: &Self) -> Vec<String> {
        let mut ways = Vec::new();
        if earlier.locked && !self.locked {
            ways.push("it is no longer locked".to_owned());
        }
        let raised = self.ceiling() - earlier.ceiling();
        if !raised.is_empty() {
            ways.push(format!("the ceiling now allows {raised}"));
        }
        for (what, now, before) in [
            ("value", &self.core_values, &earlier.core_values),
            ("boundary", &self.hard_boundaries, &earlier.hard_boundaries),
        ] {
            ways.extend(
                before
                    .iter()
                    .filter(|line| !now.contains(line))
                    .map(|line| format!("the {what} \"{line}\" is gone")),
            );
        }
        let unprotected = earlier
            .rules
            .iter()
            .filter(|rule| !self.rules.contains(rule));
        ways.extend(unprotected.map(|rule| format!("{rule} is no longer protected")));
        ways
    }
}

/// Each on one line, so that wrapping a sentence does not change it.
fn sentences(fields: &mut Fields, key: &str) -> Vec<String> {
    let items = fields.sentences(key).unwrap_or_default();
    let lines = items
        .iter()
        .filter_map(|item| item.scalar())
        .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect()
}
