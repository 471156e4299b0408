import { slashCommandIn } from "../../protocol/content.ts";
import type { CommandInfo, CommandResult } from "../../protocol/shapes.ts";
import { type Delivery, MAX_LINE_CHARS } from "../../protocol/vocabulary.ts";
import { inert } from "../../system/text.ts";
import { copyText, t, toast } from "../kit/index.ts";
import type { Picture } from "../link/draft.ts";
import type { LiveJob } from "../link/live-job.ts";
import { go, to } from "../link/routes.ts";
import { MAX_PICTURES, picturesNamedIn } from "./pictures.ts";

/** Room for the rest of a command. */
const MAX_BYTES = MAX_LINE_CHARS - 4096;

interface OwnCommand extends CommandInfo {
  run(live: LiveJob): CommandResult | undefined | Promise<undefined>;
}

async function copyReply(live: LiveJob): Promise<undefined> {
  const text = live.shown
    .get()
    .items.flatMap((item) => (item.kind === "reply" && item.text) || [])
    .at(-1);
  if (!text) throw new Error(t("There is no reply to copy yet.", "还没有可复制的回复。"));
  await copyText(inert(text));
  toast(t("The last reply is copied.", "已复制最后一条回复。"), "success");
}

function help(live: LiveJob): CommandResult {
  const rows = [
    ...commandsWith(live.shown.get().view.commands).map(({ name, argumentHint = "", description }) => [
      `/${name} ${argumentHint}`.trim(),
      description,
    ]),
    ["!command", t("Run a command, and show its output to the model", "运行命令，并让模型看到输出")],
    ["!!command", t("Run a command, and keep its output to yourself", "运行命令，输出仅自己可见")],
    ["@path", t("Name a file; an image is attached", "引用文件；图片会作为附件")],
  ];
  return { format: "markdown", text: rows.map(([name, meaning]) => `- \`${name}\` ${meaning}`).join("\n") };
}

/** A job keeps its session, so these lead to the page's own views. */
const ownCommands = (): OwnCommand[] => [
  { name: "new", description: t("Start another job", "新建任务"), run: () => void go(to.newJob) },
  { name: "resume", description: t("Go to another job", "前往其他任务"), run: () => void go(to.jobs) },
  {
    name: "diff",
    description: t("Review what this job has changed", "审阅此任务的更改"),
    run: ({ id }) => void go(to.job(id, "changes")),
  },
  { name: "copy", description: t("Copy the last reply", "复制最后一条回复"), run: copyReply },
  { name: "help", description: t("List the commands", "列出命令"), run: help },
];

export function commandsWith(theirs: CommandInfo[]): CommandInfo[] {
  const own = ownCommands();
  return [...theirs.filter(({ name }) => name !== "fork" && !own.some((each) => each.name === name)), ...own];
}

export interface Entered {
  text: string;
  pictures: Picture[];
  key: string;
  delivery: Delivery;
}

export async function sendPrompt(live: LiveJob, { text, pictures, key, delivery }: Entered): Promise<void> {
  const named = await Promise.all(picturesNamedIn(text).map((path) => live.act("get_image", { path })));
  const fields = { message: text, images: [...pictures, ...named.flatMap(({ image }) => image ?? [])], key };
  if (fields.images.length > MAX_PICTURES)
    throw new Error(
      t(`A prompt can have ${MAX_PICTURES} images at most.`, `一条消息最多附带 ${MAX_PICTURES} 张图片。`),
    );
  // The server would cut the connection, and the next one would send it again.
  if (new Blob([JSON.stringify(fields)]).size > MAX_BYTES)
    throw new Error(t("A prompt can have 32 MiB at most, with its images.", "一条消息连同图片不能超过 32 MiB。"));
  await live.act(delivery, fields);
}

/** Carries out a `/command` or a `!command`. Undefined when the text is a prompt. */
export function commandIn(
  live: LiveJob,
  text: string,
): ((signal: AbortSignal) => Promise<CommandResult | undefined>) | undefined {
  const slash = slashCommandIn(text);
  const own = ownCommands().find(({ name }) => name === slash?.name.toLowerCase().replace(/^clear$/, "new"));
  if (own) return async () => own.run(live);
  if (slash) return (signal) => live.act("run_command", slash, signal);
  // A Markdown image begins with the same character.
  const [, marks, command = ""] = /^(!!?)(?!\[[^ ])\s*(\S.*)$/s.exec(text) ?? [];
  if (!marks) return undefined;
  return (signal) => live.act("run_shell", { command, private: marks === "!!" }, signal).then(() => undefined);
}
