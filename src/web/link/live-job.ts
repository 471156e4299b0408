import type { Client } from "../../protocol/client.ts";
import type { NumberedEvent } from "../../protocol/events.ts";
import type { Item, View } from "../../protocol/shapes.ts";
import { EMPTY_VIEW, markOf } from "../../protocol/view.ts";
import { SUMMARISED } from "../../protocol/wording.ts";
import { messageOf } from "../../system/errors.ts";
import { createStore } from "../kit/index.ts";
import { Draft } from "./draft.ts";
import type { Server } from "./server.ts";

/** A job that takes longer to load, for its log's size or its servers, shows the end of its log meanwhile. */
const PREVIEW_AFTER_MS = 50;
const PREVIEW_MESSAGES = 20;

export interface Shown {
  /** `read` is for a job that the server cannot take up, whose log is shown as it stands. */
  phase: "opening" | "live" | "read" | "failed";
  /** Why it is not live. */
  problem?: string;
  view: View;
  /** The view's items, after the earlier ones that have been fetched. */
  items: Item[];
  /** The number of the first of them. An item keeps its number while others come and go. */
  first: number;
  hasEarlier: boolean;
}

/** One job as this tab shows it. However fast events come, it is drawn once a frame. */
export class LiveJob {
  readonly id: string;
  readonly draft: Draft;
  readonly shown = createStore<Shown>({ phase: "opening", view: EMPTY_VIEW, items: [], first: 0, hasEarlier: false });
  readonly #server: Server;
  #client: Client | undefined;
  #view = EMPTY_VIEW;
  #earlier: Item[] = [];
  /** Where the log goes on before them: null at its start, and undefined until it has been looked at. */
  #before: number | null | undefined;
  #frame = 0;

  constructor(server: Server, id: string) {
    this.#server = server;
    this.id = id;
    this.draft = new Draft(id);
  }

  readonly request: Client["request"] = (type, ...rest) => (this.#client ?? this.#server.client).request(type, ...rest);

  /** A request that changes something, and so is refused while there is no connection. */
  readonly act: Client["request"] = async (type, ...rest) => {
    this.#server.requireConnection();
    return this.request(type, ...rest);
  };

  async open(): Promise<void> {
    this.close();
    const client = this.#server.clientFor(this.id);
    this.#client = client;
    client.listen((event) => this.#take(client.view, event));
    client.onEnd = () => void this.open();
    if (this.shown.get().phase === "opening") void this.#preview();
    try {
      await client.request("subscribe");
    } catch (error) {
      if (this.#client === client) await this.#readLog(client, messageOf(error));
    }
  }

  close(): void {
    void this.#client?.close();
    this.#client = undefined;
  }

  async fetchEarlier(): Promise<void> {
    const [before, earlier] = [this.#before, this.#earlier];
    if (before === null) return;
    const part = before === undefined ? await this.#partBeforeView() : await this.#history(before);
    // A snapshot has come meanwhile.
    if (earlier !== this.#earlier) return;
    this.#earlier = [...part.items, ...earlier];
    this.#before = part.before ?? null;
    this.#show();
  }

  #history(before: number | undefined): Promise<{ items: Item[]; before?: number }> {
    return this.#server.client.request("get_history", { sessionId: this.id, before });
  }

  /** The log is read from its end, as far as the first of the view's items that can be found in it. */
  async #partBeforeView(): Promise<{ items: Item[]; before?: number }> {
    const marks = this.#view.items.map(markOf);
    const place = marks.findIndex(Boolean);
    let toPass = marks.filter((mark) => mark && mark === marks[place]).length;
    const repliesShown = this.#view.items
      .slice(0, place < 0 ? undefined : place)
      .filter((item) => item.kind === "reply" && !item.streaming).length;
    for (let before: number | undefined; ; ) {
      const part = await this.#history(before);
      let end =
        place < 0
          ? part.items.length
          : part.items.findLastIndex((item) => markOf(item) === marks[place] && --toPass === 0);
      for (let left = repliesShown; left > 0 && part.items[end - 1]?.kind === "reply"; left--) end--;
      if (end >= 0 || !part.before) return { items: part.items.slice(0, Math.max(0, end)), before: part.before };
      before = part.before;
    }
  }

  async #preview(): Promise<void> {
    const [part] = await Promise.all([
      this.#server.client.request("get_history", { sessionId: this.id, last: PREVIEW_MESSAGES }).catch(() => undefined),
      new Promise((resolve) => setTimeout(resolve, PREVIEW_AFTER_MS)),
    ]);
    const shown = this.shown.get();
    if (part && shown.phase === "opening") this.shown.set({ ...shown, items: part.items });
  }

  async #readLog(client: Client, problem: string): Promise<void> {
    const part = await this.#history(undefined).catch(() => undefined);
    if (this.#client !== client) return;
    [this.#view, this.#earlier, this.#before] = [
      { ...EMPTY_VIEW, earlier: part?.items.length ?? 0 },
      part?.items ?? [],
      part?.before ?? null,
    ];
    this.#show({ phase: part ? "read" : "failed", problem });
  }

  #take(view: View, event: NumberedEvent): void {
    const old = this.#view;
    if (event.type === "snapshot") {
      [this.#view, this.#earlier, this.#before] = [view, [], undefined];
      this.#show({ phase: "live", problem: undefined });
    } else if (view !== EMPTY_VIEW && event.type !== "session_start") {
      // What leaves the view would be missing between it and the earlier items.
      if (this.#before !== undefined && view.earlier > old.earlier) {
        const left = old.items.filter((item) => !view.items.includes(item));
        this.#earlier.push(...left.slice(0, view.earlier - old.earlier));
      }
      this.#view = view;
      this.#frame ||= requestAnimationFrame(() => this.#show());
    }
  }

  #show(change?: Pick<Shown, "phase" | "problem">): void {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const view = this.#view;
    const [start] = view.items;
    // A snapshot of a compacted session begins with a notice of that, and counts nothing before it.
    const isCut = view.earlier > 0 || (start?.kind === "notice" && start.message === SUMMARISED);
    this.shown.set({
      ...this.shown.get(),
      ...change,
      view,
      items: this.#earlier.length ? [...this.#earlier, ...view.items] : view.items,
      first: view.earlier - this.#earlier.length,
      hasEarlier: this.#before === undefined ? isCut : this.#before !== null,
    });
  }
}
