import type { Program } from "./program.ts";
import { isKnown } from "./scope.ts";

const WIDENS = "can change ama's own settings, or answer its questions";

/** The subcommands that reach settings, approvals or other runs, each with the actions of it that do not. */
const HARMLESS_ACTIONS: ReadonlyMap<string, RegExp | undefined> = new Map([
  ["config", /^(?:|list|get|path)$/],
  ["permissions", /^(?:|list|check)$/],
  ["auth", /^(?:|list)$/],
  ["mcp", /^(?:|list)$/],
  ["module", /^(?:|new|sync|check|build|list|status)$/],
  ["jobs", /^(?:|list|logs|wait)$/],
  ["schedule", /^(?:|list)$/],
  ["serve", /^status$/],
  ...["web", "attach", "worker", "update"].map((name): [string, undefined] => [name, undefined]),
]);
const STARTS_NO_AGENT = /^(?:help|doctor|models|sessions|rewind|memory|completions|demo|import|-v|--version)$/;
/** With these, another run has rights that this one was not given, or takes up a session. */
const WIDENING_FLAG =
  /^--(?:permission-mode|allow|add-dir|trust|profile|host|mode|detach|resume|continue|tools-preset|use-setup)\b|^-[a-z]*[cr]/;

/** The model running `ama` itself. */
export const ama: Program = ({ args, need, walker: { findings } }) => {
  const words = args.map(({ text }) => text);
  const [command = "", ...rest] = words;
  need.effect = "is not a command that only reads";
  if (words.length <= 3 && /^(?:-h|--help)$/.test(words.at(-1) ?? "")) return undefined;
  const action = rest.find((word) => word !== "--json" && word !== "--all") ?? "";
  const deletes =
    (command === "sessions" && rest.some((word) => word === "delete" || word === "prune")) ||
    (command === "rewind" && !rest.some((word) => word === "--list" || word === "--dry-run"));
  if (deletes) findings.mark(need, "loss", "changes saved sessions, which rewind cannot undo");
  if (STARTS_NO_AGENT.test(command)) return undefined;
  // Without -p, piped lines are the user's commands.
  const runsOnce = /^(?:workflow|replay)$/.test(command) || words.includes("-p") || words.includes("--print");
  const isHarmless = HARMLESS_ACTIONS.has(command)
    ? HARMLESS_ACTIONS.get(command)?.test(action)
    : runsOnce && args.every((arg) => (isKnown(arg) || /^"[^$]/.test(arg.source)) && !WIDENING_FLAG.test(arg.text));
  if (!isHarmless) findings.mark(need, "widensRights", WIDENS);
  return undefined;
};
