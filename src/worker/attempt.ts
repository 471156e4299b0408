// One attempt at one call: a conversation of its own, in a copy of the repository.
import { basename, join } from "node:path";
import { type AgentOutcome, labelOf } from "../agent/agent-call.ts";
import { checkpointsFeature } from "../features/checkpoints/feature.ts";
import { always } from "../features/feature.ts";
import { jobsFeature } from "../features/jobs/feature.ts";
import { memoryFeature } from "../features/memory/feature.ts";
import { Conversation } from "../runtime/conversation.ts";
import type { Engine } from "../runtime/engine.ts";
import { FEATURES } from "../runtime/features.ts";
import { sessionFolder } from "../session/store.ts";
import { loadSettings, type Settings } from "../settings/settings.ts";
import { messageOf } from "../system/errors.ts";
import { namesIn } from "../system/files.ts";
import type { Copy } from "./copies.ts";
import type { Lease } from "./lease.ts";
import type { CallJob, CallResult } from "./messages.ts";
import { narrow, overridesUnder } from "./terms.ts";

const MAX_LOG_BYTES = 16 * 2 ** 20;

/** These would keep something for a folder that is gone when the call ends. */
const FOR_LASTING_FOLDERS = [checkpointsFeature, jobsFeature, memoryFeature];

export interface Workplace {
  engine: Engine;
  /** The worker's own. */
  settings: Settings;
}

async function packedLogs(folder: string, warn: (message: string) => void): Promise<CallResult["logs"]> {
  const logs: CallResult["logs"] = {};
  let room = MAX_LOG_BYTES;
  for (const name of namesIn(folder).filter((each) => each.endsWith(".jsonl"))) {
    const packed = Bun.gzipSync(await Bun.file(join(folder, name)).bytes());
    room -= packed.length;
    if (room < 0) warn(`The log ${name} is too large to be sent back, and is lost.`);
    else logs[basename(name, ".jsonl")] = packed.toBase64();
  }
  return logs;
}

export async function attempt(
  { engine, settings: own }: Workplace,
  { call, terms }: CallJob,
  copy: Copy,
  lease: Lease,
  warn: (message: string) => void,
): Promise<CallResult> {
  const profile = {
    file: "the worker",
    ...own.overrides.profile,
    trustProject: false,
    sessionDir: join(copy.scratch, "logs"),
  };
  const settings = await loadSettings(copy.cwd, own.env, { ...overridesUnder(own.overrides, terms), profile });
  for (const secret of own.credentials.secrets) settings.credentials.secrets.add(secret);
  if (terms.trusted && !settings.trusted && settings.trust.items.length)
    warn(`Skipped ${settings.trust.items.join(", ")}: the worker was not started with --trust.`);
  const features = [...FEATURES.filter((feature) => !FOR_LASTING_FOLDERS.includes(feature)), always(lease.plugin())];
  const conversation = new Conversation({ engine, frontEnd: "print", settings, features });
  conversation.subscribe(
    (event) => void (event.type === "notification" && event.level !== "info" && warn(event.message)),
  );
  let outcome: AgentOutcome;
  try {
    const session = await conversation.open("new", call.model ?? call.definition?.model);
    // A subagent's log is saved beside its parent's, which has a file once it has a message.
    session.log.appendNotice(labelOf(call));
    conversation.services.narrowedBy = narrow(session.permissions, terms, copy, settings);
    outcome = await session.runAgent({ ...call, worktree: false }, lease.signal);
  } finally {
    await conversation.dispose();
  }
  const logs = await packedLogs(join(sessionFolder(conversation.session.log.path ?? ""), "agents"), warn);
  if (lease.stoppedFor === "lost" || lease.stoppedFor === "leaving") return { outcome, logs };
  try {
    return { outcome, logs, changes: await copy.changes(`${labelOf(call)}\n\n${outcome.diagnostics.sessionId}`) };
  } catch (error) {
    const diagnostics = {
      ...outcome.diagnostics,
      stopReason: "error",
      errorKind: "storage",
      error: messageOf(error),
    } as const;
    return { outcome: { ...outcome, diagnostics }, logs };
  }
}
