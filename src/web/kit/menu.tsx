import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { Button } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";

const ROOM_NEEDED = 200;

export interface MenuItem {
  label: string;
  icon: IconName;
  danger?: boolean;
  run(): void;
}

export function Menu({ label, items }: { label: string; items: (MenuItem | false)[] }): ReactNode {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const [place, setPlace] = useState<{ right: number; top?: number; bottom?: number }>();
  const placeBy = (button: Element): void => {
    const { top, bottom, right } = button.getBoundingClientRect();
    const side = innerHeight - bottom < ROOM_NEEDED ? { bottom: innerHeight - top + 4 } : { top: bottom + 4 };
    setPlace({ right: innerWidth - right, ...side });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const buttons = [...(menu.current?.querySelectorAll("button") ?? [])];
    if (!step) return;
    event.preventDefault();
    buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + step) % buttons.length)?.focus();
  };
  return (
    <>
      <Button
        look="quiet"
        small
        icon="more"
        label={label}
        aria-haspopup="menu"
        popoverTarget={id}
        onClick={({ currentTarget }) => placeBy(currentTarget)}
      />
      <div
        ref={menu}
        id={id}
        className="ama-menu"
        role="menu"
        aria-label={label}
        popover="auto"
        style={place}
        onKeyDown={onKeyDown}
        onToggle={({ newState }) => newState === "open" && menu.current?.querySelector("button")?.focus()}
      >
        {items.map(
          (item) =>
            item && (
              <button
                key={item.label}
                type="button"
                role="menuitem"
                data-tone={item.danger ? "danger" : undefined}
                onClick={() => {
                  menu.current?.hidePopover();
                  item.run();
                }}
              >
                <Icon name={item.icon} />
                {item.label}
              </button>
            ),
        )}
      </div>
    </>
  );
}
