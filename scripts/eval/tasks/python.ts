import { put, type Task, text } from "../task.ts";

const IGNORE = { ".gitignore": "__pycache__/\n" };
/** Bytecode from before an edit can pass for current, so none is read. */
const run = (program: string) => `PYTHONPYCACHEPREFIX="$T" python3 - <<'END'\n${program}END`;

export const python: Omit<Task, "language">[] = [
  {
    id: "py-hello",
    half: "tuning",
    prompt: "Create hello.py, which prints Hello, world!",
    files: { ...IGNORE, "README.md": "# exercises\n\nSmall Python programs.\n" },
    check: "python3 hello.py",
    expected: "Hello, world!",
    solution: put("hello.py", 'print("Hello, world!")\n'),
  },
  {
    id: "py-fix-median",
    half: "held-out",
    prompt: "`python3 -m unittest` fails. Fix the code, not the test.",
    files: {
      ...IGNORE,
      "stats.py": text`
        def median(values):
            """The middle value, or the mean of the two middle ones. The list is left as it is."""
            values.sort()
            return values[len(values) // 2]`,
      "test_stats.py": text`
        import unittest

        from stats import median


        class MedianTest(unittest.TestCase):
            def test_even_length(self):
                self.assertEqual(median([4, 1, 3, 2]), 2.5)

            def test_leaves_the_list(self):
                values = [3, 1, 2]
                self.assertEqual(median(values), 2)
                self.assertEqual(values, [3, 1, 2])`,
    },
    failingTests: "python3 -m unittest",
    check: run(text`
      from stats import median
      values = [9, 1, 8, 2, 7, 4]
      print(float(median(values)), float(median([5])), float(median([7, 3, 6])), values)`),
    expected: "5.5 5.0 6.0 [9, 1, 8, 2, 7, 4]",
    solution: put("stats.py", "from statistics import median\n"),
  },
  {
    id: "py-add-flag",
    half: "tuning",
    prompt:
      'Add a --json flag to count.py. With it, the output is one JSON object with the keys "lines" and "words". Without it, nothing changes.',
    files: {
      ...IGNORE,
      "count.py": text`
        import argparse
        from pathlib import Path

        parser = argparse.ArgumentParser(description="Counts lines and words.")
        parser.add_argument("file", type=Path)
        args = parser.parse_args()

        content = args.file.read_text()
        lines, words = len(content.splitlines()), len(content.split())
        print(f"{lines} lines, {words} words")`,
    },
    check: text`
      printf 'a b c\nd e\n' > "$T/in"
      python3 count.py "$T/in"
      python3 count.py --json "$T/in" | python3 -m json.tool --sort-keys --compact`,
    expected: '2 lines, 5 words\n{"lines":2,"words":5}',
    solution: put(
      "count.py",
      text`
        import json, sys
        content = open(sys.argv[-1]).read()
        counts = {"lines": len(content.splitlines()), "words": len(content.split())}
        print(json.dumps(counts) if "--json" in sys.argv else "{lines} lines, {words} words".format(**counts))`,
    ),
  },
  {
    id: "py-shared-state",
    half: "held-out",
    prompt: "A new customer's order sometimes holds the items of the customer before. Find the cause and fix it.",
    files: {
      ...IGNORE,
      "cafe/__init__.py": "",
      "cafe/menu.py": 'PRICES = {"tea": 250, "coffee": 300, "cake": 425}\n',
      "cafe/order.py": text`
        from .menu import PRICES


        class Order:
            def __init__(self, customer, items=[]):
                self.customer = customer
                self.items = items

            def total(self):
                return sum(PRICES[item] for item in self.items)`,
      "cafe/till.py": text`
        from .order import Order


        def ring_up(customer, *items):
            order = Order(customer)
            order.items.extend(items)
            return order`,
    },
    check: run(text`
      from cafe.order import Order
      from cafe.till import ring_up
      Order("a").items.append("cake")
      print(ring_up("b", "tea").total(), ring_up("c", "coffee").total(), Order("d").total(), Order("e", ["cake"]).total())`),
    expected: "250 300 0 425",
    solution: "sed -i.old 's/items=\\[\\]/items=()/; s/= items$/= list(items)/' cafe/order.py",
  },
];
