import type { NumberedEvent } from "../protocol/events.ts";

const KEPT_MS = 60_000;
const MAX_BYTES = 1024 * 1024;

/** A job's last minute of events, for a client that comes back. */
export class RecentEvents {
  #kept: { event: NumberedEvent; at: number; bytes: number }[] = [];
  #bytes = 0;

  add(event: NumberedEvent): void {
    const [now, bytes] = [performance.now(), JSON.stringify(event).length];
    this.#kept.push({ event, at: now, bytes });
    this.#bytes += bytes;
    for (
      let [oldest] = this.#kept;
      oldest && (this.#bytes > MAX_BYTES || now - oldest.at > KEPT_MS * 2);
      [oldest] = this.#kept
    ) {
      this.#bytes -= oldest.bytes;
      this.#kept.shift();
    }
  }

  /** Those after `seq`, up to `latest`. Undefined when some of them are gone, or no such number was given out here. */
  after(seq: number, latest: number): NumberedEvent[] | undefined {
    const first = this.#kept[0]?.event.seq ?? latest + 1;
    if (seq < first - 1 || seq > latest || !Number.isInteger(seq)) return undefined;
    return this.#kept.flatMap(({ event }) => (event.seq > seq ? event : []));
  }
}
