//! What a finding proposes. Nothing is written until the access comparison has passed it.

use super::addition::Addition;
use crate::document::{Replacement, Span};
use serde::Serialize;
use std::sync::Arc;

#[derive(Debug, PartialEq, Serialize)]
pub struct Fix {
    /// An order, such as "call the key `tools`". It holds users' text.
    pub title: String,
    #[serde(skip)]
    pub edit: Edit,
}

#[derive(Debug, PartialEq)]
pub enum Edit {
    /// In the finding's own file, in order.
    Spans(Vec<Replacement>),
    /// The same, where each span is one credential and is to be this reference to a variable.
    Variable(Vec<Span>, String),
    /// In any files, which are made if they are missing.
    Additions(Vec<Addition>),
    /// What `sync` does for the finding's role.
    Sync,
}

impl Fix {
    pub fn new(title: impl Into<String>, edit: Edit) -> Arc<Self> {
        Arc::new(Self {
            title: title.into(),
            edit,
        })
    }

    pub fn replacing(title: impl Into<String>, replacement: Replacement) -> Arc<Self> {
        Self::new(title, Edit::Spans(vec![replacement]))
    }
}
