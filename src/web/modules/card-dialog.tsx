import { type ReactNode, useContext, useEffect } from "react";
import { type DialogProps, Dialog as PageDialog } from "../kit/dialog.tsx";
import { CallsContext, ConfirmBars } from "./card-calls.tsx";

/** It is open for as long as it is drawn. A call that is made from it is confirmed in it, and keeps it open unless it succeeds. */
export function Dialog({ action, children, ...rest }: DialogProps): ReactNode {
  const calls = useContext(CallsContext);
  useEffect(() => calls?.enterDialog(), [calls]);
  async function run(): Promise<unknown> {
    const before = calls?.setbacks;
    return (await action?.run()) !== false && calls?.setbacks === before;
  }
  return (
    <PageDialog {...rest} action={action && { ...action, run }}>
      {children}
      {calls && <ConfirmBars calls={calls} />}
    </PageDialog>
  );
}
