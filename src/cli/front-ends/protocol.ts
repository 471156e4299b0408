import type { Client } from "../../protocol/client.ts";
import { Conversation } from "../../runtime/conversation.ts";
import type { Overrides } from "../../settings/settings.ts";
import { EXIT } from "../../system/errors.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { startEngine } from "../engine.ts";
import { diagnosticFor } from "../print/progress.ts";
import { settingsFor } from "../session-flags.ts";
import { watchSignals } from "../signals.ts";
import { clientOf } from "./connect.ts";
import { keepPace } from "./keep-pace.ts";
import { sessionChoice } from "./prompt-input.ts";
import { stdioWire } from "./stdio-wire.ts";

const FOR_PEOPLE = ["print", "no-tui", "output-format", "json-schema", "image"];

/** `ama --mode rpc` and `ama --mode acp`. */
export async function runProtocol(invocation: Invocation): Promise<number> {
  const { args, console } = invocation;
  const mode = args.choice("mode", ["rpc", "acp"]);
  if (!mode || (mode === "acp" && args.has("print-schema"))) throw usageError("--print-schema needs --mode rpc.");
  const misplaced = [...FOR_PEOPLE, ...(mode === "acp" ? ["continue", "resume", "worktree"] : [])].find((flag) =>
    args.has(flag),
  );
  if (misplaced) throw usageError(`--${misplaced} cannot be used with --mode ${mode}.`);
  if (args.words.length) throw usageError(`With --mode ${mode}, prompts come on standard input, not as arguments.`);
  const choice = sessionChoice(args);
  if (choice.pick) throw usageError("With --mode rpc, --resume needs a session id. See: ama sessions list");
  if (args.has("print-schema")) {
    console.json((await import("../../rpc/index.ts")).rpcJsonSchema(), 2);
    return EXIT.ok;
  }

  const interruption = watchSignals();
  const wire = stdioWire(console, interruption.signal);
  const engine = startEngine(invocation);
  const connect = async (cwd = invocation.cwd, overrides?: Overrides): Promise<Client> => {
    const settings = await settingsFor(invocation, overrides, cwd);
    const use =
      mode === "rpc" && invocation.profile?.embedded
        ? ({ frontEnd: "sdk" } as const)
        : ({ frontEnd: mode, attendance: "ask" } as const);
    const client = clientOf(new Conversation({ ...use, engine, settings, plugins: [keepPace(console.stdout)] }));
    client.listen((event) => {
      const diagnostic = diagnosticFor(event);
      if (diagnostic) console.note(diagnostic);
    });
    return client;
  };
  if (mode === "rpc") await (await import("../../rpc/server.ts")).serveRpc(wire, connect, choice);
  else await (await import("../../acp/server.ts")).serveAcp(wire, { connect, env: invocation.env });
  return interruption.exitCode ?? EXIT.ok;
}
