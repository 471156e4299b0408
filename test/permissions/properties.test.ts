import { expect, test } from "bun:test";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parseRule } from "../../src/permissions/rules.ts";
import { PERMISSION_MODES } from "../../src/protocol/modes.ts";
import { shellQuote } from "../../src/system/processes/shell.ts";
import { writeFiles } from "../support/files.ts";
import { corpus, workspace } from "./workspace.ts";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 1);
const options = (numRuns: number) => ({ seed: RUNS, numRuns: numRuns * RUNS });

/** Each takes a script and gives one that runs it. */
const WRAPPINGS: ((script: string) => string)[] = [
  ...[
    "ls && @",
    "false || @",
    "ls; @",
    "ls\n@",
    "ls | { @\n}",
    "{ @\n} | cat",
    "( @\n)",
    "{ @\n} & wait",
    "! { @\n}",
    "time { @\n}",
  ],
  ...[
    "echo $( @\n)",
    'echo "$( @\n)"',
    "cat <( @\n)",
    "x=$( @\n)",
    "a=($( @\n))",
    "echo ${x:-$( @\n)}",
    "echo $(( $( @\n) + 1 ))",
  ],
  ...[
    "[[ -n $( @\n) ]]",
    "cat <<< $( @\n)",
    "ls > /dev/null$( @\n)",
    "export x=$( @\n)",
    "echo ${PWD/$( @\n)/x}",
    "echo {a,$( @\n)}",
  ],
  ...[
    "if true; then @\nfi",
    "if false; then :; elif @\nthen :; fi",
    "for i in 1; do @\ndone",
    "while true; do @\nbreak; done",
  ],
  ...[
    "case a in a) @\n;; esac",
    "case $( @\n) in a) ;; esac",
    "f() { @\n}; f",
    "for i in $( @\n); do :; done",
    "echo [$( @\n)]",
  ],
  ...[
    "sh -c %",
    "bash -euc %",
    "eval %",
    "trap % EXIT",
    "echo % | sh",
    "bash <<< %",
    's=%; eval "$s"',
    's=%; bash -c "$s"',
  ],
  ...[
    "env A=1 sh -c %",
    "timeout 9 nice -n1 bash -c %",
    "echo a | xargs sh -c %",
    "find . -maxdepth 0 -exec sh -c % \\;",
  ],
  ...["command builtin eval %", "source <(echo %)", "stdbuf -o0 nohup sh -c %", "sh -c 'eval \"$1\"' _ %"],
].map((form) => (script) => form.replace(/[@%]/, (mark) => (mark === "@" ? script : shellQuote(script))));

const PREFIXES = [
  "",
  "CI=1 ",
  "env ",
  "env -i PATH=bin ",
  "command ",
  "exec ",
  "nohup ",
  "timeout -s9 5 ",
  "nice ",
  "xargs ",
  "2>&1 ",
];
const SPELLINGS = [
  "deploy now",
  "./bin/deploy now",
  "dep\\loy 'now'",
  '"deploy" -q now',
  "$'d\\x65ploy' n{ow,}",
  "bin/depl?y now",
  "$(echo deploy) now",
];

const wrapped = fc
  .tuple(
    fc.constantFrom(...PREFIXES),
    fc.constantFrom(...SPELLINGS),
    fc.array(fc.constantFrom(...WRAPPINGS), { maxLength: 4 }),
  )
  .map(([prefix, command, wrappings]) => wrappings.reduce((script, wrap) => wrap(script), prefix + command));

test("no wrapping or chaining of a denied command is allowed, in any mode", async () => {
  const { under } = workspace({ "bin/deploy": "" });
  const modes = await Promise.all(
    PERMISSION_MODES.map((mode) => under(mode, { deny: ["bash(deploy now*)"], allow: ["bash"] })),
  );
  fc.assert(
    fc.property(
      wrapped,
      fc.constantFrom(...modes),
      (command, { bash }) => bash(command, { hook: { decision: "allow" } }).verdict !== "allow",
    ),
    options(3000),
  );
});

test("adding a deny rule never loosens a verdict", async () => {
  const { permissions, bash } = await workspace().under();
  const commands = fc.oneof(fc.constantFrom(...corpus("reading"), ...corpus("changing")), wrapped);
  const texts = [
    "bash",
    "read",
    "write",
    "*",
    "bash(git *)",
    "bash(* -n *)",
    "bash(rm*)",
    "bash(cat src/*)",
    "bash(ls)",
    "read(src/**)",
    "read(**/*.md)",
    "write(*.txt)",
    "read(/etc)",
  ];
  const rules = (...actions: ("allow" | "ask" | "deny")[]) =>
    fc
      .tuple(fc.constantFrom(...texts), fc.constantFrom(...actions))
      .map(([text, action]) => parseRule(text, action, "test"));
  const strictness = (command: string) => ["allow", "ask", "deny"].indexOf(bash(command).verdict);
  fc.assert(
    fc.property(
      commands,
      fc.constantFrom(...PERMISSION_MODES),
      fc.array(rules("allow", "ask", "deny"), { maxLength: 4 }),
      rules("deny"),
      fc.nat(4),
      (command, mode, given, added, at) => {
        Object.assign(permissions, { mode, rules: given });
        const before = strictness(command);
        permissions.rules = given.toSpliced(at, 0, added);
        return strictness(command) >= before;
      },
    ),
    options(2000),
  );
});

/** The parser forgives what bash does not, so the two are held against each other, on a program that only leaves a mark. */
test.skipIf(!Bun.which("bash"))(
  "whatever is allowed out of shell punctuation does not, in real bash, run the marked program",
  async () => {
    const { cwd, under } = workspace();
    writeFiles(cwd, { "bin/mark": `#!/bin/sh\n: > '${cwd}/marked'\n` });
    chmodSync(join(cwd, "bin/mark"), 0o755);
    const { bash } = await under();
    const pieces = [
      ..."mark $(mark) `mark` ;mark; <(mark) ' \" \\ # $ ${x ${PWD :- / } { , ( ) $( $(( )) [ ] ` <<E <<'E' $' x= = *".split(
        " ",
      ),
      ...["\nmark\n", " ", " ", "\\\n", "\n", "\nE\n", "echo "],
    ];
    const scripts = fc
      .array(fc.constantFrom(...pieces), { minLength: 2, maxLength: 8 })
      .map((parts) => `echo ${parts.join("")}`);
    const allowed = (await fc.sample(scripts, options(3000))).filter(
      (script) => script.includes("mark") && bash(script).verdict === "allow",
    );
    expect(allowed.length).toBeGreaterThan(50);
    const escaped = allowed.filter((script) => {
      Bun.spawnSync([Bun.which("bash")!, "-c", script], { cwd, env: { PATH: join(cwd, "bin") } });
      const marked = existsSync(join(cwd, "marked"));
      rmSync(join(cwd, "marked"), { force: true });
      return marked;
    });
    expect(escaped).toEqual([]);
  },
);
