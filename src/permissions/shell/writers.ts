import { basename, join } from "node:path";
import { Options } from "./options.ts";
import type { Invocation } from "./programs.ts";
import { type Arg, literal } from "./scope.ts";

const WRITES_OPERANDS = /^(?:rm|rmdir|unlink|shred|touch|mkdir|tee|truncate|chmod|chown|chgrp|mv)$/;
const COPIES = /^(?:cp|mv|ln|install|rsync|scp)$/;
const READS_OPERANDS = /^(?:tar|zip|gzip|less|more|bat|yq|curl)$/;

/** The files that a well-known program would touch, so that path rules hold for it even where it is allowed to run. */
export function guessFiles({ name, args, need, scope, walker: { findings } }: Invocation): void {
  const note = (kind: "read" | "write", paths: Arg[]): void => {
    for (const path of paths) findings.file(kind, path, scope, { shown: need.shown, guessed: true });
  };
  const after = (prefix: RegExp): Arg[] =>
    args.flatMap(({ text }) => (prefix.test(text) ? literal(text.replace(prefix, "")) : []));
  if (name === "dd") {
    note("read", after(/^if=/));
    note("write", after(/^of=/));
  } else if (READS_OPERANDS.test(name))
    note("read", name === "curl" ? after(/^(?:[\w-]+=)?@/) : new Options(args).operands);
  if (name === "curl" || name === "wget") {
    const output = name === "curl" ? "-o --output" : "-O --output-document";
    note("write", new Options(args, output).values(output));
  }
  if (name === "perl" && args.some(({ text }) => /^-[0-9alnpw]*i/.test(text)))
    note("write", new Options(args, "-e -E -M -I").operands);
  if (WRITES_OPERANDS.test(name)) note("write", new Options(args).operands);
  if (!COPIES.test(name)) return;
  const options = new Options(args, "-t --target-directory");
  const sources = [...options.operands];
  const target = options.values("-t --target-directory")[0] ?? sources.pop();
  note("read", sources);
  // The target may be a folder.
  if (target) note("write", [target, ...sources.map(({ text }) => literal(join(target.text, basename(text))))]);
}
