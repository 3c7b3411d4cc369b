//! How much a document may hold.

use super::{fault::Fault, node::Node, span::Span};

pub const MAX_FILE_BYTES: usize = 2 << 20;
/// For a file that holds every agent of a project.
pub const MAX_COLLECTION_BYTES: usize = 32 << 20;
/// In one list or map.
pub const MAX_ITEMS: usize = 5_000;
const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 200_000;
pub(super) const MAX_ALIAS_BYTES: usize = 1 << 20;

impl Fault {
    pub(super) fn limit(span: Span, message: String) -> Self {
        let help = "simplify the file; the limits are far above what an agent needs";
        Self {
            over_limit: true,
            ..Self::new(span, message, help)
        }
    }

    pub(super) fn too_deep(span: Span) -> Self {
        Self::limit(
            span,
            format!("values are nested past the limit of {MAX_DEPTH} levels"),
        )
    }

    pub(super) fn too_long(span: Span) -> Self {
        Self::limit(
            span,
            format!("a list or map is past the limit of {MAX_ITEMS} values"),
        )
    }
}

/// Counts the nodes of one document against the limits.
#[derive(Default)]
pub(super) struct Budget {
    nodes: usize,
}

impl Budget {
    pub fn close(&self, node: Node) -> Result<Node, Fault> {
        match node.items().len().max(node.entries().len()) > MAX_ITEMS {
            true => Err(Fault::too_long(node.span)),
            false => Ok(node),
        }
    }

    pub fn spend(&mut self, nodes: usize, depth: usize, span: &Span) -> Result<(), Fault> {
        self.nodes += nodes;
        if depth > MAX_DEPTH {
            Err(Fault::too_deep(span.clone()))
        } else if self.nodes > MAX_NODES {
            Err(Fault::limit(
                span.clone(),
                format!("the file is past the limit of {MAX_NODES} values"),
            ))
        } else {
            Ok(())
        }
    }
}
