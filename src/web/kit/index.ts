// The components, hooks and text functions that the page is made of. They know nothing of the server.
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import "./styles/text.css";
import "./styles/diff.css";

export { Badge, Meter, Spinner, type Tone } from "./badge.tsx";
export { Button, CopyButton, LinkButton } from "./button.tsx";
export { copyText } from "./clipboard.ts";
export { Code, Output } from "./code.tsx";
export { Dialog } from "./dialog.tsx";
export { Diff, type DiffLayout, DiffStat } from "./diff.tsx";
export { type DiffLine, parseDiff } from "./diff-lines.ts";
export { Checkbox, Field, Input, isComposing, Segmented, Select, TextArea } from "./field.tsx";
export { ago, baseName, compact, dateTime, elapsed, money, percent, plural, visible } from "./format.ts";
export { useAction, useDebounced, useLoad, useMedia, useNow } from "./hooks.ts";
export { Icon, type IconName } from "./icon.tsx";
export { language, t } from "./language.ts";
export { Markdown } from "./markdown.tsx";
export { Menu } from "./menu.tsx";
export { Boundary, Callout, Empty, Failed, Loading } from "./states.tsx";
export { createStore, type Store, savedStore, useStore } from "./store.ts";
export { type Suggestion, useSuggestions } from "./suggestions.tsx";
export { Toasts, toast, toastError } from "./toast.tsx";
