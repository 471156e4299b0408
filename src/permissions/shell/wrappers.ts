import { UNKNOWN } from "../needs.ts";
import { evaluate, programPath } from "./builtins.ts";
import { Options } from "./options.ts";
import { drawnFrom } from "./printed-paths.ts";
import type { Program, ProgramCall } from "./program.ts";
import { type Arg, isKnown, literal, type Scope, UNKNOWN_ARG } from "./scope.ts";
import { hidesCode, isHarmlessSetting } from "./variables.ts";
import { guessFiles } from "./writers.ts";

const MAX_GUESSES = 12;
const STARTS = "starts another program";

/** Where it is not known which argument is the command, each may be, and each with a space in it may be a script. */
function guessCommands({ args, need, start, walker, scope }: ProgramCall): void {
  walker.findings.guess(need, () => {
    for (const [i, arg] of args.slice(0, MAX_GUESSES).entries()) {
      if (!isKnown(arg)) continue;
      if (/\s/.test(arg.text)) walker.source(arg.text.replace(/^--[\w-]+=|^-[a-zA-Z]/, ""), scope.copy());
      else if (!arg.text.startsWith("-") && !LAUNCHERS.includes(arg.text)) start(args.slice(i));
    }
  });
}

const launcher: Program = (invocation) => {
  invocation.need.effect = STARTS;
  return void guessCommands(invocation);
};

interface Wrapper {
  /** The options that change nothing that matters, and of those the ones that take a value. */
  flags?: string;
  valued?: string;
  /** Operands before the command. */
  skip?: number;
  sameShell?: boolean;
}

/** A program that only starts the command in its arguments, which is judged in its place. */
const wrapper =
  ({ flags = "", valued = "", skip = 0, sameShell }: Wrapper): Program =>
  (invocation) => {
    const { args, start, scope } = invocation;
    const options = new Options(args, valued, true);
    const own = args.slice(0, args.length - options.operands.length + skip);
    if (!own.every((arg) => isKnown(arg) || arg.numeric)) return evaluate(invocation, undefined);
    if (!options.hasOnly(`${flags} ${valued}`)) return launcher(invocation);
    return start(options.operands.slice(skip), sameShell ? scope : undefined);
  };

/** Starts a command that may have `NAME=value` words before it. */
function startWithSettings({ start, walker, need }: ProgramCall, words: Arg[], scope: Scope): Arg | undefined {
  const count = words.findIndex(({ text }) => !/^[^=\0]+=|^-$/.test(text));
  const settings = words.slice(0, count < 0 ? undefined : count).flatMap(({ text }) => {
    const [name = "", value = ""] = text.split(/=(.*)/s);
    if (hidesCode(value, name) || name.startsWith("BASH_FUNC"))
      walker.findings.opaque(need.shown, "passes on a command for a shell to run");
    return isHarmlessSetting(name, literal(value)) ? [] : text;
  });
  if (count >= 0) return start(words.slice(count), scope, settings);
  need.effect = "prints the environment";
  return undefined;
}

const env: Program = (invocation) => {
  const { args, need, scope } = invocation;
  const options = new Options(args, "-u --unset -C --chdir -S --split-string -a --argv0", true);
  const inner = scope.copy();
  if (!args.slice(0, args.length - options.operands.length).every(isKnown)) return evaluate(invocation, undefined);
  if (options.has("-S --split-string")) {
    const words = [...options.values("-S --split-string"), ...options.operands].map(({ text }) => text).join(" ");
    need.effect = STARTS;
    return evaluate(invocation, words.includes("\\") ? undefined : literal(`env ${words}`), inner);
  }
  if (options.has("-C --chdir")) inner.folders = [UNKNOWN];
  if (!options.hasOnly("-i -u --unset --ignore-environment")) launcher(invocation);
  return startWithSettings(invocation, options.operands, inner);
};

const asAnotherUser: Program = (invocation) => {
  const { args, need, scope } = invocation;
  launcher(invocation);
  need.danger = "runs as another user";
  const { operands } = new Options(args, "-u --user -g --group -h -p -C -D -R -T -U -r -t -c", true);
  return operands.length ? void startWithSettings(invocation, operands, scope.copy()) : undefined;
};

/** `args` with each `mark` replaced by one of the items that `find` or `xargs` has. */
export function withItem(args: Arg[], mark: string, item: Arg): Arg[] {
  return args.map((arg) => {
    if (arg.text === mark) return { ...item, source: arg.source };
    if (!mark || !arg.text.includes(mark)) return arg;
    const template = item.listing && isKnown(arg) ? arg.text.split(mark).join("$_") : undefined;
    return { text: arg.text.replaceAll(mark, UNKNOWN), source: arg.source, template, mayName: item.mayName };
  });
}

