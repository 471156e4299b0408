import type { ReactNode } from "react";
import { Icon } from "./icon.tsx";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

export const Badge = ({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode => (
  <span className="ama-badge" data-tone={tone}>
    {children}
  </span>
);

export const Spinner = ({ size, tone }: { size?: number; tone?: Tone }): ReactNode => (
  <Icon name="turning" className="ama-spinner" size={size} tone={tone} />
);

/** A bar for a share from 0 to 1. The figure belongs beside it, in words. */
export const Meter = ({ share, tone = "accent" }: { share: number; tone?: Tone }): ReactNode => (
  <span className="ama-meter" data-tone={tone} aria-hidden="true">
    <span style={{ width: `${Math.min(1, share) * 100}%` }} />
  </span>
);
