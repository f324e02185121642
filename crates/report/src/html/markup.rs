//! The one way in which text gets into a page.

use crate::text::{plain, plain_lines};

/// Markup of ours, in which all other text is escaped.
#[derive(Clone, Default)]
pub struct Html(String);

/// Like `format!` with only `{}`, but it escapes every value that is not [`Html`] already.
macro_rules! html {
    ($template:literal $(, $value:expr)* $(,)?) => {
        // `concat!` keeps the template from capturing a variable, which would go unescaped.
        $crate::html::markup::Html::from_macro(format!(
            concat!($template),
            $($crate::html::markup::Piece::markup(&$value)),*
        ))
    };
}
pub(super) use html;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

impl Html {
    /// Only for [`html!`].
    pub fn from_macro(markup: String) -> Self {
        Self(markup)
    }

    pub fn fixed(markup: &'static str) -> Self {
        Self(markup.into())
    }

    /// For `<pre>`.
    pub fn lines(text: &str) -> Self {
        Self(escaped(&plain_lines(&text.replace('\t', "    "))))
    }

    /// What another sink made, whose ticks are true ones.
    pub fn rendered(report: &str) -> Self {
        Self(escaped(report))
    }

    /// It keeps its simple code spans; nothing else is markup.
    pub fn prose(text: &str) -> Self {
        if text.contains("``") || !text.matches('`').count().is_multiple_of(2) {
            return html!("{}", text);
        }
        let piece = |(n, piece): (usize, &str)| match n % 2 {
            0 => html!("{}", piece),
            _ => html!("<code>{}</code>", piece),
        };
        text.split('`').enumerate().map(piece).collect()
    }

    /// Stays empty if it is.
    pub fn wrap(self, around: impl FnOnce(Self) -> Self) -> Self {
        if self.0.is_empty() { self } else { around(self) }
    }
}

impl FromIterator<Self> for Html {
    fn from_iter<I: IntoIterator<Item = Self>>(pieces: I) -> Self {
        Self(pieces.into_iter().map(|piece| piece.0).collect())
    }
}

impl From<Html> for String {
    fn from(html: Html) -> Self {
        html.0
    }
}

/// What a template takes, in text or in a double-quoted attribute.
pub trait Piece {
    fn markup(&self) -> String;
}

impl Piece for Html {
    fn markup(&self) -> String {
        self.0.clone()
    }
}

impl Piece for str {
    fn markup(&self) -> String {
        escaped(&plain(self))
    }
}

impl Piece for String {
    fn markup(&self) -> String {
        self.as_str().markup()
    }
}

impl Piece for usize {
    fn markup(&self) -> String {
        self.to_string()
    }
}

impl<T: Piece + ?Sized> Piece for &T {
    fn markup(&self) -> String {
        (*self).markup()
    }
}

impl<T: Piece> Piece for Option<T> {
    fn markup(&self) -> String {
        self.as_ref().map(T::markup).unwrap_or_default()
    }
}
