import type { Delivery } from "../../protocol/vocabulary.ts";
import type { Editor } from "../../tui/components/editor.ts";
import type { TUI } from "../../tui/tui.ts";
import type { Driver } from "../driver.ts";
import type { Frame } from "./frame.ts";
import type { Look } from "./look.ts";
import type { Panels } from "./panels.ts";
import type { Transcript } from "./transcript.ts";

/** The terminal interface as its keys and panels know it. */
export interface ScreenParts {
  readonly tui: TUI;
  readonly look: Look;
  readonly driver: Driver;
  readonly editor: Editor;
  readonly transcript: Transcript;
  readonly panels: Panels;
  readonly frame: Frame;
  exit(exitCode: number): void;
  /** Input that is refused goes back into the editor. What a collapsed paste begins with is never a command. */
  send(input: string, delivery: Delivery, shown?: string): void;
  /** Takes the queued messages back into the editor. */
  unqueue(): Promise<void>;
}
