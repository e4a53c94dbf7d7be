"""A Hugging Face hub on loopback, for its own client."""

import hashlib
import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

from huggingface_hub import constants

from frr.inputs import hub as client
from support.server import serve

COMMIT = "a" * 40


@contextmanager
def hub(monkeypatch, cache, files, busy=0, others=None):
    """Serve `files`, and yield the downloaded names. The first `busy` requests get a 429.

    `others` maps the ids of more repositories to their files.
    """
    sent, refusals = [], iter(range(busy))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            own = next((one for id, one in (others or {}).items() if id in self.path), files)
            status = 200
            if next(refusals, None) is not None:
                status, body = 429, b"{}"
            elif asked := re.search(r"/resolve/[^/]+/(.+)", self.path):
                name = unquote(asked[1])
                body = own[name]
                sent.extend([name] * (self.command == "GET"))
            elif "/tree/" in self.path:
                tree = [
                    {"type": "file", "path": n, "size": len(b), "oid": n} for n, b in own.items()
                ]
                body = json.dumps(tree).encode()
            else:
                siblings = [{"rfilename": name} for name in own]
                body = json.dumps({"id": "lab/model", "sha": COMMIT, "siblings": siblings}).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        def do_HEAD(self):
            try:
                self.do_GET()
            except KeyError:
                self.send_response(404)
                self.send_header("X-Error-Code", "EntryNotFound")
                self.end_headers()

    with serve(Handler) as url:
        settings = {"ENDPOINT": url, "HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": False}
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(client, "PAUSES", (0, 0))
        yield sent
