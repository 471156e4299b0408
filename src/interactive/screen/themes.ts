import type { Question } from "../../protocol/shapes.ts";
import { createTheme, detectCapabilities, type Theme } from "../../tui/theme.ts";
import type { OwnCommand } from "../driver.ts";
import { type Desk, THEME_CHOICES, type ThemeChoice } from "../launch.ts";
import type { TerminalReports } from "./terminal-reports.ts";

interface ThemeHost {
  ask(question: Question, signal: AbortSignal): Promise<string | undefined>;
  onChange(): void;
}

/** Keeps one theme object in step with the setting and, for `auto`, with the terminal's background. */
export class Themes {
  readonly theme: Theme;
  readonly #desk: Desk;
  readonly #reports: TerminalReports;
  readonly #host: ThemeHost;
  #choice: ThemeChoice;
  #background: "dark" | "light" | undefined;

  constructor(desk: Desk, reports: TerminalReports, host: ThemeHost) {
    this.#desk = desk;
    this.#reports = reports;
    this.#host = host;
    this.#choice = desk.theme;
    this.#background = detectCapabilities(desk.env).background;
    this.theme = this.#create();
    reports.onBackground = (background) => {
      this.#background = background;
      this.#apply();
    };
  }

  readonly command: OwnCommand = {
    name: "theme",
    argumentHint: "[name]",
    description: "Choose dark, light or plain colours",
    run: async (args, signal) => {
      const options = THEME_CHOICES.map((value) => ({ value, label: value }));
      const given = args.trim() || (await this.#host.ask({ title: "Theme", options, current: this.#choice }, signal));
      if (!given) return { text: `The theme is ${this.#choice}.` };
      const choice = THEME_CHOICES.find((each) => each === given.toLowerCase());
      if (!choice) throw new Error(`"${given}" is not one of ${THEME_CHOICES.join(", ")}.`);
      this.#choice = choice;
      this.#apply();
      this.detect();
      await this.#desk.saveTheme(choice);
      return { text: `The theme is ${choice}, now and in later sessions.` };
    },
  };

  /** Asks the terminal, when only its answer can decide. The 16 colours are the terminal's own, and suit it as they are. */
  detect(): void {
    if (this.#choice === "auto" && !this.#background && this.theme.depth > 4) this.#reports.askBackground();
  }

  #create(): Theme {
    const name = this.#choice === "auto" ? (this.#background ?? "dark") : this.#choice;
    return createTheme(name, detectCapabilities(this.#desk.env).colorDepth);
  }

  #apply(): void {
    Object.assign(this.theme, this.#create());
    this.#host.onChange();
  }
}
