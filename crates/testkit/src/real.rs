//! Points a real CLI at the mock server, and gives it a made-up login.

use std::path::Path;
use std::{fs, io};

use serde_json::json;

use crate::stage::Stage;
use crate::stand_in::StandIn;
use crate::{Login, Spawn};

/// The made-up subscription token of claude.
pub const CLAUDE_TOKEN: &str = "sk-ant-oat01-MADE-UP";
/// The made-up subscription token of codex: an unsigned JWT for a Plus plan.
pub const CODEX_TOKEN: &str = "eyJhbGciOiJub25lIn0.eyJleHAiOjQxMDI0NDQ4MDAsImh0dHBzOi8vYXBpLm9wZW5haS5jb20vYXV0aCI6eyJjaGF0Z3B0X3BsYW5fdHlwZSI6InBsdXMiLCJjaGF0Z3B0X2FjY291bnRfaWQiOiJhIn19.Im1hZGUtdXAi";
/// The made-up login of copilot and opencode.
pub const GITHUB_TOKEN: &str = "gho_MADEUP";
/// What a refresh gives, after [`crate::Sandbox::allow_refresh`].
pub const NEXT_REFRESH_TOKEN: &str = "MADE-UP-NEXT-REFRESH-TOKEN";
/// The made-up key of [`Login::ApiKey`].
pub const API_KEY: &str = "sk-MADE-UP-SAVED-KEY";

/// No variable is removed and no login is added, so that a caller's mistakes keep their effect.
pub fn start(
    stage: &Stage,
    stand_in: &mut StandIn,
    spawn: &Spawn,
    number: usize,
    mut command: Vec<String>,
) -> io::Result<()> {
    // Without it a CLI would find the real home, and its logins, in the password file.
    assert!(spawn.variables.contains_key("HOME"), "{} was started without HOME", spawn.program);
    let proxy = format!("http://{}", stage.server);
    // The path tells the server which start a request belongs to.
    let url = format!("{proxy}/spawn/{number}");
    // Side traffic goes to the mock, which refuses it.
    let mut variables =
        vec![("AWS_EC2_METADATA_DISABLED", "true"), ("METADATA_SERVER_DETECTION", "none")];
    variables.extend(
        ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"].map(|name| (name, &*proxy)),
    );
    variables.extend(["NO_PROXY", "no_proxy"].map(|name| (name, "127.0.0.1")));
    command.extend(spawn.argv.iter().cloned());

    let refresh = format!("{url}/oauth/token");
    let github = format!("{url}/github");
    let unpacked = stage.pins.map(|pins| pins.folder("copilot").join("unpacked"));
    let unpacked = unpacked.unwrap_or_default().to_string_lossy().into_owned();
    let provider = json!({"options": {"baseURL": url}, "models": {"other-model": {}}});
    let providers = json!({"provider": {"github-copilot": provider}}).to_string();
    // The mock stands in only for the vendor's own address. A host's is inherited by its hooks.
    let is_unrouted =
        |name: &str| spawn.variables.get(name).is_none_or(|url| url.contains("/spawn/"));
    match spawn.program.as_str() {
        "claude" if is_unrouted("ANTHROPIC_BASE_URL") => variables.extend([
            ("ANTHROPIC_BASE_URL", &*url),
            ("_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL", "1"),
        ]),
        "gemini" if is_unrouted("GOOGLE_GEMINI_BASE_URL") => {
            variables.push(("GOOGLE_GEMINI_BASE_URL", &url));
        }
        "copilot" => variables.extend([
            ("COPILOT_API_URL", &*github),
            ("COPILOT_DEBUG_GITHUB_API_URL", &*proxy),
            ("COPILOT_PKG_CACHE_HOME", &*unpacked),
            ("COPILOT_AUTO_UPDATE", "false"),
            ("COPILOT_DISABLE_KEYTAR", "1"),
        ]),
        "opencode" => variables.extend([
            ("OPENCODE_CONFIG_CONTENT", &*providers),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        ]),
        "codex" => {
            variables.push(("CODEX_REFRESH_TOKEN_URL_OVERRIDE", &refresh));
            let config = Path::new(&spawn.variables["HOME"]).join(".codex/config.toml");
            let config = fs::read_to_string(config).ok();
            let config = config.filter(|_| !spawn.argv.contains(&"--ignore-user-config".into()));
            let is_routed =
                config.iter().chain(&spawn.argv).any(|text| text.contains("openai_base_url"));
            let providers = spawn.argv.iter().filter(|word| !word.contains("base_url"));
            let providers = providers.filter_map(|word| word.strip_prefix("model_providers."));
            let providers = providers.filter_map(|rest| rest.split(['.', '=']).next());
            let settings =
                providers.map(|name| format!("model_providers.{name}.base_url={url}/v1"));
            let settings =
                settings.chain((!is_routed).then(|| format!("openai_base_url={url}/v1")));
            let settings = settings.chain([
                format!("chatgpt_base_url={url}/"),
                // So that the mock needs no zstd.
                "features.enable_request_compression=false".to_owned(),
            ]);
            // The last of two settings wins, but what follows `--` is not codex's.
            let end = command.iter().position(|word| word == "--").unwrap_or(command.len());
            command.splice(end..end, settings.flat_map(|setting| ["-c".to_owned(), setting]));
        }
        _ => {}
    }
    for (name, value) in variables {
        stand_in.order(&["set", name, value])?;
    }
    let words = ["exec"].into_iter().chain(command.iter().map(String::as_str));
    stand_in.order(&words.collect::<Vec<_>>())
}

