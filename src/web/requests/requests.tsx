import { approvalWords } from "../../protocol/wording.ts";
import "./requests.css";
import { memo, type ReactNode, useId, useState } from "react";
import type { ApprovalRequest, OpenRequest, Question } from "../../protocol/shapes.ts";
import type { ApprovalDecision } from "../../protocol/vocabulary.ts";
import { inert } from "../../system/text.ts";
import { pathIn, sourceOf } from "../conversation/call-facts.ts";
import { Scroller } from "../frame/page.tsx";
import {
  Badge,
  Button,
  Callout,
  Code,
  Diff,
  Icon,
  type IconName,
  Input,
  Markdown,
  type Tone,
  t,
  useAction,
  useDebounced,
  visible,
} from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";
import { DrawnApproval } from "../modules/drawn-approval.tsx";
import { translated } from "../modules/translations.ts";

/** A second click that was meant for one request must not answer the next. */
const ARMING_MS = 400;

interface Asking<R> {
  live: LiveJob;
  request: R & { requestId: string };
  /** How many more wait behind it. */
  behind: number;
  isArmed: boolean;
}

interface CardProps {
  icon: IconName;
  tone: Tone;
  title: string;
  /** For a title that does not name it. */
  tool?: string;
  behind: number;
  isArmed: boolean;
  error?: string;
  /** What scrolls, above the answers. */
  detail: ReactNode;
  children: ReactNode;
}

function Card({ icon, tone, title, tool, behind, isArmed, error, detail, children }: CardProps): ReactNode {
  const id = useId();
  return (
    <section className="request" data-tone={tone} aria-labelledby={id}>
      <header>
        <Icon name={icon} tone={tone} />
        <h2 id={id} className="ama-grow">
          {title}
        </h2>
        {tool && <Badge>{tool}</Badge>}
        {behind > 0 && <Badge>{t(`${behind} more`, `还有 ${behind} 项`)}</Badge>}
      </header>
      {detail && (
        <Scroller className="request-detail" label={t("What is asked", "请求内容")}>
          {detail}
        </Scroller>
      )}
      <fieldset className="request-answers" disabled={!isArmed}>
        {error && <Callout tone="danger">{error}</Callout>}
        {children}
      </fieldset>
    </section>
  );
}

function OwnWords({
  label,
  submitLabel,
  secret,
  autoFocus,
  onSubmit,
}: {
  label: string;
  submitLabel: string;
  secret?: boolean;
  autoFocus?: boolean;
  onSubmit(text: string): void;
}): ReactNode {
  const [text, setText] = useState("");
  return (
    <form
      className="ama-row"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(text.trim());
      }}
    >
      <Input
        type={secret ? "password" : "text"}
        autoFocus={autoFocus}
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={setText}
      />
      <Button type="submit" disabled={!text.trim()}>
        {submitLabel}
      </Button>
    </form>
  );
}

