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
