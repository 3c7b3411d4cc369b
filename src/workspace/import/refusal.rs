//! Why an agent is left alone.

use crate::model::Finding;

pub(super) struct Refusal {
    pub reason: String,
    pub findings: Vec<Finding>,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(reason: T) -> Self {
        Self {
            reason: reason.into(),
            findings: Vec::new(),
        }
    }
}
