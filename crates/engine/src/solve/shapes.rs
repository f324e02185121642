//! The YAML values that people write in more than one shape.
//!
//! An untagged enum would do, but it loses a fault's line, and reads `1.10` as a number.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub(super) enum Shape<Item, Map> {
    Text(String),
    List(Vec<Item>),
    Map(Map),
}

impl<'de, Item: Deserialize<'de>, Map: Deserialize<'de>> Deserialize<'de> for Shape<Item, Map> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Reader(PhantomData))
    }
}

struct Reader<T>(PhantomData<T>);

impl<'de, Item: Deserialize<'de>, Map: Deserialize<'de>> Visitor<'de> for Reader<Shape<Item, Map>> {
    type Value = Shape<Item, Map>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text, a list, or keys and values")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Shape::List(Vec::new()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Shape::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        Map::deserialize(MapAccessDeserializer::new(entries)).map(Shape::Map)
    }
}
