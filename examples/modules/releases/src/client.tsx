import {
  ApprovalPlan,
  Badge,
  Button,
  Callout,
  Field,
  Loading,
  Segmented,
  TextArea,
  t,
  toast,
  useCall,
  useQuery,
} from "ama-agent/client";
import { useState } from "react";
import { DECLARED_TOOLS } from "./declared-tools.ts";
import { nextVersion, type Standing, type Step } from "./versions.ts";

const STEPS: Step[] = ["patch", "minor", "major"];

function Form({ last, subjects }: Standing) {
  const tag = useCall(DECLARED_TOOLS.tag.name);
  const [step, setStep] = useState<Step>("patch");
  const [written, setWritten] = useState<string>();
  const version = nextVersion(step, last);
  const notes = written ?? subjects.map((subject) => `- ${subject}`).join("\n");
  async function submit() {
    const answer = await tag.run({ version, notes, confirm: true });
    if (answer) toast(answer.text, "success");
  }
  return (
    <form
      className="ama-stack"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <Segmented
        label={t("Version", "版本")}
        options={STEPS.map((each) => [each, nextVersion(each, last)] as const)}
        value={step}
        onChange={setStep}
      />
      <Field label={t("Notes", "发布说明")}>
        {(ties) => <TextArea {...ties} required rows={5} value={notes} onChange={setWritten} />}
      </Field>
      <Button type="submit" look="primary" busy={tag.busy}>
        {t(`Tag ${version}`, `标记 ${version}`)}
      </Button>
    </form>
  );
}

export function Card() {
  const { data, error, reload } = useQuery<Standing>(DECLARED_TOOLS.status.name);
  if (error) return <Callout tone="danger">{error}</Callout>;
  if (!data) return <Loading />;
  const { last, count } = data;
  return (
    <div className="ama-stack">
      <div className="ama-row">
        <Badge tone={count ? "neutral" : "success"}>{last ?? t("No release yet", "尚未发布")}</Badge>
        <span className="ama-grow ama-faint">
          {count
            ? t(`${count} not yet released`, `${count} 个提交尚未发布`)
            : t("Everything is released", "全部已发布")}
        </span>
        <Button small look="quiet" icon="rewind" label={t("Look again", "刷新")} onClick={reload} />
      </div>
      {count > 0 && <Form key={last} {...data} />}
    </div>
  );
}

export const approval = {
  render: ({ args }: { args: { version: string; notes: string } }) => (
    <ApprovalPlan
      rows={[
        [t("Version", "版本"), args.version],
        [t("Notes", "发布说明"), args.notes],
      ]}
    />
  ),
};
