//! One thing that a sentence says of the agent.

use std::ops::Range;

use crate::prose::topic::ClaimKind;

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    /// The words at fault.
    pub span: Range<usize>,
    pub sentence: Range<usize>,
    /// It is a direct order that names a command, a file or a tool, or a limit of the agent's own.
    pub is_unmistakable: bool,
    /// The sentence leaves the work to a tool that an MCP server may supply.
    pub is_served: bool,
}
