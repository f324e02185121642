//! A bar chart over time, as SVG. Its width is in percent, so that its text is never scaled.

use maud::{Markup, html};

use super::{Period, Totals, short};
use crate::html::layout::Tone;

/// In pixels, as are all heights.
const TOP: f64 = 18.0;
const PLOT: f64 = 140.0;
const AXIS: f64 = 22.0;
/// With fewer periods, the bars do not grow wider.
const FEWEST_SLOTS: usize = 7;
/// The share of a period's width that its bars take.
const FILLED: f64 = 0.8;

/// One bar in each period.
pub struct Measure {
    pub name: &'static str,
    pub tone: Tone,
    pub of: fn(&Totals) -> u64,
}

/// A round, even number that is at least `highest`.
fn scale(highest: u64) -> u64 {
    let step = 2 * 10_u64.pow(highest.max(1).ilog10()).div_ceil(2).max(1);
    highest.max(1).div_ceil(step).saturating_mul(step)
}

fn percent(value: f64) -> String {
    format!("{value:.2}%")
}

pub fn chart(title: &str, periods: &[Period], measures: &[Measure]) -> Markup {
    let values = periods.iter().flat_map(|period| measures.iter().map(|m| (m.of)(&period.totals)));
    let top = scale(values.max().unwrap_or(0));
    let height = |value: u64| PLOT * value as f64 / top as f64;
    let slot = 100.0 / periods.len().max(FEWEST_SLOTS) as f64;
    let bar = slot * FILLED / measures.len() as f64;
    let left = |n: usize| slot * (n as f64 + (1.0 - FILLED) / 2.0);
    // Three dates fit a phone, and none starts so late that it would be cut.
    let every = periods.len().max(FEWEST_SLOTS).div_ceil(3);
    html! {
        figure.card.chart {
            figcaption {
                h3 { (title) }
                @for measure in measures.iter().filter(|_| measures.len() > 1) {
                    span.badge.(measure.tone.class()) { (measure.name) }
                }
            }
            svg role="img" aria-label={ (title) ". The figures are in the table below." } height=(TOP + PLOT + AXIS) {
                @for value in [0, top / 2, top] {
                    @let y = TOP + PLOT - height(value);
                    line x1="0" x2="100%" y1=(y) y2=(y) {}
                    text x="-8" y=(y + 4.0) text-anchor="end" { (short(value)) }
                }
                @for (n, period) in periods.iter().enumerate() {
                    @for (place, measure) in measures.iter().enumerate() {
                        @let value = (measure.of)(&period.totals);
                        rect.(measure.tone.class())
                            x=(percent(left(n) + bar * place as f64)) width=(percent(bar))
                            y=(format!("{:.1}", TOP + PLOT - height(value)))
                            height=(format!("{:.1}", height(value))) {
                            title { (period.start) ": " (short(value)) " " (measure.name) }
                        }
                    }
                    @if n.is_multiple_of(every) {
                        @let x = percent(left(n));
                        line x1=(x) x2=(x) y1=(TOP + PLOT) y2=(TOP + PLOT + 5.0) {}
                        text x=(x) y=(TOP + PLOT + AXIS - 4.0) { (period.start) }
                    }
                }
            }
        }
    }
}
