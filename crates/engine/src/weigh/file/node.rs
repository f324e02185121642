//! A YAML value of any shape, which knows its line and keeps its scalars as they were typed.

use indexmap::IndexMap;
use serde_saphyr::Spanned;

#[derive(serde::Deserialize)]
#[serde(transparent)]
pub struct Node(Spanned<Shape>);

pub type Shape = project::yaml::Shape<Node, IndexMap<String, Node>>;

impl Node {
    pub fn shape(&self) -> &Shape {
        &self.0.value
    }

    pub fn line(&self) -> u64 {
        self.0.referenced.line()
    }

    /// None for a list or a map. Null is empty.
    pub fn scalar(&self, source: &str) -> Option<String> {
        match self.shape() {
            Shape::Null => Some(String::new()),
            Shape::Text(text) => Some(text.trim().into()),
            Shape::Typed => {
                let span = self.0.defined.span();
                let (start, length) = (span.byte_offset()? as usize, span.byte_len()? as usize);
                source.get(start..start + length).map(String::from)
            }
            Shape::List(_) | Shape::Map(_) => None,
        }
    }

    /// A line of text for each item or key, whatever it holds.
    pub fn notes(&self, source: &str) -> Vec<String> {
        let inline = |node: &Node| node.notes(source).join("; ");
        let mut notes: Vec<_> = match self.shape() {
            Shape::List(items) => items.iter().map(inline).collect(),
            Shape::Map(pairs) => {
                pairs.iter().map(|(key, value)| format!("{key}: {}", inline(value))).collect()
            }
            _ => self.scalar(source).into_iter().collect(),
        };
        notes.retain(|note| !note.is_empty());
        notes
    }
}
