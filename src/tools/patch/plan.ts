import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { ToolContext } from "../../agent/tool.ts";
import { messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { resolvePath } from "../../system/paths.ts";
import { changeBytes } from "../edit-bytes.ts";
import { decodeExactly, type Encoder, encodingOf, loadEncoder, NAME_THE_ENCODING, UTF8 } from "../encoding.ts";
import { notFound, readWhole, startOf, type Target, targetOf } from "../file-access.ts";
import { fileDiff } from "../file-diff.ts";
import { inTheStyleOf, replacedText } from "../write.ts";
import { applyHunks } from "./hunks.ts";
import type { Section } from "./parse.ts";

/** What a patch makes of one path. Undefined bytes are no file. */
export interface Change {
  target: Target;
  old: Buffer | undefined;
  bytes: Buffer | undefined;
  movedFrom?: Change;
  /** A folder stands here, all of whose files the patch deletes. */
  replacesFolder?: boolean;
}

interface Means {
  encoders: Map<string, Encoder>;
  withheld: Set<string>;
}

const textOf = (bytes: Buffer | undefined): string =>
  bytes ? (decodeExactly(bytes, encodingOf(bytes, undefined)) ?? bytes.toString()) : "";

class Plan {
  readonly changes = new Map<string, Change>();
  readonly #ctx: ToolContext;
  readonly #means: Means;

  constructor(ctx: ToolContext, means: Means) {
    this.#ctx = ctx;
    this.#means = means;
  }

  add({ kind, path, moveTo, hunks }: Section): void {
    const change = this.#at(path, kind === "Add File");
    if (kind === "Add File") {
      const lines = hunks.flatMap((hunk) => hunk.lines);
      this.#create(change, lines.map(({ text, unended }) => (unended ? text : `${text}\n`)).join(""));
      return;
    }
    const { target, bytes } = change;
    if (!bytes) throw notFound(target);
    if (hunks.length) {
      const mayQuote = !this.#means.withheld.has(target.path);
      const written = hunks.flatMap(({ lines }) => lines.map(({ text }) => text)).join("");
      const file = { shown: target.shown, bytes, ...this.#codingOf(bytes) };
      change.bytes = changeBytes(file, written, (text) => {
        try {
          return applyHunks(text, hunks, mayQuote);
        } catch (error) {
          throw new Error(`${target.shown}: ${messageOf(error)}`);
        }
      }).bytes;
    }
    const destination = moveTo === undefined ? undefined : this.#at(moveTo, true);
    if (kind === "Update File" && (!destination || destination === change)) return;
    if (change.old && lstatSync(resolvePath(this.#ctx.cwd, path, this.#ctx.env)).isSymbolicLink())
      throw new Error(`${target.shown} is a symbolic link. Use rm or mv on it.`);
    if (destination?.bytes) throw new Error(`${destination.target.shown} exists. Delete it first, in the same patch.`);
    if (destination) Object.assign(destination, { bytes: change.bytes, movedFrom: change.movedFrom ?? change });
    Object.assign(change, { bytes: undefined, movedFrom: undefined });
  }

  checkFolders(): void {
    for (const { target, replacesFolder } of this.changes.values()) {
      if (!replacesFolder) continue;
      const entries = readdirSync(target.path, { recursive: true, withFileTypes: true });
      const files = entries.flatMap((entry) => (entry.isDirectory() ? [] : join(entry.parentPath, entry.name)));
      if (!files.length || files.some((file) => !this.changes.has(file) || this.changes.get(file)?.bytes))
        throw new Error(`${target.shown} is a folder.`);
    }
  }

  #at(path: string, mayBeFolder: boolean): Change {
    if (path.endsWith("/")) throw new Error(`${path} names a folder. Give a file's path.`);
    const target = targetOf(path, this.#ctx);
    let change = this.changes.get(target.path);
    if (!change) {
      const replacesFolder = mayBeFolder && statIfExists(target.path)?.isDirectory();
      const old = replacesFolder ? undefined : readWhole(target);
      change = { target, old, bytes: old, replacesFolder };
      this.changes.set(target.path, change);
    }
    return change;
  }

  #codingOf(bytes: Buffer | undefined): { encoding: string; encode: Encoder } {
    const encoding = encodingOf(bytes, undefined);
    return { encoding, encode: this.#means.encoders.get(encoding) ?? ((text) => Buffer.from(text)) };
  }

  /** Over a file that is there, it is held to what `write` is. */
  #create(change: Change, content: string): void {
    const { target, bytes } = change;
    const { encoding, encode } = this.#codingOf(bytes);
    const before = bytes ? replacedText(target, bytes, encoding, content, this.#ctx) : "";
    change.bytes = encode(inTheStyleOf(before, content));
  }
}

/** Loads all that it needs first, so that reading and writing then happen with no other call in between. */
export async function loadPlanner(sections: Section[], ctx: ToolContext): Promise<() => Change[]> {
  const means: Means = { encoders: new Map(), withheld: new Set() };
  for (const { path } of sections) {
    const target = targetOf(path, ctx);
    const encoding = encodingOf(await startOf(target), undefined);
    if (encoding !== UTF8) means.encoders.set(encoding, await loadEncoder(encoding));
    if (await ctx.withheld?.file(target.path)) means.withheld.add(target.path);
  }
  return () => {
    const plan = new Plan(ctx, means);
    try {
      for (const section of sections) plan.add(section);
    } catch (error) {
      throw new Error(messageOf(error).replace(NAME_THE_ENCODING, "Use the edit tool, which takes an encoding."));
    }
    plan.checkFolders();
    return [...plan.changes.values()].filter(({ old, bytes }) => (old && bytes ? !old.equals(bytes) : old !== bytes));
  };
}

/** Without the paths that files have only moved away from. */
export function shownChanges(changes: Change[]): Change[] {
  const sources = new Set(changes.map(({ movedFrom }) => movedFrom));
  return changes.filter((change) => change.bytes || !sources.has(change));
}

export function diffOf({ target, old, bytes, movedFrom }: Change): string {
  const [before, after] = [textOf(movedFrom?.old ?? old), textOf(bytes)];
  return before.includes("\0") ? fileDiff(target.shown, "", "") : fileDiff(target.shown, before, after);
}

export function describeChange({ target, old, bytes, movedFrom }: Change): string {
  if (movedFrom) return `Moved ${movedFrom.target.shown} to ${target.shown}.`;
  return `${!bytes ? "Deleted" : old ? "Updated" : "Added"} ${target.shown}.`;
}
