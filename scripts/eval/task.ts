import { Box, type BoxOptions, type Files } from "./box.ts";
import type { Language } from "./toolchains.ts";

export interface Task {
  /** Starts with a short name of its language. */
  id: string;
  language: Language;
  /** Only the logs of the tuning half may be used to improve ama. A task never changes halves. */
  half: "tuning" | "held-out";
  prompt: string;
  files: Files;
  /** A command of the repository's own that fails until the work is done. */
  failingTests?: string;
  /**
   * A script that tries the work and prints what it finds. It uses none of the repository's tests, and what it should
   * print never enters the box, so neither editing a test nor exiting early passes.
   */
  check: string;
  expected: string;
  /** A script that does the task. */
  solution: string;
}

/** A template's text as it is typed, without its first line break and its indentation. */
export function text({ raw }: TemplateStringsArray, ...values: string[]): string {
  const indent = /^\n( *)/.exec(raw[0]!)![1]!;
  const parts = raw.map((part) => part.replaceAll(`\n${indent}`, "\n"));
  return `${String.raw({ raw: parts }, ...values).trim()}\n`;
}

/** A command that writes a file. */
export const put = (path: string, content: string) => `cat > ${path} <<'END_OF_FILE'\n${content}END_OF_FILE\n`;

/** A box whose workspace is the task's repository, with one commit, tagged `start`. */
export async function openTask(task: Task, options: Omit<BoxOptions, "files">): Promise<Box> {
  const box = new Box({ ...options, files: task.files });
  const { code, stderr } = await box.shell(`set -e
    git config --global user.name eval && git config --global user.email eval@example.invalid
    git init -q -b main && git add -A && git commit -qm Start && git tag start`);
  if (code === 0) return box;
  box[Symbol.dispose]();
  throw new Error(`The repository of ${task.id} could not be made: ${stderr}`);
}

export async function checkTask(task: Task, box: Box) {
  const { stdout, stderr } = await box.shell(`T=$(mktemp -d); trap 'rm -rf "$T"' EXIT\n${task.check}`, { seconds: 60 });
  return { solved: stdout.trim() === task.expected.trim(), stdout, stderr };
}
