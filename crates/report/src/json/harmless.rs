//! Indented JSON whose strings cannot act on a terminal or a CI log.

use std::io::{Result, Write};

use serde_json::ser::{Formatter, PrettyFormatter};

use crate::text::is_control;

#[derive(Default)]
pub(super) struct Harmless(PrettyFormatter<'static>);

macro_rules! as_pretty {
    ($($name:ident($($first:ident)?)),+) => {$(
        fn $name<W: ?Sized + Write>(&mut self, out: &mut W $(, $first: bool)?) -> Result<()> {
            self.0.$name(out $(, $first)?)
        }
    )+};
}

impl Formatter for Harmless {
    as_pretty! {
        begin_array(), end_array(), begin_array_value(first), end_array_value(),
        begin_object(), end_object(), begin_object_key(first), begin_object_value(), end_object_value()
    }

    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> Result<()> {
        let mut copied = 0;
        for (at, c) in text.char_indices() {
            // `##[` starts a command in a CI log.
            let is_command =
                c == '#' && text[..at].ends_with('#') && text[at + 1..].starts_with('[');
            if is_command || is_control(c) {
                write!(out, "{}\\u{:04x}", &text[copied..at], c as u32)?;
                copied = at + c.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[copied..])
    }
}
