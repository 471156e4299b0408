import { basename, dirname, join, resolve } from "node:path";
import type { Env } from "../../system/paths.ts";
import { UNKNOWN } from "../needs.ts";
import { Options } from "./options.ts";
import { drawnFrom } from "./printed-paths.ts";
import type { Program, ProgramCall } from "./program.ts";
import { type Arg, isKnown, isNumber, literal, NUMBER_ARG, UNKNOWN_ARG } from "./scope.ts";
import { isDirectory } from "./tree.ts";
import { variableValue } from "./variables.ts";

const CHANGES_SHELL = "changes how the shell runs later commands";

/** Version managers and the like, which print the settings that a shell is to take. */
const SHELL_SETUP =
  /^"?[$<]\((?:[\w~$./-]*\/)?(?:(?:(?:py|rb|nod|go|j|pl|tf)env|fnm|mise|rtx|asdf|direnv|brew|opam|conda|(?:micro)?mamba|pixi|poetry|pdm|minikube|docker-machine|starship|zoxide|kubectl|helm|gh|npm|luarocks) (?:init|virtualenv-init|env|hook|activate|export|shellenv|shell[ .-](?:\w+ )?hook|docker-env|completion|path|venv)|ssh-agent|dircolors)(?: [\w=./-]+)*\)"?$/;

/** It is as much a script as a file that is sourced, and no more. */
function setsUpShell(invocation: ProgramCall): boolean {
  const [script, surplus] = invocation.args;
  const [, program = ""] = /\(([^\s)]+)/.exec(script?.source ?? "") ?? [];
  if (surplus || !SHELL_SETUP.test(script?.source ?? "") || invocation.walker.hasFunction(program)) return false;
  unsettling(invocation);
  return true;
}

function cd({ args, scope, need, name, walker: { findings } }: ProgramCall): undefined {
  const options = new Options(args);
  const [target = variableValue("HOME", scope, findings.env) ?? UNKNOWN_ARG, surplus] = options.operands;
  const searched = Boolean(findings.env.CDPATH || scope.variables.has("CDPATH")) && !/^[./]/.test(target.text);
  const plain = options.hasOnly("-L") && !surplus && !need.settings.length && (name === "cd" || args.length === 1);
  const known = plain && isKnown(target) && !searched && !/^[-+]/.test(target.text);
  const from = scope.folders;
  scope.folders = from.map((folder) =>
    known && (folder !== UNKNOWN || target.text.startsWith("/")) ? resolve(folder, target.text) : UNKNOWN,
  );
  // `cd missing/..` fails, and where `cd link/../x` finds no x beside the link it looks beside the target.
  if (/(?:^|\/)\.*[^./][^/]*\/+\.\.(?:\/|$)/.test(target.text)) scope.folders = [UNKNOWN];
  if (!scope.folders.every(isDirectory)) scope.strayed = from;
  findings.file("read", literal("."), scope, { shown: need.shown, operandOf: need });
}

function declare({ args, scope, need, name, walker: { findings } }: ProgramCall): undefined {
  const options = new Options(args);
  if (!options.operands.length || options.has("-p")) need.effect = "prints the environment";
  else if (options.has("-n") && name !== "export") findings.opaque(need.shown, "makes one variable stand for another");
  const plain = options.hasOnly("-x") && (name === "export" || name === "declare");
  if (!plain) need.effect ??= CHANGES_SHELL;
  // Whatever is later given to such a variable is evaluated as arithmetic, and an array's subscripts are too.
  const evaluates = ({ text }: Arg): boolean =>
    !/^\w+(?:=|$)/.test(text) || (options.has("-a -A") && /=\0$/.test(text));
  if (name !== "export" && (options.has("-i") || options.operands.some(evaluates))) findings.mayRun(need.shown);
  for (const { text, source } of options.operands) {
    const [variable = "", value = UNKNOWN] = text.split(/=(.*)/s);
    if (!/^\w+$/.test(variable)) {
      need.effect ??= CHANGES_SHELL;
      scope.forgetVariables();
      continue;
    }
    const arg = { text: plain ? value : value + UNKNOWN, source: source.replace(/^[^=]*=?/, "") };
    findings.assign(variable, arg, scope, name === "export" || options.has("-x"));
  }
}

/** A script that the command hands to this same shell. */
export function evaluate(
  { walker, need, scope }: ProgramCall,
  script: Arg | undefined,
  where = scope,
): Arg | undefined {
  if (script && isKnown(script)) return walker.source(script.text, where);
  if (script?.template === undefined)
    return void walker.findings.opaque(need.shown, "runs a script that cannot be told beforehand");
  need.effect = "splices file names into a script";
  return void walker.source(script.template, where);
}

const unsettling: Program = ({ need, scope }) => {
  need.effect = CHANGES_SHELL;
  return void scope.forgetVariables();
};

/** They take variables' names or arithmetic, and bash runs a command that it finds in a subscript there. */
const evaluating: Program = (invocation) => {
  const { args, name, need, scope, walker } = invocation;
  const names = name === "printf" ? args.slice(0, 2) : args;
  const holdsText = (variable: string): boolean => !isNumber(scope.variables.get(variable) ?? NUMBER_ARG);
  const mayHideCode = (arg: Arg): boolean =>
    (!isKnown(arg) && !arg.numeric) ||
    ((name === "let" || arg.text.includes("[")) && (arg.text.match(/\w+/g) ?? []).some(holdsText));
  if (names.some(mayHideCode)) walker.findings.mayRun(need.shown);
  return unsettling(invocation);
};

const renaming: Program = ({ args, need, walker }) => {
  if (args.some(({ text }) => /=|\0|^-\w*[pf]/.test(text)))
    walker.findings.opaque(need.shown, "gives a command another name");
  return undefined;
};

