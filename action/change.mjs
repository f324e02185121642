// Decides what to review, from the event and the checkout.

import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { changedFiles, git } from "./git.mjs";
import { hasLogin } from "./logins.mjs";
import { artifacts, plansOfChange } from "./plans.mjs";
import { Stop, UNREVIEWED, choice, command, event, input, lines } from "./runner.mjs";

const CHECKOUT =
  "Run actions/checkout first, with `fetch-depth: 0` and `ref` set to the pull request's head commit.";
const GATES = {
  "allow-discuss": ["--enforce", "--allow=discuss"],
  enforce: ["--enforce"],
  strict: ["--strict"],
  none: [],
};
const READING = { auto: [], true: ["--repo"], false: ["--no-repo"] };

function objectId(name) {
  return git("rev-parse", "--verify", "--quiet", name);
}

/** Names the pull request's dismissals exactly as they are at this commit. */
export function dismissalsId() {
  return objectId(`${event.pull_request.head.sha}:.challenge-plans/dismissed.yaml`);
}

function findBase({ base, head }) {
  // With the base checked out, the diff would be empty and the gate would pass.
  const checkedOut = [objectId("HEAD"), process.env.GITHUB_SHA === objectId("HEAD") && objectId("HEAD^2")];
  if (!checkedOut.includes(head.sha)) {
    throw new Stop(`The workspace does not hold this pull request's commit. ${CHECKOUT}`);
  }
  const found = [`origin/${base.ref}`, base.sha].find((name) => git("merge-base", name, "HEAD"));
  if (!found) throw new Stop(`The checkout lacks the base branch's history. ${CHECKOUT}`);
  return found;
}

/** A link could send any file of the runner to a model, and have it quoted in the comment. */
function unlinked(path) {
  const full = resolve(realpathSync("."), path);
  if (!existsSync(full) || realpathSync(full) !== full) {
    throw new Stop("A file to review is missing, or is a symbolic link.", { detail: path });
  }
  return path;
}

function changedPlans(base) {
  const patterns = lines("plans").map((glob) =>
    glob.startsWith("!") ? `:(glob,exclude)${glob.slice(1)}` : `:(glob)${glob}`,
  );
  const changed = changedFiles(base, patterns);
  if (changed === undefined) throw new Stop("git does not accept the globs in the input `plans`.");
  if (!git("ls-files", "--", ...patterns)) {
    command("warning", "No file in the repository matches the input `plans`. Check its globs.");
  }
  return artifacts(changed);
}

function requireLogin({ base, head, user }) {
  if (hasLogin()) return;
  const isOutsider = head.repo?.full_name !== base.repo.full_name || user.login === "dependabot[bot]";
  if (!isOutsider) {
    const fix = "Set the input `claude-token`, `codex-auth` or `settings`, and check that its secret exists.";
    throw new Stop(`There is no login for any model. ${fix}`, { code: UNREVIEWED });
  }
  const why =
    "GitHub gives no secrets to a pull request from a fork or from Dependabot. " +
    "To have it reviewed, a maintainer can push its commits to a branch of this repository.";
  throw new Stop(why, input("forks") === "skip" ? { code: 0, verdict: "skipped" } : { code: UNREVIEWED });
}

function earlierDocuments(base, isDiff) {
  if (input("against") === "none") return [];
  if (input("against")) return lines("against");
  // A file of this name would be read as stdin.
  return isDiff ? plansOfChange(base).map((path) => (path === "-" ? "./-" : path)) : [];
}

/** What earlier steps left in the workspace may be a login, and is no part of the pull request. */
function change(base) {
  return git("status", "--porcelain", "--untracked-files=normal") === "" ? `--base=${base}` : `--commit=${base}..HEAD`;
}

/** The arguments of `run`, or undefined if no plan changed. */
export function runArguments() {
  const request = event.pull_request;
  if (!request) {
    throw new Stop("This action reviews pull requests. On another event, set `install-only: true` and run the command yourself.");
  }
  const flags = [...GATES[choice("gate", Object.keys(GATES))], ...READING[choice("repo", Object.keys(READING))]];
  choice("forks", ["fail", "skip"]);
  choice("comment", ["true", "false"]);
  const base = findBase(request);
  const plans = lines("plans").length > 0 ? changedPlans(base) : undefined;
  if (plans?.length === 0) return undefined;
  requireLogin(request);
  flags.push(...earlierDocuments(base, !plans).map((path) => `--against=${unlinked(path)}`));
  if (!plans) return [...flags, change(base)];
  return [...flags, `--settings-from=${base}`, "--each", "--whole-folders", ...plans.map((plan) => `./${unlinked(plan)}`)];
}
