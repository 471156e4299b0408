import type { MemoryRecord } from "../../protocol/program/memory.ts";
import { rank, searchTerms } from "../../system/ranking.ts";
import { head } from "../../system/text.ts";
import { isAlwaysRecalled } from "./format.ts";

const MAX_RECALLED = 5;
const MAX_QUERY_CHARS = 4000;

const COMMON_WORDS = `a about all also an and any are as at be been but by can could did do does for from get had has have how i if
in into is it its just let like make me my need no not now of on or our please s should so some t than that the their them then
there these they this to up us use used uses using want was we were what when where which who why will with would you your`;
const COMMON_PAIRS = "一下 一个 这个 那个 我们 你们 什么 怎么 可以 需要 使用 帮我 请问 如何 现在 不要 没有";
const LONE_CHARACTER = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]$/u;

/** A file's name says what it is about, and so may its tags. */
const textOf = ({ id, content, metadata }: MemoryRecord): string =>
  `${id} ${content} ${[metadata?.tags ?? []].flat().join(" ")}`;

export const searchIn = (records: MemoryRecord[], query: string): MemoryRecord[] =>
  rank(head(query, MAX_QUERY_CHARS), records, textOf);

/** The records marked `always`, then the best few that share more with the query than a common word or one character. */
export function recallFrom(records: MemoryRecord[], query: string): MemoryRecord[] {
  if (!records.length) return [];
  const common = new Set(searchTerms(`${COMMON_WORDS} ${COMMON_PAIRS}`));
  const terms = searchTerms(head(query, MAX_QUERY_CHARS));
  const telling = new Set(
    terms.filter((term) => !common.has(term) && (terms.length === 1 || !LONE_CHARACTER.test(term))),
  );
  const related = searchIn(records, query)
    .values()
    .filter((record) => !isAlwaysRecalled(record) && searchTerms(textOf(record)).some((term) => telling.has(term)));
  return [...records.filter(isAlwaysRecalled), ...related.take(MAX_RECALLED)];
}
