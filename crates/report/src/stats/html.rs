//! Statistics as one self-contained page.

use maud::{Markup, html};

use super::chart::{Measure, chart};
use super::{NOTHING, Stats, Totals, cells, columns};
use crate::html::layout::{self, Tone, banner, grid, labelled, list, section};
use crate::html::markup::{concat, dim, text, unless_empty};

const FINDINGS: [Measure; 3] = [
    Measure { name: "raised", tone: Tone::Plain, of: |totals| totals.findings.raised },
    Measure { name: "confirmed", tone: Tone::Bad, of: |totals| totals.findings.confirmed },
    Measure { name: "fixed", tone: Tone::Good, of: |totals| totals.findings.fixed },
];
const TOKENS: [Measure; 1] = [Measure { name: "tokens", tone: Tone::Warn, of: Totals::tokens }];

fn table<'a>(heading: &str, rows: impl Iterator<Item = (String, &'a Totals)>) -> Markup {
    let head = html! {
        th scope="col" { (heading) }
        @for column in columns() { th.count scope="col" { (column) } }
    };
    let rows = rows.map(|(name, totals)| {
        html! {
            tr { th.figure scope="row" { (text(&name)) } @for cell in cells(totals) { td.count { (cell) } } }
            "\n"
        }
    });
    unless_empty(concat(rows), |rows| layout::table(heading, head, rows))
}

impl Stats {
    fn charts(&self) -> Markup {
        let interval = self.interval;
        let rows = self.over_time.iter().map(|period| (period.start.to_string(), &period.totals));
        html! {
            (grid(html! {
                (chart(&format!("Findings by {interval}"), &self.over_time, &FINDINGS))
                (chart(&format!("Tokens by {interval}"), &self.over_time, &TOKENS))
            }))
            details.figures { summary { "The figures by " (interval) } (table("From", rows)) }
        }
    }

    pub fn html(&self) -> String {
        let all = std::iter::once(("Total".into(), &self.totals));
        let skipped = self.skipped.iter().map(|why| labelled(Tone::Warn, "skipped", text(why)));
        let body = html! {
            (banner(Tone::Plain, "stats", &self.scope(), html! { @if self.runs == 0 { p { (NOTHING) } } }))
            (list(skipped))
            @if self.runs > 0 {
                div.tiles {
                    @for (name, figure, remark) in self.figures() {
                        div.card { p { (name) } p.large { (figure) } p { (dim(&remark)) } }
                    }
                }
                (section("Findings", table("All runs", all)))
                (section("Over time", self.charts()))
                @for (heading, groups) in self.tables() {
                    @let rows = groups.iter().map(|group| (group.name.clone(), &group.totals));
                    (section(&format!("By {}", heading.to_lowercase()), table(heading, rows)))
                }
                footer { "A finding that several reviewers raised counts for each of them." }
            }
        };
        layout::page(&format!("Stats: {}", self.scope()), body)
    }
}
