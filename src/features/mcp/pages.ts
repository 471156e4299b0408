export const MAX_PAGES = 500;
const MAX_LISTED = 5000;

/** The entries of a list that comes in pages, up to the limits. The library's own walk fails at its limit. */
export async function allPages<Page extends { nextCursor?: string }, Entry>(
  fetchPage: (params: { cursor: string } | undefined) => Promise<Page>,
  entriesOf: (page: Page) => readonly Entry[],
): Promise<{ entries: Entry[]; isCut: boolean }> {
  const entries: Entry[] = [];
  const cursors = new Set<string | undefined>();
  let cursor: string | undefined;
  while (!cursors.has(cursor) && cursors.size < MAX_PAGES && entries.length <= MAX_LISTED) {
    cursors.add(cursor);
    const page = await fetchPage(cursor === undefined ? undefined : { cursor });
    for (const entry of entriesOf(page)) entries.push(entry);
    cursor = page.nextCursor || undefined;
  }
  return { entries: entries.slice(0, MAX_LISTED), isCut: !cursors.has(cursor) || entries.length > MAX_LISTED };
}
