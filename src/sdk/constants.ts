import { READER_NAMES } from "../permissions/shell/readers.ts";

export const BASH_TOOL_NAME = "bash";
export const ASK_USER_QUESTION_TOOL_NAME = "ask_user";

/** A program's tool with one of these names, in any letter case, is judged as that built-in. */
export const RESTRICTED_TOOLS: readonly string[] = Object.freeze([BASH_TOOL_NAME, "write", "edit"]);

export const isRestricted = (name: string): boolean => RESTRICTED_TOOLS.includes(name.toLowerCase());

// The three below describe the verdict, which parses each command. They do not configure it.

/** Programs that run without asking while they only read inside the workspace. */
export const SAFE_COMMANDS: readonly string[] = Object.freeze(READER_NAMES.toSorted());

/** One command of each kind that asks in every mode but `bypass`. */
export const DANGEROUS_COMMANDS: readonly string[] = Object.freeze([
  "rm -rf /",
  "chmod -R 777 /",
  "git reset --hard",
  "git clean -f",
  "git push --force",
  "mkfs",
  "shred",
  "shutdown",
  "reboot",
  "crontab -r",
  "npm publish",
  "terraform destroy",
]);

/** Calls that need no rule in the default mode, written as rules. */
export const DEFAULT_ALLOWED_RULES: readonly string[] = Object.freeze([
  "read(**)",
  "bash(pwd)",
  "bash(ls)",
  "bash(git status)",
  "bash(git diff)",
  "bash(git log)",
]);
