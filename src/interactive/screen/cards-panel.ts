import type { Card, CardButton, CardTask, CommandResult } from "../../protocol/shapes.ts";
import { untilAborted } from "../../system/abort.ts";
import { printable, truncateToWidth } from "../../tui/ansi.ts";
import { parseKey } from "../../tui/keys.ts";
import { cardRows } from "./card-view.ts";
import { ConfirmBar } from "./confirm-bar.ts";
import { keyName } from "./look.ts";
import { FRAME_WIDTH, framed, hintRows, type Panel } from "./panel.ts";
import type { ScreenParts } from "./parts.ts";
import { Scroller } from "./scroller.ts";
import { TaskRows } from "./task-rows.ts";

const PANEL_ID = "cards";
const REFRESH_MS = 500;
const MAX_ITEM_ROWS = 10;
const MAX_RESULT_ROWS = 5;

type Item = { key: string; task?: CardTask; button?: CardButton };

const itemsOf = (card: Card | undefined): Item[] => [
  ...(card?.buttons ?? []).map((button) => ({ key: `button ${button.id}`, button })),
  ...(card?.tasks ?? []).map((task) => ({ key: task.id, task })),
];

/** The modules' cards, one at a time. */
class CardsPanel implements Panel {
  readonly takesText = true;
  readonly #app: ScreenParts;
  readonly #tasks: TaskRows;
  readonly #scroller: Scroller;
  readonly #bars = new Map<string, ConfirmBar>();
  #cardId: string;
  #itemKey: string | undefined;
  #refresh: Timer | undefined;

  constructor(app: ScreenParts, cardId: string) {
    this.#app = app;
    this.#cardId = cardId;
    this.#tasks = new TaskRows(app.driver.client, app.look);
    this.#scroller = new Scroller(app.look);
  }

