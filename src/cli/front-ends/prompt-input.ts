import type { ImageBlock } from "../../model/types.ts";
import type { Fields } from "../../protocol/commands.ts";
import { messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { resolvePath } from "../../system/paths.ts";
import { type Arguments, usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { readStdin, SILENCE_MS, stdinIsPiped } from "../stdin.ts";

/** The session that `-c` or `-r ID` names. A bare `-r` lets the user pick one. */
export function sessionChoice(args: Arguments): Fields<"open"> {
  if (args.has("continue")) return { latest: true };
  const resume = args.text("resume");
  if (resume === undefined) return {};
  return resume ? { resume } : { pick: true };
}

export async function imagesFromFlags({ args, cwd, env }: Invocation): Promise<ImageBlock[]> {
  const images: ImageBlock[] = [];
  for (const given of args.list("image")) {
    const { MAX_IMAGE_FILE_BYTES, prepareImage } = await import("../../system/image.ts");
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

export const typedPrompt = ({ words }: Arguments): string => words.filter((word) => word !== "-").join(" ");

/** The text that is piped in beside a prompt, or nothing. */
export async function pipedText({ args, console, env }: Invocation, warn: (message: string) => void): Promise<string> {
  const wasAskedFor = args.words.includes("-");
  if (!wasAskedFor && !stdinIsPiped()) return "";
  const piped = await readStdin(async () => {
    const waits = wasAskedFor || (await (await import("./pipeline-input.ts")).stdinIsPipeline(env));
    if (waits && !wasAskedFor) console.note("Waiting for the piped input to end. To go without it, add: </dev/null");
    return waits;
  });
  if (piped === undefined)
    warn(`Nothing came on standard input in ${SILENCE_MS / 1000} s, so it is left out. Add "-" to wait for it.`);
  if (piped?.includes("\0")) throw usageError("The piped input is binary or UTF-16. Pipe UTF-8 text, or use --image.");
  return piped ?? "";
}

/** The prompt of a `-p` run: its words, then piped input, then images. */
export async function printPrompt(invocation: Invocation, warn: (message: string) => void): Promise<Fields<"prompt">> {
  const images = await imagesFromFlags(invocation);
  const typed = typedPrompt(invocation.args);
  const text = [typed, await pipedText(invocation, warn)].filter((part) => part.trim()).join("\n\n");
  if (!text && !images.length) throw usageError('There is no prompt. Give one, as in: ama -p "Explain this project"');
  // Only what was typed can name a command.
  return { message: text, attachments: images, literal: !typed.startsWith("/") };
}
