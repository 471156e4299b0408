import { OutputStream, writeStderr } from "../system/stdio.ts";
import { inert } from "../system/text.ts";

/** Rows as aligned columns. */
export function table(rows: readonly (readonly string[])[], indent = ""): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, Bun.stringWidth(row[column] ?? "")), 0),
  );
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
  return rows.map((row) => `${indent}${row.map(pad).join("  ")}`.trimEnd()).join("\n");
}

/** What a command prints. Nothing that passes through here can drive a terminal. */
export class Console {
  readonly stdout = new OutputStream(1);

  print(text: string): void {
    this.stdout.write(`${inert(text)}\n`);
  }

  json(value: unknown, indent?: number): void {
    // JSON leaves these as they are, and terminals and line readers act on them.
    const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    this.stdout.write(`${JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u2028\u2029]/g, escaped)}\n`);
  }

  /** A diagnostic, on standard error. */
  note(text: string): void {
    writeStderr(`ama: ${inert(text)}\n`);
  }
}
