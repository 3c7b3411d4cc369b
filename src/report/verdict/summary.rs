//! The last line of a verdict, without styling.

use crate::{check::Verdict, report::findings};

pub(super) fn plain_summary(verdict: &Verdict) -> String {
    anstream::adapter::strip_str(&findings::summary(verdict)).to_string()
}
