import { basename, isAbsolute, join, resolve } from "node:path";
import { secretName } from "../secrets.ts";
import { Options } from "./options.ts";
import type { ProgramCall } from "./program.ts";
import { type Arg, literal } from "./scope.ts";

const WRITES_OPERANDS =
  /^(?:rm|rmdir|unlink|shred|touch|mkdir|tee|truncate|chmod|chown|chgrp|mv|sponge|ed|ex|vim?|nano|patch|rimraf)$/;
const COPIES = /^(?:cp|mv|ln|install|rsync|scp)$/;
const READS_OPERANDS = /^(?:tar|zip|gzip|less|more|bat|yq|curl)$/;
const COMPRESSES = /^(?:(?:gun|g|bun|b)zip2?|(?:un)?(?:xz|lzma)|pigz)$/;

const INTERPRETER = /^(?:python[\d.]*|node|bun|deno|ruby|perl|php)$/;
const MAX_MENTIONS = 200;

/** Secrets and settings whose names stand among a program's words, or in the script that it is given there. */
function noteMentions({ name, args, need, scope, walker: { findings } }: ProgramCall): void {
  const runsText = INTERPRETER.test(name);
  const texts = [...args, ...(runsText && scope.input ? [scope.input] : [])].map(({ text }) => text);
  const isScript = (text: string): boolean => runsText && /[\s(]/.test(text);
  const use = { shown: need.shown, operandOf: need, guessed: true, mentioned: true };
  for (const text of texts) {
    const quoted = [...text.matchAll(/["'`]([\w~./-]+)["'`]/g)].map(([, path = ""]) => path);
    const paths = isScript(text) ? quoted.slice(0, MAX_MENTIONS) : [text.replace(/^--?[\w-]+=/, "")];
    for (const path of paths.map((each) => literal(each.replace(/^~(?=\/)/, findings.env.HOME ?? "~")))) {
      if (isScript(text) && /(?:^|\/)(?:\.ama(?:\/|$)|\.mcp\.json$|ama\/.*\.json$)/.test(path.text))
        findings.file("write", path, scope, use);
      const { secrets } = findings.site;
      const isSecret = secrets && (secretName(path.text) || secrets.placeOf(resolve(scope.cwd, path.text)));
      if (isSecret && findings.exists(path.text, scope)) findings.file("read", path, scope, { ...use, loaded: true });
    }
  }
}

/** Those of `tar` may be in any folder that it is told to go to. */
function operandsOf({ name, args }: ProgramCall): Arg[] {
  const valued = name === "tar" ? "-C --directory" : "";
  const options = new Options(args, valued);
  const folders = valued ? options.values(valued) : [];
  return options.operands.flatMap((operand) => [
    operand,
    ...(isAbsolute(operand.text) ? [] : folders.map(({ text }) => literal(join(text, operand.text)))),
  ]);
}

/** The files that a program deletes once it has packed or sent them. */
function consumedBy({ name, args }: ProgramCall): Arg[] {
  const options = new Options(args, name === "tar" ? "-C --directory" : "");
  const { operands } = options;
  if (COMPRESSES.test(name)) return options.has("-c --stdout -k --keep -l --list -t --test") ? [] : operands;
  if (name === "zip" && options.has("-m --move")) return operands.slice(1);
  if (name === "rsync" && options.has("--remove-source-files")) return operands.slice(0, -1);
  if (name !== "tar" || !options.has("--remove-files")) return [];
  const folder = options.values("-C --directory").at(-1)?.text ?? ".";
  return operands.map(({ text }) => literal(isAbsolute(text) ? text : join(folder, text)));
}

/** The files that a well-known program would touch, so that path rules hold for it even where it is allowed to run. */
export function guessFiles(invocation: ProgramCall): void {
  const { name, args, need, scope } = invocation;
  const { findings } = invocation.walker;
  if (![WRITES_OPERANDS, COPIES].some((names) => names.test(name))) noteMentions(invocation);
  const note = (kind: "read" | "write", paths: Arg[]): void => {
    for (const path of paths)
      findings.file(kind, path, scope, {
        shown: need.shown,
        operandOf: need,
        guessed: true,
        loaded: COPIES.test(name),
      });
  };
  const after = (prefix: RegExp): Arg[] =>
    args.flatMap(({ text }) => (prefix.test(text) ? literal(text.replace(prefix, "")) : []));
  if (name === "dd") {
    note("read", after(/^if=/));
    note("write", after(/^of=/));
  } else if (READS_OPERANDS.test(name))
    note("read", name === "curl" ? after(/^(?:[\w-]+=)?@/) : operandsOf(invocation));
  if (name === "curl" || name === "wget") {
    const output = name === "curl" ? "-o --output" : "-O --output-document";
    note("write", new Options(args, output).values(output));
  }
  if (name === "perl" && args.some(({ text }) => /^-[0-9alnpw]*i/.test(text)))
    note("write", new Options(args, "-e -E -M -I").operands);
  if (name === "yq" && new Options(args).has("-i --inplace")) note("write", new Options(args).operands.slice(1));
  const consumed = consumedBy(invocation);
  note("read", consumed);
  note("write", consumed);
  if ((name === "tar" && !consumed.length) || name === "unzip")
    note("write", new Options(args, "-C --directory -d").values("-C --directory -d"));
  if (WRITES_OPERANDS.test(name)) note("write", new Options(args).operands);
  if (!COPIES.test(name)) return;
  const options = new Options(args, "-t --target-directory");
  const sources = [...options.operands];
  const target = options.values("-t --target-directory")[0] ?? sources.pop();
  note("read", sources);
  // The target may be a folder.
  if (target) note("write", [target, ...sources.map(({ text }) => literal(join(target.text, basename(text))))]);
}
