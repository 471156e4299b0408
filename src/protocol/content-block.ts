// Apart from shapes.ts, which takes milliseconds to build and which no start needs.
import * as z from "zod/mini";

const text = z.string();

export const textBlock = z.object({ type: z.literal("text"), text });
export const contentBlock = z.union([textBlock, z.object({ type: z.literal("image"), mimeType: text, data: text })]);
