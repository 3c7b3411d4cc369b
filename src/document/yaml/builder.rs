//! Builds the tree from the parser's events, so that limits apply before aliases are expanded.

use crate::document::{
    fault::Fault,
    limits::{Budget, MAX_ALIAS_BYTES},
    node::{Entry, Node, Value},
    span::Span,
};
use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle};
use rustc_hash::FxHashMap;

/// Parses `source`, which stands at `offset` in its file. An empty document is null.
pub fn parse(source: &str, offset: usize) -> Result<Node, Fault> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    let mut builder = Builder::default();
    let mut parser = Parser::new_from_str_with_options(source, options);
    while let Some(step) = parser.next_event() {
        let (event, span) = step.map_err(|error| {
            let at = offset + error.marker().byte_offset().unwrap_or(0);
            match error.kind() {
                ErrorKind::RecursionLimitExceeded => Fault::too_deep(at..at),
                kind => Fault::syntax(
                    source,
                    at - offset,
                    at..at,
                    format!("invalid YAML: {kind}"),
                    "put a value in quotes if it holds `: ` or starts with a symbol, and indent with spaces",
                ),
            }
        })?;
        let span = span.byte_range().unwrap_or_default();
        builder.take(event, offset + span.start..offset + span.end)?;
    }
    Ok(builder
        .root
        .unwrap_or_else(|| Node::new(Value::Null, offset..offset)))
}

/// What expanding a node costs.
#[derive(Clone, Copy, Default)]
struct Weight {
    nodes: usize,
    bytes: usize,
    height: usize,
}

struct Open {
    node: Node,
    anchor: usize,
    key: Option<Node>,
    weight: Weight,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: FxHashMap<usize, (Node, Weight)>,
    copied_bytes: usize,
    budget: Budget,
    root: Option<Node>,
}

impl Builder {
    fn take(&mut self, event: Event, span: Span) -> Result<(), Fault> {
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                self.budget.spend(1, self.open.len(), &span)?;
                let weight = Weight {
                    nodes: 1,
                    bytes: value.len(),
                    height: 0,
                };
                let typed = matches!(style, ScalarStyle::Plain { .. })
                    && tag.is_none_or(|tag| tag.suffix() != "str");
                let value = if typed {
                    plain(&value)
                } else {
                    Value::String(value.into_owned())
                };
                self.close(Node::new(value, span), anchor_id, weight)
            }
            Event::SequenceStart { anchor_id, .. } => {
                self.begin(Value::List(Vec::new()), anchor_id, span)
            }
            Event::MappingStart { anchor_id, .. } => {
                self.begin(Value::Map(Vec::new()), anchor_id, span)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open {
                    mut node,
                    anchor,
                    weight,
                    ..
                }) = self.open.pop()
                else {
                    return Ok(());
                };
                // A block ends where the next token starts; its last value is the better end.
                if !span.is_empty() {
                    node.span.end = span.end;
                }
                self.close(self.budget.close(node)?, anchor, weight)
            }
            Event::Alias { anchor_id, .. } => {
                let Some(&(_, weight)) = self.anchors.get(&anchor_id) else {
                    return Err(Fault::new(
                        span,
                        "invalid YAML: an alias refers to itself",
                        "write the value out",
                    ));
                };
                self.budget
                    .spend(weight.nodes, self.open.len() + weight.height, &span)?;
                self.copy(weight, &span)?;
                self.close(
                    Node::new(self.anchors[&anchor_id].0.value.clone(), span),
                    0,
                    weight,
                )
            }
            _ => Ok(()),
        }
    }

    fn begin(&mut self, value: Value, anchor: usize, span: Span) -> Result<(), Fault> {
        self.budget.spend(1, self.open.len() + 1, &span)?;
        let weight = Weight {
            nodes: 1,
            bytes: 0,
            height: 1,
        };
        self.open.push(Open {
            node: Node::new(value, span),
            anchor,
            key: None,
            weight,
        });
        Ok(())
    }

    fn copy(&mut self, weight: Weight, span: &Span) -> Result<(), Fault> {
        self.copied_bytes += weight.bytes + weight.nodes * 8;
        if self.copied_bytes > MAX_ALIAS_BYTES {
            let message = format!(
                "aliases expand past the limit of {} MiB",
                MAX_ALIAS_BYTES >> 20
            );
            return Err(Fault::limit(span.clone(), message));
        }
        Ok(())
    }

    fn close(&mut self, node: Node, anchor: usize, weight: Weight) -> Result<(), Fault> {
        if anchor != 0 {
            self.copy(weight, &node.span)?;
            self.anchors.insert(anchor, (node.clone(), weight));
        }
        let Some(parent) = self.open.last_mut() else {
            return match &self.root {
                None => {
                    self.root = Some(node);
                    Ok(())
                }
                Some(_) if node.is_null() => Ok(()),
                Some(_) => Err(Fault::new(
                    node.span,
                    "invalid YAML: a second document",
                    "remove the `---` above it",
                )),
            };
        };
        parent.weight.nodes += weight.nodes;
        parent.weight.bytes += weight.bytes;
        parent.weight.height = parent.weight.height.max(weight.height + 1);
        parent.node.span.end = parent.node.span.end.max(node.span.end);
        match (&mut parent.node.value, parent.key.take()) {
            (Value::List(items), _) => items.push(node),
            (Value::Map(entries), Some(key)) => {
                entries.push(Entry {
                    key: key.scalar().unwrap_or_default().to_owned(),
                    key_span: key.span,
                    node,
                });
            }
            _ => parent.key = Some(node),
        }
        Ok(())
    }
}

/// Types an unquoted scalar by the core schema.
fn plain(text: &str) -> Value {
    let numeric = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if text.bytes().all(numeric) && text.parse::<f64>().is_ok() => {
            Value::Number(text.to_owned())
        }
        _ => Value::String(text.to_owned()),
    }
}
