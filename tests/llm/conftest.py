import json
import re
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Model(ThreadingHTTPServer):
    """A chat endpoint on the loopback interface, which ranks blocks backwards.

    A test may set `behave(blocks)` to return `reply(...)`, `(status, body)`, or None to hang up.
    It may set `usage(prompt)` to return what the server says of the prompt's tokens.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers, self.answered = [], [], Counter()
        self.behave, self.usage = self.well, lambda _: {}

    def well(self, blocks):
        return self.ranking(blocks[::-1])

    def ranking(self, names):
        return self.reply(json.dumps({"hottest": names[0], "ranking": names, "reasoning": "…"}))

    def reply(self, content, finish="stop", refusal=None):
        message = {"role": "assistant", "content": content, "refusal": refusal}
        choice = {"index": 0, "finish_reason": finish, "message": message}
        return 200, {"choices": [choice], "usage": {"total_tokens": 1000}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        prompt = request["messages"][-1]["content"]
        blocks = json.loads(re.search(r"blocks to rank are (\[.*\])", prompt)[1])
        if response := self.server.behave(blocks):
            status, body = response
            if "usage" in body:
                body["usage"] |= self.server.usage(prompt)
            self.server.answered[prompt] += status == 200
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    """Runs servers for the length of a test, out of reach of the user's key and proxy."""
    monkeypatch.delenv("HOTORDER_LLM_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(server):
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def model(serve):
    return serve(Model())
