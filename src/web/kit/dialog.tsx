import { type ReactNode, useEffect, useId, useRef } from "react";
import { Button } from "./button.tsx";
import { useAction } from "./hooks.ts";
import { t } from "./language.ts";
import { Callout } from "./states.tsx";

export interface DialogProps {
  title: string;
  /** The dialog closes when it has run, unless it gives `false`. Its failure stays in the dialog. */
  action?: { label: string; danger?: boolean; disabled?: boolean; run(): Promise<unknown> };
  onClose(): void;
  children: ReactNode;
}

/** It is open for as long as it is drawn. */
export function Dialog({ title, action, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const { busy, error, run } = useAction();
  const close = (): void => dialog.current?.close();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="ama-dialog" aria-labelledby={titleId} onClose={onClose}>
      <form
        className="ama-stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (action) void run(() => action.run().then((outcome) => outcome === false || close()));
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        {error && <Callout tone="danger">{error}</Callout>}
        <footer className="ama-row">
          <Button onClick={close}>{action ? t("Cancel", "取消") : t("Close", "关闭")}</Button>
          {action && (
            <Button type="submit" look={action.danger ? "danger" : "primary"} busy={busy} disabled={action.disabled}>
              {action.label}
            </Button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
