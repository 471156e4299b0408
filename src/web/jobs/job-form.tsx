import { type ReactNode, useState } from "react";
import type { Fields } from "../../protocol/commands.ts";
import type { PermissionMode } from "../../protocol/modes.ts";
import type { Data } from "../../protocol/responses.ts";
import { uniqueKey } from "../../protocol/server-link.ts";
import {
  Button,
  Callout,
  Checkbox,
  Field,
  Input,
  Select,
  savedStore,
  TextArea,
  t,
  useAction,
  useDebounced,
  useLoad,
  useStore,
  useSuggestions,
} from "../kit/index.ts";
import { useServer } from "../link/server.ts";
import { modeMeaning, modeOptions } from "./modes.ts";

const SUGGESTED = 7;
const BLANK = {
  message: "",
  folder: undefined as string | undefined,
  name: "",
  model: "",
  mode: "",
  worktree: false,
  cost: "",
  turns: "",
  minutes: "",
  key: "",
};

/** What a job and a schedule are both started with. The `key` is the same for as long as the form is. */
export type JobFields = Pick<
  Fields<"add_schedule">,
  "cwd" | "message" | "name" | "model" | "mode" | "worktree" | "limits"
> & { key: string };

function useSuggestedInput(
  label: string,
  value: string,
  choices: { value: string; detail?: string }[],
  onChange: (value: string) => void,
) {
  const [isOpen, setOpen] = useState(false);
  const pick = (picked: string): void => {
    onChange(picked);
    setOpen(false);
  };
  const offered = isOpen ? choices.slice(0, SUGGESTED) : [];
  const { ties, list, takes } = useSuggestions(
    label,
    value,
    offered.map((each) => ({
      label: each.value,
      detail: each.detail,
      isTyped: each.value === value,
      pick: () => pick(each.value),
    })),
  );
  const type = (typed: string): void => {
    onChange(typed);
    setOpen(true);
  };
  return (more: object): ReactNode => (
    <div className="job-form-suggested">
      <Input
        {...more}
        {...ties}
        spellCheck={false}
        autoCapitalize="off"
        value={value}
        onChange={type}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={(event) => takes(event) || (event.key === "ArrowDown" && setOpen(true))}
      />
      {list}
    </div>
  );
}

interface JobFormProps {
  /** What it is kept under, until it has been sent. */
  savedAs: string;
  submitLabel: string;
  onSubmit(fields: JobFields): Promise<void>;
  /** More fields. */
  children?: ReactNode;
}

