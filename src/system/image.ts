/** Providers take more for a single image, but only this much once a conversation has many. */
const MAX_SIDE = 2000;
const MAX_BYTES = 3.5 * 1024 * 1024;
export const MAX_IMAGE_FILE_BYTES = 64 * 1024 * 1024;

const ACCEPTED_FORMATS = ["png", "jpeg", "gif", "webp"];

export const looksLikeImage = (path: string): boolean => /\.(png|jpe?g|gif|webp|bmp)$/i.test(path);

/** An image that every provider accepts, scaled down if need be. Throws when the bytes are no whole image. */
export async function prepareImage(bytes: Uint8Array): Promise<{ mimeType: string; data: string }> {
  if (!bytes.length) throw new Error("it is empty");
  if (bytes.length > MAX_IMAGE_FILE_BYTES) throw new Error("it is larger than 64 MiB");
  const { width, height, format } = await new Bun.Image(bytes).metadata();
  const fitted = (): Bun.Image =>
    new Bun.Image(bytes).resize(MAX_SIDE, MAX_SIDE, { fit: "inside", withoutEnlargement: true });
  const encoded = (kind: string, data: Uint8Array) => ({ mimeType: `image/${kind}`, data: data.toBase64() });
  if (Math.max(width, height) <= MAX_SIDE && bytes.length <= MAX_BYTES && ACCEPTED_FORMATS.includes(format)) {
    // The header of a cut-off file reads well, so decode it once.
    await new Bun.Image(bytes).resize(1, 1).png().bytes();
    return encoded(format, bytes);
  }
  const lossless = format === "jpeg" ? undefined : await fitted().png().bytes();
  if (lossless && lossless.length <= MAX_BYTES) return encoded("png", lossless);
  return encoded("jpeg", await fitted().jpeg({ quality: 80 }).bytes());
}
