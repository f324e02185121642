// The first step: names the caches, unless there is nothing to build the program for.

import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { runArguments } from "./change.mjs";
import { Stop, event, input, program, reviewName, setOutputs, store } from "./runner.mjs";

/** By content, since a tag can move and a local action has no ref. */
function programKey() {
  const root = process.env.GITHUB_ACTION_PATH;
  const sources = ["assets", "crates", "examples", "src"].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true }).map((path) => join(top, path)),
  );
  const hash = createHash("sha256");
  for (const path of [...readdirSync(root), ...sources].sort()) {
    if (statSync(join(root, path)).isFile()) hash.update(`${path}\0`).update(readFileSync(join(root, path)));
  }
  // A program that was built on a newer system may not start on an older one.
  const { RUNNER_OS, RUNNER_ARCH, ImageOS = "own" } = process.env;
  return `challenge-plans-${RUNNER_OS}-${RUNNER_ARCH}-${ImageOS}-${hash.digest("hex").slice(0, 32)}`;
}

try {
  if (input("install-only").toLowerCase() === "true") {
    appendFileSync(process.env.GITHUB_PATH, `${join(program, "bin")}\n`);
    setOutputs({ program, "program-key": programKey() });
  } else if (runArguments()) {
    const storeKey = `challenge-plans-store.${reviewName()}.${event.pull_request.number}.`;
    setOutputs({ program, "program-key": programKey(), store: store(), "store-key": storeKey });
  }
} catch (error) {
  // The review step meets the same cause, and reports it.
  if (!(error instanceof Stop)) throw error;
}
