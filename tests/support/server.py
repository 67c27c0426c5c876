"""An HTTP server of one folder, on 127.0.0.1 alone, that counts bytes and can fail."""

import http.server
import threading
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    @property
    def file(self):
        return self.server.folder / unquote(urlsplit(self.path).path).lstrip("/")

    def do_HEAD(self):
        self._answer(with_body=False)

    def do_GET(self):
        self._answer(with_body=True)

    def do_PUT(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if self.server.is_writable:
            self.file.parent.mkdir(exist_ok=True)
            self.file.write_bytes(content)
        self._head(201 if self.server.is_writable else 403, 0)

    def _answer(self, with_body):
        server, headers, status = self.server, {}, 200
        if server.token and server.token not in f"{self.path} {self.headers}":
            return self._head(403, 0)
        if self.file.is_dir():
            links = (f'<a href="{x.name}">x</a>' for x in self.file.iterdir())
            body, headers = "".join(links).encode(), {"Content-Type": "text/html"}
        elif self.file.is_file():
            body = self.file.read_bytes()
            headers["ETag"] = f'"{hash(body)}"'
        else:
            return self._head(404, 0)
        if server.has_ranges and (wanted := self.headers["Range"]):
            first, last = map(int, wanted.removeprefix("bytes=").split("-"))
            body, status = body[first : last + 1], 206
        fault = (
            server.fault
            if with_body and server.sent + len(body) > server.allowance
            else None
        )
        if fault == "error":
            return self._head(503, 0)
        server.sent += len(body) * with_body
        self._head(status, len(body) // (2 if fault == "short" else 1), headers)
        if with_body:
            self.wfile.write(body[: len(body) // 2] if fault else body)
        return None

    def _head(self, status, length, headers=None):
        self.send_response(status)
        for key, value in {"Content-Length": length, **(headers or {})}.items():
            self.send_header(key, value)
        self.end_headers()


class Server(http.server.HTTPServer):
    request_queue_size = 256
    has_ranges = is_writable = True
    token = None  # which every request must hold
    sent = 0
    # After this many bytes: "drop" the connection, send a "short" answer, or an "error".
    allowance, fault = 0, None

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, *_):
        pass  # clients hang up


@contextmanager
def serving(folder):
    with Server(folder) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