/// Writes the files that the CLI keeps for this login, and removes those of any other.
pub fn save_login(home: &Path, program: &str, login: Login) -> io::Result<()> {
    let claude = json!({"claudeAiOauth": {
        "accessToken": CLAUDE_TOKEN,
        "expiresAt": 4_102_444_800_000_u64,
        "scopes": ["user:inference"],
        "subscriptionType": "max",
    }});
    let codex = json!({"auth_mode": "chatgpt", "last_refresh": "2099-01-01T00:00:00Z", "tokens": {
        "id_token": CODEX_TOKEN, "access_token": CODEX_TOKEN, "refresh_token": "r", "account_id": "a",
    }});
    let gemini = |method| json!({"security": {"auth": {"selectedType": method}}});
    let user = json!({"host": "https://github.com", "login": "me"});
    let copilot = json!({
        "lastLoggedInUser": user,
        "loggedInUsers": [user],
        "copilotTokens": {"https://github.com:me": GITHUB_TOKEN},
    });
    let opencode = json!({"github-copilot": {
        "type": "oauth", "refresh": GITHUB_TOKEN, "access": GITHUB_TOKEN, "expires": 0,
    }});
    let files = match program {
        "copilot" => vec![(".copilot/config.json", Login::Ready, copilot)],
        "opencode" => vec![(".local/share/opencode/auth.json", Login::Ready, opencode)],
        "claude" => vec![
            (".claude/.credentials.json", Login::Ready, claude),
            (".claude.json", Login::ApiKey, json!({"env": {"ANTHROPIC_API_KEY": API_KEY}})),
        ],
        "codex" => vec![
            (".codex/auth.json", Login::Ready, codex),
            (
                ".codex/auth.json",
                Login::ApiKey,
                json!({"auth_mode": "apikey", "OPENAI_API_KEY": API_KEY}),
            ),
        ],
        "gemini" => vec![
            (".gemini/settings.json", Login::Ready, gemini("oauth-personal")),
            (".gemini/settings.json", Login::ApiKey, gemini("gemini-api-key")),
        ],
        _ => Vec::new(),
    };
    for (name, ..) in files.iter().filter(|(name, ..)| home.join(name).exists()) {
        fs::remove_file(home.join(name))?;
    }
    for (name, _, content) in files.iter().filter(|(_, when, _)| *when == login) {
        fs::create_dir_all(home.join(name).parent().unwrap_or(home))?;
        fs::write(home.join(name), content.to_string())?;
    }
    Ok(())
}
