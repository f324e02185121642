//! Our server in Codex's `config.toml`, whose order, layout and comments stay as they are.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::file::with_line_ends_of;
use super::{Action, Edit, NAME, Outcome, is_our_program};
use engine::HOST_TIMEOUT;

const SERVERS: &str = "mcp_servers";

/// Codex passes a server little more than HOME and PATH. These find settings, logins and proxies.
const VARIABLES: &str = "CHALLENGE_PLANS_CONFIG CHALLENGE_PLANS_FAMILIES CHALLENGE_PLANS_HISTORY \
    CHALLENGE_PLANS_LANG CHALLENGE_PLANS_MIN_FAMILIES XDG_CONFIG_HOME XDG_DATA_HOME CODEX_HOME \
    CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN DBUS_SESSION_BUS_ADDRESS HTTPS_PROXY https_proxy \
    NO_PROXY no_proxy";
/// An entry of ours may lack these, and then gets them.
const ROUTE_VARIABLES: &str = "CLAUDE_SECURESTORAGE_CONFIG_DIR ANTHROPIC_BASE_URL \
    ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_MODEL \
    CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY NODE_EXTRA_CA_CERTS \
    SSL_CERT_FILE CODEX_CA_CERTIFICATE";

fn entry(program: &str) -> Table {
    entry_with(program, &[VARIABLES, ROUTE_VARIABLES])
}

fn entry_with(program: &str, variables: &[&str]) -> Table {
    let variables = variables.iter().flat_map(|names| names.split_whitespace());
    Table::from_iter([
        ("command", value(program)),
        ("args", value(Array::from_iter(["mcp"]))),
        ("tool_timeout_sec", value(HOST_TIMEOUT.as_secs().cast_signed())),
        ("env_vars", value(Array::from_iter(variables))),
    ])
}

/// Layout aside.
fn is_same(found: &Item, ours: &Table) -> bool {
    let bare = |item: &Item| item.to_string().split_whitespace().collect::<String>();
    found.as_table_like().is_some_and(|found| {
        found.len() == ours.len()
            && ours.iter().all(|(key, item)| found.get(key).is_some_and(|f| bare(f) == bare(item)))
    })
}

/// Whether the entry is as we wrote it, for whichever copy of our program.
fn is_ours(found: &Item) -> bool {
    found.get("command").and_then(Item::as_str).is_some_and(|program| {
        let written = [entry(program), entry_with(program, &[VARIABLES])];
        is_our_program(program) && written.iter().any(|ours| is_same(found, ours))
    })
}

pub fn server(text: &str, program: &str, action: Action) -> Edit {
    // The error's own text would quote a line, which may hold a token.
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let at = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
        format!("it is not valid TOML ({} at line {line})", error.message())
    })?;
    let servers = document.entry(SERVERS).or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        table.into()
    });
    let servers = servers.as_table_like_mut().ok_or(format!("its `{SERVERS}` is not a table"))?;
    let outcome = match (servers.get(NAME), action) {
        (None, Action::Remove) => return Ok((Outcome::Absent, None)),
        (Some(found), _) if !is_ours(found) => return Ok((Outcome::Foreign, None)),
        (Some(found), Action::Add) if is_same(found, &entry(program)) => {
            return Ok((Outcome::Present, None));
        }
        (None, Action::Add) => {
            servers.insert(NAME, entry(program).into());
            Outcome::Added(Some(format!("[{SERVERS}.{NAME}]\n{}", entry(program))))
        }
        (Some(_), Action::Add) => {
            for (key, item) in entry(program) {
                document[SERVERS][NAME][&key] = item;
            }
            Outcome::Updated
        }
        (Some(_), Action::Remove) => {
            // Comments above a table belong to it, but these are not ours.
            let removed = servers.remove(NAME);
            let above =
                removed.as_ref().and_then(|item| item.as_table()?.decor().prefix()?.as_str());
            if let Some(above) = above.filter(|above| above.contains('#')) {
                let end = document.trailing().as_str().unwrap_or_default();
                document.set_trailing(format!("{above}{end}"));
            }
            Outcome::Removed
        }
    };
    Ok((outcome, Some(with_line_ends_of(text, &document.to_string()))))
}
