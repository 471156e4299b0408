"""Runs ama on Harbor's data sets: harbor run -d DATASET -a ama_harbor:Ama -m PROVIDER/ID"""

import json
import shlex
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from harbor.agents.agent_auth_resolution import ModelConnectionSpec
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed import base
from harbor.agents.options import Cli, InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Trajectory
from pydantic import Field

PROGRAM = "/installed-agent/ama"
HOME = "/installed-agent/home"
SESSION = "harbor"
KEY_VARIABLE = "AMA_HARBOR_API_KEY"
LIMIT_REACHED = 8

# Many tasks are judged by a server that the agent has started, and ama ends its commands' processes when it exits.
ADVICE = """Nobody will answer questions: finish the task by yourself.
Every process that you start ends when you finish. Start one that must outlive you, such as a server that the task asks for, as:
setsid env -u AMA_PROCESS_OWNER COMMAND >/tmp/NAME.log 2>&1 </dev/null &"""

# By the result's errorKind, so that Harbor's retry options can tell them apart.
ERRORS: dict[str, type[base.NonZeroAgentExitCodeError]] = {
    "auth": base.AgentAuthenticationError,
    "quota": base.ApiUsageLimitError,
    "unavailable": base.ApiOverloadedError,
    "rejected": base.UnknownApiError,
    "context": base.ContextWindowExceededError,
    "refused": base.AgentSafetyRefusalError,
}

# Harbor's name for each total, and the trajectory's.
TOTALS = {
    "n_input_tokens": "total_prompt_tokens",
    "n_cache_tokens": "total_cached_tokens",
    "n_output_tokens": "total_completion_tokens",
    "cost_usd": "total_cost_usd",
}


class AmaOptions(InstalledAgentOptions):
    release: Path | None = Field(default=None, description="A folder of release files. Default: the ama on the PATH.")
    reasoning_effort: Annotated[Literal["off", "low", "medium", "high", "xhigh", "max"] | None, Cli("--thinking")] = (
        None
    )
    tools_preset: Annotated[Literal["default", "minimal", "codemode"] | None, Cli("--tools-preset")] = None
    max_turns: Annotated[int | None, Cli("--max-turns")] = None
    max_cost: Annotated[float | None, Cli("--max-cost")] = None