const source: Program = (invocation) => {
  const { args, need, scope, walker } = invocation;
  const [file = UNKNOWN_ARG] = args;
  if (setsUpShell(invocation)) return undefined;
  if (/^\/(?:dev|proc)\//.test(file.text)) return evaluate(invocation, undefined);
  walker.findings.file("read", file, scope, { shown: need.shown, operandOf: need, guessed: true, loaded: true });
  unsettling(invocation);
  need.effect = "runs a script";
  return undefined;
};

const test: Program = ({ args, need, walker }) => {
  const mayNameVariable = (arg: Arg): boolean =>
    /^-[vR]$/.test(arg.text) || (!isKnown(arg) && !/^"[^@]*"$/.test(arg.source) && !arg.numeric && !arg.listing);
  if (args.some(mayNameVariable) || args.filter((arg) => !isKnown(arg)).length > 1)
    need.effect = "may evaluate a variable's subscript";
  const isText = (arg: Arg | undefined): boolean => arg !== undefined && !isKnown(arg) && !arg.numeric;
  if (args.some((arg, i) => mayNameVariable(arg) || (isText(arg) && isText(args[i + 1]))))
    walker.findings.mayRun(need.shown);
  return undefined;
};

const jump: Program = ({ walker, scope }) => void walker.jumps.push(scope.copy());
const silent: Program = () => undefined;

const pathPart =
  (part: (path: string) => string): Program =>
  ({ args: [path, surplus] }) =>
    path && !surplus && isKnown(path) && !path.text.startsWith("-") ? literal(part(path.text)) : undefined;

/** What `which NAME` prints. */
export function programPath([name, surplus]: Arg[], env: Env): Arg | undefined {
  const path = name && !surplus && /^[\w.+-]+$/.test(name.text) && Bun.which(name.text, { PATH: env.PATH ?? "" });
  return path ? literal(path) : undefined;
}

/** The shell's own commands, and the programs that touch no file whatever their arguments. */
export const BUILTINS: Readonly<Record<string, Program>> = {
  ...Object.fromEntries(
    ": true false exit sleep echo type tr expr uname whoami groups arch uptime free locale getconf tty whereis jobs dirs"
      .split(" ")
      .map((name) => [name, silent]),
  ),
  ...Object.fromEntries("shift shopt getopts".split(" ").map((name) => [name, unsettling])),
  let: evaluating,
  unset: evaluating,
  ...Object.fromEntries("export declare typeset local readonly".split(" ").map((name) => [name, declare])),
  cd,
  pushd: cd,
  popd: cd,
  break: jump,
  continue: jump,
  return: jump,
  test,
  "[": test,
  source,
  ".": source,
  alias: renaming,
  hash: renaming,
  enable: renaming,
  nproc: () => NUMBER_ARG,
  id: ({ args }) => (/^-[ug]$/.test(args.map(({ text }) => text).join(" ")) ? NUMBER_ARG : undefined),
  pwd: ({ scope, args }) => (args.length ? undefined : literal(scope.cwd)),
  seq: ({ args }) => (args.every(({ text }) => /^\d+$/.test(text)) ? NUMBER_ARG : undefined),
  basename: pathPart(basename),
  dirname: pathPart(dirname),
  which: ({ args, walker }) => programPath(args, walker.findings.env),
  mktemp({ args, need, walker }) {
    need.effect = "makes a temporary file";
    return args.every(({ text }) => text === "-d")
      ? literal(join(walker.findings.env.TMPDIR ?? "/tmp", "tmp.XXXXXXXXXX"))
      : undefined;
  },
  wait: (invocation) => (invocation.args.some(({ text }) => text.startsWith("-")) ? evaluating(invocation) : undefined),
  printf: (invocation) =>
    /^(?:-v|-?\0)|%[^a-zA-Z%]*n/.test(invocation.args[0]?.text ?? "") ? evaluating(invocation) : undefined,
  set(invocation) {
    const text = invocation.args.map((arg) => arg.text).join(" ");
    return /^(?:(?:[-+][eux]*o (?:pipefail|errexit|nounset)|[-+][eux]+)(?: |$))+$/.test(text)
      ? undefined
      : unsettling(invocation);
  },
  read({ args, scope, need, walker }) {
    const options = new Options(args, "-a -d -i -n -N -p -t -u");
    const whole =
      options.operands.length === 1 && options.hasOnly("-r -d") && options.values("-d").every(({ text }) => !text);
    for (const { text } of [...options.operands, ...options.values("-a"), literal("REPLY")]) {
      if (!/^\w+$/.test(text)) walker.findings.opaque(need.shown, "sets a variable that cannot be told beforehand");
      else walker.findings.assign(text, whole && scope.input?.listing ? scope.input : drawnFrom(scope.input), scope);
    }
    return undefined;
  },
  eval(invocation) {
    if (setsUpShell(invocation)) return undefined;
    const texts = invocation.args.map(({ text }) => text);
    if (invocation.need.settings.length) invocation.scope.forgetVariables();
    return evaluate(invocation, literal((texts[0] === "--" ? texts.slice(1) : texts).join(" ")));
  },
  trap(invocation) {
    const [script] = new Options(invocation.args, "", true).operands;
    invocation.need.effect = "runs a command later";
    return script && script.text !== "-" ? evaluate(invocation, script, invocation.scope.copy()) : undefined;
  },
  ...Object.fromEntries(
    ["mapfile", "readarray", "compgen"].map((name): [string, Program] => [
      name,
      (invocation) => {
        if (new Options(invocation.args).has("-C -W -F")) evaluate(invocation, undefined);
        return unsettling(invocation);
      },
    ]),
  ),
};
