// Installs the binary of the release that the workflow names, if that release has one.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { command, program, setOutputs } from "./runner.mjs";

const SYSTEMS = { Linux: "unknown-linux-gnu", macOS: "apple-darwin" };
const PROCESSORS = { X64: "x86_64", ARM64: "aarch64" };
const { ACTION_REF, ACTION_REPOSITORY, GITHUB_SERVER_URL, RUNNER_ARCH, RUNNER_OS } = process.env;

async function get(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(120_000) });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

/** Throws if there is none that runs here. */
async function install(name) {
  const url = `${GITHUB_SERVER_URL}/${ACTION_REPOSITORY}/releases/download/${ACTION_REF}/${name}.tar.gz`;
  const [archive, listed] = await Promise.all([get(url), get(`${url}.sha256`)]);
  if (createHash("sha256").update(archive).digest("hex") !== listed.toString().split(/\s/)[0]) {
    command("error", "challenge-plans: NOT REVIEWED. The release's binary does not match its checksum.");
    process.exit(3);
  }
  const bin = join(program, "bin");
  mkdirSync(bin, { recursive: true });
  spawnSync("tar", ["-xzf", "-", "-C", bin, "--strip-components=1", `${name}/challenge-plans`], { input: archive });
  if (spawnSync(join(bin, "challenge-plans"), ["--version"]).status !== 0) throw new Error("it does not start here");
}

// A branch or a commit may differ from every release, so it is built.
if (/^v\d+\.\d+\.\d+/.test(ACTION_REF ?? "") && SYSTEMS[RUNNER_OS] && PROCESSORS[RUNNER_ARCH]) {
  await install(`challenge-plans-${PROCESSORS[RUNNER_ARCH]}-${SYSTEMS[RUNNER_OS]}`).then(
    () => setOutputs({ installed: true }),
    (error) => console.log(`The binary of ${ACTION_REF} cannot be used (${error.message}), so it is built.`),
  );
}
