import { unescape as percentDecoded } from "node:querystring";
import type { Content } from "../protocol/shapes.ts";
import { messageOf } from "../system/errors.ts";
import { looksLikeImage, MAX_IMAGE_FILE_BYTES, prepareImage } from "../system/image.ts";
import { type Env, resolvePath } from "../system/paths.ts";
import { shouldCollapse } from "../tui/components/editor-paste.ts";

const MAX_IMAGES = 20;

/** A word as a shell reads it, which is how terminals spell a file that is dropped on them. */
const WORD = /(?<!\S)@?(?:"([^"\n]{1,1024})"|'([^'\n]{1,1024})'|((?:\\.|\S){1,1024}))/g;

/** A path as it is written after `@`. */
export const mention = (path: string): string => (/\s/.test(path) ? `@"${path}"` : `@${path}`);

/**
 * The image files that a prompt names with `@`, or by a whole path. A bare `logo.png` is only talked about, and so are
 * the paths in a long text, such as a pasted log.
 */
function imagePaths(text: string, cwd: string, env: Env): string[] {
  const isShort = !shouldCollapse(text);
  const paths = [...text.matchAll(WORD)].flatMap(([word, double, single, bare = ""]) => {
    const written =
      double ?? single ?? bare.replace(/\\([ ()'&])/g, "$1").replace(/(?<![.,;:!?)，。])[.,;:!?)，。]+$/, "");
    const path = written.startsWith("file:///") ? percentDecoded(written.slice("file://".length)) : written;
    const meant = word.startsWith("@") || (isShort && /^(?:\/|~\/|[A-Za-z]:\\)/.test(path));
    return meant && looksLikeImage(path) ? [resolvePath(cwd, path, env)] : [];
  });
  return [...new Set(paths)];
}

export async function imagesNamedIn(text: string, cwd: string, env: Env): Promise<Content[]> {
  const images: Content[] = [];
  for (const path of imagePaths(text, cwd, env)) {
    const file = Bun.file(path);
    if (!(await file.stat().catch(() => undefined))?.isFile()) continue;
    if (images.length === MAX_IMAGES) throw new Error(`A prompt can have ${MAX_IMAGES} images at most.`);
    try {
      images.push({ type: "image", ...(await prepareImage(await file.slice(0, MAX_IMAGE_FILE_BYTES + 1).bytes())) });
    } catch (error) {
      throw new Error(`${path} cannot be attached: ${messageOf(error)}. Give a PNG, JPEG, GIF or WebP file.`);
    }
  }
  return images;
}
