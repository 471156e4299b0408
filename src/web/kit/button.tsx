import { type ComponentProps, type ReactNode, useState } from "react";
import { Spinner } from "./badge.tsx";
import { copyText } from "./clipboard.ts";
import { Icon, type IconName } from "./icon.tsx";
import { t } from "./language.ts";

const COPIED_MS = 1500;

interface Looks {
  look?: "primary" | "quiet" | "danger";
  small?: boolean;
  icon?: IconName;
  /** The name of one that has only an icon. */
  label?: string;
  busy?: boolean;
  className?: string;
  children?: ReactNode;
}

function dressed<P extends Looks>({ look, small, icon, label, busy, className = "", children, ...rest }: P) {
  return {
    className: `ama-button ${className}`,
    "data-look": look,
    "data-small": small || undefined,
    "data-square": children === undefined || undefined,
    "aria-label": label,
    "aria-busy": busy || undefined,
    title: label,
    ...rest,
    children: (
      <>
        {busy ? <Spinner /> : icon && <Icon name={icon} />}
        {children}
      </>
    ),
  };
}

export const Button = (props: Looks & ComponentProps<"button">): ReactNode => (
  <button type="button" {...dressed(props)} />
);

export const LinkButton = (props: Looks & ComponentProps<"a">): ReactNode => <a {...dressed(props)} />;

export function CopyButton({ text }: { text: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    setCopied(
      await copyText(text).then(
        () => true,
        () => false,
      ),
    );
    setTimeout(setCopied, COPIED_MS, false);
  };
  return (
    <Button
      look="quiet"
      small
      icon={isCopied ? "check" : "copy"}
      label={isCopied ? t("Copied", "已复制") : t("Copy", "复制")}
      onClick={copy}
    />
  );
}
