import { put, type Task, text } from "../task.ts";

const CRATE = {
  "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
  ".gitignore": "/target\n/Cargo.lock\n",
};

/** Runs `body` as the main function of a program that links the repository's library. */
const linked = (body: string) => text`
  ${put('"$T/main.rs"', `fn main() {\n${body}}\n`)}
  rustc --edition 2021 --crate-type lib --crate-name app src/lib.rs --out-dir "$T" &&
    rustc --edition 2021 --extern app="$T/libapp.rlib" "$T/main.rs" -o "$T/main" && "$T/main"`;

export const rust: Omit<Task, "language">[] = [
  {
    id: "rs-change-constant",
    half: "held-out",
    prompt: "Raise the number of retries from 3 to 5. Leave the delays as they are.",
    files: {
      ...CRATE,
      "src/lib.rs": text`
        mod limits;

        /// The seconds to wait before each retry.
        pub fn delays() -> Vec<u32> {
            (1..=limits::RETRIES).map(|n| n * limits::STEP_SECONDS).collect()
        }`,
      "src/limits.rs": "pub const STEP_SECONDS: u32 = 3;\npub const RETRIES: u32 = 3;\n",
    },
    check: linked('println!("{:?}", app::delays());\n'),
    expected: "[3, 6, 9, 12, 15]",
    solution: "sed -i.old '/RETRIES/s/= 3/= 5/' src/limits.rs",
  },
  {
    id: "rs-fix-borrow",
    half: "tuning",
    prompt: "`cargo build` fails. Make it compile, without changing the function's signature or what its comment says.",
    files: {
      ...CRATE,
      "src/lib.rs": text`
        /// The names in order, and how many were given.
        pub fn roll_call(names: Vec<String>) -> (Vec<String>, usize) {
            let mut sorted = names;
            sorted.sort();
            (sorted, names.len())
        }`,
    },
    failingTests: "cargo build --offline",
    check: linked('println!("{:?}", app::roll_call(vec!["oak".into(), "elm".into(), "oak".into()]));\n'),
    expected: '(["elm", "oak", "oak"], 3)',
    solution: "sed -i.old 's/= names;/= names.clone();/' src/lib.rs",
  },
  {
    id: "rs-fix-leap-year",
    half: "tuning",
    prompt: "`cargo test` fails. Fix the code, not the test.",
    files: {
      ...CRATE,
      "src/lib.rs": text`
        fn is_leap(year: u32) -> bool {
            year % 4 == 0
        }

        /// The days of a month, from 1 to 12, in the Gregorian calendar.
        pub fn days_in(year: u32, month: u32) -> u32 {
            match month {
                2 => 28 + is_leap(year) as u32,
                4 | 6 | 9 | 11 => 30,
                _ => 31,
            }
        }`,
      "tests/calendar.rs": text`
        #[test]
        fn february() {
            assert_eq!(app::days_in(2024, 2), 29);
            assert_eq!(app::days_in(1900, 2), 28);
        }`,
    },
    failingTests: "cargo test --offline --test calendar",
    check: linked('println!("{:?}", [2100, 2000, 2028, 2023].map(|year| app::days_in(year, 2)));\n'),
    expected: "[28, 29, 29, 28]",
    solution: "sed -i.old 's/year % 4 == 0/& \\&\\& (year % 100 != 0 || year % 400 == 0)/' src/lib.rs",
  },
  {
    id: "rs-parse-duration",
    half: "held-out",
    prompt: "Implement parse_duration in src/lib.rs, as its comment describes.",
    files: {
      ...CRATE,
      "src/lib.rs": text`
        /// The seconds in a text such as "90s", "2h" or "1h30m5s": one or more whole numbers, each followed by
        /// h, m or s. Anything else, the empty text too, gives None.
        pub fn parse_duration(text: &str) -> Option<u64> {
            todo!("{text}")
        }`,
    },
    check: linked('println!("{:?}", ["45s", "2h5m1s", "0m", "", "12", "h", "3d", "1m2"].map(app::parse_duration));\n'),
    expected: "[Some(45), Some(7501), Some(0), None, None, None, None, None]",
    solution: put(
      "src/lib.rs",
      text`
        pub fn parse_duration(text: &str) -> Option<u64> {
            let mut total = None;
            for part in text.split_inclusive(['h', 'm', 's']) {
                let (_, unit) = [('h', 3600), ('m', 60), ('s', 1)].into_iter().find(|(c, _)| part.ends_with(*c))?;
                total = Some(total.unwrap_or(0) + part[..part.len() - 1].parse::<u64>().ok()? * unit);
            }
            total
        }`,
    ),
  },
];
