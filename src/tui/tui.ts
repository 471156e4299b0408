import { type Component, CURSOR_MARKER, isFocusable } from "./component.ts";
import { Container } from "./components/container.ts";
import { compositeOverlays, type Overlay } from "./components/overlay.ts";
import { Painter } from "./painter.ts";
import type { Terminal } from "./terminal.ts";

/** Between these, a terminal holds back what it is sent and then shows it all at once. */
export const SYNC_BEGIN = "\x1b[?2026h";
export const SYNC_END = "\x1b[?2026l";
/** The most characters in one write. */
export const WRITE_CHUNK_SIZE = 16_384;
export const MIN_RENDER_INTERVAL_MS = 16;
/** Resizes come in bursts, and tmux tells of all but the first a quarter of a second late. */
const RESIZE_SETTLE_MS = 500;

/** Sees input before the focused component does, and keeps it from that by returning true. */
export type InputListener = (data: string) => boolean | undefined;

/**
 * An inline interface. Its children are the live frame at the bottom of the screen, of which only changed rows are
 * written. What is finished goes through `print` into the terminal's own scrollback, and costs nothing afterwards.
 */
export class TUI extends Container {
  readonly terminal: Terminal;
  /** Called when the terminal has gone away. */
  onClose: (() => void) | undefined;
  readonly #painter: Painter;
  readonly #listeners = new Set<InputListener>();
  readonly #overlays = new Set<Overlay>();
  #printed: string[] = [];
  #focus: Component | undefined;
  #running = false;
  #resizing: Timer | undefined;
  #scheduled: { cancel(): void; urgent: boolean } | undefined;
  #renderedAt = Number.NEGATIVE_INFINITY;

  constructor(terminal: Terminal) {
    super();
    this.terminal = terminal;
    this.#painter = new Painter(terminal);
  }

  /** Takes the terminal and draws the first frame. After `stop`, it goes on from wherever the cursor then is. */
  start(): void {
    if (this.#running) return;
    this.#running = true;
    this.terminal.start({
      onInput: (data) => this.handleInput(data),
      onResize: () => this.#handleResize(),
      onClose: () => this.onClose?.(),
    });
    this.renderNow();
  }

  /** Gives the terminal back. The last frame stays on the screen, unless `clear` is set. */
  stop(options: { clear?: boolean } = {}): void {
    if (!this.#running) return;
    try {
      this.#paint(options.clear ? [] : this.#frame());
      this.terminal.write(this.#painter.release());
    } finally {
      this.#endResize();
      this.#running = false;
      this.terminal.stop();
    }
  }

  /** Writes rows above the frame, once and for good. */
  print(content: Component | readonly string[]): void {
    for (const row of "render" in content ? content.render(this.terminal.columns) : content) this.#printed.push(row);
    this.requestRender();
  }

  setFocus(component: Component | undefined): void {
    if (isFocusable(this.#focus)) this.#focus.focused = false;
    this.#focus = component;
    if (isFocusable(component)) component.focused = true;
    this.requestRender();
  }

  addInputListener(listener: InputListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Draws a component over the frame, with the focus if it takes input. The function returned removes it. */
  showOverlay(component: Component, placement: Omit<Overlay, "component"> = {}): () => void {
    const overlay = { component, ...placement };
    const before = this.#focus;
    this.#overlays.add(overlay);
    this.setFocus(component.handleInput ? component : before);
    return () => {
      if (this.#overlays.delete(overlay)) this.setFocus(this.#focus === component ? before : this.#focus);
    };
  }

  handleInput(data: string): void {
    this.#endResize();
    if (![...this.#listeners].some((listener) => listener(data))) this.#focus?.handleInput?.(data);
    this.#schedule(true);
  }

  /** Asks for a frame. Requests are gathered, so that there is at most one in `MIN_RENDER_INTERVAL_MS`. */
  requestRender(): void {
    this.#schedule(false);
  }

  renderNow(): void {
    if (!this.#running) return;
    this.terminal.refreshSize?.();
    this.#paint(this.#frame());
  }

  /** Draws every row of the frame again, as after something else has written to the terminal. */
  redraw(): void {
    this.#painter.forget();
    this.renderNow();
  }

  #handleResize(): void {
    this.#endResize();
    this.#resizing = setTimeout(() => {
      this.#endResize();
      this.renderNow();
    }, RESIZE_SETTLE_MS);
    this.redraw();
  }

  #endResize(): void {
    clearTimeout(this.#resizing);
    this.#resizing = undefined;
  }

  /** The echo of a key is urgent, and waits only for the keys that came with it. */
  #schedule(urgent: boolean): void {
    if (!this.#running || (this.#scheduled && (this.#scheduled.urgent || !urgent))) return;
    this.#scheduled?.cancel();
    const wait = urgent ? 0 : this.#renderedAt + MIN_RENDER_INTERVAL_MS - performance.now();
    if (wait > 0) {
      const timer = setTimeout(() => this.renderNow(), wait);
      this.#scheduled = { cancel: () => clearTimeout(timer), urgent: false };
    } else {
      const immediate = setImmediate(() => this.renderNow());
      this.#scheduled = { cancel: () => clearImmediate(immediate), urgent: true };
    }
  }

  #frame(): string[] {
    const { columns } = this.terminal;
    const rows = compositeOverlays(this.render(columns), [...this.#overlays], columns);
    // Without a caret, such a terminal keeps the cursor at the frame's start, whatever its size really is.
    return this.#resizing && this.terminal.reflow === "follows-text"
      ? rows.map((row) => row.replace(CURSOR_MARKER, ""))
      : rows;
  }

  #paint(frame: string[]): void {
    this.#scheduled?.cancel();
    this.#scheduled = undefined;
    this.#renderedAt = performance.now();
    const changes = this.#painter.paint(this.#printed, frame);
    this.#printed = [];
    if (!changes) return;
    const output = SYNC_BEGIN + changes + SYNC_END;
    for (let start = 0, end = 0; start < output.length; start = end) {
      end = start + WRITE_CHUNK_SIZE;
      if ((output.codePointAt(end - 1) ?? 0) > 0xffff) end--;
      this.terminal.write(output.slice(start, end));
    }
  }
}
