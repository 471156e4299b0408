import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../system/paths.ts";
import type { Desk } from "./launch.ts";

const TIMEOUT_MS = 5000;
const MAX_IMAGE_BYTES = 64 * 1024 * 1024;

type Program = [usable: unknown, ...argv: string[]];

function installed(env: Env, programs: Program[]): string[][] {
  return programs.flatMap(([usable, name = "", ...args]) => {
    const path = usable && Bun.which(name, { PATH: env.PATH ?? "" });
    return path ? [[path as string, ...args]] : [];
  });
}

/** Copies with the system's own program. False when there is none that works, as over SSH. */
export async function copyWithProgram({ processes, commandEnv: env }: Desk, text: string): Promise<boolean> {
  const programs = installed(env, [
    [!env.SSH_CONNECTION, "pbcopy"],
    [env.WAYLAND_DISPLAY, "wl-copy"],
    [env.DISPLAY, "xclip", "-selection", "clipboard"],
    [env.DISPLAY, "xsel", "--clipboard", "--input"],
  ]);
  for (const argv of programs) {
    if ((await processes.capture({ argv, cwd: "/", env, input: text, timeoutMs: TIMEOUT_MS })).exitCode === 0)
      return true;
  }
  return false;
}

/** Asks the terminal to copy, which also works over SSH. */
export const copySequence = (text: string): string => `\x1b]52;c;${Buffer.from(text).toBase64()}\x07`;

async function clipboardImage({ processes, commandEnv: env }: Desk): Promise<Uint8Array | undefined> {
  if (process.platform !== "linux") return Bun.Image.fromClipboard()?.png().bytes();
  const programs = installed(env, [
    [env.WAYLAND_DISPLAY, "wl-paste", "--type", "image/png"],
    [env.DISPLAY, "xclip", "-selection", "clipboard", "-target", "image/png", "-out"],
  ]);
  if (!programs.length)
    throw new Error("Pasting an image needs a desktop with wl-paste or xclip. Name its file with @ instead.");
  for (const argv of programs) {
    const sink = new Bun.ArrayBufferSink();
    let size = 0;
    const onStdout = (chunk: Uint8Array): void => {
      if (size <= MAX_IMAGE_BYTES) size += sink.write(chunk);
    };
    const { exitCode } = await processes.run({ argv, cwd: "/", env, timeoutMs: TIMEOUT_MS, onStdout, onStderr() {} });
    const bytes = Buffer.from(sink.end() as ArrayBuffer);
    // xclip hands over text whatever it is asked for.
    if (exitCode === 0 && bytes.subarray(1, 4).toString() === "PNG") return bytes;
  }
  return undefined;
}

/** Puts the clipboard's image into a temporary file, and gives its path. */
export async function saveClipboardImage(desk: Desk): Promise<string> {
  const bytes = await clipboardImage(desk);
  if (!bytes) throw new Error("There is no image on the clipboard.");
  const path = join(desk.scratch.path, `image-${crypto.randomUUID().slice(0, 4)}.png`);
  writeFileSync(path, bytes);
  return path;
}
