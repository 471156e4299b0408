import { padToWidth, sliceByColumn, truncateToWidth, visibleWidth } from "../ansi.ts";
import type { Component } from "../component.ts";

export interface Overlay {
  component: Component;
  /** By default, all there is. */
  width?: number;
  /** Its top left corner within the frame, from 0. By default it is centred. */
  row?: number;
  column?: number;
}

/** `base` with each overlay drawn over it, the last on top. Rows are added where an overlay needs them. */
export function compositeOverlays(base: readonly string[], overlays: readonly Overlay[], width: number): string[] {
  const rows = [...base];
  for (const overlay of overlays) {
    const own = Math.min(overlay.width ?? width, width);
    const content = overlay.component.render(own);
    const left = Math.max(0, Math.min(overlay.column ?? (width - own) >> 1, width - own));
    const top = Math.max(0, overlay.row ?? (rows.length - content.length) >> 1);
    while (rows.length < top + content.length) rows.push("");
    for (const [i, row] of content.entries()) {
      const under = rows[top + i] ?? "";
      const after = sliceByColumn(under, left + own);
      // Where the edge cuts a wide character, a space stands for its other half.
      const gap = " ".repeat(Math.max(0, visibleWidth(under) - left - own - visibleWidth(after)));
      rows[top + i] =
        padToWidth(sliceByColumn(under, 0, left), left) + padToWidth(truncateToWidth(row, own), own) + gap + after;
    }
  }
  return rows;
}
