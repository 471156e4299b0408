// `ama-agent/tui`. Every name here is public: docs/tui.md describes them.
export {
  codePointWidth,
  graphemeWidth,
  padToWidth,
  SGR_RESET,
  sliceByColumn,
  stripAnsi,
  truncateToWidth,
  visibleWidth,
} from "./ansi.ts";
export { type Component, CURSOR_MARKER, type Focusable, isFocusable } from "./component.ts";
export { Box, type BoxOptions } from "./components/box.ts";
export { Container } from "./components/container.ts";
export { type CompletionItem, type Completions, Editor, type EditorOptions } from "./components/editor.ts";
export { EditorBuffer, type Motion } from "./components/editor-buffer.ts";
export { loadHistoryFile } from "./components/editor-history.ts";
export {
  formatMarker,
  PASTE_CHAR_THRESHOLD,
  PASTE_LINE_THRESHOLD,
  PasteStore,
  shouldCollapse,
} from "./components/editor-paste.ts";
export { KeyValue } from "./components/key-value.ts";
export { formatElapsed, LOADER_FRAMES, Loader } from "./components/loader.ts";
export { Markdown, renderBlock, renderInline } from "./components/markdown.ts";
export { type Block, type Inline, parseMarkdown } from "./components/markdown-parse.ts";
export { METER_EMPTY, METER_FULL, Meter, type MeterOptions } from "./components/meter.ts";
export { compositeOverlays, type Overlay } from "./components/overlay.ts";
export { filterItems, type SelectItem, SelectList, type SelectListOptions } from "./components/select-list.ts";
export { Spacer } from "./components/spacer.ts";
export { Text, TruncatedText } from "./components/text.ts";
export {
  type ActionId,
  DEFAULT_KEYBINDINGS,
  defaultKeybindings,
  isActionId,
  Keybindings,
  type KeyOverrides,
  loadKeybindingsFile,
  parseKeybindings,
} from "./keybindings.ts";
export {
  isPasteData,
  isPrintableText,
  matchesKey,
  normalizeKeyId,
  PASTE_END,
  PASTE_START,
  parseKey,
  unwrapPaste,
} from "./keys.ts";
export { defaultEscTimeout, StdinBuffer } from "./stdin-buffer.ts";
export {
  BRACKETED_PASTE_OFF,
  BRACKETED_PASTE_ON,
  HIDE_CURSOR,
  MemoryTerminal,
  ProcessTerminal,
  SHOW_CURSOR,
  type Terminal,
  type TerminalListener,
} from "./terminal.ts";
export {
  type Capabilities,
  type ColorDepth,
  colorCode,
  createTheme,
  detectCapabilities,
  detectColorDepth,
  plainTheme,
  type Reflow,
  rgbTo16,
  rgbTo256,
  THEME_PALETTES,
  type Theme,
  type ThemeName,
} from "./theme.ts";
export { MIN_RENDER_INTERVAL_MS, SYNC_BEGIN, SYNC_END, TUI, WRITE_CHUNK_SIZE } from "./tui.ts";
export { VirtualScreen } from "./vt-screen.ts";
export { wrapTextWithAnsi } from "./wrap.ts";
