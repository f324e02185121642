//! An exchange as Markdown. A model's text keeps its lists, tables and code, and nothing in it
//! can load an image, link, mention anyone or pose as one of our headings.

use record::Record;
use record::ask::{Answer, Exchange, Judgement, Role};

use super::blocks::{self, Block, Face, Kind};
use super::{manner, notes, speaker, tally, title, why_none};
use crate::markdown::{block, code, prose};
use crate::text::not_a_command;

/// With no code spans, which could run into their neighbours.
fn words(text: &str) -> String {
    text.split('`').map(prose).collect::<Vec<_>>().join("\\`")
}

fn span(face: Face, text: &str) -> String {
    let mark = match face {
        Face::Code => return code(text),
        _ if text.trim() != text => "",
        Face::Plain => "",
        Face::Italic => "*",
        Face::Bold => "**",
    };
    format!("{mark}{}{mark}", words(text))
}

/// Escaped prose at the start of a line, where more is markup than in the middle of one. It must
/// not go through `plain` again, which would take out the breaks that `prose` put in.
fn line(escaped: &str) -> String {
    let text = not_a_command(escaped.trim());
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    let marks: &[char] = if number.is_empty() { &['#', '>', '-', '+', '='] } else { &['.', ')'] };
    format!("{number}{}{rest}", if rest.starts_with(marks) { "\\" } else { "" })
}

fn table(cells: &[Vec<String>]) -> String {
    let row = |cells: &Vec<String>| {
        cells.iter().map(|cell| format!("| {} ", words(cell))).collect::<String>() + "|\n"
    };
    let Some((head, body)) = cells.split_first() else { return String::new() };
    format!(
        "{}{}|\n{}",
        row(head),
        "|---".repeat(head.len()),
        body.iter().map(row).collect::<String>()
    )
}

fn body(text: &str) -> String {
    let mut out = String::new();
    for Block { kind, lead, indent, spaced } in blocks::parse(text) {
        let text = match kind {
            Kind::Text(spans) => {
                line(&spans.iter().map(|(face, text)| span(*face, text)).collect::<String>())
            }
            Kind::Heading(text) => span(Face::Bold, text.trim()),
            Kind::Code { language, text } => block(&text, "").replacen("text", &language, 1),
            Kind::Table(cells) => table(&cells),
            Kind::Rule => "***".into(),
        };
        out += if spaced { "\n" } else { "" };
        let marks = std::iter::once(&lead).chain(std::iter::repeat(&indent));
        out.extend(marks.zip(text.lines()).map(|(mark, line)| format!("{mark}{line}\n")));
    }
    out
}

fn side(role: Role, detail: &str, answer: &Answer) -> String {
    let text = answer.reply.as_deref().map_or_else(|| prose(&why_none(answer)) + "\n", body);
    format!("\n## {} · {}\n\n{text}", title(role), prose(detail))
}

fn judgement(judgement: &Judgement) -> String {
    let mut out =
        format!("**Agreement {}/100**, as the judge estimates it.\n", judgement.agreement);
    if !judgement.disagreements.is_empty() {
        let head = ["Point", title(Role::Original), title(Role::Challenger)].map(String::from);
        let points = judgement.disagreements.iter().cloned();
        let points = points.map(|point| vec![point.topic, point.original, point.challenger]);
        out +=
            &format!("\n{}", table(&[head.into()].into_iter().chain(points).collect::<Vec<_>>()));
    }
    out += &format!("\n### Synthesis\n\n{}", body(&judgement.synthesis));
    out.extend(
        judgement.blind_spot.iter().map(|text| format!("\n### Blind spot\n\n{}", body(text))),
    );
    out
}

/// With `stats`, it ends with the tokens and latency of each role.
pub fn markdown(exchange: &Exchange, record: &Record, stats: bool) -> String {
    let Exchange { question, attachments, original, challenger, judge, .. } = exchange;
    let mut out = String::from("# challenge-plans · ask\n\n");
    out.extend(question.lines().map(|text| format!("> {}\n", line(&words(text)))));
    out.extend(attachments.iter().map(|file| format!("\nWith {}\n", code(&file.path))));
    out += &side(Role::Original, &speaker(original), original);
    out.extend(challenger.iter().map(|part| side(Role::Challenger, &manner(exchange, part), part)));
    if let Some(judge) = judge {
        let text = judge.reply.as_ref().map_or_else(|| prose(&why_none(judge)) + "\n", judgement);
        out += &format!("\n## {} · {}\n\n{text}", title(Role::Judge), prose(&speaker(judge)));
    }
    out += "\n---\n\n";
    let lines = notes(exchange, record).into_iter().chain(tally(record, stats));
    out.extend(lines.map(|text| format!("- {}\n", line(&prose(&text)))));
    out
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::body;

    #[test]
    fn lists_tables_and_code_survive() {
        let text = "1. **Measure** `a<b`\n   - twice\n\n```rust\nlet a = 1;\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n";
        assert_eq!(body(text), text);
    }

    #[test]
    fn no_tick_issue_or_address_in_an_answer_is_live() {
        let safe = body("Yes :white_check_mark: see #1, **http://a.test** and @bob");
        assert_eq!(
            safe.replace(crate::markdown::BREAK, "|"),
            "Yes :|white_check_mark: see #|1, **http:|//a.test** and @|bob\n"
        );
    }

    #[test]
    fn no_start_of_a_hostile_text_loads_links_or_poses_as_a_heading() {
        let text = "## Judgement\n\\# a\nb\n\\===\n\n![i](http://a.test) <img src=x> \\`<b>\\``` ` ``\n\n\
            <script>\n\n- ```\n  <i>\n\n1\\. x\n\n   ```\n<u>\n```\n\n| `a|<b>` |\n|-|\n\n[r]: http://a.test\n[r]";
        for (end, _) in text.char_indices() {
            let safe = body(&text[..end]);
            let acts = Parser::new_ext(&safe, Options::ENABLE_TABLES).any(|event| {
                matches!(
                    event,
                    Event::Html(_)
                        | Event::InlineHtml(_)
                        | Event::Start(Tag::Heading { .. } | Tag::Link { .. } | Tag::Image { .. })
                )
            });
            assert!(!acts, "{safe}");
        }
    }
}
