// A small notebook on `ama-agent/tui`: scripts/bun examples/tui.ts
import {
  Box,
  createTheme,
  Editor,
  KeyValue,
  Loader,
  Markdown,
  Meter,
  matchesKey,
  ProcessTerminal,
  SelectList,
  Spacer,
  TUI,
} from "ama-agent/tui";

const MOST_NOTES = 10;

const theme = createTheme("dark");
const tui = new TUI(new ProcessTerminal());
const saving = new Loader(tui, "Saving", { theme });
const editor = new Editor({ theme, placeholder: "Write a note in Markdown" });
const meter = new Meter(0, { label: "Full", theme });
const keys = new KeyValue(
  [
    ["enter", "save"],
    ["ctrl+o", "pick a template"],
    ["ctrl+c", "leave"],
  ],
  { theme },
);

editor.onSubmit = async (note) => {
  editor.addToHistory(note);
  saving.start();
  await Bun.sleep(300);
  saving.stop();
  meter.value += 1 / MOST_NOTES;
  // What is printed goes into the scrollback, and is never drawn again.
  tui.print(new Box([new Markdown(note, { theme })], { title: "Note", theme }));
};

function pickTemplate(): void {
  const templates = [
    { value: "- [ ] ", label: "Task" },
    { value: "> ", label: "Quote" },
    { value: "# ", label: "Heading" },
  ];
  const list = new SelectList(templates, { theme });
  const close = tui.showOverlay(new Box([list], { title: "Template", theme }), { width: 30 });
  tui.setFocus(list);
  list.onCancel = () => {
    close();
    tui.setFocus(editor);
  };
  list.onSelect = ({ value }) => {
    editor.insert(value);
    list.onCancel?.();
  };
}

tui.addInputListener((data) => {
  if (matchesKey(data, "ctrl+c")) tui.stop({ clear: true });
  else if (matchesKey(data, "ctrl+o") && editor.focused) pickTemplate();
  else return false;
  return true;
});
for (const child of [saving, editor, new Spacer(), meter, keys]) tui.addChild(child);
tui.setFocus(editor);
tui.start();
