//! The findings that the configuration accepts.

use super::date::parse_date;
#[cfg(test)]
use super::shapes;
use crate::document::{Fault, Fields, Node, Span};
use jiff::civil::Date;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields, extend("required" = ["fingerprint", "reason"])))]
pub struct Accepted {
    #[cfg_attr(test, schemars(with = "shapes::Fingerprint"))]
    pub fingerprint: String,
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

    pub(super) fn parse(item: &Node, faults: &mut Vec<Fault>) -> Option<Self> {
        let mut fields = Fields::new(
            item,
            "an entry of `accepted`",
            &["fingerprint", "reason", "until"],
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
