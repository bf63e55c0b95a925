import hashlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from phytospec.datasets.download import fetch
from phytospec.errors import InputError

CONTENT = b"spectra" * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:99], "/wrong": CONTENT[::-1]}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("PHYTOSPEC_MIRROR", raising=False)
    monkeypatch.setenv("PHYTOSPEC_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.url = [], f"http://127.0.0.1:{running.server_port}"
        Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def test_a_file_is_fetched_once_and_again_if_it_rots(server):
    path = fetch("set/a.csv", SHA256, f"{server.url}/good")
    fetch("set/a.csv", SHA256, f"{server.url}/good")
    assert len(server.requests) == 1
    path.write_bytes(b"rot")
    assert fetch("set/a.csv", SHA256, f"{server.url}/good").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("path", "cause"), [("gone", "404"), ("cut", "99 bytes read"), ("wrong", "corrupt")]
)
def test_a_failure_is_one_line_and_leaves_no_file(server, tmp_path, path, cause):
    with pytest.raises(InputError, match=f"^.*/{path}: .*{cause}.*$"):
        fetch("set/a.csv", SHA256, f"{server.url}/{path}")
    assert not [found for found in tmp_path.rglob("*") if found.is_file()]


def test_a_mirror_is_checked_and_never_falls_back_on_the_network(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PHYTOSPEC_MIRROR", str(tmp_path))
    (tmp_path / "altered").write_bytes(CONTENT[1:])
    for name, cause in (("altered", "checksum"), ("absent", "missing from")):
        with pytest.raises(InputError, match=cause):
            fetch(name, SHA256, f"{server.url}/good")
    assert not server.requests
