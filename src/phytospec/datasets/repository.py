"""Read chosen files of one commit of a remote git repository, in a few requests."""

import io
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from time import sleep, time

from phytospec.errors import InputError

MOST_TRIES = 6
LONGEST_WAIT = 600
_SETTINGS = (
    "remote.origin.promisor=true",
    "remote.origin.partialclonefilter=blob:none",
    "fetch.negotiationAlgorithm=noop",
    "gc.auto=0",
    "maintenance.auto=false",
    "credential.helper=",
    "http.lowSpeedLimit=100",
    "http.lowSpeedTime=60",
)
# Git sets these for its hooks, and they would lead into the user's own repository.
_OWN_REPOSITORY = re.compile(r"GIT_(?:\w*DIR\w*|WORK_TREE|INDEX_FILE|SHALLOW_FILE|NAMESPACE)")


@dataclass(frozen=True)
class Repository:
    """One commit at `url`. What has arrived is kept in `store`, so that a later call resumes."""

    url: str
    commit: str
    store: Path

    def read(self, paths: Sequence[str]) -> list[bytes]:
        """Return the files' bytes as committed, fetching no history and no other file."""
        if not shutil.which("git"):
            raise InputError(f"cannot download {self.url}: git is not installed")
        has_commit = self.store / "has-commit"
        # Git's locks outlive a run that was killed.
        for lock in self.store.glob("*.lock"):
            lock.unlink()
        if not has_commit.exists():
            shutil.rmtree(self.store, ignore_errors=True)
            self._git("init", "--bare", "--template=")
            self._git("config", "remote.origin.url", self.url)
            self._fetch([self.commit], "--depth=1")
            has_commit.touch()
        entries = os.fsdecode(self._git("ls-tree", "-r", "-z", self.commit)).split("\0")[:-1]
        blobs = {path: about.split()[2] for about, _, path in (e.partition("\t") for e in entries)}
        if absent := [path for path in paths if path not in blobs]:
            raise InputError(f"cannot download {self.url}: it has no file {absent[0]!r}")
        wanted = [blobs[path] for path in paths]
        objects = self._git("rev-list", "--objects", "--missing=print", self.commit)
        missing = {line[1:].decode() for line in objects.splitlines() if line.startswith(b"?")}
        self._fetch(sorted(missing.intersection(wanted)))

        stream, contents = io.BytesIO(self._git("cat-file", "--batch", lines=wanted)), []
        for _ in wanted:
            contents.append(stream.read(int(stream.readline().split()[2])))
            stream.readline()
        return contents

    def _fetch(self, objects: list[str], *options: str) -> None:
        """Fetch in one go. A transfer that breaks is lost whole, so smaller ones follow it."""
        size, n_failures = len(objects), 0
        command = ("fetch", "origin", "--stdin", "--no-tags", "--filter=blob:none", *options)
        while objects:
            done = self._run(*command, lines=objects[:size])
            if not done.returncode:
                objects, n_failures = objects[size:], 0
                continue
            n_failures += 1
            log = done.stderr.decode(errors="replace")
            status = int([0, *re.findall(r"Recv header: HTTP/\S+ (\d+)", log)][-1])
            asked = _retry_after(log)
            is_passing = asked is not None or status in (200, 408, 429) or status >= 500
            wait = 2.0**n_failures if asked is None else asked
            if not is_passing or n_failures == MOST_TRIES or wait > LONGEST_WAIT:
                later = f"; the server asks to wait {asked:,.0f} s" if asked else ""
                raise InputError(f"cannot download {self.url}: {_cause(log)}{later}")
            print(f"{self.url}: {_cause(log)}; trying again in {wait:.0f} s", file=sys.stderr)
            sleep(wait)
            if status == 200:
                size = (size + 1) // 2

    def _git(self, *arguments: str, lines: Sequence[str] = ()) -> bytes:
        done = self._run(*arguments, lines=lines)
        if done.returncode:
            shutil.rmtree(self.store, ignore_errors=True)
            cause = _cause(done.stderr.decode(errors="replace"))
            raise InputError(f"cannot download {self.url}: {cause}; try again")
        return done.stdout

    def _run(self, *arguments: str, lines: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
        inherited = {k: v for k, v in os.environ.items() if not _OWN_REPOSITORY.fullmatch(k)}
        # Only its trace shows the status and headers of git's requests.
        own = {"GIT_TRACE_CURL": "1", "GIT_TRACE_CURL_NO_DATA": "1", "LC_ALL": "C"}
        silent = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": ""}
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        return subprocess.run(
            ["git", f"--git-dir={self.store}", *settings, *arguments],
            input="".join(f"{line}\n" for line in lines).encode(),
            env=inherited | own | silent,
            capture_output=True,
            check=False,
        )


def _retry_after(log: str) -> float | None:
    """Return the seconds that the server asks us to wait, given as a number or as a date."""
    if found := re.search(r"(?i)Recv header: retry-after: *(.*\S)", log):
        if found[1].isdigit():
            return float(found[1])
        with suppress(ValueError):
            return max(parsedate_to_datetime(found[1]).timestamp() - time(), 0)
    return None


def _cause(log: str) -> str:
    found = re.search(r"^(?:fatal|error): (?:unable to access '.*?': )?(.*\S)", log, re.MULTILINE)
    return found[1] if found else "git failed"
