//! One review of one version of a case.

use futures_util::FutureExt;
use panel::Panel;
use panel::review::{self, Job};
use record::{Call, Review};
use verdict::Profile;

use crate::case::{Case, Version};
use crate::{decoys, wire};

pub struct Trial<'a> {
    pub case: &'a Case,
    pub version: Version,
    pub job: Job,
    /// None until every call has ended.
    pub review: Option<Review>,
    pub calls: Vec<Call>,
}

impl<'a> Trial<'a> {
    /// The flawed version, then its twin.
    pub fn pair(
        case: &'a Case,
        profile: Profile,
        min_families: usize,
    ) -> anyhow::Result<[Self; 2]> {
        let trial = |version| {
            let job = Job { profile, min_families, ..case.job(version)? };
            anyhow::Ok(Self { case, version, job, review: None, calls: Vec::new() })
        };
        Ok([trial(Version::Flawed)?, trial(Version::Fixed)?])
    }

    pub fn name(&self) -> String {
        format!("{} ({})", self.case.name, self.version)
    }

    pub async fn run(&mut self, panel: &mut Panel) {
        let plain = panel.roster.clone();
        let planned = review::plan(panel, &self.job);
        let first = planned.first().and_then(|call| wire::persona(&call.purpose));
        // A twin gets none, so that its verdict is the one that a user would see.
        if let (Version::Flawed, Some(persona)) = (self.version, first) {
            panel.roster = decoys::inject(&plain, persona, &self.case.key.decoys, &self.job);
        }
        self.review = Some(review::run(panel, &self.job).await.conclude(Vec::new()));
        self.calls = panel.take_log().calls;
        panel.roster = plain;
    }

    /// Goes as far as the replies on file allow.
    pub fn run_offline(&mut self, mut panel: Panel) {
        tokio::task::unconstrained(self.run(&mut panel)).now_or_never();
    }
}
