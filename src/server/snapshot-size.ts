import type { NumberedEvent } from "../protocol/events.ts";
import type { Item } from "../protocol/shapes.ts";

/** Well below what a socket may have waiting, or a slow client would be cut off at every try. */
export const MAX_TRANSCRIPT_CHARS = 2 * 1024 * 1024;

/** The last items that fit, and at least one. */
function lastThatFit(items: Item[]): Item[] {
  let room = MAX_TRANSCRIPT_CHARS;
  const tooMany = items.findLastIndex((item) => {
    room -= JSON.stringify(item).length;
    return room < 0;
  });
  return items.slice(Math.min(tooMany + 1, items.length - 1));
}

/** What is left out counts as `earlier`, and `get_history` has it. */
export function withinSize(snapshot: NumberedEvent<"snapshot">): NumberedEvent<"snapshot"> {
  const { view } = snapshot;
  const items = lastThatFit(view.items);
  return { ...snapshot, view: { ...view, items, earlier: view.earlier + view.items.length - items.length } };
}
