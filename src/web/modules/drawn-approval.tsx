import { type ReactNode, useContext } from "react";
import { Callout, t, visible } from "../kit/index.ts";
import { ClientBoundary, useClient } from "./loading.ts";
import { useErrorReport } from "./module-card.tsx";
import { PanelContext } from "./panel.ts";

/** The detail of an approval as the tool's module draws it. Where none does, `children`. */
export function DrawnApproval({
  name,
  args,
  children,
}: {
  name: string;
  args: unknown;
  children: ReactNode;
}): ReactNode {
  const panel = useContext(PanelContext);
  const card = panel?.cards.find(({ tools }) => tools.includes(name));
  const loaded = useClient(card, panel?.files ?? "");
  const report = useErrorReport(card?.id ?? "");
  const Render = loaded && "client" in loaded ? loaded.client.approval?.render : undefined;
  if (!loaded || !Render) return children;
  const fallback = (error: string): ReactNode => (
    <>
      <Callout tone="warning">{`${t("The module could not draw this call.", "模块无法绘制此调用。")} ${visible(error)}`}</Callout>
      {children}
    </>
  );
  return (
    <ClientBoundary key={loaded.build} fallback={fallback} onError={(error) => report(loaded.build, error)}>
      <div className="module-approval">
        <Render name={name} args={args} />
      </div>
    </ClientBoundary>
  );
}
