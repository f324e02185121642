//! Finds the lines of a document at which something starts.

use std::collections::BTreeMap;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::opening::{Id, Opening};
use super::vocabulary::IdKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// With its level, from 1.
    Heading(u8),
    /// It ends before the line with this index.
    Item {
        nested: bool,
        end: usize,
    },
    Paragraph,
    /// A later line of a paragraph, which in plain text may be an item of its own.
    Line,
    /// A table's row, but not its header.
    Row,
    /// `<task>`. It ends before the line with this index.
    TaskElement {
        end: usize,
    },
    /// Front matter, a comment, or the opening tag of a section.
    Markup,
    Rule,
}

#[derive(Debug, Clone)]
pub(super) struct Start {
    /// Of its line, from 0.
    pub index: usize,
    pub title_index: usize,
    pub form: Form,
    pub opening: Opening,
}

impl Start {
    fn new(index: usize, form: Form, lines: &[&str]) -> Self {
        Self { index, title_index: index, form, opening: Opening::of(lines[index]) }
    }
}

/// The name in `<name …>` or `</name>` at the start of a line.
fn tag_name(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('<')?;
    let name = rest.split([' ', '\t', '>']).next()?;
    let letters = name.strip_prefix('/').unwrap_or(name);
    let is_name = letters.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    (is_name && letters.starts_with(char::is_alphabetic)).then_some(name)
}

fn is_lone_tag(line: &str) -> bool {
    tag_name(line).is_some() && line.find('>') == Some(line.trim_end().len() - 1)
}

/// In the order of their lines, at most one to a line.
pub(super) fn starts(lines: &[&str]) -> Vec<Start> {
    let lines: &Vec<_> = &lines.iter().map(|line| line.trim_start_matches('\u{feff}')).collect();
    let (mut forms, fenced) = markdown(lines);
    resume_task_headings(lines, &fenced, &mut forms);
    let mut starts = Vec::new();
    let mut index = 0;
    while index < lines.len() {
        let tag = tag_name(lines[index]).filter(|_| !fenced[index]);
        if let Some(name) = tag.filter(|name| IdKind::of(name).names_work() && name.len() > 1) {
            let (element, end) = task_element(lines, index, name);
            starts.push(element);
            index = end;
            continue;
        }
        let opens_section =
            tag.is_some_and(|name| !name.starts_with('/')) && lines[index].starts_with('<');
        let form = opens_section.then_some(Form::Markup).or(forms.get(&index).copied());
        starts.extend(form.map(|form| Start::new(index, form, lines)));
        index += 1;
    }
    starts
}

/// What starts at each line, and which lines are in a code fence.
fn markdown(lines: &[&str]) -> (BTreeMap<usize, Form>, Vec<bool>) {
    // Markdown after a tag would be read as HTML, up to the next blank line.
    let mut text = String::new();
    let mut offsets = Vec::new();
    for line in lines {
        offsets.push(text.len());
        text.extend([if is_lone_tag(line) { "" } else { line }, "\n"]);
    }
    let index_of = |offset: usize| offsets.partition_point(|&start| start <= offset) - 1;
    let (mut forms, mut fenced) = (BTreeMap::new(), vec![false; lines.len()]);
    let mut depth = 0;
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    // The parser takes any text between two rules for front matter, so it is told of none.
    let front_matter = front_matter(&text, options);
    if front_matter > 0 {
        forms.insert(0, Form::Markup);
    }
    let body = Parser::new_ext(&text[front_matter..], Options::ENABLE_TABLES);
    for (event, range) in body.into_offset_iter() {
        let source = &text[front_matter..][range.clone()];
        let start = front_matter + range.start;
        let first = index_of(start + source.len() - source.trim_start().len());
        let end = (index_of(start + source.trim_end().len()) + 1).max(first + 1);
        let form = match event {
            Event::Start(Tag::Item) => {
                depth += 1;
                if depth == 1 {
                    let is_flush = |n: &usize| lines[*n].starts_with(|c: char| !c.is_whitespace());
                    forms.extend((first + 1..end).filter(is_flush).map(|n| (n, Form::Line)));
                }
                Form::Item { nested: depth > 1, end }
            }
            Event::End(TagEnd::Item) => {
                depth -= 1;
                continue;
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                fenced[first..end].fill(true);
                continue;
            }
            Event::Start(Tag::Heading { level, .. }) => Form::Heading(level as u8),
            Event::Start(Tag::Paragraph | Tag::TableHead | Tag::CodeBlock(_)) if depth == 0 => {
                for later in first + 1..end {
                    forms.insert(later, Form::Line);
                }
                Form::Paragraph
            }
            Event::Start(Tag::TableRow) if depth == 0 => Form::Row,
            Event::Start(Tag::HtmlBlock) if depth == 0 => Form::Markup,
            Event::Rule if depth == 0 => Form::Rule,
            _ => continue,
        };
        let known = forms.entry(first).or_insert(form);
        if *known == Form::Line {
            *known = form;
        }
    }
    (forms, fenced)
}

/// Its length in bytes.
fn front_matter(text: &str, options: Options) -> usize {
    match Parser::new_ext(text, options).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) if range.start == 0 => range.end,
        _ => 0,
    }
}

/// A plan that quotes Markdown often nests fences wrongly, which hides its later headings. The
/// heading of the very next task is taken for one all the same.
fn resume_task_headings(lines: &[&str], fenced: &[bool], forms: &mut BTreeMap<usize, Form>) {
    let mut next: Option<(usize, String, u32)> = None;
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.starts_with('#')) {
        let level = line.len() - line.trim_start_matches('#').len();
        let Some(id) = Opening::of(line).id.filter(|id| id.kind == IdKind::Task) else { continue };
        let Ok(number) = id.text.trim_start_matches(|c: char| !c.is_ascii_digit()).parse() else {
            continue;
        };
        let this = (level, id.prefix, number);
        if fenced[index] && next.as_ref() != Some(&this) {
            continue;
        }
        if fenced[index] {
            forms.insert(index, Form::Heading(level.min(6) as u8));
        }
        next = Some((level, this.1, number.saturating_add(1)));
    }
}

/// The element that opens at `index`, and the index of the line after it.
fn task_element(lines: &[&str], index: usize, name: &str) -> (Start, usize) {
    let closing = format!("</{name}>");
    let next = (index + 1..lines.len()).find(|&n| tag_name(lines[n]) == Some(name));
    let closed = (index..next.unwrap_or(lines.len())).find(|&n| lines[n].contains(&closing));
    let end = closed.unwrap_or(index) + 1;
    let is_title = |n: &usize| matches!(tag_name(lines[*n]), Some("name" | "title"));
    let has_text = |n: &usize| !between_tags(lines[*n]).is_empty();
    let title_index = (index..end).find(is_title).or((index..end).find(has_text)).unwrap_or(index);
    let mut opening = Opening::of(between_tags(lines[title_index]));
    let attribute = |key: &str| {
        let (_, value) = lines[index].split_once(&format!(" {key}=\""))?;
        Some(value.split_once('"')?.0).filter(|value| !value.is_empty())
    };
    opening.id = attribute("id").map(|id| Id::new(id, name, true)).or(opening.id);
    if let Some(title) = attribute("name").or(attribute("title")) {
        opening.title = title.into();
    }
    (Start { index, title_index, form: Form::TaskElement { end }, opening }, end)
}

/// The first text of a line that is in no tag.
fn between_tags(line: &str) -> &str {
    let texts = line.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    texts.map(str::trim).find(|text| !text.is_empty()).unwrap_or("")
}
