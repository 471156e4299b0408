export const shortHash = (data: string | Uint8Array): string => Bun.hash(data).toString(36).padStart(13, "0");
