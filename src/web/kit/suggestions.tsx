import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { isComposing } from "./field.tsx";
import { visible } from "./format.ts";

export interface Suggestion {
  label: string;
  detail?: string;
  /** Enter has nothing to add to what is typed, and is left to the field. */
  isTyped?: boolean;
  pick(): void;
}

export interface Suggestions {
  /** For the field. */
  ties: { "aria-autocomplete": "list"; "aria-controls"?: string; "aria-activedescendant"?: string };
  /** For beside the field, in a positioned box. */
  list: ReactNode;
  /** True when the key was for the list. */
  takes(event: KeyboardEvent): boolean;
}

/** A list under or above a field, which keeps the focus. Escape puts it away until `typed` changes. */
export function useSuggestions(label: string, typed: string, all: Suggestion[], above = false): Suggestions {
  const id = useId();
  const [moved, setMoved] = useState({ typed, to: 0, isClosed: false });
  const { to, isClosed } = moved.typed === typed ? moved : { to: 0, isClosed: false };
  const shown = isClosed ? [] : all;
  const active = Math.min(to, shown.length - 1);
  const current = shown[active];
  return {
    ties: {
      "aria-autocomplete": "list",
      ...(current && { "aria-controls": id, "aria-activedescendant": `${id}-${active}` }),
    },
    takes(event) {
      if (!current || isComposing(event) || event.shiftKey || event.altKey) return false;
      const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
      if (step !== undefined) setMoved({ typed, to: (active + step) % shown.length, isClosed: false });
      else if (event.key === "Escape") setMoved({ typed, to, isClosed: true });
      else if ((event.key === "Tab" || event.key === "Enter") && !current.isTyped) current.pick();
      else return false;
      event.preventDefault();
      return true;
    },
    list: current && (
      <div id={id} className="ama-suggestions" role="listbox" aria-label={label} data-above={above || undefined}>
        {shown.map((each, at) => (
          <button
            key={each.label}
            id={`${id}-${at}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={at === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={each.pick}
          >
            <span className="ama-mono ama-truncate">{visible(each.label)}</span>
            <span className="ama-faint ama-truncate">{each.detail}</span>
          </button>
        ))}
      </div>
    ),
  };
}
