// What the Actions runner gives a step, and what a step may tell it.

import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const BAD_INPUT = 2;
export const UNREVIEWED = 3;

/** Why there is no review. Its message is posted, so only `detail` may hold untrusted text. */
export class Stop extends Error {
  constructor(message, { code = BAD_INPUT, verdict = "unreviewed", detail = "" } = {}) {
    super(message);
    Object.assign(this, { code, verdict, detail });
  }
}

export const event = JSON.parse(readFileSync(process.env.GITHUB_EVENT_PATH, "utf8"));
export const folder = join(process.env.RUNNER_TEMP, "challenge-plans");
export const program = join(folder, "program");

export function input(name) {
  return (process.env[`INPUT_${name.toUpperCase().replaceAll("-", "_")}`] ?? "").trim();
}

export function lines(name) {
  return input(name).split("\n").map((line) => line.trim()).filter(Boolean);
}

export function choice(name, words) {
  if (!words.includes(input(name))) {
    throw new Stop(`The input \`${name}\` must be one of: ${words.join(", ")}.`);
  }
  return input(name);
}

export function reviewName() {
  if (!/^\w[\w-]*$/.test(input("name"))) {
    throw new Stop("The input `name` may have only letters, digits, `_` and `-`.");
  }
  return input("name");
}

/** The XDG data folder of this review. */
export function store() {
  return join(folder, "stores", reviewName());
}

export function setOutputs(outputs) {
  const text = Object.entries(outputs).map(([name, value]) => `${name}=${value}\n`);
  appendFileSync(process.env.GITHUB_OUTPUT, text.join(""));
}

export function command(name, message) {
  console.log(`::${name}::${message.replaceAll("%", "%25").replace(/\p{Cc}/gu, " ")}`);
}
