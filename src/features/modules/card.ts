import * as z from "zod/mini";
import type { Card } from "../../protocol/shapes.ts";
import { check } from "../../system/formats/schema.ts";
import { head, oneLine } from "../../system/text.ts";
import type { Locale } from "./contract.ts";
import { Wording } from "./locale.ts";
import { type Manifest, nameOf } from "./manifest.ts";

const MAX_TEXT_CHARS = 10_000;
const MAX_CELL_CHARS = 500;
const MAX_ROWS = 200;

/** A card without what ama adds. */
export type CardBody = Omit<Card, "tasks" | "place" | "tools" | "client">;

const text = z.union([z.string(), z.object({ zh: z.optional(z.string()), en: z.optional(z.string()) })]);
const cell = z.union([text, z.number(), z.boolean()]);
const atMost = <T extends z.ZodMiniType>(limit: number, item: T) =>
  z.array(item).check(z.refine((items) => items.length <= limit, `may hold at most ${limit}`));

const contentSchema = z.strictObject({
  title: z.optional(text),
  state: z.optional(z.enum(["loading", "failed", "ready"])),
  text: z.optional(text),
  error: z.optional(text),
  fix: z.optional(text),
  facts: z.optional(atMost(50, z.strictObject({ label: text, value: cell }))),
  table: z.optional(z.strictObject({ columns: atMost(12, text), rows: z.array(z.array(cell)) })),
  buttons: z.optional(
    atMost(
      12,
      z.strictObject({
        id: z.string().check(z.regex(/^[\w-]+$/, "must be one word")),
        label: text,
        tool: z.string(),
        args: z.optional(z.record(z.string(), z.json())),
      }),
    ),
  ),
});

export const plainCard = (id: string, more: Partial<CardBody>): CardBody => ({
  id,
  title: id,
  state: "ready",
  facts: [],
  buttons: [],
  ...more,
});

/** What a module's `card()` returned, bounded. It throws for what is no card. */
export function cardOf(content: unknown, manifest: Manifest, locale: Locale): CardBody {
  const checked = check(contentSchema, content);
  if (!checked.ok) throw new Error(`card() returned no card: ${checked.problems.join(" ")}`);
  const { title, state, error, fix, facts = [], table, buttons = [] } = checked.value;
  const foreign = buttons.find(({ tool }) => !manifest.ama.tools.some(({ name }) => name === tool));
  if (foreign) throw new Error(`card() has a button for ${foreign.tool}, which is not one of the module's tools.`);
  const wording = new Wording(locale);
  const line = (value: unknown): string => wording.say(value, (whole) => oneLine(whole, MAX_CELL_CHARS));
  const paragraph = (value: unknown): string | undefined =>
    wording.say(value, (whole) => (whole.length > MAX_TEXT_CHARS ? `${head(whole, MAX_TEXT_CHARS)}…` : whole)) ||
    undefined;
  const more = (table?.rows.length ?? 0) - MAX_ROWS;
  const rows = [
    ...(table?.rows.slice(0, MAX_ROWS) ?? []),
    ...(more > 0 ? [[{ en: `and ${more} more`, zh: `还有 ${more} 行` }]] : []),
  ];
  return {
    id: nameOf(manifest),
    title: line(title) || nameOf(manifest),
    state: state ?? (error ? "failed" : "ready"),
    text: paragraph(checked.value.text),
    error: paragraph(error),
    fix: paragraph(fix),
    facts: facts.map(({ label, value }) => ({ label: line(label), value: line(value) })),
    table: table && {
      columns: table.columns.map(line),
      rows: rows.map((row) => table.columns.map((_, i) => line(row[i]))),
    },
    buttons: buttons.map(({ id, label, tool, args = {} }) => ({ id, label: line(label), tool, input: args })),
    translations: wording.translations,
  };
}
