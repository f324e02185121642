//! A YAML value of any shape, which knows its line and keeps its scalars as they were typed.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

#[derive(serde::Deserialize)]
#[serde(transparent)]
pub struct Node(Spanned<Shape>);

pub enum Shape {
    Null,
    Text(String),
    /// A number or a boolean. Its value would lose the `0` of `1.10`, so the source is read.
    Typed,
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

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

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyShape)
    }
}

struct AnyShape;

macro_rules! typed {
    ($($method:ident($kind:ty)),+) => {
        $(fn $method<E>(self, _: $kind) -> Result<Shape, E> {
            Ok(Shape::Typed)
        })+
    };
}

impl<'de> Visitor<'de> for AnyShape {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text, a list or a map")
    }

    typed!(visit_bool(bool), visit_f64(f64));
    typed!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_unit<E>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Shape, E> {
        Ok(Shape::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Shape, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Shape, A::Error> {
        let pairs = std::iter::from_fn(|| map.next_entry().transpose());
        pairs.collect::<Result<_, _>>().map(Shape::Map)
    }
}
