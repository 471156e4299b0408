"""A Harbor environment with no container engine: a temporary root, with this machine's programs, under bubblewrap."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

SYSTEM = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64"]


class Local(BaseEnvironment):
    @staticmethod
    def type() -> str:
        return "local"

    def _validate_definition(self):
        pass

    def _inside(self, path) -> Path:
        return self._root / str(path).lstrip("/")

    async def start(self, force_build):
        self._root = Path(tempfile.mkdtemp(prefix="ama-harbor-root-"))
        for folder in ["app", "tmp", "root", "logs/agent", "logs/verifier", "logs/artifacts"]:
            self._inside(folder).mkdir(parents=True)

    async def stop(self, delete):
        shutil.rmtree(self._root)

    async def upload_file(self, source_path, target_path):
        shutil.copyfile(source_path, self._inside(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self._inside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copyfile(self._inside(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self._inside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        mounts = [word for path in SYSTEM if os.path.exists(path) for word in ("--ro-bind", path, path)]
        child = await asyncio.create_subprocess_exec(
            *["bwrap", "--bind", self._root, "/", *mounts, "--dev", "/dev", "--bind", "/proc", "/proc"],
            *["--chdir", cwd or "/app", "bash", "-c", command],
            env={"PATH": "/usr/bin:/bin", "HOME": "/root", **(self._merge_env(env) or {})},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        # As with `docker exec`, a command goes on when its caller stops waiting.
        stdout, stderr = await asyncio.wait_for(child.communicate(), timeout_sec)
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=child.returncode)
