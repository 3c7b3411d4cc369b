//! Something that departs from the standard.

use crate::document::Span;

/// The rule that asked decides its severity.
#[derive(Clone, Debug)]
pub struct Remark {
    pub span: Span,
    /// Identifies the offence within its file. It holds no position, so it survives moved lines.
    pub subject: String,
    pub message: String,
    pub help: String,
}

impl Remark {
    pub(super) fn new(
        span: &Span,
        subject: impl Into<String>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            span: span.clone(),
            subject: subject.into(),
            message: message.into(),
            help: help.into(),
        }
    }
}
