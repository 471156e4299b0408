import { type Env, homeDir } from "../../system/paths.ts";
import { type Arg, literal, NUMBER_ARG, type Scope, UNKNOWN_ARG } from "./scope.ts";

/** Settings that change how a program prints or reports, and never which code it runs. */
const HARMLESS =
  /^(?:LC_[A-Z]+|LANG|LANGUAGE|TZ|TERM|COLUMNS|LINES|CI|NO_COLOR|FORCE_COLOR|CLICOLOR|NODE_ENV|DEBUG|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|GIT_OPTIONAL_LOCKS)$/;
/** The shell acts on these, or sets them itself. */
const SPECIAL =
  /^(?:BASH|PS\d|HIST|GLOB|EXEC|EPOCH|FUNC|OPT|POSIXLY|(?:IFS|PATH|CDPATH|HOME|PWD|OLDPWD|ENV|SHELLOPTS|S?RANDOM|SECONDS|LINENO|E?UID|PPID|GROUPS|PIPESTATUS|DIRSTACK|TMPDIR|_)$)/;
/** They hold no secret, so a command may show them. */
const PUBLIC =
  /^(?:PATH|USER|LOGNAME|SHELL|TMPDIR|LANG|TERM|VIRTUAL_ENV|NODE_ENV|CI|AMA_(?:CONFIG|DATA)_DIR|XDG_\w+_HOME)$/;

export const isHarmlessSetting = (name: string, { text }: Arg): boolean =>
  HARMLESS.test(name) || (/^(?:GIT_)?PAGER$/.test(name) && (text === "cat" || text === ""));

/** Whether an assignment reaches no further than the script's own later words. */
export const isPrivateVariable = (name: string, env: Env): boolean => !SPECIAL.test(name) && env[name] === undefined;

/** Text that bash would run, were it to take it for arithmetic, a variable's name or a prompt. */
export const hidesCode = (text: string, name = ""): boolean =>
  /\$\(|`/.test(text) && (/\w\[/.test(text) || /^(?:PS\d|BASH_ENV|ENV|PROMPT_COMMAND)$/.test(name));

/** A variable's value as far as it can be told. Undefined when it would come from the environment, and may be a secret. */
export function variableValue(name: string, scope: Scope, env: Env): Arg | undefined {
  const assigned = scope.variables.get(name);
  if (assigned) return assigned;
  if (name === "PWD") return literal(scope.cwd);
  if (name === "HOME") return literal(homeDir(env) ?? "");
  if (/^(?:[?#$!]|RANDOM|SECONDS|LINENO|E?UID|PPID|PIPESTATUS)$/.test(name)) return NUMBER_ARG;
  if (/^(?:\d+|[@*_-]|OLDPWD|OSTYPE|HOSTNAME|BASH_VERSION)$/.test(name)) return UNKNOWN_ARG;
  return PUBLIC.test(name) ? literal(env[name] ?? "") : undefined;
}
