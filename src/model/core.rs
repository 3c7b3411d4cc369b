//! The layer of the configuration that no role can override.

#[cfg(test)]
use super::shapes;
use super::{
    approval::Approval,
    capability::Capabilities,
    schema::{Names, capabilities},
};
use crate::{
    access::{Answer, Limit},
    document::{Fields, Span},
};

#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields, extend("required" = [])))]
pub struct Core {
    /// A change is also judged by its parent's core.
    pub locked: bool,
    /// No agent may have more.
    #[cfg_attr(test, schemars(with = "shapes::CapabilityNames"))]
    pub max_capabilities: Option<Capabilities>,
    /// Requests that must be denied to every actor, such as `run git push --force*`.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub must_deny: Vec<Limit>,
    /// Requests that must be asked or denied, never allowed.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub must_ask: Vec<Limit>,
    /// The only commands and addresses that hooks and servers may start; under a policy, both lists must have them.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub approved_autoruns: Vec<Approval>,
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
    pub const KEYS: [&str; 9] = [
        "locked",
        "max_capabilities",
        "must_deny",
        "must_ask",
        "approved_autoruns",
        "core_values",
        "hard_boundaries",
        "rules",
        "reason",
    ];

    /// What stands under `core` in `file`.
    pub(super) fn parse(file: &mut Fields, names: &Names) -> Self {
        let Some(node) = file.get("core") else {
            return Self::default();
        };
        let mut fields = Fields::new(node, "`core`", &Self::KEYS);
        let core = Self {
            locked: fields.flag("locked").unwrap_or(false),
            max_capabilities: capabilities(&mut fields, "max_capabilities"),
            must_deny: limits(&mut fields, "must_deny", Answer::Denied),
            must_ask: limits(&mut fields, "must_ask", Answer::Asked),
            approved_autoruns: Vec::from_iter(fields.get("approved_autoruns").map(|_| {
                sentences(&mut fields, "approved_autoruns")
                    .into_iter()
                    .collect()
            })),
            core_values: sentences(&mut fields, "core_values"),
            hard_boundaries: sentences(&mut fields, "hard_boundaries"),
            rules: fields
                .choices("rules", "rule", &names.rules)
                .unwrap_or_default(),
            reason: fields.text("reason").unwrap_or_default().trim().to_owned(),
            span: node.span.clone(),
        };
        file.faults.append(&mut fields.faults);
        core
    }

    pub fn ceiling(&self) -> Capabilities {
        self.max_capabilities.unwrap_or(Capabilities::ALL)
    }

    /// The asks come first: where a harness takes the last match, the denies must be written after them.
    pub fn limits(&self) -> impl Iterator<Item = &Limit> {
        self.must_ask.iter().chain(&self.must_deny)
    }

    /// Whether it holds requests or autoruns to anything.
    pub fn has_limits(&self) -> bool {
        self.limits().next().is_some() || !self.approved_autoruns.is_empty()
    }

    /// Adds all that `other` demands.
    pub fn tighten(&mut self, other: &Self) {
        fn join<T: Clone + PartialEq>(own: &mut Vec<T>, more: &[T]) {
            let lacking: Vec<T> = more
                .iter()
                .filter(|item| !own.contains(item))
                .cloned()
                .collect();
            own.extend(lacking);
        }
        self.locked |= other.locked;
        if other.max_capabilities.is_some() {
            self.max_capabilities = Some(self.ceiling() & other.ceiling());
        }
        join(&mut self.must_deny, &other.must_deny);
        join(&mut self.must_ask, &other.must_ask);
        join(&mut self.core_values, &other.core_values);
        join(&mut self.hard_boundaries, &other.hard_boundaries);
        join(&mut self.rules, &other.rules);
        self.approved_autoruns
            .extend(other.approved_autoruns.iter().cloned());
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
        let limits: Vec<Limit> = self.limits().cloned().collect();
        let lifted = earlier
            .limits()
            .filter(|limit| !limit.follows_from(&limits));
        ways.extend(
            lifted.map(|limit| format!("`{limit}` need no longer be {}", limit.highest.name())),
        );
        for list in &earlier.approved_autoruns {
            match self
                .approved_autoruns
                .iter()
                .map(|own| own.beyond(list))
                .min_by_key(Vec::len)
            {
                Some(added) => ways.extend(
                    added
                        .iter()
                        .map(|entry| format!("`{entry}` is now an approved autorun")),
                ),
                None => ways.push("any autorun is now approved".to_owned()),
            }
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

fn limits(fields: &mut Fields, key: &str, highest: Answer) -> Vec<Limit> {
    let mut limits = Vec::new();
    for item in fields.sentences(key).unwrap_or_default() {
        let typed = item.scalar().unwrap_or_default();
        match Limit::parse(typed, highest) {
            Ok(limit) if limits.contains(&limit) => {}
            Ok(limit) => limits.push(limit),
            Err(why) => fields.fault(
                &item.span,
                format!("`{typed}` in `{key}` can't be read: {why}"),
                "write entries like \"run git push *\" and \"read **/.env\"; hooks and servers go under `approved_autoruns`",
            ),
        }
    }
    limits
}
