// Questions to git about the checkout.

import { spawnSync } from "node:child_process";

/** Its output, or undefined if it failed. */
export function git(...args) {
  const { status, stdout } = spawnSync("git", args, { encoding: "utf8", maxBuffer: 1 << 28 });
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}

/** The files that were added or edited since `base`, or undefined if git rejects a pattern. */
export function changedFiles(base, patterns = []) {
  const names = git("diff", "--name-only", "-z", "--no-renames", "--diff-filter=d", `${base}...HEAD`, "--", ...patterns);
  return names?.split("\0").filter(Boolean);
}
