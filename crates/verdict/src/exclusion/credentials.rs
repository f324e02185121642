//! The files in which tools and people keep credentials.

use crate::FileName;

/// Whole names, or the last parts of a path.
#[rustfmt::skip]
const STORES: &[&str] = &[
    ".boto", ".dockercfg", ".git-credentials", ".htpasswd", ".my.cnf", ".netrc", "_netrc", ".npmrc",
    ".pgpass", ".pypirc", ".s3cfg", ".terraformrc", ".vault-token", ".vault_pass",
    ".docker/config.json", ".kube/config", "gh/hosts.yml", ".m2/settings.xml", "kubeconfig",
    "oauth_creds.json", "rclone.conf", "terraform.tfvars", "terraform.tfvars.json",
];
#[rustfmt::skip]
const STORE_ENDINGS: &[&str] = &[
    ".env", ".jks", ".kdbx", ".key", ".keystore", ".keytab", ".kubeconfig", ".p12", ".p8", ".pem",
    ".pfx", ".ppk", ".tfstate",
];
const STORE_FOLDERS: &[&str] = &[".aws", ".git", ".gnupg", ".ssh"];
const SSH_KEYS: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];

/// A data file is a store if its name, without `-`, `_` and digits, ends in one of these.
#[rustfmt::skip]
const STORE_WORDS: &[&str] =
    &["accesskeys", "credential", "credentials", "secret", "secrets", "serviceaccountkey"];
/// The same, for JSON alone: in YAML a service account is a Kubernetes manifest.
const JSON_STEMS: &[&str] = &["auth", "serviceaccount", "token"];
#[rustfmt::skip]
const DATA_ENDINGS: &[&str] =
    &["", "cfg", "csv", "ini", "json", "properties", "tfvars", "toml", "txt", "yaml", "yml"];
/// In these folders, a file with no ending is a script, whatever its name.
const SCRIPT_FOLDERS: &[&str] = &["bin", "libexec", "sbin", "scripts"];
/// In these, YAML is a workflow, a template or a list of tasks.
const YAML_CODE_FOLDERS: &[&str] = &["handlers", "tasks", "templates", "workflows"];
/// In these, a file such as `auth.json` is wording or a schema.
const WORDING_FOLDERS: &[&str] =
    &["i18n", "lang", "locale", "locales", "messages", "schemas", "translations"];

pub(super) fn is_store(file: &FileName) -> bool {
    let name = file.name();
    if file.folders().any(|folder| folder == ".git") {
        return true;
    }
    if file.is_source() || file.is_template() || matches!(file.ending(), "pub" | "md") {
        return false;
    }
    STORES.iter().any(|store| file.ends_in(store))
        || STORE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || [".env.", ".env-", ".env_", ".dev.vars"].iter().any(|start| name.starts_with(start))
        || SSH_KEYS.iter().any(|key| name.starts_with(key))
        || file.folders().any(|folder| STORE_FOLDERS.contains(&folder))
        || is_named_for_secrets(file)
}

fn is_named_for_secrets(file: &FileName) -> bool {
    let is_data = DATA_ENDINGS.contains(&file.ending());
    let is_in = |folders: &[&str]| file.folders().any(|folder| folders.contains(&folder));
    let is_code = match file.ending() {
        "" => is_in(SCRIPT_FOLDERS),
        "yaml" | "yml" => is_in(YAML_CODE_FOLDERS),
        _ => false,
    };
    if !is_data || is_code || is_in(WORDING_FOLDERS) {
        return false;
    }
    let stem: String = file.stem().chars().filter(char::is_ascii_alphabetic).collect();
    // With no ending, `rotate-secrets` is more likely a script.
    let is_named =
        |word: &&str| if file.ending().is_empty() { stem == *word } else { stem.ends_with(word) };
    STORE_WORDS.iter().any(is_named)
        || file.ending() == "json"
            && (JSON_STEMS.contains(&&*stem) || stem.starts_with("clientsecret"))
}
