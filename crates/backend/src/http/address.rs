//! Where a server is.

use std::net::IpAddr;

use reqwest::Url;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::CONNECT_TIMEOUT;
use crate::{ConfigError, Probe, Readiness};

pub struct Address {
    /// Where requests are posted.
    pub url: Url,
    /// Whether it is the API's own maker, rather than a server that imitates it.
    pub is_vendor: bool,
    pub is_loopback: bool,
}

impl Address {
    /// Takes a base with or without `/v1`, or the whole route, as providers' pages give them.
    pub fn new(base: Option<&str>, vendor: &str, route: &str) -> Result<Self, ConfigError> {
        let invalid = |problem| ConfigError::Invalid { key: "base_url", problem };
        let mut url = Url::parse(base.unwrap_or(vendor))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(invalid("must be a URL, such as http://127.0.0.1:11434/v1"))?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(invalid("cannot hold a login or a query; name a key with `api_key_env`"));
        }
        let path = url.path().trim_end_matches('/');
        let last_part = route.trim_start_matches("/v1");
        url.set_path(&match path {
            _ if path.ends_with(last_part) => path.to_owned(),
            _ if path.ends_with("/v1") => format!("{path}{last_part}"),
            "" => format!("/v1{last_part}"),
            _ => format!("{path}{route}"),
        });
        let host = host(&url);
        Ok(Self {
            is_vendor: Url::parse(vendor).is_ok_and(|vendor| vendor.host() == url.host()),
            is_loopback: host.parse().map_or(host == "localhost", |ip: IpAddr| {
                ip.to_canonical().is_loopback() || ip.is_unspecified()
            }),
            url,
        })
    }

    /// What lies above `/v1`, on a server that imitates the API.
    pub fn front_page(&self) -> Option<Url> {
        let (above, _) = self.url.path().rsplit_once("/v1/").filter(|_| !self.is_vendor)?;
        let mut url = self.url.clone();
        url.set_path(&format!("{above}/"));
        Some(url)
    }

    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub async fn require_listener(&self) -> Result<(), Probe> {
        let port = self.url.port_or_known_default().unwrap_or_default();
        match timeout(CONNECT_TIMEOUT, TcpStream::connect((host(&self.url), port))).await {
            Ok(Ok(_)) => Ok(()),
            _ => Err(Probe::unready(
                Readiness::Broken,
                format!("nothing answers at {}", self.origin()),
                "start the model server, or correct `base_url`",
            )),
        }
    }
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(base: &str, route: &str) -> Address {
        Address::new(Some(base), "https://vendor.test/v1", route).unwrap()
    }

    #[test]
    fn a_base_url_is_taken_as_providers_write_it() {
        for (base, route, path) in [
            ("http://a.test", "/chat/completions", "/v1/chat/completions"),
            ("http://a.test/api/v1/", "/chat/completions", "/api/v1/chat/completions"),
            (
                "http://a.test/v1beta/openai/",
                "/chat/completions",
                "/v1beta/openai/chat/completions",
            ),
            ("http://a.test/v1/chat/completions", "/chat/completions", "/v1/chat/completions"),
            ("http://a.test", "/v1/messages", "/v1/messages"),
            ("http://a.test/v1", "/v1/messages", "/v1/messages"),
            ("http://a.test/anthropic", "/v1/messages", "/anthropic/v1/messages"),
        ] {
            assert_eq!(address(base, route).url.path(), path);
        }
    }

    #[test]
    fn a_host_is_local_or_the_vendors_only_when_it_is_exactly_so() {
        let of = |host| address(&format!("https://{host}"), "/chat/completions");
        assert!(["localhost", "127.0.0.2", "[::1]:80"].iter().all(|host| of(host).is_loopback));
        assert!(!of(&"localhost.a.test").is_loopback);
        assert!(of(&"vendor.test").is_vendor && !of(&"vendor.test.a.test").is_vendor);
    }
}
