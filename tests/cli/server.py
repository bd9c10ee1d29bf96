"""A Chat Completions server on loopback that plays a script: one response for each request."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 200, "prompt_tokens_details": {"cached_tokens": 600}}


@dataclass
class Response:
    body: str
    status: int = 200
    headers: dict = field(default_factory=dict)
    stays_open: bool = False


def event(value):
    return f"data: {json.dumps(value)}\n\n"


def deltas(text, member="content"):
    return "".join(event({"choices": [{"delta": {member: text[at : at + 7]}}]}) for at in range(0, len(text), 7))


def stream(text, finish="stop", thoughts="", usage=USAGE, **options):
    end = event({"choices": [{"delta": {}, "finish_reason": finish}]}) + event({"choices": [], "usage": usage})
    return Response(deltas(thoughts, "reasoning_content") + deltas(text) + end + "data: [DONE]\n\n", **options)


def failure(status, message, headers=None, **members):
    return Response(json.dumps({"error": {"message": message, **members}}), status, headers or {})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.time = time.monotonic()
        self.server.requests.append(self)
        response = self.server.script.pop(0) if self.server.script else failure(400, "the script has ended")
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        body = response.body.encode()
        with contextlib.suppress(ConnectionError):
            for at in range(0, len(body), 101):  # pieces that ignore the ends of lines
                self.wfile.write(body[at : at + 101])
        if response.stays_open:
            self.server.closing.wait()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.closing = list(script), [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
