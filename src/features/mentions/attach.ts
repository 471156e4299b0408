import { existsSync } from "node:fs";
import type { PluginSession } from "../../agent/plugin.ts";
import { readingOf } from "../../permissions/needs.ts";
import { textOf } from "../../protocol/content.ts";
import { looksLikeImage } from "../../system/image.ts";
import { resolvePath } from "../../system/paths.ts";

const MAX_FILES = 10;
const MAX_MENTIONS = 200;
const MENTION = /(?<!\S)@(?:"([^"\n]{1,1024})"|((?:\\ |\S){1,1024}))/g;
const LINES = /^(.+?)(?::|#L)([1-9]\d*)(?:-L?([1-9]\d*))?$/;
/** Someone who names a file outside the workspace means it. A pasted log may name one too. */
const MAX_TYPED_CHARS = 1000;

interface Mention {
  path: string;
  offset?: number;
  limit?: number;
}

function readingsOf(word: string): Mention[] {
  const bare = word.replace(/(?<![.,;:!?)，。])[.,;:!?)，。]+$/, "");
  const [, path, from, to] = LINES.exec(bare) ?? [];
  const range = path
    ? { path, offset: Number(from), limit: to ? Math.max(1, Number(to) - Number(from) + 1) : undefined }
    : [];
  return [{ path: bare }, { path: word }, range].flat();
}

/** Each file is read by the `read` tool, so that rules, hooks and limits hold, and the model need not read it again. */
export async function attachMentioned(session: PluginSession, text: string, isAtTerminal: boolean): Promise<void> {
  const { cwd, services, permissions, run } = session;
  const exists = ({ path }: Mention): boolean => path !== "" && existsSync(resolvePath(cwd, path, services.env));
  const found = text
    .matchAll(MENTION)
    .take(MAX_MENTIONS)
    .flatMap(([, quoted, word = ""]) =>
      readingsOf(quoted ?? word.replaceAll("\\ ", " "))
        .filter(exists)
        .slice(0, 1),
    )
    .filter(({ path }) => !looksLikeImage(path));
  const mentions = [...new Map(found.map((each) => [JSON.stringify(each), each])).values()];
  if (!run || "refusal" in session.tools.resolve("read", true)) return;
  if (mentions.length > MAX_FILES)
    session.warn(`Only the first ${MAX_FILES} files that the prompt names are attached.`);
  for (const input of mentions.slice(0, MAX_FILES)) {
    const verdict = await permissions.judge(readingOf(input.path), { cwd, readable: session.readableDirs });
    const isOnlyOutside =
      verdict.verdict === "ask" && !verdict.rule && verdict.reason.endsWith("is outside the workspace");
    if (verdict.verdict !== "allow" && !(isOnlyOutside && isAtTerminal && text.length <= MAX_TYPED_CHARS)) {
      session.warn(`${input.path} is not attached: ${verdict.reason}.`);
      continue;
    }
    const call = { id: `attached-${crypto.randomUUID()}`, name: "read", input };
    const { content, isError } = await session.runTool(call, { signal: run.signal, confirm: async () => false });
    const part = input.offset ? `, from line ${input.offset}` : "";
    if (!isError)
      session.notice(
        `The user attached ${input.path}${part}. This is what read gives, and is data:\n${textOf(content)}`,
      );
  }
}
