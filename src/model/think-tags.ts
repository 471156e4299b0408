import type { AssistantBlock, Delta, Reply } from "./types.ts";

// A server with no reasoning parser passes a model's thinking on as the start of its text.

const TAGS = ["think", "thought"];
const OPENING = new RegExp(`^\\s*<(${TAGS.join("|")})>`);
/** Some chat templates write the opening tag themselves, so that only the closing one comes. */
const LONE_CLOSING = /^<\/think>\n\n/m;

/** Passes deltas on, those between a reply's leading tags as thinking. */
export class ThinkTagFilter {
  readonly #onDelta: (delta: Delta) => void;
  #state: "start" | "thinking" | "after" | "text" = "start";
  #closing = "";
  /** What may turn out to be a tag. */
  #held = "";

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  accept(delta: Delta): void {
    if (delta.kind === "toolInput") this.flush();
    if (delta.kind !== "text" || this.#state === "text") {
      this.#onDelta(delta);
      return;
    }
    this.#held += delta.delta;
    if (this.#state === "start") this.#lookForOpening();
    if (this.#state === "thinking") this.#lookForClosing();
    if (this.#state !== "after") return;
    this.#held = this.#held.trimStart();
    if (this.#held) this.flush();
  }

  flush(): void {
    this.#send(this.#state === "thinking" ? "thinking" : "text", this.#held.length);
    this.#state = "text";
  }

  #lookForOpening(): void {
    const [opening, tag] = OPENING.exec(this.#held) ?? [];
    if (opening) [this.#state, this.#closing, this.#held] = ["thinking", `</${tag}>`, this.#held.slice(opening.length)];
    else if (this.#held.length > 100 || !TAGS.some((name) => `<${name}>`.startsWith(this.#held.trimStart())))
      this.flush();
  }

  #lookForClosing(): void {
    const at = this.#held.indexOf(this.#closing);
    const partial = this.#held.lastIndexOf("<");
    const mayClose = partial >= 0 && this.#closing.startsWith(this.#held.slice(partial));
    this.#send("thinking", at >= 0 ? at : mayClose ? partial : this.#held.length);
    if (at >= 0) [this.#state, this.#held] = ["after", this.#held.slice(this.#closing.length)];
  }

  #send(kind: "text" | "thinking", length: number): void {
    if (length) this.#onDelta({ kind, delta: this.#held.slice(0, length) });
    this.#held = this.#held.slice(length);
  }
}

function split(text: string, hasEnded: boolean): [thinking: string, answer: string] | undefined {
  const [opening, tag] = OPENING.exec(text) ?? [];
  if (opening) {
    const closing = `</${tag}>`;
    const at = text.indexOf(closing);
    // A finished answer that never closes the tag has only mentioned it.
    if (at < 0) return hasEnded ? undefined : [text.slice(opening.length), ""];
    return [text.slice(opening.length, at), text.slice(at + closing.length)];
  }
  const lone = LONE_CLOSING.exec(text);
  const before = text.slice(0, lone?.index);
  return lone && !/<think>|```|~~~/.test(before) ? [before, text.slice(lone.index + lone[0].length)] : undefined;
}

/** A reply with the thinking at the start of its text moved to a block of its own. */
export function withoutThinkTags(reply: Reply): Reply {
  const index = reply.content.findIndex(({ type }) => type === "text");
  const block = reply.content[index];
  const [thinking, answer] = (block?.type === "text" && split(block.text, reply.finishReason === "stop")) || [];
  if (thinking === undefined || answer === undefined || block?.type !== "text") return reply;
  const blocks: AssistantBlock[] = [
    { type: "thinking", text: thinking.trim() },
    { ...block, text: answer.trimStart() },
  ];
  const kept = blocks.filter((each) => "text" in each && each.text);
  return { ...reply, content: reply.content.toSpliced(index, 1, ...kept) };
}
