//! A model's Markdown as a flat list of blocks. Links, images and HTML become plain text.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Lists and quotations deeper than this are not indented further.
const DEEPEST: usize = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Face {
    #[default]
    Plain,
    Italic,
    Bold,
    Code,
}

/// One line of untrusted text. Neighbours differ in face.
pub type Spans = Vec<(Face, String)>;

pub enum Kind {
    Text(Spans),
    Heading(String),
    Code {
        language: String,
        text: String,
    },
    /// The first row is the head.
    Table(Vec<Vec<String>>),
    Rule,
}

pub struct Block {
    pub kind: Kind,
    /// What stands before its first line, in Markdown's own marks, such as `> - `.
    pub lead: String,
    /// What stands before its other lines.
    pub indent: String,
    /// An empty line comes before it.
    pub spaced: bool,
}

enum Container {
    Quote,
    Item { marker: String, is_shown: bool },
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    containers: Vec<Container>,
    /// The next number of each open list that has numbers.
    lists: Vec<Option<u64>>,
    faces: Vec<Face>,
    links: Vec<String>,
    spans: Spans,
    language: String,
    table: Vec<Vec<String>>,
    spaced: bool,
}

impl Reader {
    fn write(&mut self, face: Face, text: &str) {
        match self.spans.last_mut() {
            Some((last, known)) if *last == face => known.push_str(text),
            _ => self.spans.push((face, text.into())),
        }
    }

    fn text(&mut self, text: &str) {
        self.write(self.faces.last().copied().unwrap_or_default(), text);
    }

    fn take_text(&mut self) -> String {
        self.spans.drain(..).map(|(_, text)| text).collect()
    }

    fn push(&mut self, kind: Kind) {
        let (mut lead, mut indent) = (String::new(), String::new());
        for container in self.containers.iter_mut().take(DEEPEST) {
            let (first, rest) = match container {
                Container::Quote => ("> ".into(), "> ".into()),
                Container::Item { marker, is_shown } => {
                    let blank = " ".repeat(marker.len());
                    let was_shown = std::mem::replace(is_shown, true);
                    (if was_shown { blank.clone() } else { marker.clone() }, blank)
                }
            };
            lead += &first;
            indent += &rest;
        }
        let spaced = std::mem::take(&mut self.spaced) && !self.blocks.is_empty();
        self.blocks.push(Block { kind, lead, indent, spaced });
    }

    fn end_line(&mut self) {
        if !self.spans.is_empty() {
            let spans = std::mem::take(&mut self.spans);
            self.push(Kind::Text(spans));
        }
    }

    fn open_block(&mut self) {
        self.end_line();
        self.spaced = true;
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Emphasis => self.faces.push(Face::Italic),
            Tag::Strong => self.faces.push(Face::Bold),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push(dest_url.to_string())
            }
            Tag::List(first) => {
                self.end_line();
                self.spaced |= self.lists.is_empty();
                self.lists.push(first);
            }
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let marker = number.map_or("- ".into(), |number| {
                    *number += 1;
                    format!("{}. ", *number - 1)
                });
                self.containers.push(Container::Item { marker, is_shown: false });
            }
            Tag::BlockQuote(_) => {
                self.open_block();
                self.containers.push(Container::Quote);
            }
            Tag::CodeBlock(kind) => {
                self.open_block();
                if let CodeBlockKind::Fenced(info) = kind {
                    self.language = info.chars().take_while(char::is_ascii_alphanumeric).collect();
                }
            }
            Tag::TableHead | Tag::TableRow => self.table.push(Vec::new()),
            Tag::TableCell => {}
            _ => self.open_block(),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong => drop(self.faces.pop()),
            TagEnd::Link | TagEnd::Image => {
                let address = self.links.pop().unwrap_or_default();
                if !self.spans.last().is_some_and(|(_, text)| text.ends_with(&address)) {
                    self.text(&format!(" ({address})"));
                }
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_line();
                self.containers.pop();
            }
            TagEnd::Heading(_) => {
                let text = self.take_text();
                self.push(Kind::Heading(text));
            }
            TagEnd::CodeBlock | TagEnd::HtmlBlock => {
                let (language, text) = (std::mem::take(&mut self.language), self.take_text());
                self.push(Kind::Code { language, text: text.replace('\t', "    ") });
            }
            TagEnd::TableCell => {
                let cell = self.take_text();
                if let Some(row) = self.table.last_mut() {
                    row.push(cell);
                }
            }
            TagEnd::Table => {
                let table = std::mem::take(&mut self.table);
                self.push(Kind::Table(table));
            }
            _ => self.end_line(),
        }
    }
}

pub fn parse(markdown: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(tag) => reader.start(tag),
            Event::End(tag) => reader.end(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => reader.text(&text),
            Event::Code(text) => reader.write(Face::Code, &text),
            // Models do not wrap their lines, so a break is meant.
            Event::SoftBreak | Event::HardBreak => reader.end_line(),
            Event::Rule => {
                reader.open_block();
                reader.push(Kind::Rule);
            }
            _ => {}
        }
    }
    reader.blocks
}
