import type { Component } from "../../tui/component.ts";
import type { Editor } from "../../tui/components/editor.ts";
import type { Terminal } from "../../tui/terminal.ts";
import { isShellCommand } from "../driver.ts";
import type { Look } from "./look.ts";
import type { Panels } from "./panels.ts";

export interface FrameParts {
  terminal: Terminal;
  look: Look;
  transcript: Component;
  activity: Component;
  panels: Panels;
  editor: Editor;
  status: Component;
}

function shellHint(draft: string): string | undefined {
  if (!isShellCommand(draft)) return undefined;
  return `Runs in your shell. The model ${draft.startsWith("!!") ? "is not told" : "sees the output"}.`;
}

/**
 * Shares the screen's height among the parts of the live frame. The editor has a rule below it and none above, since
 * a full row above the cursor is one whose place cannot be known for sure after a resize.
 */
export class Frame implements Component {
  /** Shown in place of the status line. */
  hint: string | undefined;
  readonly #parts: FrameParts;

  constructor(parts: FrameParts) {
    this.#parts = parts;
  }

  render(width: number): string[] {
    const { terminal, look, transcript, activity, panels, editor, status } = this.#parts;
    const height = terminal.rows - 1;
    const work = activity.render(width);
    editor.focused = !panels.hasKeyboard;
    editor.maxRows = Math.max(1, Math.min(panels.isOpen ? 3 : 12, Math.floor(height / 3)));
    // While output streams, the terminal's cursor waits where a resize cannot lose it, until there is text to follow.
    editor.drawnCaret = (work.length > 0 || panels.isOpen) && !editor.buffer.text && !editor.menuOpen;

    const menu = editor.focused ? editor.renderMenu(width) : [];
    const hint = this.hint ?? shellHint(editor.buffer.text);
    const below = menu.length ? menu : hint ? [look.theme.warning(hint)] : status.render(width);
    const input = panels.hasKeyboard ? [] : editor.renderText(width);
    const rule = look.theme.border("─".repeat(width));
    const bottom = [...input, rule, ...below.slice(0, panels.isOpen && !menu.length ? 1 : undefined)];
    const panel = panels.render(width, height - bottom.length - work.length - 2);
    const middle = [...(work.length ? ["", ...work] : []), "", ...panel];
    const room = Math.min(height - bottom.length - middle.length, Math.ceil(height * 0.6));
    return [...(room > 0 ? transcript.render(width).slice(-room) : []), ...middle, ...bottom];
  }
}
