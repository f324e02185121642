// Finds a pull request's plans, and the folders of the features that they belong to.

import { posix } from "node:path";
import { changedFiles, git } from "./git.mjs";
import { Stop, event } from "./runner.mjs";

const PLAN = /(^|\/)((plans?|specs?|openspec\/changes)\/.*|([^/]*[-_.])?(plan|spec|tasks))\.md$/i;
/** Spec Kit, OpenSpec and Kiro each keep two or more of these in a feature's folder. */
const FEATURE_FILE = /^(spec|plan|tasks|proposal|requirements|design)\.md$/i;
const PLAN_LINE = /^[\s>*_-]*plan[*_]*:[*_]*[ \t]*(.*?)\s*$/gim;

const features = new Map();

function isFeature(folder) {
  if (!features.has(folder)) {
    const names = git("ls-tree", "-z", "--name-only", `HEAD:${folder}`)?.split("\0") ?? [];
    features.set(folder, names.filter((name) => FEATURE_FILE.test(name)).length >= 2);
  }
  return features.get(folder);
}

/** The feature's folder that holds this file, or else the file. A top folder is never a feature. */
function artifactOf(file) {
  for (let folder = posix.dirname(file); folder.includes("/"); folder = posix.dirname(folder)) {
    if (isFeature(folder)) return folder;
  }
  return file;
}

/** Each file or, for a Markdown file of a feature, once that feature's folder. */
export function artifacts(files) {
  return [...new Set(files.map((file) => (/\.md$/i.test(file) ? artifactOf(file) : file)))];
}

/** What the description's `Plan:` lines name, or undefined if it has none. Prose is no name. */
function describedPlans() {
  const body = (event.pull_request.body ?? "").replace(/<!--.*?-->/gs, "");
  const names = [...body.matchAll(PLAN_LINE)].map(([, text]) => text.match(/^`(.+)`$|^\[.*\]\((.+)\)$/)?.slice(1).join("") ?? text);
  if (names.some((name) => /^none\.?$/i.test(name))) return [];
  const isTracked = (path) => git("ls-files", "--", `:(literal)${path}`);
  const paths = names
    .filter((name) => name && !name.includes("://"))
    .map((name) => posix.normalize(name).replace(/^\/|\/$/g, ""))
    .filter((path) => path !== "." && (/^\S*(\/\S|\.md$)\S*$/i.test(path) || isTracked(path)));
  const unknown = paths.find((path) => !isTracked(path));
  if (unknown) {
    const fix = "Give a path from the repository's root, or write `Plan: none`.";
    throw new Stop(`The description's \`Plan:\` line names nothing in the repository. ${fix}`, { detail: unknown });
  }
  return paths.length > 0 ? paths : undefined;
}

/** The documents that the pull request's change is meant to carry out. */
export function plansOfChange(base) {
  const described = describedPlans();
  if (described) return described;
  const changed = changedFiles(base) ?? [];
  // A pull request of only documents proposes its plan, and does not carry it out.
  if (changed.every((file) => /\.md$/i.test(file) || artifactOf(file) !== file)) return [];
  return artifacts(changed.filter((file) => PLAN.test(file) && !/(^|\/)(archived?|templates?)\//i.test(file)));
}
