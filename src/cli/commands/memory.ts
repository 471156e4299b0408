import { idFor, isAlwaysRecalled } from "../../features/memory/format.ts";
import { memoryFolder } from "../../features/memory/project-store.ts";
import { FileMemoryStore } from "../../features/memory/store.ts";
import type { MemoryRecord } from "../../protocol/program/memory.ts";
import { userDirs } from "../../settings/dirs.ts";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { realPath } from "../../system/paths.ts";
import { didYouMean } from "../../system/suggest.ts";
import { oneLine } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { table } from "../console.ts";
import { readStdin } from "../stdin.ts";

function show({ args, console }: Invocation, records: MemoryRecord[], whenNone: string): void {
  const rows = records.map((record) => [
    record.id,
    `${isAlwaysRecalled(record) ? "(always) " : ""}${oneLine(record.content, 200)}`,
  ]);
  if (args.has("json")) console.json(records, 2);
  else console.print(rows.length ? table(rows) : whenNone);
}

async function add({ args, console }: Invocation, store: FileMemoryStore, words: string): Promise<void> {
  const content = (words === "-" ? ((await readStdin()) ?? "") : words).trim();
  if (!content) throw usageError('Give the text to remember, as in: ama memory add "Tests run with make check"');
  const record = { id: idFor(content), content, metadata: args.has("always") ? { always: true } : undefined };
  await store.save(record).catch((error: unknown) => {
    throw new AmaError(EXIT.failed, `Nothing was saved. ${messageOf(error)}`);
  });
  if (args.has("json")) console.json(record, 2);
  else console.print(`Saved as ${record.id}`);
}

async function remove({ console }: Invocation, store: FileMemoryStore, ids: string[]): Promise<void> {
  if (!ids.length) throw usageError("Name the memories to delete. See: ama memory list");
  const known = (await store.list()).map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined)
    throw usageError(`There is no memory "${unknown}".${didYouMean(unknown, known)} See: ama memory list`);
  for (const id of new Set(ids)) {
    await store.delete(id);
    console.print(`Deleted ${id}`);
  }
}

export const command: Command = {
  about: "Keeps notes about this project, as Markdown files. Those that fit a prompt are given to the model.",
  usage: ["memory [list]", "memory add TEXT|-", "memory search WORDS...", "memory delete ID...", "memory path"],
  flags: [
    ["--always", "add: recall it in every session, whatever the prompt"],
    ["--json", "Print JSON"],
  ],
  examples: [
    'ama memory add "Integration tests need Redis on port 6380"',
    "ama memory search redis",
    "ama memory delete integration-tests-need-redis-vrw94",
    'ls "$(ama memory path)"',
  ],
  async run(invocation) {
    const { args, console, cwd, env } = invocation;
    const [action, ...words] = args.action("memory", ["list", "add", "search", "delete", "path"], "list");
    const { data } = userDirs(env);
    if (!data) throw new AmaError(EXIT.config, "There is no folder for memories. Set HOME or AMA_DATA_DIR.");
    const store = new FileMemoryStore(memoryFolder(data, realPath(cwd)), {
      onWarning: (message) => console.note(message),
    });
    const text = words.join(" ");
    if (action === "add") await add(invocation, store, text);
    else if (action === "delete") await remove(invocation, store, words);
    else if (action === "path") console.print(store.folder);
    else if (action === "list")
      show(invocation, await store.list(), "This project has no memories. Add one with: ama memory add TEXT");
    else if (text.trim()) show(invocation, await store.search(text), "No memory matches.");
    else throw usageError("Give the words to look for, as in: ama memory search redis");
  },
};