  handleInput(data: string): void {
    const { keybindings } = this.#app.look;
    const { cards, card, items, item, bar } = this.#current();
    const key = parseKey(data);
    if (this.#scroller.handleInput(data)) return;
    if (bar?.state === "asking") return void bar.handleInput(data, key);
    if (this.#tasks.handleInput(data, item?.task?.stoppable ? item.task : undefined)) return;
    const step = keybindings.pick(data, { "select.up": -1, "select.down": 1 });
    const turn = key === "left" ? -1 : key === "right" || key === "tab" ? 1 : 0;
    if (step && item) this.#itemKey = items.at((items.indexOf(item) + step) % items.length)?.key;
    else if (turn && card) {
      this.#cardId = cards.at((cards.indexOf(card) + turn) % cards.length)?.id ?? "";
      this.#itemKey = undefined;
      this.#scroller.top = 0;
    } else if (key === "r") this.#app.driver.client.tell("get_cards");
    else if (keybindings.matches(data, "select.cancel")) this.#close();
    else if (keybindings.matches(data, "select.confirm") && item?.button && bar?.state !== "working")
      this.#press(item.button);
  }

  render(width: number, height: number): string[] {
    const { look, tui } = this.#app;
    const { theme } = look;
    const room = width - FRAME_WIDTH;
    const { cards, card, items, item, bar } = this.#current();
    const close = keyName(look, "select.cancel");
    const frame = (rows: string[]): string[] => framed(rows, width, theme.border);
    if (!card) return frame(["No module is shown in this workspace.", ...hintRows([`${close} close`], room, look)]);
    clearTimeout(this.#refresh);
    if (card.tasks.some(({ state }) => state === "running"))
      this.#refresh = setTimeout(() => tui.requestRender(), REFRESH_MS).unref();

    const title =
      theme.bold(printable(card.title)) +
      (cards.length > 1 ? theme.muted(` ${cards.indexOf(card) + 1}/${cards.length}`) : "");
    if (bar?.state === "asking") {
      const hints = hintRows(["y run", `n or ${close} cancel`], room, look);
      return frame([title, ...this.#scroller.window(bar.rows(room), height - hints.length - 2), bar.choices, ...hints]);
    }
    const keys = [
      items.length > 1 && "↑↓ move",
      item?.button && `${keyName(look, "select.confirm")} press`,
      item?.task?.stoppable && item.task.state === "running" && "x x stop",
      cards.length > 1 && "←→ card",
      "r refresh",
      `${close} close`,
    ];
    const hints = hintRows(
      keys.flatMap((hint) => hint || []),
      room,
      look,
    );
    const said = bar?.rows(room).slice(0, Math.min(MAX_RESULT_ROWS, height >> 2)) ?? [];
    const spare = height - 1 - hints.length - said.length;
    const controls = this.#itemRows(items, item, room, Math.max(1, Math.min(MAX_ITEM_ROWS, spare - 2)));
    return frame([
      title,
      ...this.#scroller.window(cardRows(card, room, theme), spare - controls.length),
      ...controls,
      ...said,
      ...hints,
    ]);
  }

  /** At most `height` rows, with the selected item among them. */
  #itemRows(items: Item[], selected: Item | undefined, width: number, height: number): string[] {
    const { theme } = this.#app.look;
    const groups = items.map((item): string[] => {
      const { task, button } = item;
      const label = `[${printable(button?.label ?? "")}]`;
      if (!task) return [truncateToWidth(item === selected ? theme.accent(`❯ ${label}`) : `  ${label}`, width)];
      const detail = task.detail ? [truncateToWidth(theme.muted(`    ${printable(task.detail)}`), width)] : [];
      return [this.#tasks.render(task, item === selected, width), ...detail];
    });
    const before = groups.slice(0, selected ? items.indexOf(selected) : 0).flat().length;
    const first = Math.min(before, Math.max(0, before + 2 - height));
    return groups.flat().slice(first, first + height);
  }

  /** The selection follows an item and not a place, so that a key never lands on one that has just come. */
  #current() {
    const { cards } = this.#app.driver.client.view;
    const card = cards.find(({ id }) => id === this.#cardId) ?? cards[0];
    const items = itemsOf(card);
    const item = items.find(({ key }) => key === this.#itemKey) ?? items[0];
    this.#itemKey = item?.key;
    return { cards, card, items, item, bar: card && this.#bars.get(card.id) };
  }

  #press(button: CardButton): void {
    const { driver, look, tui } = this.#app;
    this.#cardId = this.#current().card?.id ?? "";
    this.#scroller.top = 0;
    this.#bars.set(
      this.#cardId,
      new ConfirmBar(driver.client, { cardId: this.#cardId, buttonId: button.id }, look, () => tui.requestRender()),
    );
  }

  #close(): void {
    clearTimeout(this.#refresh);
    for (const bar of this.#bars.values()) bar.leave();
    this.#app.panels.close(PANEL_ID);
  }
}

/** Opens the panel as soon as there is a card, even one that is still loading. */
export async function openCards(
  app: ScreenParts,
  args: string,
  signal: AbortSignal,
): Promise<CommandResult | undefined> {
  const { client } = app.driver;
  const asText = (): Promise<CommandResult> => client.request("run_command", { name: "panel", args }, signal);
  if (/\s/.test(args)) return asText();
  const isThere = (): boolean => client.view.cards.some(({ id }) => !args || id === args.toLowerCase());
  const { promise: appeared, resolve } = Promise.withResolvers<void>();
  const stopListening = client.listen(() => void (isThere() && resolve()));
  if (isThere()) resolve();
  await untilAborted(Promise.race([client.request("get_cards"), appeared]), signal).finally(stopListening);
  signal.throwIfAborted();
  // It says why there is nothing to show.
  if (!isThere()) return asText();
  app.panels.open(PANEL_ID, new CardsPanel(app, args.toLowerCase()), false);
  return undefined;
}
