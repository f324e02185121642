//! Documents that only stand for a text that is somewhere else.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{Document, FileName, Invalid};

/// A longer document has something of its own to review.
const LONGEST: usize = 2000;
/// Front matter with more words may be the plan itself, as in some editors' plans.
const MOST_FRONT_MATTER_WORDS: usize = 30;
/// Enough for "The steps are described in".
const MOST_WORDS_BESIDE_LINK: usize = 6;
/// How site generators and agents include one file in another.
const INCLUDES: &[&str] =
    &["{% include", "{{#include", "{{< include", "!include", "--8<--", "![[", "@"];

pub(crate) const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";

/// Why this document, alone, leaves nothing to review.
pub(super) fn invalid(document: &Document) -> Option<Invalid> {
    if document.text.len() > LONGEST {
        return None;
    }
    let content = Content::of(&document.text);
    let path = document.path.clone();
    match content.linked {
        Some(linked) if content.words <= MOST_WORDS_BESIDE_LINK && !content.has_own_items => {
            Some(Invalid::OnlyLinks { path, linked })
        }
        None if !content.has_body
            && (1..=MOST_FRONT_MATTER_WORDS).contains(&content.front_matter_words) =>
        {
            Some(Invalid::OnlyFrontMatter(path))
        }
        _ => None,
    }
}

#[derive(Default)]
struct Content {
    front_matter_words: usize,
    has_body: bool,
    /// Those outside headings, links and includes.
    words: usize,
    /// A list item says something beside its link, so it is a step.
    has_own_items: bool,
    /// The first document that it links to or includes.
    linked: Option<String>,
}

fn local_document(target: &str) -> Option<String> {
    let path = target.split('#').next()?;
    (!path.contains("://") && FileName::new(path).is_document()).then(|| path.into())
}

fn included(line: &str) -> Option<String> {
    let rest = INCLUDES.iter().find_map(|mark| line.trim_start().strip_prefix(mark))?;
    rest.split(|c: char| c.is_whitespace() || "\"'(){}[]%".contains(c)).find_map(local_document)
}

/// In a script without spaces, two characters count as a word.
fn words(text: &str) -> usize {
    let words = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    words.map(|word| (word.chars().filter(|&c| c >= '\u{2e80}').count() / 2).max(1)).sum()
}

impl Content {
    fn of(text: &str) -> Self {
        let mut content = Self { linked: text.lines().find_map(included), ..Self::default() };
        let own: String =
            text.split_inclusive('\n').filter(|line| included(line).is_none()).collect();
        let mut open = Vec::new();
        for event in Parser::new_ext(&own, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
            match event {
                Event::Start(tag) => {
                    content.has_body |= !matches!(tag, Tag::MetadataBlock(_));
                    if let Tag::Link { dest_url, .. } = &tag {
                        content.linked = content.linked.take().or(local_document(dest_url));
                    }
                    open.push(tag.to_end());
                }
                Event::End(_) => drop(open.pop()),
                Event::Text(text) | Event::Code(text) | Event::Html(text) => match open.last() {
                    Some(TagEnd::MetadataBlock(_)) => content.front_matter_words += words(&text),
                    Some(TagEnd::Heading(_)) => {}
                    _ if open.contains(&TagEnd::Link) => {}
                    _ => {
                        content.words += words(&text);
                        content.has_own_items |= open.contains(&TagEnd::Item) && words(&text) > 0;
                    }
                },
                _ => {}
            }
        }
        content
    }
}
