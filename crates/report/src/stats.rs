//! What the runs of a period cost and found, summed from their summaries.

mod chart;
mod html;
mod saved;
mod series;
mod terminal;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use record::summary::{Cost, FindingSummary, RunSummary};
use serde::Serialize;

pub use saved::summaries_of_report;
use series::AllSeries;
pub use series::Linking;

/// The name of the group of runs that were made outside a repository, or did not record one.
const NO_REPOSITORY: &str = "(none)";

/// A finding counts once under each thing that happened to it, however often it was reviewed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Findings {
    pub raised: u64,
    /// By another family.
    pub confirmed: u64,
    pub refuted: u64,
    pub fixed: u64,
    pub dismissed: u64,
}

impl Findings {
    const NAMES: [&str; 5] = ["Raised", "Confirmed", "Refuted", "Fixed", "Dismissed"];

    fn counts(self) -> [u64; 5] {
        [self.raised, self.confirmed, self.refuted, self.fixed, self.dismissed]
    }

    fn combine(self, other: Self, with: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            raised: with(self.raised, other.raised),
            confirmed: with(self.confirmed, other.confirmed),
            refuted: with(self.refuted, other.refuted),
            fixed: with(self.fixed, other.fixed),
            dismissed: with(self.dismissed, other.dismissed),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// Without replays. For a persona or a family, the runs in which it was paid.
    pub reviews: u64,
    /// Only those that were paid for.
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub findings: Findings,
}

impl Totals {
    fn of_cost(&Cost { calls, input_tokens, output_tokens, .. }: &Cost) -> Self {
        Self { calls, input_tokens, output_tokens, ..Self::default() }
    }

    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    fn add(&mut self, other: Self) {
        *self = Self {
            reviews: self.reviews + other.reviews,
            calls: self.calls.saturating_add(other.calls),
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            findings: self.findings.combine(other.findings, |a, b| a + b),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Period {
    pub start: Date,
    #[serde(flatten)]
    pub totals: Totals,
}

verdict::words! {
    /// How long each period of the chart is.
    Interval {
        Day = "day",
        Week = "week",
        Month = "month",
        Year = "year",
    }
}

impl Interval {
    /// The shortest that gives at most about fifty periods.
    fn for_days(days: usize) -> Self {
        match days {
            ..50 => Self::Day,
            50..350 => Self::Week,
            350..1500 => Self::Month,
            _ => Self::Year,
        }
    }

    fn starts_on(self, date: Date) -> bool {
        match self {
            Self::Day => true,
            Self::Week => date.weekday() == Weekday::Monday,
            Self::Month => date.day() == 1,
            Self::Year => date.day() == 1 && date.month() == 1,
        }
    }
}

/// The result of `history stats`. Its names are untrusted.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stats {
    /// The version of this JSON. Keys may be added within one.
    format: u32,
    pub since: Option<Timestamp>,
    /// The only one that counts, if there is one.
    pub repository: Option<String>,
    /// Of every command, replays included.
    pub runs: u64,
    pub replays: u64,
    #[serde(flatten)]
    pub totals: Totals,
    pub approvals: u64,
    /// How many versions were reviewed for one approval, on average.
    pub rounds_to_approval: Option<f64>,
    /// The tokens of `run` and `revise`, divided by the findings that were fixed. None if
    /// nothing was fixed, or no backend counts tokens.
    pub tokens_per_fixed_finding: Option<u64>,
    pub by_persona: Vec<Group>,
    pub by_family: Vec<Group>,
    pub by_repository: Vec<Group>,
    pub interval: Interval,
    /// Oldest first, in local time, with the periods in which nothing ran.
    pub over_time: Vec<Period>,
    /// What could not be counted, a sentence each.
    pub skipped: Vec<String>,
}

/// Totals by persona, or by family.
#[derive(Default)]
struct Breakdown<'a>(BTreeMap<&'a str, Totals>);

impl<'a> Breakdown<'a> {
    /// To each name once, however often it is given.
    fn add(&mut self, names: impl Iterator<Item = &'a str>, totals: Totals) {
        for name in names.collect::<BTreeSet<_>>() {
            self.0.entry(name).or_default().add(totals);
        }
    }

    fn add_run(&mut self, run: &'a RunSummary, name: impl Fn(&'a Cost) -> Option<&'a str>) {
        for cost in &run.costs {
            self.add(name(cost).into_iter(), Totals::of_cost(cost));
        }
        let reviews = u64::from(!run.reviews.is_empty());
        self.add(run.costs.iter().filter_map(name), Totals { reviews, ..Totals::default() });
    }

    /// Those with the most confirmed findings first.
    fn groups(self) -> Vec<Group> {
        let groups = self.0.into_iter().map(|(name, totals)| Group { name: name.into(), totals });
        let mut groups: Vec<_> = groups.collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.totals.findings.confirmed));
        groups
    }
}

#[derive(Default)]
struct Sums<'a> {
    runs: u64,
    replays: u64,
    reviewing_tokens: u64,
    approvals: u64,
    rounds: u64,
    totals: Totals,
    personas: Breakdown<'a>,
    families: Breakdown<'a>,
    repositories: Breakdown<'a>,
    days: BTreeMap<Date, Totals>,
}

