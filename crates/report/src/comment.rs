//! A Markdown report, made fit to be posted: it mentions nobody, and has a limited size.

use record::words::count;

use crate::markdown::BREAK;

/// GitHub takes 65,536 characters. The rest is left for whoever posts it.
pub const COMMENT_BYTES: usize = 64_000;
pub const JOB_SUMMARY_BYTES: usize = 1 << 20;

const CUT: &str = "\n**This report was cut to fit.** The `json` and `html` sinks have all of it.\n";

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    /// The indented backticks that would close the block that is open after it.
    fence: Option<&'a str>,
}

/// Each starts at a heading.
fn sections(markdown: &str) -> Vec<Vec<Line<'_>>> {
    let mut sections = vec![Vec::new()];
    let mut fence = None;
    for text in markdown.lines() {
        if fence.is_none() && text.starts_with('#') {
            sections.push(Vec::new());
        }
        let info = text.trim_start().trim_start_matches('`');
        let marks = &text[..text.len() - info.len()];
        fence = match fence {
            None if marks.ends_with("```") && !info.contains('`') => Some(marks),
            Some(open) if open == text => None,
            unchanged => unchanged,
        };
        sections.last_mut().into_iter().for_each(|lines| lines.push(Line { text, fence }));
    }
    sections
}

/// Its heading and as much more as fits in `room`. Every line is safe by itself, so whole lines go.
fn shortened(section: &[Line], room: usize) -> String {
    let (mut out, mut fence, mut kept) = (String::new(), None, 0);
    for line in section {
        // One huge quote must not cost all the findings after it.
        if line.text.starts_with("  ") && line.fence == fence && line.text.len() > room / 4 {
            continue;
        }
        if kept > 0 && out.len() + line.text.len() > room {
            break;
        }
        out.extend([line.text, "\n"]);
        (fence, kept) = (line.fence, kept + 1);
    }
    out.extend(fence.into_iter().flat_map(|fence| [fence, "\n"]));
    if kept < section.len() {
        out += &format!("\n*{} left out here.*\n\n", count(section.len() - kept, "line"));
    }
    out
}

/// The longest sections give way, so that the verdict, failed checks and missing reviewers stay.
fn fit(markdown: String, limit: usize) -> String {
    if markdown.len() <= limit {
        return markdown;
    }
    let sections = sections(&markdown);
    let limit = limit.saturating_sub(CUT.len());
    let mut room = limit;
    loop {
        let (mut out, mut all_fit) = (String::new(), true);
        for section in sections.iter().map(|section| shortened(section, room)) {
            all_fit = out.len() + section.len() <= limit;
            if !all_fit {
                break;
            }
            out += &section;
        }
        // Below this a section says nothing, so the last ones go instead.
        if all_fit || room < 2000 {
            return out + CUT;
        }
        room -= room / 8;
    }
}

pub fn write(markdown: &str, limit: usize) -> String {
    // A finding's `@L10` would notify the user of that name.
    let lines = markdown.split_inclusive('\n').map(|line| match line.starts_with("- [") {
        true => line.replace("  @", &format!("  @{BREAK}")),
        false => line.into(),
    });
    fit(lines.collect(), limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_closes_its_block_and_keeps_the_short_sections() {
        let output = "  # not a heading\n".repeat(1000);
        let report =
            format!("# Top\n- a\n  ````text\n  ```\n{output}  ````\n## Panel\n- Missing\n");
        let cut = write(&report, 5000);
        assert!((4000..=5000).contains(&cut.len()), "{}", cut.len());
        assert!(cut.contains("heading\n  ````\n\n*"), "{cut}");
        assert!(cut.ends_with(&format!("## Panel\n- Missing\n{CUT}")), "{cut}");
    }

    #[test]
    fn any_number_of_sections_fits() {
        let cut = write(&"# A report\n\nIts reason.\n".repeat(10_000), 3000);
        assert!(cut.len() <= 3000 && cut.starts_with("# A report\n\nIts reason."), "{cut}");
    }
}
