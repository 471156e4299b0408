import { withSendableImages } from "../../../model/messages.ts";
import type { Message } from "../../../model/types.ts";
import { SessionLog } from "../../../session/log.ts";
import type { SessionStore } from "../../../session/store.ts";
import { AGENT_TITLES } from "../../../settings/other-agents/finding.ts";
import type { OtherAgent } from "../../../settings/setup.ts";
import { AmaError, EXIT } from "../../../system/errors.ts";
import { statIfExists } from "../../../system/files.ts";
import { redactData } from "../../../system/text.ts";
import { isClaudeLine, readClaudeLog } from "./claude-log.ts";
import { isCodexLine, readCodexLog } from "./codex-log.ts";
import { recordsOf } from "./history.ts";

const MAX_LOG_BYTES = 1024 ** 3;
const LINES_TO_RECOGNISE = 200;

export interface Imported {
  sessionId: string;
  agent: OtherAgent;
  prompts: number;
  /** Lines that were cut off, or were no JSON. */
  damaged: number;
}

function writerOf(file: string): OtherAgent {
  const stats = statIfExists(file);
  if (!stats?.isFile()) throw new AmaError(EXIT.session, `${file} ${stats ? "is not a file" : "does not exist"}.`);
  if (stats.size > MAX_LOG_BYTES) throw new AmaError(EXIT.session, `${file} is larger than 1 GiB.`);
  for (const line of recordsOf(file).take(LINES_TO_RECOGNISE)) {
    if (isClaudeLine(line)) return "claude";
    if (isCodexLine(line)) return "codex";
    if (line.type === "session")
      throw new AmaError(EXIT.session, `${file} is one of ama's own. Open it with: ama --resume FILE`);
  }
  throw new AmaError(EXIT.session, `${file} is not a log of Claude Code or of Codex, in UTF-8.`);
}

/** Makes a new session of another agent's log, which is only read. */
export async function importLog(
  file: string,
  cwd: string,
  store: SessionStore,
  secrets: ReadonlySet<string>,
): Promise<Imported> {
  const agent = writerOf(file);
  let damaged = 0;
  const steps = (agent === "claude" ? readClaudeLog : readCodexLog)(recordsOf(file, () => damaged++));
  if (!steps.length) throw new AmaError(EXIT.session, `${file} holds no conversation.`);
  const safe = async (given: Message): Promise<Message> => {
    const message = redactData(given, secrets);
    if (message.role !== "assistant") return { ...message, content: await withSendableImages(message.content) };
    return { ...message, finishReason: message.content.some(({ type }) => type === "toolCall") ? "toolUse" : "stop" };
  };
  const id = crypto.randomUUID();
  const log = SessionLog.create({ id, cwd, path: store.pathFor(cwd, id) });
  try {
    for (const step of steps) {
      if (step.role !== "compaction") log.append({ type: "message", message: await safe(step) });
      else {
        const messages = await Promise.all(step.context.map(safe));
        log.append({ type: "rewrite", cause: "compaction", snapshot: { ...log.state.snapshot(), messages } });
      }
    }
    log.appendNotice(
      `The conversation so far was with ${AGENT_TITLES[agent]}. Use only the tools that you have now. Files may have changed since.`,
    );
    log.append({ type: "end", stopReason: "completed", durationMs: 0 });
    log.ensureSaved();
    if (!log.file) throw new AmaError(EXIT.session, `Nothing can be saved in ${store.root}. Set AMA_DATA_DIR.`);
  } finally {
    log.close();
  }
  return { sessionId: id, agent, prompts: steps.filter(({ role }) => role === "user").length, damaged };
}
