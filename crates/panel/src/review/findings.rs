//! Shows objections about one problem together, under a key that lasts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use record::{Change, Finding, Objection, Status};
use verdict::merge;

use super::material::ReviewMaterial;
use super::tracked::TrackedObjection;
use crate::digest;

/// Without the letters that are mistaken for digits.
const KEY_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const KEY_LENGTH: usize = 6;

/// Those that share an earlier finding are together already. So are those that share a ruling,
/// unless it covers two that one reviewer listed apart. Code merges the rest.
pub(super) fn group(items: &[&TrackedObjection]) -> Vec<Vec<usize>> {
    let sharing = |bond: fn(&TrackedObjection) -> Option<&String>| {
        let mut lists = BTreeMap::<&str, Vec<usize>>::new();
        for (n, item) in items.iter().enumerate() {
            if let Some(bond) = bond(item) {
                lists.entry(bond).or_default().push(n);
            }
        }
        lists.into_values()
    };
    let claims: Vec<_> = items.iter().map(|item| item.claim()).collect();
    let is_one_problem = |list: &Vec<usize>| {
        let is_apart = |at: usize| {
            list[..at].iter().any(|&other| claims[list[at]].is_listed_apart_from(&claims[other]))
        };
        !(0..list.len()).any(is_apart)
    };
    let ruled_together = sharing(TrackedObjection::joint).filter(is_one_problem);
    let together: Vec<_> = ruled_together.chain(sharing(|item| item.key.as_ref())).collect();
    merge::group(&claims, &together)
}

/// From its words and its quote, never from a line number.
fn new_key(objection: &Objection, taken: &HashSet<String>) -> String {
    let quote = objection.anchor().map(record::Passage::text).unwrap_or_default();
    let key = |attempt: u32| -> String {
        let hash = digest([&quote, &objection.title, &attempt.to_string()]);
        let byte = |n: usize| usize::from_str_radix(&hash[n * 2..n * 2 + 2], 16).unwrap_or(0);
        (0..KEY_LENGTH).map(|n| KEY_ALPHABET[byte(n) % 32] as char).collect()
    };
    (0..).map(key).find(|key| !taken.contains(key)).unwrap_or_default()
}

impl ReviewMaterial<'_> {
    /// Weightiest first.
    pub fn findings(&self, items: &[TrackedObjection]) -> Vec<Finding> {
        let is_fixed = |item: &&TrackedObjection| item.objection.status() == Status::Fixed;
        let (fixed, standing): (Vec<&TrackedObjection>, Vec<&TrackedObjection>) =
            items.iter().partition(is_fixed);
        let mut keyed = BTreeMap::<String, Vec<&TrackedObjection>>::new();
        let mut unkeyed = Vec::new();
        for group in group(&standing) {
            let members: Vec<_> = group.into_iter().map(|n| standing[n]).collect();
            // Two earlier findings never become one, or one of their keys would be lost.
            match members.iter().find_map(|item| item.key.as_ref()) {
                Some(first) => members.iter().for_each(|item| {
                    keyed.entry(item.key.as_ref().unwrap_or(first).clone()).or_default().push(item)
                }),
                None => unkeyed.push(members),
            }
        }
        for item in fixed {
            keyed.entry(item.key.clone().unwrap_or_default()).or_default().push(item);
        }

        let earlier = self.inheritance.all();
        let earlier: Vec<_> = earlier.map(|known| (&known.key, known.objection.claim())).collect();
        let mut taken: HashSet<_> = earlier.iter().map(|(key, _)| (*key).clone()).collect();
        for members in unkeyed {
            let claims: Vec<_> = members.iter().map(|item| item.objection.claim()).collect();
            let mut free = earlier.iter().filter(|(key, _)| !keyed.contains_key(*key));
            let known = free
                .find(|(_, known)| claims.iter().any(|claim| merge::same_problem(known, claim)));
            let key = known
                .map_or_else(|| new_key(&members[0].objection, &taken), |(key, _)| (*key).clone());
            taken.insert(key.clone());
            keyed.insert(key, members);
        }

        let mut findings: Vec<_> =
            keyed.into_iter().filter_map(|(key, members)| self.finding(key, members)).collect();
        findings.sort_by_cached_key(|finding| {
            let place = finding
                .lead
                .anchor()
                .map(|anchor| (anchor.path.clone(), anchor.range().map(|r| *r.start())));
            let advice = finding
                .lead
                .ruling
                .as_ref()
                .map_or(verdict::Answer::Unsure, |ruling| ruling.answer);
            // What a reviewer called serious often is, even where its verifier said medium.
            let raised = finding.objections().filter(|o| o.status() == finding.status());
            let raised = raised.map(|objection| objection.raised_severity).max();
            (Reverse((finding.lead.weight(), advice, raised)), place.is_none(), place)
        });
        findings
    }

    fn finding(&self, key: String, mut members: Vec<&TrackedObjection>) -> Option<Finding> {
        let persists = members
            .iter()
            .any(|item| item.objection.from_baseline && !item.objection.status().is_closed());
        members.sort_by_key(|item| {
            (Reverse((item.objection.weight(), item.objection.anchor().is_some())), item.order)
        });
        // A reviewer who repeats itself word for word adds nothing to what is kept of it.
        let mut objections: Vec<Objection> = Vec::new();
        for (n, item) in members.iter().enumerate() {
            let same = |other: &&TrackedObjection| {
                other.objection.repeats(&item.objection)
                    && other.objection.weight() == item.objection.weight()
            };
            if !members[..n].iter().any(same) {
                objections.push(item.objection.clone());
            }
        }
        let mut objections = objections.into_iter();
        let lead = objections.next()?;
        let change = match lead.status() {
            Status::Refuted => None,
            Status::Fixed => Some(Change::Fixed),
            _ if persists => Some(Change::Persisting),
            _ => self.job.baseline.as_ref().map(|_| Change::New),
        };
        Some(Finding { key, change, lead, others: objections.collect(), proof: None })
    }
}
