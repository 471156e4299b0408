import type { OwnCommand } from "../driver.ts";
import type { ScreenParts } from "./parts.ts";

/** `/panel` and `/panel NAME` open the cards. A press by name is the same in every front end. */
export const panelCommand = (app: ScreenParts): OwnCommand => ({
  name: "panel",
  argumentHint: "[NAME [BUTTON]]",
  description: "Open the cards of this workspace's modules",
  run: async (args, signal) => (await import("./cards-panel.ts")).openCards(app, args.trim(), signal),
});