impl<'a> Sums<'a> {
    fn add(&mut self, run: &'a RunSummary, news: series::News<'a>, day: Date) {
        let is_replay = run.replay_of.is_some();
        let reviews = if is_replay { 0 } else { run.reviews.len() as u64 };
        let mut totals = Totals { reviews, ..Totals::default() };
        run.costs.iter().for_each(|cost| totals.add(Totals::of_cost(cost)));
        self.personas.add_run(run, |cost| cost.persona.as_deref());
        self.families.add_run(run, |cost| cost.family.as_deref());
        for (FindingSummary { authors, .. }, findings) in news.findings {
            let happened = Totals { findings, ..Totals::default() };
            totals.add(happened);
            self.families.add(authors.iter().map(|(family, _)| &**family), happened);
            self.personas.add(authors.iter().map(|(_, persona)| &**persona), happened);
        }
        self.runs += 1;
        self.replays += u64::from(is_replay);
        self.approvals += news.approvals;
        self.rounds += news.rounds;
        if run.is_reviewing {
            self.reviewing_tokens = self.reviewing_tokens.saturating_add(totals.tokens());
        }
        let repository = run.checkout.as_ref().map_or(NO_REPOSITORY, |checkout| checkout.name());
        self.repositories.add(std::iter::once(repository), totals);
        self.days.entry(day).or_default().add(totals);
        self.totals.add(totals);
    }
}

fn over_time(days: &BTreeMap<Date, Totals>) -> (Interval, Vec<Period>) {
    let (first, last) = (days.keys().next().copied(), days.keys().next_back().copied());
    let dates = || {
        std::iter::successors(first, |date| date.tomorrow().ok())
            .take_while(|&date| Some(date) <= last)
    };
    let interval = Interval::for_days(dates().count());
    let mut periods: Vec<Period> = Vec::new();
    for date in dates() {
        let totals = days.get(&date).copied().unwrap_or_default();
        match periods.last_mut() {
            Some(period) if !interval.starts_on(date) => period.totals.add(totals),
            _ => periods.push(Period { start: date, totals }),
        }
    }
    (interval, periods)
}

impl Stats {
    /// Sums those of `runs`, which are oldest first, that were made `since` a time. The earlier
    /// ones still say which findings are old, and how many rounds an approval took.
    pub fn of(runs: &[RunSummary], since: Option<Timestamp>, linking: Linking) -> Self {
        let (mut series, mut sums) = (AllSeries::new(linking), Sums::default());
        let zone = TimeZone::system();
        for run in runs {
            let news = series.follow(run);
            if since.is_none_or(|since| run.created_at >= since) {
                sums.add(run, news, run.created_at.to_zoned_datetime(zone.clone()).date());
            }
        }
        let (interval, over_time) = over_time(&sums.days);
        let per_fixed = sums.reviewing_tokens.checked_div(sums.totals.findings.fixed);
        let hundredths = (sums.rounds * 100 + sums.approvals / 2).checked_div(sums.approvals);
        Self {
            format: 1,
            since,
            repository: None,
            runs: sums.runs,
            replays: sums.replays,
            totals: sums.totals,
            approvals: sums.approvals,
            rounds_to_approval: hundredths.map(|hundredths| hundredths as f64 / 100.0),
            tokens_per_fixed_finding: per_fixed.filter(|_| sums.reviewing_tokens > 0),
            by_persona: sums.personas.groups(),
            by_family: sums.families.groups(),
            by_repository: sums.repositories.groups(),
            interval,
            over_time,
            skipped: Vec::new(),
        }
    }

    /// Such as `shop, since 2026-12-01`.
    fn scope(&self) -> String {
        let repository = self.repository.as_deref().unwrap_or("all repositories");
        match self.since {
            Some(since) => {
                format!(
                    "{repository}, since {}",
                    since.to_zoned_datetime(TimeZone::system()).date()
                )
            }
            None => format!("{repository}, all time"),
        }
    }

    /// Each figure with its name and a remark.
    fn figures(&self) -> [(&'static str, String, String); 5] {
        use record::words::count;
        let Totals { reviews, calls, input_tokens, output_tokens, findings } = self.totals;
        let or_none = |figure: Option<String>| figure.unwrap_or_else(|| UNKNOWN.into());
        [
            (
                "Reviews",
                reviews.to_string(),
                format!("in {}, {} replayed", count(self.runs as usize, "run"), self.replays),
            ),
            ("Calls", calls.to_string(), String::new()),
            (
                "Tokens",
                short(self.totals.tokens()),
                format!("{} in, {} out", short(input_tokens), short(output_tokens)),
            ),
            (
                "Rounds to approval",
                or_none(self.rounds_to_approval.map(|rounds| format!("{rounds:.1}"))),
                count(self.approvals as usize, "approval"),
            ),
            (
                "Tokens per fixed finding",
                or_none(self.tokens_per_fixed_finding.map(short)),
                format!("{} fixed", findings.fixed),
            ),
        ]
    }

    /// Each table's heading and rows.
    fn tables(&self) -> [(&'static str, &[Group]); 3] {
        [
            ("Persona", &self.by_persona),
            ("Family", &self.by_family),
            ("Repository", &self.by_repository),
        ]
    }
}

const UNKNOWN: &str = "-";
const NOTHING: &str = "No run to count.";

/// The headings of [`cells`].
fn columns() -> impl Iterator<Item = &'static str> {
    Findings::NAMES.into_iter().chain(["Reviews", "Calls", "Tokens"])
}

/// A cost of nothing is a dash, since it mostly means that the backend or the report did not say.
fn cells(totals: &Totals) -> impl Iterator<Item = String> {
    let costs = [totals.reviews, totals.calls, totals.tokens()];
    let costs = costs.map(|cost| if cost == 0 { UNKNOWN.into() } else { short(cost) });
    totals.findings.counts().into_iter().map(|count| count.to_string()).chain(costs)
}

/// `950`, `14k` or `2.3M`.
fn short(count: u64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..999_500 => format!("{}k", (count + 500) / 1000),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}
