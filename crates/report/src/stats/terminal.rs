//! Statistics on a terminal.

use super::{Findings, Group, NOTHING, Stats, UNKNOWN, cells, columns};
use crate::page::{BOLD, DIM, PLAIN, Page, WARN};
use crate::text::{head, plain, width};

const LONGEST_NAME: usize = 24;

/// Where the page is too narrow for columns, each group is a sentence.
fn table(page: &mut Page, heading: &str, groups: &[Group]) {
    let names: Vec<_> =
        groups.iter().map(|group| head(&plain(&group.name), LONGEST_NAME)).collect();
    let first = names.iter().map(|name| width(name)).max().unwrap_or(0).max("Repository".len());
    let row = |name: &str, cells: &mut dyn Iterator<Item = String>| {
        let cells =
            cells.zip(columns()).map(|(cell, column)| format!("  {cell:>0$}", column.len()));
        format!("{name}{}{}", " ".repeat(first - width(name)), cells.collect::<String>())
    };
    let headings = row(heading, &mut columns().map(String::from));
    let fits = headings.len() <= page.width();
    page.blank();
    page.row(&[(BOLD, if fits { &headings } else { heading })]);
    for (name, group) in names.iter().zip(groups) {
        if fits {
            page.row(&[(PLAIN, &row(name, &mut cells(&group.totals)))]);
        } else {
            let facts = sentence(cells(&group.totals), columns());
            page.paragraph(2, &[(BOLD, name), (PLAIN, &format!(": {facts}"))]);
        }
    }
}

/// Such as `3 raised, 2 confirmed`.
fn sentence(
    figures: impl IntoIterator<Item = impl std::fmt::Display>,
    names: impl IntoIterator<Item = &'static str>,
) -> String {
    let pairs = figures.into_iter().zip(names).filter(|(figure, _)| figure.to_string() != UNKNOWN);
    let pairs = pairs.map(|(figure, name)| format!("{figure} {}", name.to_lowercase()));
    pairs.collect::<Vec<_>>().join(", ")
}

impl Stats {
    pub fn terminal(&self, mut page: Page) -> String {
        page.paragraph(0, &[(BOLD, "STATS  "), (PLAIN, &self.scope())]);
        page.blank();
        if self.runs == 0 {
            page.paragraph(0, &[(PLAIN, NOTHING)]);
        } else {
            for (name, figure, remark) in self.figures() {
                let remark = if remark.is_empty() { remark } else { format!(" ({remark})") };
                page.hanging(&[(PLAIN, &format!("{name:26}"))], &[(BOLD, &figure), (DIM, &remark)]);
            }
            let findings = sentence(self.totals.findings.counts(), Findings::NAMES);
            page.hanging(&[(PLAIN, &format!("{:26}", "Findings"))], &[(PLAIN, &findings)]);
        }
        for (heading, groups) in self.tables().into_iter().filter(|(_, groups)| !groups.is_empty())
        {
            table(&mut page, heading, groups);
        }
        for skipped in &self.skipped {
            page.blank();
            page.hanging(&[(WARN, "Skipped  ")], &[(PLAIN, skipped)]);
        }
        page.finish()
    }
}
