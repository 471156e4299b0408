import type { ReactNode } from "react";
import { messageOf } from "../../system/errors.ts";
import type { Tone } from "./badge.tsx";
import { Button } from "./button.tsx";
import { t } from "./language.ts";
import { Callout } from "./states.tsx";
import { createStore, useStore } from "./store.ts";

const SHOWN_MS = 6000;
const toasts = createStore<{ text: string; tone: Tone }[]>([]);
const dismiss = (text: string): void => toasts.set(toasts.get().filter((each) => each.text !== text));

/** A warning or a failure stays until it is dismissed. */
export function toast(text: string, tone: Tone = "neutral"): void {
  dismiss(text);
  toasts.set([...toasts.get().slice(-2), { text, tone }]);
  if (tone !== "danger" && tone !== "warning") setTimeout(dismiss, SHOWN_MS, text);
}

export const toastError = (error: unknown): void => toast(messageOf(error), "danger");

export const Toasts = (): ReactNode => (
  <div className="ama-toasts" aria-live="polite">
    {useStore(toasts).map(({ text, tone }) => (
      <Callout
        key={text}
        tone={tone}
        action={<Button look="quiet" small icon="close" label={t("Dismiss", "关闭")} onClick={() => dismiss(text)} />}
      >
        {text}
      </Callout>
    ))}
  </div>
);