class Ama(base.BaseInstalledAgent):
    capabilities = AgentCapabilities(
        atif=True,
        resume=True,
        base_url=True,
        reasoning_effort=True,
        native_config=True,
        native_web_tools=True,
        skills=True,
        mcp_servers=True,
    )
    MODEL_CONNECTION = ModelConnectionSpec()
    options_model = AmaOptions
    options: AmaOptions
    _reported: dict[str, float]

    @staticmethod
    def name() -> str:
        return "ama"

    def get_version_command(self) -> str:
        return f"{PROGRAM} --version"

    async def install(self, environment: BaseEnvironment) -> None:
        target = await self._target_of(environment)
        with tempfile.TemporaryDirectory() as folder:
            await environment.upload_file(self._program_for(target, Path(folder)), PROGRAM)
        if target.endswith("-musl"):
            await self.exec_as_root(
                environment, "[ -e /usr/lib/libstdc++.so.6 ] || apk add --no-cache libstdc++ libgcc"
            )
        started = await environment.exec(f"chmod 755 {PROGRAM} && {PROGRAM} --version", user="root")
        if started.return_code != 0:
            raise RuntimeError(
                f"ama does not start in this {target} environment. Give --ak release=FOLDER, with "
                f"ama-{target}.tar.gz in it. {started.stderr or started.stdout or ''}"
            )

    async def configure(self, environment: BaseEnvironment) -> None:
        await self.exec_as_root(environment, f"mkdir -p {HOME} && chmod 777 {HOME}")
        config = self.config_source
        text = config.read_text(encoding="utf-8") if isinstance(config, Path) else json.dumps(config or {})
        await self._write(environment, "config.json", text)
        await self._write(environment, "profile.json", json.dumps(self._profile()))

    @base.with_prompt_template
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        if not self._resume:
            self._reported = {}
        await self._write(environment, "instruction.md", instruction)
        logs = shlex.quote(str(self.environment_logs_dir))
        # The container is the boundary, and nobody is there to approve anything.
        flags = ["--permission-mode=bypass", "--output-format=stream-json", f"--append-system-prompt={ADVICE}"]
        flags.append(f"--resume={SESSION}" if self._resume else f"--name={SESSION}")
        if self.model_name:
            flags.append(f"--model={self.model_name}")
        if self.options.disable_web_search:
            flags += ["--deny=web_search", "--deny=web_fetch"]
        command = (
            f"echo $$ >{HOME}/pid; exec {PROGRAM} -p --profile {HOME}/profile.json {shlex.join(flags)} "
            f"{self.build_cli_flags()} - <{HOME}/instruction.md >{logs}/ama.jsonl"
        )
        try:
            ran = await environment.exec(f"sh -c {shlex.quote(command)}", env=self._variables())
        except BaseException:
            # When Harbor's time is up it only stops waiting, and ama would work on beside the verifier.
            await environment.exec(
                f'pid=$(cat {HOME}/pid) && kill "$pid" && for _ in 1 2 3 4 5 6 7 8 9 10; do '
                'kill -0 "$pid" || break; sleep 1; done',
                timeout_sec=20,
            )
            raise
        finally:
            await self._export(environment, f"{logs}/trajectory.json")
        if ran.return_code not in (0, LIMIT_REACHED):
            last = (await environment.exec(f"tail -n 1 {logs}/ama.jsonl")).stdout or ""
            result = json.loads(last) if last.startswith('{"type":"result"') else {}
            error = ERRORS.get(result.get("errorKind", ""), base.NonZeroAgentExitCodeError)
            raise error(f"ama exited with {ran.return_code}: {result.get('error') or ran.stderr or ran.stdout}")

    def populate_context_post_run(self, context: AgentContext) -> None:
        file = self.logs_dir / "trajectory.json"
        totals = Trajectory.model_validate_json(file.read_bytes()).final_metrics if file.exists() else None
        for name, field in TOTALS.items():
            total = getattr(totals, field, None)
            if total is not None:
                # Harbor adds a task's steps up, and a resumed session's totals hold the earlier ones.
                setattr(context, name, total - self._reported.get(name, 0))
                self._reported[name] = total

    async def _export(self, environment: BaseEnvironment, file: str) -> None:
        exported = await environment.exec(
            f"{PROGRAM} sessions export {SESSION} --format atif --profile {HOME}/profile.json >{file} "
            f"|| {{ rm -f {file}; false; }}",
            env=self._variables(),
            timeout_sec=60,
        )
        if exported.return_code != 0:
            self.logger.warning("ama left no trajectory. %s", exported.stderr or exported.stdout)

    async def _target_of(self, environment: BaseEnvironment) -> str:
        probe = "uname -m; if ldd --version 2>&1 | grep -qi musl || [ -e /etc/alpine-release ]; then echo musl; fi"
        words = ((await environment.exec(probe)).stdout or "").split()
        return f"linux-{'arm64' if {'aarch64', 'arm64'} & set(words) else 'x64'}{'-musl' if 'musl' in words else ''}"

    def _program_for(self, target: str, folder: Path) -> Path:
        """Taken from this machine, since a task's container may have neither curl nor a network."""
        if self.options.release:
            with tarfile.open(self.options.release.expanduser() / f"ama-{target}.tar.gz") as archive:
                archive.extract("ama", folder, filter="data")
            return folder / "ama"
        found = shutil.which("ama")
        if not found:
            raise RuntimeError("There is no ama on the PATH. Install it, or give --ak release=FOLDER.")
        return Path(found).resolve()

    def _profile(self) -> dict[str, Any]:
        connection = self.model_connection
        provider = {}
        if connection.api_key and connection.provider != "amazon-bedrock":
            provider["apiKey"] = f"${KEY_VARIABLE}"
        if connection.user_supplied_base_url:
            provider["baseUrl"] = connection.user_supplied_base_url
        name, slash, _ = (self.model_name or "").partition("/")
        return {
            "sessionDir": str(self.environment_logs_dir / "sessions"),
            "skillDirs": [self.skills_dir] if self.skills_dir else [],
            "mcpServers": {
                server.name: {"command": server.command, "args": server.args}
                if server.transport == "stdio"
                else {"type": server.transport, "url": server.url}
                for server in self.mcp_servers
            },
            # Nobody will rewind, and no task may learn from another.
            "config": {
                "providers": {name: provider} if slash and provider else {},
                "checkpoints": {"enabled": False},
                "memory": {"enabled": False},
            },
        }

    def _variables(self) -> dict[str, str]:
        connection = self.model_connection
        key = {KEY_VARIABLE: connection.api_key} if connection.api_key else {}
        return {**connection.env, **key, "AMA_CONFIG_DIR": HOME, "AMA_DATA_DIR": f"{HOME}/data"}

    async def _write(self, environment: BaseEnvironment, name: str, content: str) -> None:
        await self._upload_config_text(environment, content=content, remote_path=f"{HOME}/{name}", filename=name)
