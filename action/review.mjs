// The review step: runs the program, keeps the comment, and ends with the gate's exit code.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runArguments } from "./change.mjs";
import { acceptance, keepComment } from "./github.mjs";
import { logIn } from "./logins.mjs";
import { Stop, UNREVIEWED, command, event, folder, input, lines, program, setOutputs, store } from "./runner.mjs";

const NOTHING = "nothing_to_review";
const STRICTEST_FIRST = [
  "schema_invalid",
  "request_changes",
  "inconclusive",
  "discuss",
  "approve_with_unverified_timeouts",
  "approve",
];
const FILES = { json: "report.json", sarif: "report.sarif", html: "report.html", comment: "comment.md" };

async function runProgram(args) {
  const secrets = mkdtempSync(join(folder, "login-"));
  try {
    const child = spawn(join(program, "bin", "challenge-plans"), args, { env: logIn(secrets), stdio: "inherit" });
    // The runner signals only this process. The program then ends its own children.
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
    const [code] = await once(child, "exit");
    return code ?? UNREVIEWED;
  } finally {
    rmSync(secrets, { recursive: true, force: true });
  }
}

async function review(isAccepted) {
  const args = runArguments();
  if (!args) throw new Stop("This pull request changes no plan.", { code: 0, verdict: NOTHING });
  mkdirSync(store(), { recursive: true });
  const reports = mkdtempSync(join(folder, "reports-"));
  const paths = Object.fromEntries(Object.entries(FILES).map(([sink, name]) => [sink, join(reports, name)]));
  const outputs = Object.entries(paths).map(([sink, path]) => `--output=${sink}=${path}`);
  const accept = isAccepted ? ["--accept-dismissals"] : [];
  const code = await runProgram(["run", "--sink=github", ...outputs, ...accept, ...args, ...lines("args")]);
  if (!Object.values(paths).every(existsSync)) {
    throw new Stop("The review did not run to its end. The log gives the cause.", { code: code || UNREVIEWED });
  }
  const verdicts = [JSON.parse(readFileSync(paths.json, "utf8") || "[]")].flat().map((report) => report.verdict);
  setOutputs({ json: paths.json, sarif: paths.sarif, html: paths.html });
  const verdict = STRICTEST_FIRST.find((word) => verdicts.includes(word)) ?? NOTHING;
  return { code, verdict, text: readFileSync(paths.comment, "utf8") };
}

function stopped(error) {
  if (!(error instanceof Stop)) throw error;
  const { code, verdict, message, detail } = error;
  const title = verdict === NOTHING ? "nothing to review" : "NOT REVIEWED";
  const level = code !== 0 ? "error" : verdict === NOTHING ? "notice" : "warning";
  command(level, `challenge-plans: ${title}. ${message} ${detail}`.trim());
  const text = `# challenge-plans · ${title}\n\n${message}\n`;
  appendFileSync(process.env.GITHUB_STEP_SUMMARY, text);
  return { code, verdict, text };
}

/** A fault at GitHub changes no verdict, and never accepts a dismissal. */
function warn(what) {
  return (error) => {
    command("warning", `${what}: ${error.message}. The job needs the permission \`pull-requests: write\`.`);
    return {};
  };
}

const { accepted, note } = event.pull_request ? await acceptance().catch(warn("The label was not checked")) : {};
const { code, verdict, text } = await review(Boolean(accepted)).catch(stopped);
setOutputs({ verdict });
// After the findings, which must not lose a place among the step's ten warnings.
if (note) command("warning", note);
if (event.pull_request && input("comment") === "true") {
  const remark = accepted ? "A maintainer's label accepts this pull request's dismissals." : note;
  const options = { accepted, onlyUpdate: verdict === NOTHING };
  await keepComment([text, remark].filter(Boolean).join("\n"), options).catch(warn("The comment was not written"));
}
process.exitCode = code;
