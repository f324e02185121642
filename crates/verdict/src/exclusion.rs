//! Changed files that are left out of a review on purpose.

crate::words! {
    /// Why a changed file is not sent to anyone.
    Exclusion {
        LockFile = "lock_file",
        Generated = "generated",
        Binary = "binary",
        Secret = "secret",
    }
}

const LOCK_FILES: &[&str] = &[
    "bun.lock",
    "bun.lockb",
    "cargo.lock",
    "composer.lock",
    "conan.lock",
    "deno.lock",
    "flake.lock",
    "gemfile.lock",
    "go.sum",
    "go.work.sum",
    "gradle.lockfile",
    "mix.lock",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "package.resolved",
    "packages.lock.json",
    "pdm.lock",
    "pipfile.lock",
    "pixi.lock",
    "pnpm-lock.yaml",
    "podfile.lock",
    "poetry.lock",
    "pubspec.lock",
    "renv.lock",
    "uv.lock",
    "yarn.lock",
    ".terraform.lock.hcl",
];
const GENERATED_ENDINGS: &[&str] = &[
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
    ".pb.go",
    ".pb.cc",
    ".pb.h",
    "_pb2.py",
    "_pb2_grpc.py",
    ".g.dart",
    ".freezed.dart",
];
const SECRET_FILES: &[&str] = &[
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".credentials.json",
    "credentials",
    "credentials.json",
    "credentials.toml",
    "id_dsa",
    "id_ecdsa",
    "id_ecdsa_sk",
    "id_ed25519",
    "id_ed25519_sk",
    "id_rsa",
    "kubeconfig",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
    "service-account.json",
];
const SECRET_ENDINGS: &[&str] = &[
    ".env",
    ".jks",
    ".key",
    ".keystore",
    ".p12",
    ".p8",
    ".pem",
    ".pfx",
    ".ppk",
    ".tfstate",
    ".tfstate.backup",
];
const TEMPLATE_ENDINGS: &[&str] = &[".example", ".sample", ".template", ".dist"];

impl Exclusion {
    /// Goes by the file's name, so that no line inside a change can exempt the rest of it.
    pub fn of_path(path: &str) -> Option<Self> {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
        let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let dotenv = name.starts_with(".env.") || name.starts_with(".env-");
        if SECRET_FILES.contains(&&*name)
            || ends(SECRET_ENDINGS)
            || dotenv && !ends(TEMPLATE_ENDINGS)
        {
            Some(Self::Secret)
        } else if LOCK_FILES.contains(&&*name) {
            Some(Self::LockFile)
        } else {
            ends(GENERATED_ENDINGS).then_some(Self::Generated)
        }
    }

    /// Whether a file that begins with this line is a private key, whatever its name.
    pub fn opens_private_key(line: &str) -> bool {
        line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY")
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::LockFile => "lock file",
            Self::Generated => "generated",
            Self::Binary => "binary",
            Self::Secret => "may hold secrets, so never sent",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Exclusion::{self, *};

    #[test]
    fn names_decide_in_any_letter_case() {
        for (path, expected) in [
            ("web/PNPM-lock.yaml", Some(LockFile)),
            ("a/.env", Some(Secret)),
            (".env.production", Some(Secret)),
            ("deploy/TLS.Key", Some(Secret)),
            (".ssh/id_ed25519", Some(Secret)),
            ("app.min.js", Some(Generated)),
            (".env.example", None),
            ("id_rsa.pub", None),
            ("src/env.rs", None),
            ("src/credentials/mod.rs", None),
            ("src/spin.lock", None),
        ] {
            assert_eq!(Exclusion::of_path(path), expected, "{path}");
        }
    }
}
