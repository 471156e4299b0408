import { type ReactNode, useState } from "react";
import { Page } from "../frame/page.tsx";
import { type JobFields, JobForm } from "../jobs/job-form.tsx";
import { dateTime, Field, Input, Select, t, toast } from "../kit/index.ts";
import { go, to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { cronInWords } from "./cron-words.ts";

const USUAL = ["0 3 * * *", "0 9 * * 1-5", "0 9 * * 1", "0 * * * *"];

export function NewSchedule(): ReactNode {
  const { act } = useServer();
  const [cron, setCron] = useState("0 3 * * *");
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  async function add({ key, ...fields }: JobFields): Promise<void> {
    const { nextRun, warnings } = await act("add_schedule", {
      ...fields,
      cron,
      timeZone,
      key: `${key} ${cron}`.slice(0, 200),
    });
    toast(t(`Its first run is on ${dateTime(nextRun)}.`, `首次运行时间：${dateTime(nextRun)}`), "success");
    if (warnings.length) toast(warnings.join("\n"), "warning");
    go(to.schedules, { replace: true });
  }
  const options = [
    ...USUAL.map((each) => [each, cronInWords(each) ?? each] as const),
    ["", cronInWords(USUAL.includes(cron) ? "" : cron) ?? t("Another pattern", "自定义")] as const,
  ];
  return (
    <Page title={t("New schedule", "新建定时任务")} back={to.schedules} width="narrow">
      <JobForm savedAs="new-schedule" submitLabel={t("Add the schedule", "添加定时任务")} onSubmit={add}>
        <div className="job-form-columns">
          <Field label={t("When", "时间")} hint={t(`In your time zone, ${timeZone}`, `按你的时区 ${timeZone}`)}>
            {(ties) => (
              <Select {...ties} value={USUAL.includes(cron) ? cron : ""} options={options} onChange={setCron} />
            )}
          </Field>
          <Field
            label={t("Cron pattern", "Cron 表达式")}
            hint={t("Minute, hour, day, month, weekday", "分、时、日、月、星期")}
          >
            {(ties) => <Input {...ties} required className="ama-mono" value={cron} onChange={setCron} />}
          </Field>
        </div>
      </JobForm>
    </Page>
  );
}
