import type { ReactNode } from "react";

const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";
const SHEET = "M9 2H4.5A1 1 0 0 0 3.5 3v10a1 1 0 0 0 1 1h7a1 1 0 0 0 1-1V5.5z";

/** Each is a stroke on a grid of 16. */
const PATHS = {
  agent:
    "M4 5.5h8a1.5 1.5 0 0 1 1.5 1.5v4.5A1.5 1.5 0 0 1 12 13H4a1.5 1.5 0 0 1-1.5-1.5V7A1.5 1.5 0 0 1 4 5.5M8 5.5v-3M6 8.7v1M10 8.7v1",
  alert: `${RING}M8 5v3.3M8 10.8v.1`,
  arrowDown: "M8 3v10M4 9l4 4 4-4",
  arrowUp: "M8 13V3M4 7l4-4 4 4",
  branch: "M4.5 2.5v7.5a1.75 1.75 0 1 0 .01 0M11.5 6a1.75 1.75 0 1 0-.01 0c0 2.5-7 1-7 4",
  chart: "M3 13.5v-5M8 13.5v-11M13 13.5V6",
  check: "M3.5 8.5l3 3 6-7",
  circle: RING,
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  close: "M4 4l8 8M12 4l-8 8",
  code: "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5",
  comment:
    "M3.5 3h9A1.5 1.5 0 0 1 14 4.5v5a1.5 1.5 0 0 1-1.5 1.5H8l-3 2.7V11H3.5A1.5 1.5 0 0 1 2 9.5v-5A1.5 1.5 0 0 1 3.5 3",
  copy: "M7 6h5.5a1 1 0 0 1 1 1v5.5a1 1 0 0 1-1 1H7a1 1 0 0 1-1-1V7a1 1 0 0 1 1-1M3.5 10a1 1 0 0 1-1-1V3.5a1 1 0 0 1 1-1H9a1 1 0 0 1 1 1",
  diff: `${SHEET}M8 5.5v3M6.5 7h3M6.5 11h3`,
  done: `${RING}M5.5 8.2l1.8 1.8 3.2-3.8`,
  down: "M4.5 6.5 8 10l3.5-3.5",
  edit: "M10.5 3 13 5.5 5.8 12.7l-3.3.8.8-3.3zM9 4.5 11.5 7",
  failed: `${RING}M6 6l4 4M10 6l-4 4`,
  file: `${SHEET}M9 2v3.5h3.5`,
  folder: "M2 4.5a1 1 0 0 1 1-1h3l1.5 1.7H13a1 1 0 0 1 1 1v5.8a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1z",
  globe: `${RING}M2 8h12M8 2c-3 3-3 9 0 12 3-3 3-9 0-12`,
  half: `${RING}M8 5v6a3 3 0 0 0 0-6M9.3 6v4`,
  image: "M3.5 2.5h9a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1v-9a1 1 0 0 1 1-1M3.5 13.5l6.5-6 3.5 3M5.8 5.7v.1",
  inbox:
    "M2 9l1.8-5.3a1 1 0 0 1 1-.7h6.4a1 1 0 0 1 1 .7L14 9v3a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1zM2 9h3.5l1 1.5h3l1-1.5H14",
  info: `${RING}M8 7.7V11M8 5.1v.1`,
  left: "M10 3.5 5.5 8l4.5 4.5",
  list: "M2 4.5l1.2 1.2L5.3 3.3M2 11l1.2 1.2 2.1-2.4M8 4.5h6M8 11h6",
  more: "M3.2 7.6v.8M8 7.6v.8M12.8 7.6v.8",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  paused: `${RING}M6.5 6v4M9.5 6v4`,
  play: "M4.5 3v10l8-5z",
  plus: "M8 3v10M3 8h10",
  question: `${RING}M6.3 6.4C6.5 4.3 9.8 4.5 9.7 6.4 9.7 7.6 8 7.6 8 8.8M8 11v.1`,
  rewind: "M2.5 3v3.5H6M2.8 6.3A5.5 5.5 0 1 1 2.7 9.5",
  right: "M6.5 4.5 10 8l-3.5 3.5",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.2 3.2",
  settings: "M2 5h7M12.5 5H14M2 11h1.5M7 11h7M10.7 3.3a1.7 1.7 0 1 0 .01 0M5.3 9.3a1.7 1.7 0 1 0 .01 0",
  shield: "M8 2l5 1.8V8c0 3-2.3 5-5 6-2.7-1-5-3-5-6V3.8z",
  spark: "M8 2c.5 3.5 2.5 5.5 6 6-3.5.5-5.5 2.5-6 6-.5-3.5-2.5-5.5-6-6 3.5-.5 5.5-2.5 6-6",
  stop: "M5 4h6a1 1 0 0 1 1 1v6a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1",
  stopped: `${RING}M5.7 8h4.6`,
  terminal: "M3 4.5 6.5 8 3 11.5M8.5 12H13",
  tool: "M8 2l5.2 3v6L8 14l-5.2-3V5zM8 8v6M8 8l5.2-3M8 8 2.8 5",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 8.1a1 1 0 0 0 1 .9h4.8a1 1 0 0 0 1-.9l.6-8.1",
  turning: "M8 2a6 6 0 1 1-6 6",
};

export type IconName = keyof typeof PATHS;

/** It is only decoration: whatever it stands for has to be said in words too. */
export function Icon({
  name,
  size = 16,
  tone,
  className = "",
}: {
  name: IconName;
  size?: number;
  tone?: string;
  className?: string;
}): ReactNode {
  return (
    <svg
      className={`ama-icon ${className}`}
      data-tone={tone}
      width={size}
      height={size}
      viewBox="0 0 16 16"
      aria-hidden="true"
    >
      <path
        d={PATHS[name]}
        fill="none"
        stroke="currentColor"
        strokeWidth="1.4"
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}
