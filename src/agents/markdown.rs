//! Our text in Markdown files. It ends in a checksum, by which any later version can tell whether
//! a person has edited it.

use super::file::with_line_ends_of;
use super::{Action, Edit, Outcome};

const SKILL: &str = include_str!("../../SKILL.md");
const HANDOFFS: &str = include_str!("../../assets/agents/handoffs.md");

const START: &str = "<!-- challenge-plans: start -->";
const END: &str = "<!-- challenge-plans: end ";

fn sealed(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    // Formatters move blank lines and spaces, which is no edit.
    let checksum = panel::digest(text.split_whitespace());
    format!("{}\n\n{END}{} -->\n", text.trim_end(), &checksum[..8])
}

fn same_words(a: &str, b: &str) -> bool {
    a.split_whitespace().eq(b.split_whitespace())
}

/// What is to become of `found`, where `wanted` belongs.
fn judge(found: &str, wanted: &str, action: Action) -> Outcome {
    let is_ours = found.rsplit_once(END).is_some_and(|(text, _)| same_words(found, &sealed(text)));
    match action {
        Action::Add if found.is_empty() => Outcome::Added(None),
        Action::Remove if found.is_empty() => Outcome::Absent,
        _ if !is_ours => Outcome::Foreign,
        Action::Add if same_words(found, wanted) => Outcome::Present,
        Action::Add => Outcome::Updated,
        Action::Remove => Outcome::Removed,
    }
}

pub fn skill(text: &str, action: Action) -> (Outcome, Option<String>) {
    let wanted = sealed(SKILL);
    match judge(text, &wanted, action) {
        outcome @ (Outcome::Added(_) | Outcome::Updated) => (outcome, Some(wanted)),
        Outcome::Removed => (Outcome::Removed, Some(String::new())),
        outcome => (outcome, None),
    }
}

pub fn handoffs(text: &str, action: Action) -> Edit {
    let wanted = sealed(&format!("{START}\n{HANDOFFS}"));
    let (before, rest) = text.split_at(text.find(START).unwrap_or(text.len()));
    let length = match rest.find(END) {
        Some(end) => rest[end..].find('\n').map_or(rest.len(), |line| end + line + 1),
        None if rest.is_empty() => 0,
        None => return Err(format!("`{START}` has lost its end marker")),
    };
    let (found, after) = rest.split_at(length);
    let [block, gap] = [&*wanted, "\n"].map(|ours| with_line_ends_of(text, ours));
    Ok(match judge(found, &wanted, action) {
        Outcome::Added(_) => {
            let gap = if text.is_empty() { "" } else { &gap };
            (Outcome::Added(Some(wanted)), Some(format!("{text}{gap}{block}")))
        }
        Outcome::Updated => (Outcome::Updated, Some(format!("{before}{block}{after}"))),
        Outcome::Removed => {
            // Without the gap, text that was added later could join the line before.
            let bare = before.strip_suffix(&gap).filter(|b| after.is_empty() || b.ends_with('\n'));
            (Outcome::Removed, Some(format!("{}{after}", bare.unwrap_or(before))))
        }
        outcome => (outcome, None),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_versions_text_is_updated_in_place() {
        let old = format!("Before\n\n{}After\n", sealed(&format!("{START}\nOld advice")));
        let (outcome, new) = handoffs(&old, Action::Add).unwrap();
        let new = new.unwrap();
        assert_eq!(outcome, Outcome::Updated);
        assert!(new.contains("## Review hand-offs") && !new.contains("Old advice"));
        assert_eq!(handoffs(&new, Action::Remove).unwrap().1.unwrap(), "Before\nAfter\n");
        assert_eq!(skill(&sealed("Old skill"), Action::Add).0, Outcome::Updated);
    }
}
