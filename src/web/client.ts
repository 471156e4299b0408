// ama-agent/client: what a module's card is made of. The page lends its own instance, so a client bundles none of it.

export { Badge, Meter, Spinner, type Tone } from "./kit/badge.tsx";
export { Button, CopyButton, LinkButton } from "./kit/button.tsx";
export { Code, Output } from "./kit/code.tsx";
export { Diff } from "./kit/diff.tsx";
export { Checkbox, Field, Input, Segmented, Select, TextArea } from "./kit/field.tsx";
export { ago, compact, dateTime, elapsed, money, percent, plural } from "./kit/format.ts";
export { useDebounced, useNow } from "./kit/hooks.ts";
export { Icon, type IconName } from "./kit/icon.tsx";
export { t } from "./kit/language.ts";
export { Markdown } from "./kit/markdown.tsx";
export { Menu } from "./kit/menu.tsx";
export { Callout, Empty, Failed, Loading } from "./kit/states.tsx";
export { toast } from "./kit/toast.tsx";
export { ApprovalPlan } from "./modules/approval-plan.tsx";
export type { Answer, Run } from "./modules/card-context.ts";
export { Dialog } from "./modules/card-dialog.tsx";
export { useCall, useLongTask, useQuery } from "./modules/card-hooks.ts";
export { LongTaskRow } from "./modules/long-task-row.tsx";
