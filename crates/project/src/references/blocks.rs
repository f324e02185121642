//! Walks a Markdown document, and hands its sentences on with the label that they stand under.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::mention::{self, Intent, Mention, Target};
use super::sentence::{self, Token};

pub fn mentions(text: &str) -> Vec<Mention<'_>> {
    let mut walk = Walk::default();
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    // Markdown splits text at `_` and the like, so neighbouring pieces are joined again.
    let mut pending = 0..0;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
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
    walk.found
}

#[derive(Default)]
struct Walk<'a> {
    found: Vec<Mention<'a>>,
    /// Of the current paragraph, item, heading or table row.
    tokens: Vec<Token<'a>>,
    heading: Option<Intent>,
    /// What the last block says of a list that follows it, if it says anything.
    lead_in: Option<Option<Intent>>,
    /// The label of each open list.
    lists: Vec<Option<Intent>>,
    in_code: bool,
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
            Event::Start(Tag::CodeBlock(_)) => {
                self.end_block();
                self.in_code = true;
            }
            Event::End(TagEnd::CodeBlock) => self.in_code = false,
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
        if self.in_code {
            return self.code(text, start);
        }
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

    /// A code block may show a new file, a tree of files to come, or a new script.
    fn code(&mut self, text: &'a str, mut at: usize) {
        for line in text.split_inclusive('\n') {
            let mut add = |target, intent| self.found.push(Mention::new(target, intent, at));
            let words = line.split(|c: char| c.is_whitespace() || "\"'`>=(),;".contains(c));
            for (path, _) in words.filter_map(mention::path) {
                add(Target::Path(path), Intent::MayCreate);
            }
            let command = line.trim();
            if let Some((key, _)) = command
                .trim_start_matches(['+', ' '])
                .strip_prefix('"')
                .and_then(|rest| rest.split_once("\":"))
            {
                add(
                    if key == "scripts" { Target::AnyScript } else { Target::Script(key) },
                    Intent::MayCreate,
                );
            } else if mention::runs_generator(command) {
                add(Target::AnyFile, Intent::MayCreate);
            } else if ["npm ", "pnpm ", "yarn ", "bun "]
                .iter()
                .any(|tool| command.trim_start_matches("$ ").starts_with(tool))
            {
                mention::scripts(command).for_each(|name| add(Target::Script(name), Intent::Run));
            }
            at += line.len();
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
        for mention in &mut self.found[first_new..] {
            mention.is_step = in_list.is_some();
            if self.is_done {
                mention.intent = Intent::MayCreate;
            }
        }
        self.lead_in =
            (last.text == ":" || tokens.len() <= 3).then(|| sentence::label(&tokens).or(inherited));
    }
}
