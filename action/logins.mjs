// Gives the program its backends and their logins.

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Stop, UNREVIEWED, command, event, folder, input, program, store } from "./runner.mjs";

/** The releases on which their isolation is tested. */
const CLIS = { claude: "@anthropic-ai/claude-code@2.1.358", codex: "@openai/codex@0.177.4" };
const WEEK = 7 * 24 * 60 * 60 * 1000;

function hasCodexLogin() {
  return Boolean(input("codex-auth") || process.env.CODEX_ACCESS_TOKEN);
}

/** Whether any model could be reached. The program checks the rest. */
export function hasLogin() {
  const keys = [...input("settings").matchAll(/api_key_env["']?\s*:\s*["']?(\w+)/g)];
  const hasBackend =
    keys.length > 0 ? keys.some(([, name]) => process.env[name]) : /base_url|command|allow_api_key/.test(input("settings"));
  return Boolean(input("claude-token")) || hasCodexLogin() || hasBackend;
}

/** Returns the folder of their commands. */
function installClis(environment) {
  const prefix = join(folder, "clis");
  const packages = [input("claude-token") && CLIS.claude, hasCodexLogin() && CLIS.codex].filter(Boolean);
  if (packages.length > 0) {
    mkdirSync(prefix, { recursive: true });
    // Claude Code's install script links its program, and npm asks for leave to run one.
    writeFileSync(join(prefix, "package.json"), JSON.stringify({ allowScripts: { "@anthropic-ai/claude-code": true } }));
    // Not in the workspace, where the pull request's .npmrc would apply.
    const options = { cwd: prefix, env: environment, stdio: "inherit" };
    const { status } = spawnSync("npm", ["install", "--no-audit", "--no-fund", "--prefix", prefix, ...packages], options);
    if (status !== 0) throw new Stop("npm could not install the vendors' CLIs.", { code: UNREVIEWED });
  }
  return join(prefix, "node_modules", ".bin");
}

function maskTokens(auth) {
  try {
    JSON.parse(auth, (key, value) => {
      if (/token|key/i.test(key) && typeof value === "string" && value) command("add-mask", value);
      return value;
    });
  } catch {
    throw new Stop("The input `codex-auth` is not JSON. Give it the `auth.json` of a login that you made only for CI.");
  }
}

/** OpenAI's rules for a copied login: https://developers.openai.com/codex/auth/ci-cd-auth */
function warnOfCodexAuth({ last_refresh: refreshed }) {
  const instead = "Use an API key or `CODEX_ACCESS_TOKEN` instead.";
  if (event.repository?.private === false) {
    command("warning", `OpenAI does not allow \`codex-auth\` in a public repository. ${instead}`);
  }
  if (Date.now() - Date.parse(refreshed) > WEEK) {
    command("warning", `The login in \`codex-auth\` is over a week old, and stops working at its next refresh. ${instead}`);
  }
}

/** The program's variables. Logins and settings are written to `secrets`, a private folder. */
export function logIn(secrets) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("INPUT_"));
  const environment = Object.fromEntries(inherited);
  const clis = installClis(environment);
  environment.PATH = [join(program, "bin"), clis, environment.PATH].join(delimiter);
  environment.XDG_DATA_HOME = store();
  if (input("claude-token")) environment.CLAUDE_CODE_OAUTH_TOKEN = input("claude-token");
  if (input("codex-auth")) {
    maskTokens(input("codex-auth"));
    warnOfCodexAuth(JSON.parse(input("codex-auth")) ?? {});
    writeFileSync(join(secrets, "auth.json"), input("codex-auth"), { mode: 0o600 });
    environment.CODEX_HOME = secrets;
  }
  if (input("settings")) {
    environment.CHALLENGE_PLANS_CONFIG = join(secrets, "config.yaml");
    writeFileSync(environment.CHALLENGE_PLANS_CONFIG, input("settings"), { mode: 0o600 });
  }
  return environment;
}
