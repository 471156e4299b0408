import type { Link } from "../../protocol/messages.ts";
import type { Item, View } from "../../protocol/shapes.ts";
import { EMPTY_VIEW, markOf, reduce } from "../../protocol/view.ts";

/** Replies such as "Done." come again and again, so one item alone proves little. */
const SURE_AFTER = 3;

const marked = (items: Item[]): { mark: string; place: number }[] =>
  items.flatMap((item, place) => {
    const mark = item.kind === "reply" && !item.streaming ? `reply ${item.text}` : markOf(item);
    return mark ? { mark, place } : [];
  });

/** How many of `now` were shown already: all up to where they end most like `shown` does. */
function countShown(shown: Item[], now: Item[]): number {
  const [before, after] = [marked(shown), marked(now)];
  let [count, longest] = [0, 0];
  for (const [end, { place }] of after.entries()) {
    let run = 0;
    while (run <= end && after[end - run]?.mark === before.at(-1 - run)?.mark) run++;
    const isNoChance = run >= Math.min(SURE_AFTER, end + 1, before.length);
    if (isNoChance && run > longest) [count, longest] = [place + 1, run];
  }
  return count;
}

/** A terminal cannot take back what it has printed, so a later snapshot gives it only the items that it has missed. */
export function onlyNews(link: Link): Link {
  let [view, shown]: [View, Item[]] = [EMPTY_VIEW, []];
  return {
    ...link,
    listen: (deliver, onEnd) =>
      link.listen((message) => {
        if (message.type === "hello" || message.type === "response") return deliver(message);
        const known = message.type === "snapshot" ? countShown(shown, message.view.items) : 0;
        view = reduce(view, message);
        // A job that is loaded anew empties the view just before its snapshot.
        if (message.type !== "session_start") shown = view.items;
        deliver(
          known && message.type === "snapshot"
            ? { ...message, view: { ...view, items: view.items.slice(known), earlier: view.earlier + known } }
            : message,
        );
      }, onEnd),
  };
}