/** ama's own sentences quote commands in backticks. */
const Reasons = ({ text }: { text: string }): ReactNode => (
  <p className="ama-faint">
    {[...text.split(/(?<!\S)`([^`\n]+)`(?![^\s.,:;])/).entries()].map(([place, part]) =>
      place % 2 ? <code key={place}>{part}</code> : part,
    )}
  </p>
);

function Approval({ live, request, ...rest }: Asking<ApprovalRequest>): ReactNode {
  const { requestId, toolName, input, reason, hookReason, preview, rules = [], context } = request;
  const { error, run } = useAction();
  const [withNote, setWithNote] = useState(false);
  const answer = (decision: ApprovalDecision, note?: string): Promise<void> =>
    run(() => live.act("permission_response", { requestId, decision, note }));
  const name = visible(toolName);
  const isDangerous = reason === "dangerous";
  const why = {
    mode: t("The permission mode or a rule asks first.", "权限模式或规则要求先询问。"),
    dangerous: t("It could do harm that cannot be undone.", "它可能造成无法撤销的损害。"),
    hook: `${t("A hook asks first.", "钩子要求先询问。")} ${hookReason ?? ""}`,
  }[reason];
  const who = context.depth ? t("A subagent asks. ", "来自子代理。") : "";
  const { question, facts } = approvalWords(request);
  const inOwnWords = (text: string): string => translated(text, preview.translations);
  const detail = (
    <>
      <Reasons text={visible([who + why, ...facts.map(inOwnWords)].join("\n"))} />
      {preview.diff ? (
        <div className="call-diff">
          <Diff text={preview.diff} path={pathIn(input)} />
        </div>
      ) : (
        <DrawnApproval name={toolName} args={input}>
          <Code {...sourceOf(input, toolName)} />
        </DrawnApproval>
      )}
    </>
  );
  return (
    <Card
      {...rest}
      icon="shield"
      tone={isDangerous ? "danger" : "warning"}
      title={
        isDangerous
          ? t(`Allow this dangerous ${name} call?`, `允许这次危险的 ${name} 调用吗？`)
          : question
            ? visible(inOwnWords(question))
            : t(`Allow ${name}?`, `允许 ${name} 吗？`)
      }
      tool={question && name}
      error={error}
      detail={detail}
    >
      {withNote && (
        <OwnWords
          autoFocus
          label={t("What should it do instead?", "它应该改做什么？")}
          submitLabel={t("Deny with this note", "附言并拒绝")}
          onSubmit={(note) => answer("deny", note)}
        />
      )}
      <div className="request-buttons">
        <Button look={isDangerous ? "danger" : "primary"} onClick={() => answer("allow")}>
          {t("Allow once", "允许一次")}
        </Button>
        <Button onClick={() => answer("allow_session")}>{t("Allow for this job", "本任务内允许")}</Button>
        <span className="ama-grow" />
        <Button look="quiet" aria-expanded={withNote} onClick={() => setWithNote(!withNote)}>
          {t("Add a note", "添加说明")}
        </Button>
        <Button onClick={() => answer("deny")}>{t("Deny", "拒绝")}</Button>
      </div>
      {rules.length > 0 && (
        <button type="button" className="request-always" onClick={() => answer("always")}>
          {t("Always allow in this folder: ", "在此文件夹中始终允许：")}
          <code>{visible(rules.join(", "))}</code>
        </button>
      )}
    </Card>
  );
}

const planLabel = (value: string, label: string): string =>
  t(
    label,
    {
      "mode:auto-edit": "执行，编辑时无需询问",
      "mode:default": "执行，每次更改前先询问",
      "mode:plan": "不执行，继续规划",
    }[value] ?? label,
  );

function QuestionCard({ live, request, ...rest }: Asking<Question>): ReactNode {
  const { requestId, title, body, options, freeText, secret, current, kind } = request;
  const { error, run } = useAction();
  const answer = (value?: string): Promise<void> =>
    run(() => live.act("question_response", { requestId, answer: value }));
  const isPlan = kind === "plan";
  const detail = (body || options.length > 0) && (
    <>
      {body && <Markdown text={body} />}
      <fieldset className="request-options" disabled={!rest.isArmed}>
        {options.map(({ value, label, description }) => (
          <button key={value} type="button" aria-current={value === current || undefined} onClick={() => answer(value)}>
            <span className="ama-grow">
              {isPlan ? planLabel(value, label) : visible(label)}
              {description && <small className="ama-faint">{inert(description)}</small>}
            </span>
            <Icon name={value === current ? "check" : "right"} size={14} />
          </button>
        ))}
      </fieldset>
    </>
  );
  const ownWords = isPlan
    ? t("Or say what to change", "或说明要如何修改")
    : options.length
      ? t("Or answer in your own words", "或自行填写回答")
      : t("Your answer", "你的回答");
  return (
    <Card
      {...rest}
      icon={isPlan ? "list" : "question"}
      tone="accent"
      title={isPlan ? t(title, "按这个计划执行吗？") : inert(title)}
      error={error}
      detail={detail}
    >
      <div className="request-words">
        {freeText && <OwnWords label={ownWords} submitLabel={t("Answer", "回答")} secret={secret} onSubmit={answer} />}
        <Button look="quiet" onClick={() => answer()}>
          {t("Dismiss", "忽略")}
        </Button>
      </div>
    </Card>
  );
}

/** The oldest request. It goes when any client answers it. */
export const Requests = memo(({ live, requests }: { live: LiveJob; requests: OpenRequest[] }): ReactNode => {
  const [request] = requests;
  const armedId = useDebounced(request?.requestId, ARMING_MS);
  if (!request) return null;
  const shared = { live, behind: requests.length - 1, isArmed: armedId === request.requestId };
  return request.type === "permission_request" ? (
    <Approval key={request.requestId} request={request} {...shared} />
  ) : (
    <QuestionCard key={request.requestId} request={request} {...shared} />
  );
});
