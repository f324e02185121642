#!/usr/bin/env node
// Starts the binary from this platform's package, and passes signals and its exit status through.

"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const isWindows = process.platform === "win32";
const platformPackage = `challenge-plans-${process.platform}-${process.arch}`;

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function findBinary() {
  try {
    return require.resolve(`${platformPackage}/challenge-plans${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${platformPackage} is not installed. Install its file from the same release ` +
        "beside this one, or build from source if the release has none for this system.",
    );
  }
}

const binary = findBinary();
const args = process.argv.slice(2);

// From Node 22.15 the binary can take this process's place, which leaves nothing to pass on.
if (!isWindows && process.execve) process.execve(binary, [binary, ...args], process.env);

const child = spawn(binary, args, { stdio: "inherit" });
// `kill -9` cannot be passed on, but it closes this pipe. On Windows, Node ends its children itself.
const watchdog =
  !isWindows &&
  child.pid &&
  spawn("/bin/sh", ["-c", `read _; kill ${child.pid}`], { stdio: ["pipe", "ignore", "ignore"], detached: true });
if (watchdog) watchdog.on("error", (error) => console.error(`warning: ${error.message}`));
const signals = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of signals) {
  process.on(signal, () => {
    // A console gives Ctrl-C to the binary too, and on Windows `kill` would allow it no clean-up.
    if (!isWindows) child.kill(signal);
  });
}
child.on("error", (error) => fail(`${binary} cannot be started: ${error.message}`));
child.on("exit", (code, signal) => {
  if (watchdog) watchdog.kill("SIGKILL");
  process.exitCode = code ?? 128 + constants.signals[signal];
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
