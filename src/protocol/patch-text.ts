const HEADER = /^\*\*\* (Add File|Delete File|Update File|Move to):(.*)$/s;

export interface PatchHeader {
  kind: "Add File" | "Delete File" | "Update File" | "Move to";
  path: string;
}

export const patchLines = (patch: string): string[] => patch.replace(/^\ufeff/, "").split(/\r?\n/);

/** The verdict, the parser and the clients all go by this, so they agree on which files a patch names. */
export function patchHeader(line: string): PatchHeader | undefined {
  const [, kind, path = ""] = HEADER.exec(line) ?? [];
  return kind ? { kind: kind as PatchHeader["kind"], path: path.trim() } : undefined;
}

export const patchHeaders = (patch: string): PatchHeader[] =>
  patchLines(patch).flatMap((line) => patchHeader(line) ?? []);

/** For each file, the text that a patch takes out and puts in, and whether that is all of a new file. */
export function patchSides(patch: string): Map<string, { isNew: boolean; oldText: string; newText: string }> {
  const files: ReturnType<typeof patchSides> = new Map();
  let sides = { isNew: false, oldText: "", newText: "" };
  for (const line of patchLines(patch)) {
    const header = patchHeader(line);
    if (header && header.kind !== "Move to")
      sides = files.get(header.path) ?? { isNew: false, oldText: "", newText: "" };
    if (header) files.set(header.path, Object.assign(sides, { isNew: sides.isNew || header.kind === "Add File" }));
    if (/^[ -]/.test(line)) sides.oldText += `${line.slice(1)}\n`;
    if (/^[ +]/.test(line)) sides.newText += `${line.slice(1)}\n`;
  }
  return files;
}
