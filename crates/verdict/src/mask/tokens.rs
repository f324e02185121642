//! Tokens that their vendors mark with a prefix.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{looks_random, run, searcher};

/// What follows a prefix.
#[derive(Clone, Copy)]
enum Body {
    /// Letters and digits.
    Plain,
    /// Capitals and digits.
    Capitals,
    /// Letters, digits, `-` and `_`.
    Dashed,
    /// As `Dashed`, after a prefix that ordinary names have too, so it must look random.
    Random,
    /// As `Dashed`, with at least this many dots.
    Dotted(usize),
    /// Base64 or a path, which must look random.
    Encoded,
}

/// Prefixes, what follows them, and the least length of that.
#[rustfmt::skip]
const FORMATS: &[(&[&str], Body, usize)] = &[
    // Model vendors.
    (&["sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-v1-"], Body::Dashed, 12),
    (&["sk-", "xai-", "pplx-", "nvapi-", "tvly-", "lsv2_"], Body::Random, 20),
    (&["gsk_", "hf_", "r8_"], Body::Plain, 30),
    // Code hosts and registries.
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Body::Plain, 20),
    (&["github_pat_", "glpat-", "glptt-", "glrt-", "gldt-", "dckr_pat_", "pypi-AgE"], Body::Dashed, 20),
    (&["npm_", "rubygems_"], Body::Plain, 32),
    // Clouds.
    (&["AKIA", "ASIA"], Body::Capitals, 16),
    (&["AIza"], Body::Dashed, 30),
    (&["GOCSPX-", "ya29.", "hvs.", "dop_v1_", "doo_v1_", "sbp_", "sb_secret_", "tskey-"], Body::Random, 20),
    // Payments, chat and mail.
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "shpat_", "shpss_"], Body::Plain, 16),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xapp-1-"], Body::Dashed, 16),
    (&["hooks.slack.com/services/", "discord.com/api/webhooks/"], Body::Encoded, 20),
    (&["SG."], Body::Dotted(1), 50),
    // Other services.
    (&["lin_api_", "ntn_", "figd_", "glsa_", "sntrys_", "PMAK-", "ATATT3", "AGE-SECRET-KEY-"], Body::Random, 20),
    // JSON Web Tokens.
    (&["eyJ"], Body::Dotted(2), 30),
    // The value of an `Authorization` header.
    (&["Bearer ", "Basic "], Body::Encoded, 16),
];

/// A prefix of this many bytes marks a token even in the middle of a word.
const UNMISTAKABLE: usize = 7;

fn prefixes() -> impl Iterator<Item = (&'static str, Body, usize)> {
    FORMATS.iter().flat_map(|&(all, body, least)| all.iter().map(move |&one| (one, body, least)))
}

static PREFIXES: LazyLock<AhoCorasick> =
    LazyLock::new(|| searcher(prefixes().map(|(prefix, ..)| prefix)));

impl Body {
    /// The start of `rest` that could be such a body.
    fn extent(self, rest: &str) -> &str {
        let length = run(rest, |byte| match self {
            Self::Capitals => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            _ if byte.is_ascii_alphanumeric() => true,
            Self::Plain => false,
            Self::Dashed | Self::Random => b"-_".contains(&byte),
            Self::Dotted(_) => b"-_.".contains(&byte),
            Self::Encoded => b"-_.+/=".contains(&byte),
        });
        rest[..length].trim_end_matches('.')
    }

    fn fits(self, body: &str) -> bool {
        match self {
            Self::Plain | Self::Capitals | Self::Dashed => true,
            Self::Random | Self::Encoded => looks_random(body),
            Self::Dotted(dots) => body.matches('.').count() >= dots && looks_random(body),
        }
    }
}

/// Whether a word starts after this text. An escape such as `\n`, `%3D` or a colour ends one.
fn ends_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'0'..=b'9' | b'[', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Each format looks at each byte once, however often its prefix repeats.
    let mut seen_to = vec![0; PREFIXES.patterns_len()];
    PREFIXES.find_iter(text).filter_map(move |found| {
        let index = found.pattern().as_usize();
        let (prefix, form, least) = prefixes().nth(index)?;
        let starts_word = prefix.len() >= UNMISTAKABLE || ends_word(&text[..found.start()]);
        if !starts_word || found.start() < seen_to[index] {
            return None;
        }
        let body = form.extent(&text[found.end()..]);
        seen_to[index] = found.end() + body.len();
        // A header's word and a service's address are no part of the secret.
        let start = if prefix.ends_with([' ', '/']) { found.end() } else { found.start() };
        (body.len() >= least && form.fits(body)).then_some(start..seen_to[index])
    })
}
