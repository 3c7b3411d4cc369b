//! The findings that the configuration accepts.

#[cfg(test)]
use super::shapes;
use super::{date::parse_date, finding::Finding, schema::list};
use crate::document::{Fault, Fields, Node, Span};
use jiff::civil::Date;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields, extend("required" = ["fingerprint", "reason"])))]
pub struct Accepted {
    #[cfg_attr(test, schemars(with = "shapes::Fingerprint"))]
    pub fingerprint: String,
    /// The finding's rule. If it is another's, the exception does not count.
    #[cfg_attr(test, schemars(with = "String"))]
    pub rule: Option<String>,
    /// For reviewers: whose finding it is.
    #[cfg_attr(test, schemars(with = "String"))]
    pub component: Option<String>,
    /// For reviewers: where the finding stood.
    #[cfg_attr(test, schemars(with = "String"))]
    pub path: Option<String>,
    #[cfg_attr(test, schemars(length(min = 1)))]
    pub reason: String,
    /// The last day on which it holds.
    #[cfg_attr(test, schemars(with = "shapes::Day"))]
    pub until: Option<Date>,
    #[cfg_attr(test, schemars(skip))]
    pub span: Span,
}

impl PartialEq for Accepted {
    fn eq(&self, other: &Self) -> bool {
        (&self.fingerprint, &self.reason, self.until)
            == (&other.fingerprint, &other.reason, other.until)
    }
}

impl Accepted {
    pub fn holds_on(&self, day: Date) -> bool {
        self.until.is_none_or(|last| day <= last)
    }

    fn parse(item: &Node, faults: &mut Vec<Fault>) -> Option<Self> {
        let mut fields = Fields::new(
            item,
            "an entry of `accepted`",
            &[
                "fingerprint",
                "rule",
                "component",
                "path",
                "reason",
                "until",
            ],
        );
        let [fingerprint, reason] = ["fingerprint", "reason"].map(|key| {
            let value = fields
                .text(key)
                .map(str::trim)
                .filter(|value| !value.is_empty());
            if value.is_none() {
                fields.fault(
                    &item.span,
                    format!("an entry of `accepted` has no `{key}`"),
                    format!("add `{key}`, or remove the entry"),
                );
            }
            value
        });
        let [rule, component, path] = ["rule", "component", "path"]
            .map(|key| fields.text(key).map(|text| text.trim().to_owned()));
        let until = fields
            .text("until")
            .map(parse_date)
            .transpose()
            .map_err(|message| {
                let span = fields.get("until").map_or(0..0, |node| node.span.clone());
                fields.fault(&span, message, "write the year first, as in 2027-06-30");
            });
        faults.append(&mut fields.faults);
        Some(Self {
            span: item.span.clone(),
            rule,
            component,
            path,
            fingerprint: fingerprint?.to_lowercase(),
            reason: reason?.to_owned(),
            until: until.ok()?,
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Exceptions {
    all: Vec<Accepted>,
    /// The positions in `all` under each fingerprint.
    positions: FxHashMap<String, Vec<usize>>,
}

impl FromIterator<Accepted> for Exceptions {
    fn from_iter<I: IntoIterator<Item = Accepted>>(entries: I) -> Self {
        let mut exceptions = Self::default();
        for entry in entries {
            exceptions
                .positions
                .entry(entry.fingerprint.clone())
                .or_default()
                .push(exceptions.all.len());
            exceptions.all.push(entry);
        }
        exceptions
    }
}

impl Exceptions {
    pub(super) fn parse(fields: &mut Fields) -> Self {
        let items = list(fields, "accepted").iter();
        items
            .filter_map(|item| Accepted::parse(item, &mut fields.faults))
            .collect()
    }

    /// Those that name a finding. One that shows reviewers another rule does not.
    pub fn naming(&self, finding: &Finding) -> impl Iterator<Item = &Accepted> + use<'_> {
        let rule = finding.rule;
        self.of(&finding.fingerprint).filter(move |entry| {
            entry
                .rule
                .as_ref()
                .is_none_or(|named| named.eq_ignore_ascii_case(rule))
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Accepted> {
        self.all.iter()
    }

    pub fn of(&self, fingerprint: &str) -> impl Iterator<Item = &Accepted> + use<'_> {
        self.positions
            .get(fingerprint)
            .into_iter()
            .flatten()
            .map(|position| &self.all[*position])
    }

    pub fn has(&self, entry: &Accepted) -> bool {
        self.of(&entry.fingerprint).any(|own| own == entry)
    }
}
