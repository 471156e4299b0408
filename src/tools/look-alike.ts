import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { namesIn } from "../system/files.ts";
import { plain } from "./text-match.ts";

const looks = (name: string): string => plain(name.normalize()).replace(/\p{Cf}/gu, "");

/** The existing paths that look like this one: they differ in the kind of a space or a quote, or in how accents are stored. */
export function lookAlikes(path: string): string[] {
  if (existsSync(path) || dirname(path) === path) return [path];
  const wanted = looks(basename(path));
  return lookAlikes(dirname(path)).flatMap((folder) =>
    namesIn(folder).flatMap((name) => (looks(name) === wanted ? [join(folder, name)] : [])),
  );
}

/** A path as a JSON string, with the characters that cannot be told apart by eye as escapes. */
export function spelledOut(path: string): string {
  const codes: string[] = [];
  const escaped = JSON.stringify(path).replace(/[^ -~]/g, (unit) => {
    const code = unit.charCodeAt(0).toString(16).padStart(4, "0");
    codes.push(`U+${code.toUpperCase()}`);
    return `\\u${code}`;
  });
  return codes.length ? `${escaped} (with ${[...new Set(codes)].slice(0, 8).join(", ")})` : escaped;
}
