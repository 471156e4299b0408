import type { ContentBlock, ImageBlock } from "../model/types.ts";
import type { SessionChoice } from "../runtime/runtime.ts";
import { messageOf } from "../system/errors.ts";
import { statIfExists } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";
import { type Arguments, usageError } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { readStdin, stdinIsPiped } from "./stdin.ts";

const SILENT_PIPE_GRACE_MS = 2000;

/** The session that `-c` or `-r ID` names. Undefined for a bare `-r`, which leaves the choice to the front end. */
export function sessionChoice(args: Arguments): SessionChoice | undefined {
  if (args.has("continue")) return "latest";
  const resume = args.text("resume");
  if (resume === undefined) return "new";
  return resume ? { resume } : undefined;
}

export async function imagesFromFlags({ args, cwd, env }: Invocation): Promise<ImageBlock[]> {
  const images: ImageBlock[] = [];
  for (const given of args.list("image")) {
    const { MAX_IMAGE_FILE_BYTES, prepareImage } = await import("../system/image.ts");
    const file = resolvePath(cwd, given, env);
    try {
      if (!statIfExists(file)?.isFile()) throw new Error("there is no such file");
      images.push({
        type: "image",
        ...(await prepareImage(
          await Bun.file(file)
            .slice(0, MAX_IMAGE_FILE_BYTES + 1)
            .bytes(),
        )),
      });
    } catch (error) {
      throw usageError(`--image: cannot use ${file}: ${messageOf(error)}. Give a PNG, JPEG, GIF or WebP file.`);
    }
  }
  return images;
}

/** The prompt of a `-p` run: its words, then piped input, then images. */
export async function printPrompt(invocation: Invocation): Promise<ContentBlock[]> {
  const { args, console } = invocation;
  const images = await imagesFromFlags(invocation);
  const waits = args.words.includes("-");
  const piped = waits || stdinIsPiped() ? await readStdin(waits ? undefined : SILENT_PIPE_GRACE_MS) : "";
  if (piped === undefined)
    console.note('Nothing came on standard input in 2 s, so it is left out. Add "-" to wait for it.');
  if (piped?.includes("\0")) throw usageError("The piped input is binary or UTF-16. Pipe UTF-8 text, or use --image.");
  const text = [args.words.filter((word) => word !== "-").join(" "), piped].filter((part) => part?.trim()).join("\n\n");
  if (!text && !images.length) throw usageError('There is no prompt. Give one, as in: ama -p "Explain this project"');
  return [...(text ? [{ type: "text", text } as const] : []), ...images];
}