export function JobForm({ savedAs, submitLabel, onSubmit, children }: JobFormProps): ReactNode {
  const { client, list } = useServer();
  const [saved] = useState(() => savedStore(savedAs, BLANK));
  const form = useStore(saved);
  const change = (more: Partial<typeof BLANK>): void => saved.set({ ...form, ...more, key: uniqueKey() });
  const { busy, error, run } = useAction();

  const known = [
    ...new Set(
      useStore(list)
        .jobs?.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt))
        .map(({ cwd }) => cwd),
    ),
  ];
  const folder = form.folder ?? known[0] ?? "";
  const path = useDebounced(folder);
  const found = useLoad("folder", (): Promise<Data<"get_folder">> => client.request("get_folder", { path }), path);
  const workspace = path ? found.data?.workspace : undefined;
  const mode = (form.mode || workspace?.mode || "default") as PermissionMode;
  const folders = [
    ...(known.includes(folder) ? [folder, ...known] : known.filter((each) => each.includes(folder))),
    ...(found.data?.folders ?? []),
  ];
  const folderInput = useSuggestedInput(
    t("Folders", "文件夹"),
    folder,
    [...new Set(workspace ? [folder, ...folders] : folders)].map((value) => ({ value })),
    (value) => change({ folder: value }),
  );
  const models = workspace?.models.filter(({ model }) => model.toLowerCase().includes(form.model.toLowerCase())) ?? [];
  const modelInput = useSuggestedInput(
    t("Models", "模型"),
    form.model,
    models.map(({ model, description }) => ({ value: model, detail: description })),
    (model) => change({ model }),
  );

  async function submit(): Promise<void> {
    const { workspace: there } = await client.request("get_folder", { path: folder });
    if (!there) throw new Error(t(`${folder} is not a folder on the server.`, `${folder} 不是服务器上的文件夹。`));
    const [maxCostUsd, maxTurns, minutes] = [form.cost, form.turns, form.minutes].map((text) =>
      text ? Number(text) : undefined,
    );
    const worktree = form.worktree && there.isRepository;
    await onSubmit({
      cwd: there.cwd,
      message: form.message,
      // A branch is called after it.
      name: form.name.trim().replace(/\s+/g, worktree ? "-" : " ") || undefined,
      model: form.model.trim() || undefined,
      mode: form.mode ? mode : undefined,
      worktree,
      limits: { maxCostUsd, maxTurns, maxTimeMs: minutes && minutes * 60_000 },
      key: form.key,
    });
    saved.set({ ...BLANK, folder: form.folder });
  }

  const limit = (label: string, name: "cost" | "turns" | "minutes", step: string): ReactNode => (
    <Field label={label}>
      {(ties) => (
        <Input
          {...ties}
          type="number"
          min={step}
          step={step}
          placeholder={t("No limit", "不限")}
          value={form[name]}
          onChange={(value) => change({ [name]: value })}
        />
      )}
    </Field>
  );
  return (
    <form
      className="job-form ama-stack"
      onSubmit={(event) => {
        event.preventDefault();
        void run(submit);
      }}
    >
      <Field label={t("What should it do?", "要做什么？")}>
        {(ties) => (
          <TextArea
            {...ties}
            autoFocus
            required
            rows={5}
            placeholder={t("Fix the flaky tests, and say what caused them.", "修复不稳定的测试，并说明原因。")}
            value={form.message}
            onChange={(message) => change({ message })}
          />
        )}
      </Field>
      {children}
      <Field
        label={t("Folder", "文件夹")}
        hint={
          found.error ??
          (path && found.data && !workspace
            ? t("There is no such folder on the server.", "服务器上没有这个文件夹。")
            : undefined)
        }
      >
        {(ties) => folderInput({ ...ties, required: true, className: "ama-mono", placeholder: "~/project" })}
      </Field>
      <div className="job-form-columns">
        <Field
          label={t("Model", "模型")}
          hint={
            workspace && !workspace.model
              ? t("None is set up. Run “ama auth” on the server.", "尚未配置模型。请在服务器上运行“ama auth”。")
              : undefined
          }
        >
          {(ties) => modelInput({ ...ties, placeholder: workspace?.model ?? "provider/id" })}
        </Field>
        <Field label={t("Mode", "模式")} hint={modeMeaning(mode)}>
          {(ties) => (
            <Select {...ties} value={mode} options={modeOptions()} onChange={(value) => change({ mode: value })} />
          )}
        </Field>
      </div>
      <Checkbox
        label={t("Work in a worktree", "在独立的 worktree 中工作")}
        hint={
          workspace?.isRepository === false
            ? t("That needs a git repository.", "需要 git 仓库。")
            : t(
                "Its changes go to a branch of their own, and your checkout stays as it is.",
                "更改会提交到单独的分支，你的工作目录保持不变。",
              )
        }
        disabled={workspace?.isRepository === false}
        value={form.worktree && workspace?.isRepository !== false}
        onChange={(worktree) => change({ worktree })}
      />
      <div className="job-form-columns" data-small>
        <Field label={t("Name", "名称")}>
          {(ties) => (
            <Input
              {...ties}
              placeholder={t("Optional", "可选")}
              value={form.name}
              onChange={(name) => change({ name })}
            />
          )}
        </Field>
        {limit(t("Cost limit ($)", "花费上限（$）"), "cost", "0.01")}
        {limit(t("Turn limit", "轮数上限"), "turns", "1")}
        {limit(t("Time limit (min)", "时间上限（分钟）"), "minutes", "1")}
      </div>
      {error && <Callout tone="danger">{error}</Callout>}
      <footer className="ama-row">
        <Button type="submit" look="primary" busy={busy} disabled={!form.message.trim()}>
          {submitLabel}
        </Button>
      </footer>
    </form>
  );
}
