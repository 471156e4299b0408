import { Terminal as Terminal$1 } from "@xterm/headless";
export declare const SGR_RESET = "[0m";
export declare function graphemeWidth(grapheme: string): number;
export declare const codePointWidth: (codePoint: number) => number;
/** The cells that one row takes. Escape sequences take none, and a tab takes four. */
export declare const visibleWidth: (text: string) => number;
/** Only whole sequences go: `Bun.stripANSI` would drop all that follows one that never ends. */
export declare const stripAnsi: (text: string) => string;
/** The `length` cells from column `start`, with their styles. A wide character that either edge would cut is left out. */
export declare function sliceByColumn(text: string, start: number, length?: number): string;
/** At most `width` cells. A text that had to be cut ends in `ellipsis`. */
export declare function truncateToWidth(text: string, width: number, ellipsis?: string): string;
/** Spaces up to `width` cells. A wider text is left as it is. */
export declare const padToWidth: (text: string, width: number) => string;
/** Anything that can be drawn. */
interface Component {
  /** One string a row, none wider than `width`. A row may hold colours and styles, and no other escape sequence. */
  render(width: number): string[];
  /** Takes one key, run of text or paste, while it has the focus. */
  handleInput?(data: string): void;
  /** Drops whatever it has cached, as after a change of theme. */
  invalidate?(): void;
}
/** A component that is told when it has the focus. */
interface Focusable {
  focused: boolean;
}
/** Has no width. The terminal's own cursor goes where it stands, which is where an input method shows its text. */
export declare const CURSOR_MARKER = "_ama:cursor\\";
export declare function isFocusable(component: Component | null | undefined): component is Component & Focusable;
type Env = Readonly<Record<string, string | undefined>>;
/** Bits of colour: none, 16 colours, 256, or true colour. */
type ColorDepth = 0 | 4 | 8 | 24;
type ThemeName = "dark" | "light" | "plain";
type Style = (text: string) => string;
/** Each role's code among the 16 colours, which the user's terminal scheme decides. A tint has none. */
declare const BASIC_CODES: {
  readonly accent: 36;
  readonly muted: 90;
  readonly border: 90;
  readonly success: 32;
  readonly warning: 33;
  readonly error: 31;
  readonly code: 36;
  readonly keyword: 35;
  readonly string: 32;
  readonly number: 33;
  readonly comment: 90;
  readonly function: 34;
  readonly type: 36;
  readonly addedTint: undefined;
  readonly removedTint: undefined;
};
type ColorRole = keyof typeof BASIC_CODES;
type Palette = Readonly<Record<ColorRole, string>>;
export declare const THEME_PALETTES: Readonly<Record<"dark" | "light", Palette>>;
declare const ATTRIBUTES: {
  bold: number[];
  dim: number[];
  italic: number[];
  underline: number[];
  inverse: number[];
  strike: number[];
};
interface Theme extends Record<ColorRole | keyof typeof ATTRIBUTES, Style> {
  name: ThemeName;
  depth: ColorDepth;
}
export declare function detectColorDepth(env?: Env): ColorDepth;
type Reflow = "follows-text" | "keeps-bottom" | "none";
interface Capabilities {
  colorDepth: ColorDepth;
  /** Undefined when the environment does not say. */
  background: "dark" | "light" | undefined;
  /**
   * What becomes of the cursor when a narrower terminal wraps its rows anew. In most it stays with its text; in xterm.js,
   * and so in VS Code, it keeps its distance from the bottom; some wrap nothing. Undefined when it has to be asked.
   */
  reflow: Reflow | undefined;
}
export declare function detectCapabilities(env?: Env): Capabilities;
/** The nearest of the colours 16 to 255. */
export declare function rgbTo256(red: number, green: number, blue: number): number;
/** The nearest of the colours 0 to 15, as xterm draws them. */
export declare const rgbTo16: (red: number, green: number, blue: number) => number;
/** The sequence that sets a CSS colour, as nearly as `depth` allows. */
export declare function colorCode(color: string, depth: ColorDepth, layer?: "fg" | "bg"): string;
/** `plain`, and any theme without colours, writes no escape sequence at all. */
export declare function createTheme(name?: ThemeName, depth?: ColorDepth): Theme;
export declare const plainTheme: Theme;
/** Its children, one below the other. */
export declare class Container implements Component {
  children: Component[];
  constructor(children?: Component[]);
  addChild(child: Component): void;
  removeChild(child: Component): void;
  clear(): void;
  invalidate(): void;
  render(width: number): string[];
}
interface BoxOptions {
  title?: string;
  /** Default true. */
  border?: boolean;
  /** Columns on each side of the content. Default 1. */
  padding?: number;
  theme?: Theme;
}
/** Its children in a frame. Where there is no room for the frame, it is left out. */
export declare class Box extends Container {
  #private;
  constructor(children?: Component[], options?: BoxOptions);
  render(width: number): string[];
}
/** Every action and its keys. The first key is the one that hints name. */
export declare const DEFAULT_KEYBINDINGS: Readonly<{
  "editor.submit": string[];
  "editor.newline": string[];
  "editor.left": string[];
  "editor.right": string[];
  "editor.up": string[];
  "editor.down": string[];
  "editor.wordLeft": string[];
  "editor.wordRight": string[];
  "editor.lineStart": string[];
  "editor.lineEnd": string[];
  "editor.backspace": string[];
  "editor.delete": string[];
  "editor.killWordLeft": string[];
  "editor.killToSpace": string[];
  "editor.killWordRight": string[];
  "editor.killToLineStart": string[];
  "editor.killToLineEnd": string[];
  "editor.yank": string[];
  "editor.transpose": string[];
  "editor.undo": string[];
  "editor.redo": string[];
  "editor.searchHistory": string[];
  "editor.complete": string[];
  "select.up": string[];
  "select.down": string[];
  "select.pageUp": string[];
  "select.pageDown": string[];
  "select.confirm": string[];
  "select.cancel": string[];
  "app.interrupt": string[];
  "app.background": string[];
  "app.clear": string[];
  "app.exit": string[];
  "app.followUp": string[];
  "app.unqueue": string[];
  "app.cycleMode": string[];
  "app.expand": string[];
  "app.externalEditor": string[];
  "app.pasteImage": string[];
  "app.redraw": string[];
  "app.suspend": string[];
}>;
type ActionId = keyof typeof DEFAULT_KEYBINDINGS;
type KeyOverrides = Partial<Record<ActionId, string | readonly string[]>>;
export declare const isActionId: (id: string) => id is ActionId;
export declare class Keybindings {
  #private;
  /** An override replaces its action's keys, and takes them from any action that would get them first. */
  constructor(overrides?: KeyOverrides);
  keysFor(action: ActionId): readonly string[];
  matches(data: string, action: ActionId): boolean;
  /** Of the actions in a table, the entry for the first that `data` is bound to. */
  pick<T>(data: string, table: Partial<Record<ActionId, T>>): T | undefined;
}
export declare const defaultKeybindings: Keybindings;
interface ParsedKeybindings {
  overrides: KeyOverrides;
  /** What was left out, and why. */
  problems: string[];
}
/** Reads `{"action": "key" | ["key", …]}`, with comments and trailing commas. An empty list unbinds the action. */
export declare function parseKeybindings(source: string): ParsedKeybindings;
/** The defaults, under whatever of the file is usable. A missing file is no problem. */
export declare function loadKeybindingsFile(path: string): {
  keybindings: Keybindings;
  problems: string[];
};
type Motion = "left" | "right" | "wordLeft" | "wordRight" | "spaceLeft" | "lineStart" | "lineEnd";
/** Text with a cursor, undo and a kill buffer. The cursor is an offset, and moves by graphemes. */
export declare class EditorBuffer {
  #private;
  /** The ranges of a text that are moved over and deleted whole. */
  atomsIn: (text: string) => [start: number, end: number][];
  constructor(text?: string);
  get text(): string;
  get cursor(): number;
  /** Replaces everything, as one step that can be undone. */
  setText(text: string): void;
  replace(start: number, end: number, text: string): void;
  insert(text: string): void;
  moveTo(offset: number): void;
  move(motion: Motion): void;
  /** Deletes as far as the motion would go. */
  delete(motion: Motion): void;
  /** The same, keeping the text for `yank`. At a line's edge, it takes the line break. */
  kill(motion: Motion): void;
  yank(): void;
  /** Swaps the characters on either side of the cursor or, at the end of a line, the two before it. */
  transpose(): void;
  undo(): void;
  redo(): void;
}
interface SelectItem {
  value: string;
  /** By default, the value. */
  label?: string;
  description?: string;
}
interface SelectListOptions {
  /** Default 8. */
  maxVisible?: number;
  /** Whether typing narrows the list. Default true. */
  filterable?: boolean;
  theme?: Theme;
  keybindings?: Keybindings;
}
/** The items that match every word of the query, in any letter case, best first. Equals keep their order. */
export declare function filterItems<T extends SelectItem>(items: readonly T[], query: string): T[];
/** A list to pick from, which scrolls, and filters as the user types. */
export declare class SelectList<T extends SelectItem = SelectItem> implements Component {
  #private;
  onSelect: ((item: T) => void) | undefined;
  onCancel: (() => void) | undefined;
  maxVisible: number;
  constructor(items: readonly T[], options?: SelectListOptions);
  get selected(): T | undefined;
  get filter(): string;
  setFilter(filter: string): void;
  setItems(items: readonly T[]): void;
  /** Moves to the item with this value, if it is shown. */
  select(value: string): void;
  handleInput(data: string): void;
  render(width: number): string[];
}
interface CompletionItem extends SelectItem {
  /** Whether Enter, having inserted it, also submits. */
  submits?: boolean;
}
interface Completions {
  /** The chosen item's value replaces the text from this offset to the cursor. */
  start: number;
  items: readonly CompletionItem[];
}
interface EditorOptions {
  /** Before the first row. Default `"❯ "`. */
  prompt?: string;
  placeholder?: string;
  /** Draws a dot for each character. */
  masked?: boolean;
  /** Oldest first. A function is called when the history is first needed. */
  history?: readonly string[] | (() => readonly string[]);
  /** Asked after each change, with the text before the cursor. */
  complete?(before: string): Completions | undefined;
  theme?: Theme;
  keybindings?: Keybindings;
}
/** A multi-line input with readline's keys, undo, history, collapsed pastes and completion. */
export declare class Editor implements Component, Focusable {
  #private;
  readonly buffer: EditorBuffer;
  focused: boolean;
  prompt: string;
  placeholder: string;
  /** Taller text scrolls. */
  maxRows: number;
  /** Draws the caret as a cell, and leaves the terminal's cursor out of it. */
  drawnCaret: boolean;
  /** Gets the text with its pastes in place, and as it was shown. The editor has been emptied by then. */
  onSubmit: ((text: string, shown: string) => void) | undefined;
  onChange: (() => void) | undefined;
  constructor(options?: EditorOptions);
  /** Whether completions or a search of the history are showing, and so take Enter and Escape. */
  get menuOpen(): boolean;
  /** The text, with each paste in its marker's place. */
  getText(): string;
  setText(text: string): void;
  /** Inserts at the cursor, as a paste does. */
  insert(text: string): void;
  addToHistory(text: string): void;
  /** Asks `complete` again, for when what it knows has changed. */
  refreshCompletions(): void;
  handleInput(data: string): void;
  render(width: number): string[];
  /** The rows of text alone, for a layout that puts something between them and the menu. */
  renderText(width: number): string[];
  renderMenu(width: number): string[];
}
/** The last thousand entries, oldest first and each once. A missing file has none, and a damaged line is skipped. */
export declare function loadHistoryFile(path: string): string[];
/** A paste with more lines or more characters than these is shown as a marker. */
export declare const PASTE_LINE_THRESHOLD = 10;
export declare const PASTE_CHAR_THRESHOLD = 1000;
export declare const shouldCollapse: (text: string) => boolean;
/** As in `[paste #1: 240 lines]`. */
export declare function formatMarker(id: number, text: string): string;
/** Holds the text behind each marker. */
export declare class PasteStore {
  #private;
  /** Keeps a text, and gives the marker that stands for it. */
  add(text: string): string;
  /** Puts each text in its marker's place. What only looks like a marker, in a paste too, stays. */
  expand(text: string): string;
  /** Where the markers stand in a text, as offsets. */
  rangesIn(text: string): [start: number, end: number][];
}
/** Labelled values in two columns or, where those do not fit, each value under its label. */
export declare class KeyValue implements Component {
  #private;
  entries: readonly (readonly [key: string, value: string])[];
  constructor(entries?: KeyValue["entries"], options?: {
    theme?: Theme;
  });
  render(width: number): string[];
}
export declare const LOADER_FRAMES: readonly string[];
/** As in `8s`, `2m 05s` and `1h 02m`. */
export declare function formatElapsed(ms: number): string;
/** A spinner with a message and the time that has passed. While it is stopped, it has no rows and no timer. */
export declare class Loader implements Component {
  #private;
  message: string;
  /** Shown after the time. */
  hint: string;
  constructor(ui: {
    requestRender(): void;
  }, message?: string, options?: {
    theme?: Theme;
  });
  /** `since` is when the work began, in epoch milliseconds. */
  start(since?: number): void;
  stop(): void;
  render(width: number): string[];
}
type Inline = {
  type: "text" | "code";
  text: string;
} | {
  type: "strong" | "emphasis" | "strike";
  children: Inline[];
} | {
  type: "link";
  href: string;
  children: Inline[];
};
type Alignment = "left" | "center" | "right";
type Block = {
  type: "paragraph";
  children: Inline[];
} | {
  type: "heading";
  level: number;
  children: Inline[];
} | {
  type: "code";
  language: string;
  text: string;
} | {
  type: "quote";
  blocks: Block[];
} |
/** `start` is absent in a list without numbers. */
{
  type: "list";
  start?: number;
  items: {
    checked?: boolean;
    blocks: Block[];
  }[];
} |
/** The first row is the head. */
{
  type: "table";
  align: Alignment[];
  rows: Inline[][][];
} | {
  type: "rule";
};
/** GitHub's Markdown, as blocks. HTML stays text, and escape sequences are dropped. */
export declare function parseMarkdown(source: string): Block[];
/** Text that wraps. It is laid out again only when it or the width changes. */
export declare class Text implements Component {
  #private;
  constructor(text?: string);
  setText(text: string): void;
  invalidate(): void;
  render(width: number): string[];
  protected layOut(text: string, width: number): string[];
}
/** One row: the first line of a text, cut to fit. */
export declare class TruncatedText extends Text {
  protected layOut(text: string, width: number): string[];
}
/** Spans, or the source of one paragraph, as styled text. A link shows its address, so that none is disguised. */
export declare function renderInline(content: string | readonly Inline[], theme?: Theme): string;
export declare function renderBlock(block: Block, width: number, theme?: Theme): string[];
/** A whole Markdown text. For one that is still arriving, see `MarkdownStream`. */
export declare class Markdown extends Text {
  #private;
  constructor(source?: string, options?: {
    theme?: Theme;
  });
  protected layOut(source: string, width: number): string[];
}
export declare const METER_FULL = "▰";
export declare const METER_EMPTY = "▱";
interface MeterOptions {
  label?: string;
  /** Default 10. */
  cells?: number;
  theme?: Theme;
}
/** How full something is, from 0 to 1. It takes the warning colour at 70% and the error colour at 90%. */
export declare class Meter implements Component {
  #private;
  value: number;
  constructor(value?: number, options?: MeterOptions);
  render(width: number): string[];
}
interface Overlay {
  component: Component;
  /** By default, all there is. */
  width?: number;
  /** Its top left corner within the frame, from 0. By default it is centred. */
  row?: number;
  column?: number;
}
/** `base` with each overlay drawn over it, the last on top. Rows are added where an overlay needs them. */
export declare function compositeOverlays(base: readonly string[], overlays: readonly Overlay[], width: number): string[];
export declare class Spacer implements Component {
  rows: number;
  constructor(rows?: number);
  render(): string[];
}
export declare const PASTE_START = "[200~";
export declare const PASTE_END = "[201~";
export declare const isPasteData: (data: string) => boolean;
/** What was pasted, with LF for every kind of line break. */
export declare function unwrapPaste(data: string): string;
export declare const isPrintableText: (data: string) => boolean;
/** The one spelling of a key: lower case, with its modifiers in the order ctrl, alt, shift, super. */
export declare function normalizeKeyId(id: string): string;
/** The id of the key that a sequence stands for, such as `ctrl+c` or `shift+enter`. Undefined for anything else. */
export declare function parseKey(data: string): string | undefined;
export declare const matchesKey: (data: string, id: string) => boolean;
/** How long an ESC waits for what would make it a sequence: `AMA_ESC_TIMEOUT_MS`, or longer over SSH than locally. */
export declare function defaultEscTimeout(env?: Readonly<Record<string, string | undefined>>): number;
/** Turns what a terminal sends, cut anywhere, into whole keys, runs of text and pastes. */
export declare class StdinBuffer {
  #private;
  constructor(onData: (data: string) => void, options?: {
    escTimeoutMs?: number;
  });
  push(chunk: string | Uint8Array): void;
  /** Stops waiting, and hands over what has come. The start of a longer sequence is dropped. */
  flush(): void;
  dispose(): void;
}
export declare const BRACKETED_PASTE_ON = "[?2004h";
export declare const BRACKETED_PASTE_OFF = "[?2004l";
export declare const SHOW_CURSOR = "[?25h";
export declare const HIDE_CURSOR = "[?25l";
interface TerminalListener {
  /** One key, run of text or paste. */
  onInput(data: string): void;
  onResize(): void;
  /** The terminal has gone away. */
  onClose?(): void;
}
interface Terminal {
  readonly columns: number;
  readonly rows: number;
  readonly reflow: Reflow;
  start(listener: TerminalListener): void;
  stop(): void;
  write(data: string): void;
  /** While it is stopped: passes on each key as it comes, with no mode set, until the function returned is called. */
  lend?(listener: {
    onInput(data: Uint8Array): void;
    onResize(): void;
  }): () => void;
  /** Looks at the size now, and reports a resize whose signal has not been handled yet. */
  refreshSize?(): void;
}
/** This process's terminal. Its modes are put back by `stop`, or else when the process exits. */
export declare class ProcessTerminal implements Terminal {
  #private;
  get reflow(): Reflow;
  get columns(): number;
  get rows(): number;
  start(listener: TerminalListener): void;
  stop(): void;
  lend({ onInput, onResize }: {
    onInput(data: Uint8Array): void;
    onResize(): void;
  }): () => void;
  refreshSize(): void;
  write(data: string): void;
}
/** A terminal for tests: it keeps what is written, and is typed into by `send`. */
export declare class MemoryTerminal implements Terminal {
  #private;
  readonly reflow: Reflow;
  columns: number;
  rows: number;
  /** Everything written so far. */
  output: string;
  /** Called with each write, for instance to feed a `VirtualScreen`. */
  onWrite: ((data: string) => void) | undefined;
  constructor(columns?: number, rows?: number);
  start(listener: TerminalListener): void;
  stop(): void;
  write(data: string): void;
  /** Delivers input at once. An ESC at its end is the Escape key. */
  send(data: string): void;
  resize(columns: number, rows: number): void;
}
/** Between these, a terminal holds back what it is sent and then shows it all at once. */
export declare const SYNC_BEGIN = "[?2026h";
export declare const SYNC_END = "[?2026l";
/** The most characters in one write. */
export declare const WRITE_CHUNK_SIZE = 16384;
export declare const MIN_RENDER_INTERVAL_MS = 16;
/** Sees input before the focused component does, and keeps it from that by returning true. */
type InputListener = (data: string) => boolean | undefined;
/**
 * An inline interface. Its children are the live frame at the bottom of the screen, of which only changed rows are
 * written. What is finished goes through `print` into the terminal's own scrollback, and costs nothing afterwards.
 */
