"""Downloads from a repository made here, which a loopback server offers as git hosts do."""

import hashlib
import os
import subprocess
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote

import numpy as np
import pytest

from phytospec.datasets import download, repository
from phytospec.datasets.download import PublicFolder, public_file, public_files
from phytospec.errors import InputError
from phytospec.project.check import Findings, _has_data

RNG = np.random.default_rng(0)
LEAVES = {f"leaf|{n}.csvy": b"\r\n" + RNG.bytes(2000) for n in range(1, 41)}
TABLE = "\n".join(["#---", "observation_id", *(name[:-5] for name in LEAVES), "large"]).encode()
FILES = {
    ".gitattributes": b"* -text",
    "set/metadata.csvy": TABLE,
    "set/spectra/large.csvy": RNG.bytes(1_000_000),
    **{f"set/spectra/{name}": content for name, content in LEAVES.items()},
}


def listing_checksum(contents):
    lines = (f"{hashlib.sha256(contents[n]).hexdigest()}  {n}\n" for n in sorted(contents))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A repository, and its commit with FILES, which a later commit has changed."""
    folder = tmp_path_factory.mktemp("origin")

    def git(*arguments):
        who = ("-c", "user.name=t", "-c", "user.email=t@example.org")
        return subprocess.check_output(["git", *who, *arguments], cwd=folder, text=True).strip()

    git("init")
    for key in ("allowFilter", "allowAnySHA1InWant"):
        git("config", f"uploadpack.{key}", "true")
    for files in (FILES, {"set/metadata.csvy": b"later"}):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        git("add", ".")
        git("commit", "-m", "data")
    return folder, git("rev-parse", "HEAD~")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, (path, _, query) = self.server, self.path.partition("?")
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.n_requests += 1
        if refusal := server.refusals.pop(server.n_requests, None):
            self.answer(*refusal, b"")
            return
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        output = subprocess.check_output(["git", "http-backend"], input=request, env=environment)
        head, _, body = output.partition(b"\r\n\r\n")
        self.answer(200, dict(line.split(": ") for line in head.decode().split("\r\n")), body)

    def do_POST(self):
        self.do_GET()

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        sent = body[: max(0, min(self.server.longest, self.server.budget - self.server.n_bytes))]
        self.server.n_bytes += len(sent)
        self.wfile.write(sent)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(origin, tmp_path, monkeypatch):
    monkeypatch.delenv("PHYTOSPEC_MIRROR", raising=False)
    monkeypatch.setenv("PHYTOSPEC_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.folder, commit = origin
        running.n_requests, running.n_bytes, running.refusals, running.waits = 0, 0, {}, []
        running.longest = running.budget = 10**9
        url = f"http://127.0.0.1:{running.server_port}/.git"
        running.registry = {
            "set": PublicFolder(
                url, commit, listing_checksum({"metadata.csvy": TABLE}), {"set": ["metadata.csvy"]}
            ),
            "set/spectra": PublicFolder(url, commit, listing_checksum(LEAVES), rows="1 2-40"),
        }
        monkeypatch.setattr(download, "registry", lambda: running.registry)
        monkeypatch.setattr(repository, "sleep", running.waits.append)
        Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def leaves():
    return {name: path.read_bytes() for name, path in public_files("set/spectra").items()}


def test_only_the_wanted_files_are_fetched_once_in_a_few_requests(server, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "users-own"))
    assert leaves() == LEAVES
    assert (n_requests := server.n_requests) <= 9
    assert server.n_bytes < 100_000
    path = public_file("set/spectra/leaf|7.csvy")
    path.write_bytes(b"rot")
    assert public_file("set/spectra/leaf|7.csvy").read_bytes() == LEAVES["leaf|7.csvy"]
    assert server.n_requests == n_requests
    assert not (tmp_path / "users-own").exists()
    with pytest.raises(InputError, match="not one of the public files"):
        public_file("set/spectra/large.csvy")


def test_a_local_repository_and_a_renamed_file(server, origin):
    entry = PublicFolder(str(origin[0]), origin[1], listing_checksum({"table": TABLE}))
    server.registry["own"] = entry._replace(renamed={"table": "set/metadata.csvy"})
    assert public_file("own/table").read_bytes() == TABLE


def test_the_servers_wish_to_wait_is_honoured(server):
    server.refusals = {
        1: (429, {"Retry-After": "37"}),
        3: (503, {"Retry-After": formatdate(time.time() + 300, usegmt=True)}),
        4: (502, {}),
    }
    assert leaves() == LEAVES
    assert server.waits == [37, pytest.approx(300, abs=60), 8]


@pytest.mark.parametrize(
    ("refusal", "cause", "n_requests"),
    [
        ((404, {}), "not found", 1),
        ((429, {"Retry-After": "3600"}), "429; the server asks to wait 3,600 s", 1),
        ((429, {}), "429", repository.MOST_TRIES),
    ],
)
def test_a_lasting_failure_is_one_line(server, tmp_path, refusal, cause, n_requests):
    server.refusals = dict.fromkeys(range(20), refusal)
    with pytest.raises(InputError, match=rf"^cannot download http.*{cause}$"):
        leaves()
    assert server.n_requests == n_requests
    assert not (tmp_path / "set").exists()


def test_a_broken_download_resumes(server, tmp_path):
    server.longest, server.budget = 25_000, 120_000
    with pytest.raises(InputError, match="cannot download"):
        leaves()
    assert not (tmp_path / "set" / "spectra").exists()
    server.n_bytes, server.longest = 0, 10**9
    assert leaves() == LEAVES
    assert 0 < server.n_bytes < 50_000


def test_other_bytes_than_the_published_are_not_kept(server, tmp_path):
    server.registry["set"] = server.registry["set"]._replace(sha256="0" * 64)
    with pytest.raises(InputError, match="wrong checksum"):
        public_file("set/metadata.csvy")
    assert not (tmp_path / "set").exists()


def test_a_mirror_is_checked_and_never_falls_back_on_the_network(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PHYTOSPEC_MIRROR", str(tmp_path))
    with pytest.raises(InputError, match=r"metadata\.csvy: missing"):
        public_file("set/metadata.csvy")
    (tmp_path / "set").mkdir()
    (tmp_path / "set/metadata.csvy").write_bytes(TABLE[1:])
    with pytest.raises(InputError, match="checksum"):
        public_file("set/metadata.csvy")
    assert not server.n_requests


@pytest.mark.parametrize("in_ci", [True, False])
def test_a_failed_download_fails_the_check_in_ci(server, monkeypatch, in_ci):
    monkeypatch.setenv("CI", "true" if in_ci else "")
    server.registry["myrtle-rust"], server.refusals = server.registry["set"], {1: (404, {})}
    findings = Findings()
    assert not _has_data(Path(__file__).parents[2], ("ramie", "myrtle-rust"), findings)
    assert (len(findings.faults), len(findings.skipped)) == (in_ci, not in_ci)
    assert "cannot download" in (findings.faults + findings.skipped)[0]


def test_the_registry_gives_the_mirrors_files_and_addresses(mirror):
    if not (mirror / "files.tsv").exists():
        pytest.skip("needs a mirror that lists its files' addresses")
    rows = (line.split("\t") for line in (mirror / "files.tsv").read_text().splitlines())
    urls = {row[0]: unquote(row[-1]) for row in rows}
    for folder, entry in download.registry().items():
        sources = download._sources(folder, entry)
        for name in public_files(folder):
            owner_and_name = entry.url.split("/", 3)[3]
            assert urls[f"{folder}/{name}"].endswith(
                f"/{owner_and_name}/{entry.commit}/{sources[name]}"
            )
