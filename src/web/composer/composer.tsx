import "./composer.css";
import { type KeyboardEvent, memo, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import type { CommandInfo, CommandResult, State } from "../../protocol/shapes.ts";
import type { Delivery } from "../../protocol/vocabulary.ts";
import { messageOf } from "../../system/errors.ts";
import { Button, Callout, isComposing, t, useAction, useMedia, useStore, useSuggestions } from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";
import { Queue, Said } from "./above.tsx";
import { Choices } from "./choices.tsx";
import { useCompletions } from "./completion.ts";
import { pictureOf } from "./pictures.ts";
import { commandIn, sendPrompt } from "./submit.ts";

export const Composer = memo(
  ({ live, state, commands }: { live: LiveJob; state: State; commands: CommandInfo[] }): ReactNode => {
    const { draft } = live;
    const [{ text, key }, pictures] = [useStore(draft.words), useStore(draft.pictures)];
    const editor = useRef<HTMLTextAreaElement>(null);
    const picker = useRef<HTMLInputElement>(null);
    const caretWanted = useRef<number>(undefined);
    const [caret, setCaret] = useState(0);
    const [said, setSaid] = useState<CommandResult>();
    const [problem, setProblem] = useState<string>();
    const [command, setCommand] = useState<AbortController>();
    const sending = useAction();
    // On a touch screen, Enter is the only way to a new line.
    const isTouch = useMedia("(pointer: coarse)");
    const fail = (error: unknown): void => setProblem(messageOf(error));

    const completions = useCompletions(live, commands, text.slice(0, caret), (before) => {
      draft.write(before + text.slice(caret));
      caretWanted.current = before.length;
      setCaret(before.length);
    });
    const suggestions = useSuggestions(t("Completions", "补全建议"), text, completions, true);
    useLayoutEffect(() => {
      if (caretWanted.current !== undefined)
        editor.current?.setSelectionRange(caretWanted.current, caretWanted.current);
      caretWanted.current = undefined;
    });

    async function runCommand(run: NonNullable<ReturnType<typeof commandIn>>, delivery: Delivery): Promise<void> {
      const controller = new AbortController();
      setCommand(controller);
      draft.sent(text, []);
      try {
        const result = await run(controller.signal);
        if (result?.text) setSaid(result);
        if (result?.draft) draft.takeBack([result.draft]);
        if (result?.prompt) await sendPrompt(live, { text: result.prompt, pictures: [], key, delivery });
      } catch (error) {
        if (controller.signal.aborted) return;
        draft.takeBack([text]);
        fail(error);
      } finally {
        setCommand((now) => (now === controller ? undefined : now));
      }
    }

    function submit(delivery: Delivery): void {
      if (!text.trim() && !pictures.length) return;
      setSaid(undefined);
      setProblem(undefined);
      const run = commandIn(live, text.trimEnd());
      // A prompt leaves the editor only when the server has it.
      const send = (): Promise<void> =>
        sendPrompt(live, { text: text.trimEnd(), pictures, key, delivery }).then(
          () => draft.sent(text, pictures),
          fail,
        );
      void (run ? runCommand(run, delivery) : sending.run(send));
    }

    function interrupt(): void {
      if (command) command.abort();
      else live.act("abort").then(({ unsent }) => draft.takeBack(unsent), fail);
    }

    function attach(files: FileList | null): void {
      if (files?.length)
        Promise.all([...files].map(pictureOf)).then((more) => draft.attach([...draft.pictures.get(), ...more]), fail);
    }

    const isBusy = state.running || command !== undefined;
    function onKeyDown(event: KeyboardEvent): void {
      if (isComposing(event) || suggestions.takes(event)) return;
      if (event.key === "Escape" && isBusy) interrupt();
      if (event.key !== "Enter" || event.shiftKey || (isTouch && !event.ctrlKey && !event.metaKey)) return;
      event.preventDefault();
      submit(event.altKey ? "follow_up" : "steer");
    }

    const hasContent = Boolean(text.trim() || pictures.length);
    return (
      <>
        {said && <Said result={said} onClose={() => setSaid(undefined)} />}
        <Queue
          queued={state.queued}
          onTakeBack={() => live.act("clear_queue").then(({ unsent }) => draft.takeBack(unsent), fail)}
        />
        {problem && <Callout tone="danger">{problem}</Callout>}
        <div className="composer">
          {suggestions.list}
          {pictures.length > 0 && (
            <ul className="composer-pictures">
              {[...pictures.entries()].map(([place, { mimeType, data }]) => (
                <li key={place}>
                  <img
                    src={`data:${mimeType};base64,${data}`}
                    alt={t(`Attached image ${place + 1}`, `附件图片 ${place + 1}`)}
                  />
                  <Button
                    small
                    icon="close"
                    label={t(`Remove image ${place + 1}`, `移除图片 ${place + 1}`)}
                    onClick={() => draft.attach(pictures.toSpliced(place, 1))}
                  />
                </li>
              ))}
            </ul>
          )}
          <textarea
            ref={editor}
            {...suggestions.ties}
            data-slash
            rows={Math.min(8, text.split("\n", 8).length)}
            aria-label={t("Message", "消息")}
            placeholder={
              state.running
                ? t("Steer the run…", "引导正在进行的运行…")
                : t("Message, / for commands, @ for files", "输入消息，/ 命令，@ 文件")
            }
            value={text}
            onChange={({ target }) => {
              draft.write(target.value);
              setCaret(target.selectionEnd);
            }}
            onSelect={({ currentTarget }) => setCaret(currentTarget.selectionEnd)}
            onKeyDown={onKeyDown}
            onPaste={({ clipboardData }) => clipboardData.getData("text/plain") || attach(clipboardData.files)}
            onDrop={(event) => {
              if (event.dataTransfer.files.length) event.preventDefault();
              attach(event.dataTransfer.files);
            }}
          />
          <div className="composer-bar">
            <input
              ref={picker}
              type="file"
              accept="image/*"
              multiple
              hidden
              onChange={({ target }) => {
                attach(target.files);
                target.value = "";
              }}
            />
            <Button
              look="quiet"
              small
              icon="image"
              label={t("Attach an image", "添加图片")}
              onClick={() => picker.current?.click()}
            />
            <Choices live={live} state={state} />
            {state.running && hasContent && (
              <Button
                small
                className="composer-queue"
                title={t("Send when the run has ended (Alt+Enter)", "本次运行结束后发送（Alt+Enter）")}
                onClick={() => submit("follow_up")}
              >
                {t("Queue", "排队")}
              </Button>
            )}
            {isBusy && <Button small icon="stop" label={t("Interrupt", "中断")} onClick={interrupt} />}
            <Button
              look="primary"
              small
              icon="arrowUp"
              label={state.running ? t("Steer", "引导") : t("Send", "发送")}
              busy={sending.busy}
              disabled={!hasContent}
              onClick={() => submit("steer")}
            />
          </div>
        </div>
      </>
    );
  },
);
