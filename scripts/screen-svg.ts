import type { IBufferCell } from "@xterm/headless";
import type { VirtualScreen } from "../src/tui/vt-screen.ts";

const CELL = { width: 8.4, height: 18 };
const MARGIN = 16;
const BASIC =
  "1b1e24 e06c75 98c379 e5c07b 61afef c678dd 56b6c2 d7dae0 7f848e e06c75 98c379 e5c07b 61afef c678dd 56b6c2 ffffff";

function colour(value: number, isRgb: boolean): string {
  if (isRgb) return `#${value.toString(16).padStart(6, "0")}`;
  if (value < 16) return `#${BASIC.split(" ")[value]}`;
  const level = (step: number) => (step % 6 ? 55 + 40 * (step % 6) : 0);
  const cube = [36, 6, 1].map((divisor) => level(Math.floor((value - 16) / divisor)));
  return `rgb(${value >= 232 ? Array(3).fill(8 + (value - 232) * 10) : cube})`;
}

/** The visible rows of an emulated screen, cell by cell. */
export function screenSvg(screen: VirtualScreen, ink = "#d7dae0", paper = "#16181d"): string {
  const { cols, rows, buffer } = screen.emulator;
  const x = (column: number) => Number((MARGIN + column * CELL.width).toFixed(1));
  const styleOf = (cell: IBufferCell) => {
    const fore = cell.isFgDefault() ? ink : colour(cell.getFgColor(), Boolean(cell.isFgRGB()));
    const back = cell.isBgDefault() ? paper : colour(cell.getBgColor(), Boolean(cell.isBgRGB()));
    const font = `${cell.isBold() ? ' font-weight="bold"' : ""}${cell.isItalic() ? ' font-style="italic"' : ""}`;
    return cell.isInverse() ? { fore: back, back: fore, font } : { fore, back, font };
  };
  const shapes: string[] = [];
  for (let row = 0; row < rows; row++) {
    const line = buffer.active.getLine(buffer.active.baseY + row)!;
    const runs: { style: ReturnType<typeof styleOf>; start: number; end: number; text: string }[] = [];
    for (let column = 0; column < cols; column++) {
      const cell = line.getCell(column)!;
      const [style, text, last] = [styleOf(cell), cell.getChars() || " ", runs.at(-1)];
      if (!cell.getWidth()) continue;
      // A viewer's font may give other characters another width, so each of those is placed by itself.
      const joins = last && /^(?:[ -~]+|─+)$/.test(last.text + text) && Bun.deepEquals(last.style, style);
      if (joins) Object.assign(last, { end: column + 1, text: last.text + text });
      else runs.push({ style, start: column, end: column + cell.getWidth(), text });
    }
    const y = MARGIN + row * CELL.height;
    const span = (cells: number) => (cells * CELL.width).toFixed(1);
    for (const { style, start, end, text } of runs) {
      const box = (width: string) => `x="${x(start)}" y="${y}" width="${width}" height="${CELL.height}"`;
      const shown = text.trimEnd();
      if (style.back !== paper) shapes.push(`<rect ${box(span(end - start))} fill="${style.back}"/>`);
      if (text === "┃") shapes.push(`<rect ${box("2.5")} transform="translate(3)" fill="${style.fore}"/>`);
      else if (shown) {
        const length = shown.length > 2 ? ` textLength="${span(shown.length)}"` : "";
        shapes.push(
          `<text x="${x(start)}" y="${y + 13.5}"${length} fill="${style.fore}"${style.font}>${Bun.escapeHTML(shown)}</text>`,
        );
      }
    }
  }
  const [width, height] = [x(cols) + MARGIN, rows * CELL.height + 2 * MARGIN];
  const font = 'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13.95" style="white-space:pre"';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" ${font} xml:space="preserve" shape-rendering="crispEdges">`,
    `<title>ama in a terminal</title><rect width="100%" height="100%" rx="8" fill="${paper}"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
