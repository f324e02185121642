//! A YAML value that people write in more than one shape.
//!
//! An untagged enum would do, but it loses a fault's line, and reads `1.10` as a number.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub enum Shape<Item, Map> {
    Null,
    Text(String),
    /// A number or a boolean. Its value would lose the `0` of `1.10`, so read it from the source.
    Typed,
    List(Vec<Item>),
    Map(Map),
}

impl<'de, Item: Deserialize<'de>, Map: Deserialize<'de>> Deserialize<'de> for Shape<Item, Map> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Reader(PhantomData))
    }
}

struct Reader<T>(PhantomData<T>);

macro_rules! typed {
    ($($method:ident($kind:ty)),+) => {
        $(fn $method<E>(self, _: $kind) -> Result<Self::Value, E> {
            Ok(Shape::Typed)
        })+
    };
}

impl<'de, Item: Deserialize<'de>, Map: Deserialize<'de>> Visitor<'de> for Reader<Shape<Item, Map>> {
    type Value = Shape<Item, Map>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text, a list, or keys and values")
    }

    typed!(visit_bool(bool), visit_f64(f64));
    typed!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Shape::Null)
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
