//! One thing that a sentence says of the agent.

use std::ops::Range;

use crate::prose::topic::ClaimKind;

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    /// The words at fault.
    pub span: Range<usize>,
    pub sentence: Range<usize>,
}
