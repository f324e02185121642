//! Finds where an edit stands in a text, and makes it.

use record::revise::Edit;
use verdict::Document;
use verdict::mask::MASK;

/// How much of a passage a complaint repeats, in characters.
const SHOWN: usize = 60;

/// An edit whose `old` is at `start`.
#[derive(Clone)]
pub(super) struct Placed {
    start: usize,
    pub edit: Edit,
}

impl Placed {
    fn end(&self) -> usize {
        self.start + self.edit.old.len()
    }
}

/// From the first mask to the last. While an edit keeps it, each mask keeps its value.
fn masked_part(text: &str) -> Option<&str> {
    Some(&text[text.find(MASK)?..text.rfind(MASK)?])
}

/// Stands between two documents. No document holds it, so no edit runs across it.
const BOUNDARY: &str = "\0";

/// The documents as one text.
pub(super) struct Text<'a> {
    documents: &'a [Document],
    text: String,
    line_starts: Vec<usize>,
    document_starts: Vec<usize>,
}

impl<'a> Text<'a> {
    pub fn new(documents: &'a [Document]) -> Self {
        let text =
            documents.iter().map(|document| &*document.text).collect::<Vec<_>>().join(BOUNDARY);
        let starts_after = |pattern: &str| {
            let starts = text.match_indices(pattern).map(|(at, _)| at + pattern.len());
            [0].into_iter().chain(starts).collect()
        };
        let (line_starts, document_starts) = (starts_after("\n"), starts_after(BOUNDARY));
        Self { documents, text, line_starts, document_starts }
    }

    fn document_at(&self, at: usize) -> usize {
        self.document_starts.partition_point(|&start| start <= at) - 1
    }

    fn line_at(&self, at: usize) -> u32 {
        let in_all = |at| self.line_starts.partition_point(|&start| start <= at);
        (in_all(at) - in_all(self.document_starts[self.document_at(at)]) + 1) as u32
    }

    fn cuts_mask(&self, at: usize) -> bool {
        let mut starts = at.saturating_sub(MASK.len() - 1)..at;
        starts.any(|start| self.text.as_bytes()[start..].starts_with(MASK.as_bytes()))
    }

    /// `path` and `line` only choose among several matches. The error is a complaint for the model.
    pub fn place(
        &self,
        path: Option<&str>,
        findings: Vec<String>,
        line: Option<u32>,
        old: String,
        new: String,
    ) -> Result<Placed, String> {
        let [old, new] = [old, new].map(|text| text.replace("\r\n", "\n"));
        let shown: String = old.chars().take(SHOWN).collect();
        if old.is_empty() {
            return Err("an edit has an empty `old`".into());
        }
        if new.chars().any(|c| c.is_control() && !matches!(c, '\n' | '\t') && !old.contains(c)) {
            return Err(format!("the edit of {shown:?} adds a control character"));
        }
        let mut starts: Vec<_> = self.text.match_indices(&old).map(|(at, _)| at).collect();
        if starts.is_empty() || old.contains(BOUNDARY) {
            return Err(format!("{shown:?} is not in the text, character for character"));
        }
        let path_at = |start| &self.documents[self.document_at(start)].path;
        if starts.iter().any(|&start| Some(&**path_at(start)) == path) {
            starts.retain(|&start| Some(&**path_at(start)) == path);
        }
        if starts.len() > 1 {
            starts.retain(|&start| Some(self.line_at(start)) == line);
        }
        let [start] = starts[..] else {
            return Err(format!("{shown:?} stands in several places, so quote more of it"));
        };
        if masked_part(&old) != masked_part(&new)
            || self.cuts_mask(start)
            || self.cuts_mask(start + old.len())
        {
            return Err(format!(
                "the edit of {shown:?} adds, drops or moves a {MASK}, which stands for a value \
                 that must stay where it is; edit the text around it"
            ));
        }
        let path = (self.documents.len() > 1).then(|| path_at(start).clone());
        let edit = Edit {
            findings,
            path,
            line: self.line_at(start),
            old,
            new,
            by: String::new(),
            unsourced: Vec::new(),
        };
        Ok(Placed { start, edit })
    }

    /// One reply's edits in the order of the text, each once, if they can all be made.
    pub fn reconcile(&self, mut placed: Vec<Placed>) -> Result<Vec<Placed>, String> {
        placed.sort_by_key(|placed| placed.start);
        placed.dedup_by(|later, first| {
            let same = (later.start, later.end(), &later.edit.new)
                == (first.start, first.end(), &first.edit.new);
            if same {
                first.edit.findings.append(&mut later.edit.findings);
            }
            same
        });
        if let Some(pair) = placed.windows(2).find(|pair| pair[0].end() > pair[1].start) {
            return Err(format!(
                "two edits overlap on line {}, so make them one",
                pair[1].edit.line
            ));
        }
        if self.apply(placed.clone()).0.iter().any(|document| document.text.trim().is_empty()) {
            return Err("it deletes the whole text".into());
        }
        Ok(placed)
    }

    /// The new documents, and the edits that were made. Of two that overlap, which only different
    /// replies can, the later waits for the next round.
    pub fn apply(&self, mut placed: Vec<Placed>) -> (Vec<Document>, Vec<Edit>) {
        placed.sort_by_key(|placed| placed.start);
        let (mut text, mut made, mut copied) = (String::new(), Vec::new(), 0);
        for placed in placed {
            if placed.start >= copied {
                text.extend([&self.text[copied..placed.start], &placed.edit.new]);
                copied = placed.end();
                made.push(placed.edit);
            }
        }
        text += &self.text[copied..];
        let documents = self.documents.iter().zip(text.split(BOUNDARY));
        (documents.map(|(document, text)| Document::new(&document.path, text)).collect(), made)
    }
}
