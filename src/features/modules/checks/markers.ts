import { join } from "node:path";
import { readTextFile } from "../../../system/files.ts";
import type { Env } from "../../../system/paths.ts";
import { entriesIn } from "../authoring/source-tree.ts";
import { type Found, matchesIn, type Subject } from "./fault.ts";

const PRIVATE_ADDRESS = /(?<![\w.^~-])(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))(?:\.\d{1,3}){2}(?!\w|\.\d)/g;
const INTERNAL_HOST =
  /(?<=:\/\/|@)(?:[\w-]{1,63}\.){1,8}(?:internal|intranet|intra|corp|lan|local|home\.arpa)(?![\w-])|(?<=["'`\s])(?:[\w-]{1,63}\.){1,8}(?:internal|intranet|corp|lan)(?=["'`/]|:\d)/gi;
const SECRET = /-----BEGIN [A-Z ]*PRIVATE KEY-----|\b(?:sk-[\w-]{24,}|gh[pousr]_\w{30,}|AKIA[A-Z\d]{16}\b)/g;

function textOf(file: string): string {
  try {
    return readTextFile(file) ?? "";
  } catch {
    return ""; // Not text.
  }
}

/** What should not leave the company with the module: its addresses and names. And, in any module, keys. */
export function checkMarkers({ folder, manifest }: Subject, env: Env): Found[] {
  const words = (env.AMA_MODULE_MARKERS ?? "")
    .split(",")
    .flatMap((word) => (word.trim() ? RegExp.escape(word.trim()) : []));
  const fix =
    'Read it from an environment variable or, if the module stays in-house, set "ama.internal": true in package.json.';
  const internal: [RegExp, string][] = [
    [PRIVATE_ADDRESS, "a private network's address"],
    [INTERNAL_HOST, "an internal host"],
    ...(words.length ? [[new RegExp(words.join("|"), "gi"), "named in AMA_MODULE_MARKERS"] as [RegExp, string]] : []),
  ];
  const files = entriesIn(folder, "").filter(({ path, isFile }) => isFile && !path.startsWith("dist/"));
  return files.flatMap(({ path: file }) => {
    const text = textOf(join(folder, file));
    const keys = [...matchesIn(text, SECRET)].map(({ line }) => ({
      file,
      line,
      message: "This looks like a key.",
      fix: "Take it out, replace it, and read it from an environment variable.",
    }));
    const markers = (manifest?.ama.internal ? [] : internal).flatMap(([pattern, what]) =>
      [...matchesIn(text, pattern)].map(({ match: [found], line }) => ({
        file,
        line,
        message: `${found} is ${what}.`,
        fix,
      })),
    );
    return [...keys, ...markers];
  });
}
