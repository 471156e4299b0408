import type { SlashCommand } from "../../agent/plugin.ts";
import { updateUserConfig } from "../../runtime/config.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { createTheme, detectCapabilities, type Theme } from "../../tui/theme.ts";
import type { TerminalReports } from "./terminal-reports.ts";

const CHOICES = ["auto", "dark", "light", "plain"] as const;

/** Keeps one theme object in step with the setting and, for `auto`, with the terminal's background. */
export class Themes {
  readonly theme: Theme;
  readonly #runtime: Runtime;
  readonly #reports: TerminalReports;
  readonly #onChange: () => void;
  #choice: (typeof CHOICES)[number];
  #background: "dark" | "light" | undefined;

  constructor(runtime: Runtime, reports: TerminalReports, onChange: () => void) {
    this.#runtime = runtime;
    this.#reports = reports;
    this.#onChange = onChange;
    this.#choice = runtime.settings.config.ui?.theme ?? "auto";
    this.#background = detectCapabilities(runtime.settings.env).background;
    this.theme = this.#create();
    reports.onBackground = (background) => {
      this.#background = background;
      this.#apply();
    };
  }

  readonly command: SlashCommand = {
    name: "theme",
    argumentHint: "[name]",
    description: "Choose dark, light or plain colours",
    run: async (args, signal) => {
      const options = CHOICES.map((value) => ({ value, label: value }));
      const { services, settings } = this.#runtime;
      const given =
        args.trim() || (await services.attendant.ask({ title: "Theme", options, current: this.#choice }, signal));
      if (!given) return { text: `The theme is ${this.#choice}.` };
      const choice = CHOICES.find((each) => each === given.toLowerCase());
      if (!choice) throw new Error(`"${given}" is not one of ${CHOICES.join(", ")}.`);
      this.#choice = choice;
      this.#apply();
      this.detect();
      await updateUserConfig(settings.dirs, [{ path: ["ui", "theme"], value: choice }]);
      return { text: `The theme is ${choice}, now and in later sessions.` };
    },
  };

  /** Asks the terminal, when only its answer can decide. The 16 colours are the terminal's own, and suit it as they are. */
  detect(): void {
    if (this.#choice === "auto" && !this.#background && this.theme.depth > 4) this.#reports.askBackground();
  }

  #create(): Theme {
    const name = this.#choice === "auto" ? (this.#background ?? "dark") : this.#choice;
    return createTheme(name, detectCapabilities(this.#runtime.settings.env).colorDepth);
  }

  #apply(): void {
    Object.assign(this.theme, this.#create());
    this.#onChange();
  }
}
