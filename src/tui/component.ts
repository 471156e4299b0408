/** Anything that can be drawn. */
export interface Component {
  /** One string a row, none wider than `width`. A row may hold colours and styles, and no other escape sequence. */
  render(width: number): string[];
  /** Takes one key, run of text or paste, while it has the focus. */
  handleInput?(data: string): void;
  /** Drops whatever it has cached, as after a change of theme. */
  invalidate?(): void;
}

/** A component that is told when it has the focus. */
export interface Focusable {
  focused: boolean;
}

/** Has no width. The terminal's own cursor goes where it stands, which is where an input method shows its text. */
export const CURSOR_MARKER = "\x1b_ama:cursor\x1b\\";

export function isFocusable(component: Component | null | undefined): component is Component & Focusable {
  return component != null && "focused" in component;
}
