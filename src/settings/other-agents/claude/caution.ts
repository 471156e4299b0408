// What Claude Code asks about although no rule says so, as scripts/claude-code/ found by trying it.
import { relative, resolve, sep } from "node:path";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { type CommandNeed, UNKNOWN } from "../../../permissions/needs.ts";
import type { Caution } from "../../../permissions/permissions.ts";
import { isInside, realPath } from "../../../system/paths.ts";

const names = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const READS_FILES = names(`ls cat head tail wc grep egrep fgrep rg find sed jq cut diff cmp comm stat file du df tree
  realpath readlink nl tac rev od strings base64 md5sum sha1sum sha256sum column paste sort uniq expand
  unexpand fold fmt hexdump cd`);
const TOUCHES_NO_FILE = names(`pwd tr which type echo printf date whoami id uname basename dirname seq sleep true false
  test [ hostname expr groups arch uptime free locale nproc timeout nice time command builtin xargs`);
const WRITES_FILES = names("mkdir touch rm rmdir cp mv tee");
const AFTER_XARGS = names("grep head tail wc echo printf");
const GIT_READING =
  /^git (?:status|log|diff|show|branch|tag|remote|stash list|blame|ls-files|rev-parse|rev-list|grep|shortlog|describe|merge-base|cat-file|for-each-ref|reflog|worktree list|config --get)(?: |$)/;
const SED_READING = /^sed (?:-n \d+(?:,\d+)?p(?: [^-]\S*)*|(?:-E )?s\/[^/]*\/[^/]*\/g?)$/;
/** What `acceptEdits` takes for an edit. */
const EDITING = /^(?:mkdir(?: -p)?|touch|cp|rm(?: -f)?|sed -i s\/[^/;]*\/[^/;]*\/g?)(?: [^-\s]\S*)+$/;
const PLAIN_SETTING =
  /^(?:DEBUG|GIT_OPTIONAL_LOCKS|(?:GIT_)?PAGER)=|^(?:LANG|LC_\w+)=(?!(?:C|POSIX|[a-z]{2}_[A-Z]{2})(?:\.UTF-8)?$)/;
/** The usual way to write a commit's message. */
const QUOTED_DOCUMENT = /"\$\(cat <<'(\w+)'\n(?:(?!\1\n).*\n)*\1\n\s*\)"/g;
const CHECKABLE = names(`Script CompoundList Statement Pipeline AndOr Command If Elif For While Redirected Negation Time
  Word Literal Glob SingleQuoted DoubleQuoted Assignment Redirect FileDescriptor HereDoc HereDocDelimiter HereDocBody
  HereString SimpleExpansion TestCommand TestUnary`);

const SENSITIVE_FOLDERS = names(".vscode .idea .husky .cargo .devcontainer .yarn .mvn");
const SENSITIVE_FILES =
  names(`.gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc
  .zprofile .zshenv .zlogin .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs
  bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml
  .lefthook.yml .lefthook.yaml gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc
  pyrightconfig.json`);

/** Whether the line has a part that cannot be checked beforehand: a group, a substitution, a variable, a job. */
function isUnchecked(line: string): boolean {
  const text = line.replace(QUOTED_DOCUMENT, "x").replace(/\$\(\([\d +*/%-]+\)\)/g, "1");
  const open: SyntaxNode[] = [parse(text)];
  for (let node = open.pop(); node; node = open.pop()) {
    if (!CHECKABLE.has(node.type) || (node.type === "Statement" && node.background)) return true;
    if (node.type === "SimpleExpansion" && node.text !== "$HOME") return true;
    if (node.type === "Assignment" && PLAIN_SETTING.test(node.text)) return true;
    if (node.type === "Command" && !node.name && node.prefix.some(({ type }) => type === "Assignment")) return true;
    if (node.type === "Word" && /\n\s*#|^[^"']*\\\s/.test(node.text)) return true;
    forEachChild(node, (child) => void open.push(child));
  }
  return false;
}

const hasGlob = ({ shown }: CommandNeed): boolean => /[*?[]/.test(shown.replace(/'[^']*'|"[^"]*"|\\./g, ""));

function runsUnasked(need: CommandNeed): boolean {
  const [program = ""] = need.words;
  const text = need.words.join(" ");
  if (text.includes(UNKNOWN) && !AFTER_XARGS.has(program)) return false;
  if (program === "git") return GIT_READING.test(text) && !/ ["']/.test(need.shown.slice(0, 5));
  if (program === "sed" || program === "find")
    return !hasGlob(need) && (program === "find" ? !/ -(?:exec|ok)/.test(text) : SED_READING.test(text));
  if (program === "command") return !need.words[1]?.startsWith("-");
  if (READS_FILES.has(program)) return !need.shown.includes("$HOME");
  return TOUCHES_NO_FILE.has(program) || /^(?:node|python3?) --version$/.test(text);
}

const sensitiveName = (parts: readonly string[]): string | undefined =>
  parts.find((part, index) => SENSITIVE_FOLDERS.has(part) || (index === parts.length - 1 && SENSITIVE_FILES.has(part)));

export const caution: Caution = {
  review(line, needs, { cwd, roots, mode }) {
    const commands = needs.filter((need) => need.kind === "command").filter(({ guessed }) => !guessed);
    const unchecked = !commands.every(({ words }) => words.length) || isUnchecked(line);
    const movesAway = commands.some(
      ({ words: [program, folder = ""] }) => program === "cd" && resolve(cwd, folder) !== cwd,
    );
    const redirects = needs.some((need) => need.kind === "write" && !need.operandOf);
    /** From the workspace's root. Undefined for a word that may lead out of it. */
    const partsOf = (word: string): string[] | undefined => {
      const path = word.includes(UNKNOWN) ? "" : realPath(resolve(cwd, word.replace(/^--[\w-]+=/, "")));
      const root = roots.find((each) => isInside(each, path));
      return root === undefined ? undefined : relative(root, path).toLowerCase().split(sep);
    };
    for (const need of commands) {
      const [program = "", ...args] = need.words;
      const changes = WRITES_FILES.has(program) || (program === "sed" && !runsUnasked(need));
      const isFileCommand = changes || READS_FILES.has(program) || program === "awk";
      const operands = isFileCommand ? args.map(partsOf) : [];
      const strays = operands.includes(undefined) || (program === "cd" && !args.length);
      const asks =
        unchecked ||
        (strays && program === "cd") ||
        (movesAway && (changes || redirects || program === "git")) ||
        (changes &&
          (hasGlob(need) || operands.some((parts) => parts && (sensitiveName(parts) || parts.includes(".git"))))) ||
        (isFileCommand && need.shown.includes("$HOME")) ||
        (program === "find" && (need.effect !== undefined || !runsUnasked(need)));
      need.doubted = asks || strays;
      const isEdit =
        EDITING.test(need.words.join(" ")) &&
        !need.settings.length &&
        !operands.some((parts) => parts?.join("") === "");
      if (mode === "auto-edit" && isEdit && !need.doubted) need.effect = undefined;
      else if (asks || !runsUnasked(need)) need.effect ??= "is a command that Claude Code asks about";
    }
  },
  sensitiveName,
};
