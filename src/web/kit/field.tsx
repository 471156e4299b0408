import { type ComponentProps, type KeyboardEvent, type ReactNode, useId } from "react";
import { Icon } from "./icon.tsx";

const IME_KEY_CODE = 229;

/** Whether a key belongs to an input method. Safari ends the composition before it sends the Enter that confirms it. */
export const isComposing = ({ nativeEvent }: KeyboardEvent): boolean =>
  nativeEvent.isComposing || nativeEvent.keyCode === IME_KEY_CODE;

interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** Is given what ties the control to its label and hint. */
  children(ties: { id: string; "aria-describedby"?: string }): ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="ama-field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="ama-faint">
          {hint}
        </p>
      )}
    </div>
  );
}

type Control<T extends "input" | "textarea" | "select", V = string> = Omit<ComponentProps<T>, "onChange" | "value"> & {
  value: V;
  onChange(value: V): void;
};

export const Input = ({ onChange, className = "", ...rest }: Control<"input">): ReactNode => (
  <input
    className={`ama-input ${className}`}
    autoComplete="off"
    onChange={({ target }) => onChange(target.value)}
    {...rest}
  />
);

/** Ctrl+Enter or ⌘Enter submits its form. */
export function TextArea({ onChange, ...rest }: Control<"textarea">): ReactNode {
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event))
      event.currentTarget.form?.requestSubmit();
  };
  return (
    <textarea className="ama-input" onChange={({ target }) => onChange(target.value)} onKeyDown={onKeyDown} {...rest} />
  );
}

type Options<V> = readonly (readonly [value: V, label: string])[];

export function Select<V extends string>({
  options,
  quiet,
  onChange,
  ...rest
}: Control<"select", V> & { options: Options<V>; quiet?: boolean }): ReactNode {
  return (
    <span className="ama-select" data-quiet={quiet || undefined}>
      <select className="ama-input" onChange={({ target }) => onChange(target.value as V)} {...rest}>
        {options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <Icon name="down" size={14} />
    </span>
  );
}

export function Checkbox({
  label,
  hint,
  value,
  onChange,
  ...rest
}: Control<"input", boolean> & { label: string; hint?: string }): ReactNode {
  return (
    <label className="ama-checkbox">
      <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} {...rest} />
      <span>
        {label}
        {hint && <small className="ama-faint">{hint}</small>}
      </span>
    </label>
  );
}

export function Segmented<V extends string>({
  label,
  options,
  value,
  onChange,
}: {
  label: string;
  options: Options<NoInfer<V>>;
  value: V;
  onChange(value: NoInfer<V>): void;
}): ReactNode {
  const name = useId();
  return (
    <fieldset className="ama-segmented" aria-label={label}>
      {options.map(([each, text]) => (
        <label key={each}>
          <input type="radio" name={name} checked={each === value} onChange={() => onChange(each)} />
          {text}
        </label>
      ))}
    </fieldset>
  );
}
