import { t } from "../kit/index.ts";
import type { Picture } from "../link/draft.ts";

export const MAX_PICTURES = 20;
/** What every provider takes. */
const MAX_SIDE = 2000;
const MAX_BYTES = 3.5 * 1024 * 1024;

function pictureIn(dataUrl: string): Picture {
  const [, mimeType = "", data = ""] = /^data:([^;]+);base64,(.*)$/s.exec(dataUrl) ?? [];
  return { mimeType, data };
}

/** It is drawn anew, which scales it, turns it upright, and leaves out where a photo was taken. */
export async function pictureOf(file: File): Promise<Picture> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(t(`${file.name} is no image that this browser can read.`, `浏览器无法读取图片 ${file.name}。`));
  });
  const scale = Math.min(1, MAX_SIDE / Math.max(bitmap.width, bitmap.height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(1, Math.round(bitmap.width * scale));
  canvas.height = Math.max(1, Math.round(bitmap.height * scale));
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  const lossless = file.type === "image/jpeg" ? undefined : pictureIn(canvas.toDataURL("image/png"));
  return lossless && lossless.data.length * 0.75 <= MAX_BYTES
    ? lossless
    : pictureIn(canvas.toDataURL("image/jpeg", 0.8));
}

/** The image files that a prompt names with `@`. */
export const picturesNamedIn = (text: string): string[] => [
  ...new Set(
    [...text.matchAll(/(?<!\S)@(?:"([^"\n]+\.(?:png|jpe?g|gif|webp|bmp))"|(\S+\.(?:png|jpe?g|gif|webp|bmp))\b)/gi)].map(
      ([, quoted, bare = ""]) => quoted ?? bare,
    ),
  ),
];
