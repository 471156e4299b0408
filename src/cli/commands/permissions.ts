import { idleRules, refuseMisspeltRules } from "../../permissions/rules.ts";
import { summarize } from "../../permissions/summary.ts";
import { permissionsFor } from "../../settings/policy.ts";
import { forgetSavedRule } from "../../settings/saved-rules.ts";
import { recordTrust } from "../../settings/trust.ts";
import { EXIT } from "../../system/errors.ts";
import { usageError } from "../arguments.ts";
import { checkCalls } from "../call-check.ts";
import type { Command } from "../command.ts";
import { PERMISSION_FLAGS, PROFILE_FLAG, settingsFor } from "../session-flags.ts";
import { stdinIsPiped } from "../stdin.ts";

export const command: Command = {
  about: "Shows the rules in force, and says what would happen to a call. It runs neither the call nor hooks.",
  usage: [
    "permissions [list]",
    "permissions check [CALL...]    without a call, reads {toolName, input} lines from standard input",
    'permissions forget RULE        removes a rule that "always" saved for this folder',
    "permissions trust | untrust    records in trust.json whether this folder is trusted",
  ],
  flags: [...PERMISSION_FLAGS, PROFILE_FLAG],
  examples: [
    "ama permissions check 'bash(git diff | head)'",
    "ama permissions check --permission-mode auto-edit < calls.jsonl",
    "ama permissions forget 'bash(npm test*)'",
    "ama permissions trust",
    "ama permissions untrust",
  ],
  async run(invocation) {
    const { args, console } = invocation;
    const [action, ...rest] = args.action("permissions", ["list", "check", "forget", "trust", "untrust"], "list");
    const settings = await settingsFor(invocation);
    const { cwd, dirs } = settings;
    if (action === "check" || action === "list") {
      refuseMisspeltRules(settings.rules, []);
      for (const warning of idleRules(settings.rules, [])) console.note(warning);
    }
    if (action === "check" && !rest.length && !stdinIsPiped())
      throw usageError("Name a call, as in: ama permissions check 'bash(ls)'. Or pipe in JSON lines.");
    if (action === "check") return checkCalls(invocation, settings, rest);
    if (rest.length !== (action === "forget" ? 1 : 0))
      throw usageError("That is not one of the forms. See: ama permissions --help");
    if (action === "list") return void console.print(summarize(permissionsFor(settings, "SESSION")).join("\n"));
    if (action === "forget") {
      await forgetSavedRule(dirs, cwd, rest[0] ?? "");
      return void console.print(`Removed ${rest[0]}.`);
    }
    await recordTrust(dirs, cwd, action === "trust");
    const state = action === "trust" ? "trusted, with the folders inside it but for other repositories" : "not trusted";
    console.print(`${cwd} is ${state}.`);
    for (const folder of action === "trust" ? (settings.trust.skippedAbove ?? []) : [])
      console.note(`The hooks of ${folder} are still skipped. To load them, run this there.`);
    return EXIT.ok;
  },
};