export declare class TUI extends Container {
  #private;
  readonly terminal: Terminal;
  /** Called when the terminal has gone away. */
  onClose: (() => void) | undefined;
  constructor(terminal: Terminal);
  /** Takes the terminal and draws the first frame. After `stop`, it goes on from wherever the cursor then is. */
  start(): void;
  /** Gives the terminal back. The last frame stays on the screen, unless `clear` is set. */
  stop(options?: {
    clear?: boolean;
  }): void;
  /** Writes rows above the frame, once and for good. */
  print(content: Component | readonly string[]): void;
  setFocus(component: Component | undefined): void;
  addInputListener(listener: InputListener): () => void;
  /** Draws a component over the frame, with the focus if it takes input. The function returned removes it. */
  showOverlay(component: Component, placement?: Omit<Overlay, "component">): () => void;
  handleInput(data: string): void;
  /** Asks for a frame. Requests are gathered, so that there is at most one in `MIN_RENDER_INTERVAL_MS`. */
  requestRender(): void;
  renderNow(): void;
  /** Draws every row of the frame again, as after something else has written to the terminal. */
  redraw(): void;
}
/** A terminal emulator with no display: write to it, and read what a person would see. */
export declare class VirtualScreen {
  /** The `@xterm/headless` terminal inside, for colours, modes and replies. */
  readonly emulator: Terminal$1;
  constructor(columns?: number, rows?: number, scrollback?: number);
  /** Counted from 0, within the visible rows. */
  get cursor(): {
    row: number;
    column: number;
  };
  /** Takes effect at once. */
  write(data: string | Uint8Array): void;
  resize(columns: number, rows: number): void;
  /** The visible rows, without spaces at their ends. */
  lines(): string[];
  /** The scrollback and the screen, with the rows that the terminal wrapped joined again. */
  text(fromRow?: number): string;
}
/**
 * Rows of at most `width` cells, each of which opens and closes its own styles. Indentation is kept. Bun's `wrapAnsi`
 * is not used because it drops 256 and true colours at a break.
 */
export declare function wrapTextWithAnsi(text: string, width: number, options?: {
  words?: boolean;
}): string[];
export type { ActionId, Block, BoxOptions, Capabilities, ColorDepth, CompletionItem, Completions, Component, EditorOptions, Focusable, Inline, KeyOverrides, MeterOptions, Motion, Overlay, Reflow, SelectItem, SelectListOptions, Terminal, TerminalListener, Theme, ThemeName };