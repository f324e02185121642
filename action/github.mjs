// The pull request's one comment, and the label that accepts its dismissals.

import { dismissalsId } from "./change.mjs";
import { event, input, reviewName } from "./runner.mjs";

const REPOSITORY = `${process.env.GITHUB_API_URL}/repos/${process.env.GITHUB_REPOSITORY}`;
const PAGE = 100;

async function call(method, url, body) {
  const response = await fetch(url, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${input("github-token")}`,
      "content-type": "application/json",
      "user-agent": "challenge-plans",
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${method} ${new URL(url).pathname}`);
  return response.json();
}

function marker() {
  return `<!-- challenge-plans ${reviewName()} `;
}

function currentRequest() {
  return call("GET", `${REPOSITORY}/pulls/${event.pull_request.number}`);
}

/** Anyone can copy the marker, so the author must be this token's too. */
async function findComment() {
  // Unlike `GET /user`, this also answers for an app's token.
  const { data } = await call("POST", process.env.GITHUB_GRAPHQL_URL, { query: "{ viewer { login } }" });
  const isOurs = ({ user, body }) => user?.login === data.viewer.login && body?.startsWith(marker());
  for (let page = 1; ; page++) {
    const url = `${REPOSITORY}/issues/${event.pull_request.number}/comments?per_page=${PAGE}&page=${page}`;
    const comments = await call("GET", url);
    const ours = comments.find(isOurs);
    if (ours || comments.length < PAGE) return ours;
  }
}

async function isMaintainer({ login }) {
  // Triage can add labels too, and is reported as `read`. Maintain is reported as `write`.
  const { permission } = await call("GET", `${REPOSITORY}/collaborators/${encodeURIComponent(login)}/permission`);
  return permission === "admin" || permission === "write";
}

/**
 * The label accepts the dismissals file as it was when a maintainer added the label. The comment
 * remembers that file's id, so that later pushes keep the acceptance unless they change the file.
 */
export async function acceptance() {
  const isLabel = (label) => label?.name.toLowerCase() === input("label").toLowerCase();
  const id = dismissalsId();
  if (!id || !(await currentRequest()).labels.some(isLabel)) return {};
  if (event.action === "labeled" && isLabel(event.label)) {
    if (await isMaintainer(event.sender)) return { accepted: id };
  } else if ((await findComment())?.body.startsWith(`${marker()}accepted=${id} `)) {
    return { accepted: id };
  }
  return {
    note: "The label does not count, since no maintainer has added it to the dismissals as they are now. One can remove it and add it again.",
  };
}

export async function keepComment(text, { accepted, onlyUpdate }) {
  const { number, head } = event.pull_request;
  // The run for the newer commit has the last word.
  if ((await currentRequest()).head.sha !== head.sha) return;
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_RUN_ID } = process.env;
  const run = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
  const body = `${marker()}accepted=${accepted ?? "none"} -->\n${text}\n\nFor commit ${head.sha} · [log and summary](${run})\n`;
  const ours = await findComment();
  if (ours) await call("PATCH", `${REPOSITORY}/issues/comments/${ours.id}`, { body });
  else if (!onlyUpdate) await call("POST", `${REPOSITORY}/issues/${number}/comments`, { body });
}
