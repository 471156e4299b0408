import { description, license, version } from "../../package.json";

const SYSTEMS = { darwin: "macos", linux: "linux" };
const PROCESSORS = { arm64: "arm", x64: "intel" };

const block = (name: string, lines: string[]): string[] =>
  lines.length ? [`on_${name} do`, ...lines.map((line) => `  ${line}`), "end"] : [];

/** A formula for a tap, which installs the archives at `url`. Undefined when Homebrew runs on none of the targets. */
export function homebrewFormula(
  url: string,
  targets: string[],
  checksumOf: (archive: string) => string,
): string | undefined {
  const base = url.replace(/\/+$/, "");
  const source = (target: string): string[] =>
    targets.includes(target)
      ? [`url "${base}/ama-${target}.tar.gz"`, `sha256 "${checksumOf(`ama-${target}.tar.gz`)}"`]
      : [];
  const sources = Object.entries(SYSTEMS).flatMap(([os, system]) =>
    block(
      system,
      Object.entries(PROCESSORS).flatMap(([cpu, processor]) => block(processor, source(`${os}-${cpu}`))),
    ),
  );
  if (!sources.length) return undefined;
  return `class Ama < Formula
  desc "${description.replace(/^A (.)/, (_, first) => first.toUpperCase())}"
  homepage "${base.replace(/\/releases\/.*/, "")}"
  version "${version}"
  license "${license}"

${sources.map((line) => `  ${line}`).join("\n")}

  def install
    bin.install "ama"
    doc.install "THIRD-PARTY.md"
    generate_completions_from_executable(bin/"ama", "completions")
  end

  def caveats
    "If ama's server is a service, run this after each upgrade: ama serve install"
  end

  test do
    assert_equal version.to_s, shell_output("#{bin}/ama --version").strip
    assert_match "The tests pass.", shell_output("#{bin}/ama demo")
  end
end
`;
}
