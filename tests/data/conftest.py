import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from riskpremia.data.sources import download


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Stands in for every publisher: it gives its `answers` in turn, then its `folder`'s files."""
    rows = b"date,rate\n2024-01-01,5.33\n"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            server.agent = self.headers["User-Agent"]
            file = server.folder / self.path[1:]
            stored = file.read_bytes() if file.is_file() else 404
            answer = server.answers.pop(0) if server.answers else stored
            if answer == "silence":
                done.wait(5)
            elif isinstance(answer, int):
                self.send_error(answer)
            else:
                self.send_response(200)
                self.send_header("Content-Length", str(len(rows if answer == "cut" else answer)))
                self.end_headers()
                self.wfile.write(rows[:-3] if answer == "cut" else answer)

        def log_message(self, *_):
            pass

    server, done = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    server.answers, server.asked, server.folder = [], [], tmp_path
    server.address = f"http://127.0.0.1:{server.server_port}/"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
    monkeypatch.setenv("RISKPREMIA_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    done.set()
    server.shutdown()
    server.server_close()
