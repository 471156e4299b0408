import type { Client } from "../protocol/client.ts";
import type { Fields } from "../protocol/commands.ts";
import type { Content, Question } from "../protocol/shapes.ts";
import type { Env } from "../system/paths.ts";
import type { ProcessRunner } from "../system/processes/process.ts";
import type { ScratchDir } from "../system/scratch.ts";

export const THEME_CHOICES = ["auto", "dark", "light", "plain"] as const;
export type ThemeChoice = (typeof THEME_CHOICES)[number];

/** A tool's own way to draw its calls. */
export interface ToolDrawing {
  renderCall?(input: unknown, width: number): string[];
  renderResult?(
    result: { content: Content[]; details?: unknown; isError: boolean },
    width: number,
    expanded: boolean,
  ): string[];
}

/** What belongs to the person at this terminal, wherever the conversation runs. */
export interface Desk {
  cwd: string;
  env: Env;
  /** For the clipboard's programs and the editor. */
  commandEnv: Env;
  processes: ProcessRunner;
  scratch: ScratchDir;
  keybindingsFile?: string;
  notifies: boolean;
  theme: ThemeChoice;
  saveTheme(choice: ThemeChoice): Promise<unknown>;
  history: { load(): string[]; save(text: string): void };
  /** The conversation is a job, and goes on when this terminal leaves. */
  isAttached?: boolean;
  /** Is told when the way to the server is lost, and when it is back. */
  onStatus?(status: "lost" | "back"): void;
  /** Makes the conversation a job. False when the signal came first, and it is still here. */
  detach?(signal: AbortSignal): Promise<boolean>;
  /** For when the terminal has closed: leaves a run that is in progress to be picked up. */
  hangUp?(): Promise<void>;
  /** There is none when the conversation is in another process. */
  drawingOf(toolName: string): ToolDrawing | undefined;
}

export interface Connected {
  client: Client;
  desk: Desk;
}

/** What the command line hands over to the terminal interface or to line mode. */
export interface Launch {
  env: Env;
  /** `ask` is for what has to be settled before there is a conversation. Without it, nobody is there to answer. */
  connect(ask?: (question: Question) => Promise<string | undefined>): Promise<Connected>;
  session: Fields<"open">;
  /** Sent as soon as the session is open. It may be empty. */
  prompt: string;
  /** Piped text and images. They go with the first prompt, and nothing in them is a command. */
  attached: Content[];
}
