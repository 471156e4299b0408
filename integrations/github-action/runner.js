// What the Action says to GitHub. Whatever a pull request or the model wrote leaves through here, as text.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";

const { env } = process;
/** GitHub takes 65,536 characters in a comment. */
const MAX_REPORT_CHARS = 60_000;
const LINE = /.{1,110}(?:\s|$)|.{110}/gu;

/** @param {string} name */
export const input = (name) => env[`INPUT_${name.toUpperCase()}`]?.trim() ?? "";

/** @param {string} text */
const printable = (text) => text.replace(/\r\n?|[\u2028\u2029]/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "");

/** The runner reads the log for commands, and is told not to until a word that the text cannot know. */
export function log(/** @type {string} */ text) {
  const word = randomUUID();
  if (text.trim()) console.log(`::stop-commands::${word}\n${printable(text).trimEnd()}\n::${word}::`);
}

/**
 * @param {"error" | "warning" | "notice"} level
 * @param {string} message
 * @param {{ file: string, line: number }} [place]
 */
export function annotate(level, message, place) {
  const where = place
    ? ` file=${printable(place.file).replace(/[%\n:,]/g, encodeURIComponent)},line=${place.line}`
    : "";
  console.log(`::${level}${where}::${printable(message).replace(/[%\n]/g, encodeURIComponent)}`);
}

export function setOutput(/** @type {string} */ name, /** @type {string} */ value) {
  const end = randomUUID();
  if (env.GITHUB_OUTPUT) appendFileSync(env.GITHUB_OUTPUT, `${name}<<${end}\n${value}\n${end}\n`);
}

/** As an indented code block, which no text can close: it mentions nobody, loads no image and commands no bot. */
export function asMarkdown(/** @type {string} */ title, /** @type {string} */ text) {
  const block = printable(text)
    .split("\n")
    .flatMap((line) => line.match(LINE) ?? "")
    .map((line) => `    ${line.trimEnd()}`)
    .join("\n");
  const rest = block.length > MAX_REPORT_CHARS ? "\n\nThe rest is in the job's log." : "";
  return `### ${title}\n\n${block.slice(0, MAX_REPORT_CHARS).toWellFormed()}${rest}\n`;
}

export function summarize(/** @type {string} */ markdown) {
  if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, markdown);
}

export async function comment(/** @type {number} */ pull, /** @type {string} */ body, /** @type {string} */ token) {
  const response = await fetch(`${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/issues/${pull}/comments`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, accept: "application/vnd.github+json" },
    body: JSON.stringify({ body }),
    signal: AbortSignal.timeout(60_000),
  });
  if (!response.ok)
    throw new Error(`GitHub answered ${response.status} to the comment. The token needs "pull-requests: write".`);
}
