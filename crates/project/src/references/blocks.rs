//! Walks a Markdown document, and hands its sentences on with the label that they stand under.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Tag, TagEnd};

use super::code;
use super::language::Words;
use super::mention::{Intent, Mention, Setting};
use super::sentence::{self, Token};

pub fn mentions(text: &str) -> Vec<Mention> {
    let mut walk = Walk::default();
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    // Markdown splits text at `_` and the like, so neighbouring pieces are joined again.
    let mut pending = 0..0;
    for (event, range) in verdict::split::events(text, options) {
        match (&event, &mut walk.code) {
            (Event::Text(_), Some((_, bytes))) => {
                bytes.get_or_insert(range.clone()).end = range.end;
                continue;
            }
            (Event::End(TagEnd::CodeBlock), open) => {
                if let Some((language, Some(bytes))) = open.take() {
                    code::read(&language, &text[bytes.clone()], bytes.start, &mut walk.found);
                }
            }
            _ => {}
        }
        if matches!(event, Event::Text(_)) && range.start == pending.end {
            pending.end = range.end;
            continue;
        }
        walk.text(&text[pending.clone()], pending.start);
        pending = 0..0;
        match event {
            Event::Text(_) => pending = range,
            Event::Code(_) => {
                let code = text[range.clone()].trim_matches('`').trim();
                walk.tokens.push(Token { text: code, at: range.start, is_code: true });
            }
            event => walk.event(&event, range.start),
        }
    }
    if !walk.words.is_english() {
        walk.found.iter_mut().for_each(Mention::leave_unread);
    }
    walk.found
}

#[derive(Default)]
struct Walk<'a> {
    found: Vec<Mention>,
    words: Words,
    /// Of the current paragraph, item, heading or table row.
    tokens: Vec<Token<'a>>,
    heading: Option<Intent>,
    /// What the last block says of a list that follows it, if it says anything.
    lead_in: Option<Option<Intent>>,
    /// The label of each open list.
    lists: Vec<Option<Intent>>,
    /// The language of the open code block, and the bytes that it has so far.
    code: Option<(String, Option<Range<usize>>)>,
    /// A ticked task is done: what it deleted is gone.
    is_done: bool,
}

impl<'a> Walk<'a> {
    fn event(&mut self, event: &Event<'_>, at: usize) {
        match event {
            Event::TaskListMarker(ticked) => self.is_done = *ticked,
            Event::Start(Tag::List(_)) => {
                self.end_block();
                self.lists.push(self.lead_in.take().unwrap_or(self.heading));
            }
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
                self.lead_in = None;
            }
            Event::End(TagEnd::Heading(_)) => {
                self.heading = sentence::label(&self.tokens);
                self.end_block();
                self.lead_in = None;
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_block();
                let language = match kind {
                    CodeBlockKind::Fenced(language) => language.to_string(),
                    CodeBlockKind::Indented => String::new(),
                };
                self.code = Some((language, None));
            }
            Event::End(TagEnd::TableCell) => {
                self.tokens.push(Token { text: ":", at, is_code: false })
            }
            Event::End(TagEnd::TableRow) => {
                // In `| a.rs | Modify | … |` the verb comes second.
                if let [path, bar, verb, end, ..] = &mut self.tokens[..]
                    && path.is_code
                    && bar.text == ":"
                    && end.text == ":"
                {
                    std::mem::swap(path, verb);
                }
                self.end_block();
            }
            Event::End(TagEnd::Item) => {
                self.end_block();
                self.is_done = false;
            }
            Event::End(TagEnd::Paragraph | TagEnd::TableHead) => self.end_block(),
            _ => {}
        }
    }

    fn text(&mut self, text: &'a str, start: usize) {
        let is_word = |c: char| {
            c.is_ascii_alphanumeric()
                || "/._-+@~$*{}<>#:\\".contains(c)
                || c.is_alphabetic() && c < '\u{2E80}'
        };
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            let word = &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())];
            let token = match word.trim_end_matches(['.', ':']) {
                "" if word.is_empty() => {
                    sentence::unspaced_word(rest).unwrap_or(&rest[..first.len_utf8()])
                }
                "" => word,
                trimmed => trimmed,
            };
            let at = start + text.len() - rest.len();
            let plain = match token {
                "：" => ":",
                "，" | "、" => ",",
                token => token,
            };
            self.tokens.push(Token { text: plain, at, is_code: false });
            rest = rest[token.len()..].trim_start();
        }
    }

    fn end_block(&mut self) {
        let tokens = std::mem::take(&mut self.tokens);
        let Some(last) = tokens.last() else { return };
        let first_new = self.found.len();
        let in_list = self.lists.last().copied();
        let mut inherited =
            in_list.unwrap_or(self.heading.filter(|&intent| intent == Intent::MayCreate));
        for sentence in tokens
            .split(|token| !token.is_code && [".", ";", "!", "?", "。", "；"].contains(&token.text))
        {
            sentence::read(sentence, inherited, &mut self.found);
            inherited = inherited.filter(|&intent| intent == Intent::MayCreate);
        }
        let words = Words::of(&tokens);
        self.words += words;
        for mention in &mut self.found[first_new..] {
            if words.is_foreign() {
                mention.leave_unread();
            }
            if in_list.is_some() {
                mention.setting = Setting::Item;
            }
            if self.is_done && !mention.intent.creates() {
                mention.intent = Intent::Doubted;
            }
        }
        self.lead_in =
            (last.text == ":" || tokens.len() <= 3).then(|| sentence::label(&tokens).or(inherited));
    }
}
