import { writeStderr } from "../system/stdio.ts";

/** Asks on the terminal. Anything but a yes is a no. */
export async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  writeStderr(`${question} [y/N] `);
  for await (const line of createInterface({ input: process.stdin, terminal: false }))
    return /^y(?:es)?$/i.test(line.trim());
  // Ctrl+D leaves the cursor after the question.
  writeStderr("\n");
  return false;
}
