// Makes the npm packages, as files in a folder.
//
//   node packaging/npm/pack.mjs FOLDER                 the launcher
//   node packaging/npm/pack.mjs FOLDER TARGET BINARY   the package for one Rust target

import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const NAME = "challenge-plans";
const PLATFORMS = {
  "aarch64-apple-darwin": ["darwin", "arm64"],
  "aarch64-unknown-linux-gnu": ["linux", "arm64"],
  "x86_64-apple-darwin": ["darwin", "x64"],
  "x86_64-pc-windows-msvc": ["win32", "x64"],
  "x86_64-unknown-linux-gnu": ["linux", "x64"],
};

const cargo = readFileSync(join(ROOT, "Cargo.toml"), "utf8");
const field = (name) => cargo.match(new RegExp(`^${name} = "(.*)"`, "m"))[1];
const packageName = ([os, cpu]) => `${NAME}-${os}-${cpu}`;

function pack(folder, manifest, program) {
  const staging = mkdtempSync(join(tmpdir(), "package-"));
  try {
    const shared = Object.fromEntries(["version", "description", "license", "repository"].map((key) => [key, field(key)]));
    writeFileSync(join(staging, "package.json"), JSON.stringify({ ...manifest, ...shared }, null, 2));
    copyFileSync(join(ROOT, "LICENSE"), join(staging, "LICENSE"));
    copyFileSync(program, join(staging, basename(program)));
    chmodSync(join(staging, basename(program)), 0o755);
    mkdirSync(folder, { recursive: true });
    const env = { ...process.env, npm_config_pack_destination: resolve(folder) };
    execSync("npm pack --silent", { cwd: staging, env, stdio: "inherit" });
  } finally {
    rmSync(staging, { recursive: true });
  }
}

const [folder, target, binary] = process.argv.slice(2);
if (folder && !target) {
  const optional = Object.values(PLATFORMS).map((platform) => [packageName(platform), field("version")]);
  const manifest = {
    name: NAME,
    bin: { [NAME]: "launcher.js" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(optional),
  };
  pack(folder, manifest, join(ROOT, "packaging/npm/launcher.js"));
} else if (PLATFORMS[target] && binary) {
  const [os, cpu] = PLATFORMS[target];
  const libc = os === "linux" ? ["glibc"] : undefined;
  pack(folder, { name: packageName([os, cpu]), os: [os], cpu: [cpu], libc, preferUnplugged: true }, binary);
} else {
  console.error(`usage: pack.mjs FOLDER [TARGET BINARY], with a TARGET of: ${Object.keys(PLATFORMS).join(", ")}`);
  process.exit(2);
}
