import { isatty } from "node:tty";
import { AmaError, EXIT } from "../system/errors.ts";
import { writeStderr } from "../system/stdio.ts";
import { readStdin } from "./stdin.ts";

/** A line from the terminal that is not shown as it is typed, or else all of standard input. */
export async function readSecret(prompt: string): Promise<string> {
  if (!isatty(0)) return (await readStdin()) ?? "";
  const { createInterface } = await import("node:readline");
  // With no output stream, readline edits the line without echoing it.
  const lines = createInterface({ input: process.stdin, terminal: true });
  writeStderr(prompt);
  try {
    return await new Promise<string>((resolve, reject) => {
      lines.once("line", resolve).once("close", () => resolve(""));
      lines.once("SIGINT", () => reject(new AmaError(EXIT.sigint, "Nothing was stored.")));
    });
  } finally {
    lines.close();
    writeStderr("\n");
  }
}