const xargs: Program = (invocation) => {
  const { args, scope, start } = invocation;
  const valued = "-I -n -L -P -s -d -E --max-args --max-procs --max-chars --delimiter";
  const options = new Options(args, `${valued} -a --arg-file`, true);
  if (!args.slice(0, args.length - options.operands.length).every(isKnown)) return evaluate(invocation, undefined);
  const plain = options.hasOnly(`${valued} -0 -r -t -x --null --no-run-if-empty`);
  if (!plain) launcher(invocation);
  const byLine = options.values("-d --delimiter").every(({ text }) => text === "\\n" || text === "\n");
  const item = plain && byLine && scope.input?.listing ? scope.input : drawnFrom(scope.input);
  const command = options.operands.length ? options.operands : [literal("echo")];
  const mark = options.values("-I --replace").at(-1)?.text ?? (options.has("-i --replace") ? "{}" : undefined);
  const inner = Object.assign(scope.copy(), { input: undefined });
  return start(mark === undefined ? [...command, { ...item, source: "…" }] : withItem(command, mark, item), inner);
};

const shell: Program = (invocation) => {
  const { args, name, need, scope, walker } = invocation;
  const dashed = args.map((arg) => (/^\+[a-zA-Z]+$/.test(arg.text) ? literal(arg.text.replace("+", "-")) : arg));
  const options = new Options(dashed, "-o -O --rcfile --init-file", true);
  if (options.hasExactly("--version") && args.length === 1) return undefined;
  const plain =
    options.hasOnly("-c -e -u -x -l -s -o --login --norc --noprofile") &&
    options.values("-o").every(({ text }) => text === "pipefail");
  if (!plain || need.settings.length || !["sh", "bash", "dash", "ash"].includes(name)) need.effect = STARTS;
  // In `-oc pipefail script`, the value of -o is the next word.
  if (dashed.some(({ text }) => /^-[a-zA-Z]*[oO][a-zA-Z]+$/.test(text))) return evaluate(invocation, undefined);
  const [first, ...rest] = options.operands;
  const inner = scope.copy();
  inner.forgetVariables();
  for (const setting of need.settings) inner.variables.set(setting.split("=")[0] ?? "", UNKNOWN_ARG);
  if (options.has("-c")) {
    for (const [i, arg] of rest.entries()) if (rest.slice(0, i).every(isKnown)) inner.variables.set(String(i), arg);
    return evaluate(invocation, first, inner);
  }
  if (!first || options.has("-s") || first.text === "-") {
    inner.input = undefined;
    return evaluate(invocation, scope.input, inner);
  }
  if (/^\/(?:dev|proc)\/|^-?\0/.test(first.text) && !first.listing && (rest.length || first.text.startsWith("/")))
    return evaluate(invocation, undefined);
  need.effect = "runs a script";
  return void walker.findings.file("read", first, scope, { shown: need.shown, operandOf: need, guessed: true });
};

/** Their arguments are a script, joined by spaces. */
const joining =
  (valued: string): Program =>
  (invocation) => {
    const { operands } = new Options(invocation.args, valued, true);
    invocation.need.effect = STARTS;
    return void evaluate(invocation, literal(operands.map(({ text }) => text).join(" ")), invocation.scope.copy());
  };

/** Package managers and the like, which start a command after one of these words. */
const runner: Program = (invocation) => {
  const { args, name, need } = invocation;
  if (name === "npm" && args.length === 1 && /^(?:-v|--version)$/.test(args[0]?.text ?? "")) return undefined;
  need.effect = "is not a command that only reads";
  guessFiles(invocation);
  const at = args
    .slice(0, 4)
    .findIndex(({ text }) => /^(?:exec|x|dlx)$/.test(text) || (text === "run" && !/^(?:p?npm|yarn|bun)$/.test(name)));
  return at < 0 ? undefined : void guessCommands({ ...invocation, args: args.slice(at + 1) });
};

const LAUNCHERS =
  "strace ltrace chroot flock script unshare nsenter chrt taskset ionice prlimit setpriv setarch fakeroot faketime firejail bwrap proxychains torsocks xvfb-run systemd-run caffeinate unbuffer chronic ifne entr hyperfine valgrind perf gdb parallel npx bunx uvx dotenv cross-env sg screen tmux".split(
    " ",
  );

export const WRAPPERS: Readonly<Record<string, Program>> = {
  ...Object.fromEntries(LAUNCHERS.map((name) => [name, launcher])),
  ...Object.fromEntries("sh bash dash ash zsh ksh mksh fish".split(" ").map((name) => [name, shell])),
  ...Object.fromEntries("sudo doas su runuser pkexec run0".split(" ").map((name) => [name, asAnotherUser])),
  ...Object.fromEntries(
    "npm pnpm yarn bun uv poetry pipenv pdm bundle conda mise direnv".split(" ").map((name) => [name, runner]),
  ),
  env,
  xargs,
  watch: joining("-n --interval"),
  time: wrapper({ flags: "-p -v", valued: "-f --format" }),
  timeout: wrapper({ flags: "-v --foreground --preserve-status", valued: "-k -s --kill-after --signal", skip: 1 }),
  nice: wrapper({ valued: "-n --adjustment" }),
  stdbuf: wrapper({ valued: "-i -o -e" }),
  nohup: wrapper({}),
  setsid: wrapper({ flags: "-f -w" }),
  busybox: wrapper({}),
  exec: wrapper({}),
  builtin: wrapper({ sameShell: true }),
  command: (invocation) =>
    new Options(invocation.args, "", true).has("-v -V")
      ? programPath(invocation.args[0]?.text === "-v" ? invocation.args.slice(1) : [], invocation.walker.findings.env)
      : wrapper({ flags: "-p", sameShell: true })(invocation),
};
