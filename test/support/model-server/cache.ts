import { tokens } from "./common.ts";
import type { Segment } from "./types.ts";

interface Prefix {
  next: Map<string, Prefix>;
  expiresAt: number;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length;
}

/** Every prompt seen so far, as a tree of segments. */
export class PromptCache {
  readonly #root: Prefix = { next: new Map(), expiresAt: 0 };
  readonly #ttlMs: number;

  constructor(ttlMs: number) {
    this.#ttlMs = ttlMs;
  }

  /**
   * Looks a prompt up and stores it. An automatic cache matches to the character. An explicit one
   * stores only prefixes that end at a breakpoint, and looks no further than the last breakpoint.
   */
  use(scope: string, segments: Segment[], explicit: boolean, now: number): { cached: number; written: number } {
    const cacheable = explicit ? segments.slice(0, segments.findLastIndex((s) => s.breakpoint) + 1) : segments;
    let node = this.#child(this.#root, scope);
    let chars = 0;
    let hit = 0;
    for (const { text, breakpoint } of cacheable) {
      const child = this.#child(node, text);
      const live = child.expiresAt > now;
      if (live) hit = chars + text.length;
      else if (!explicit && hit === chars) {
        for (const [other, { expiresAt }] of node.next) {
          if (expiresAt > now) hit = Math.max(hit, chars + sharedLength(text, other));
        }
      }
      if (live || breakpoint || !explicit) child.expiresAt = now + this.#ttlMs;
      chars += text.length;
      node = child;
    }
    return { cached: tokens(hit), written: explicit ? tokens(chars) - tokens(hit) : 0 };
  }

  #child(node: Prefix, text: string): Prefix {
    const child = node.next.get(text) ?? { next: new Map(), expiresAt: 0 };
    node.next.set(text, child);
    return child;
  }
}
