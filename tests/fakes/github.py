"""A stand-in for GitHub's API on loopback, which remembers, refuses and fails as GitHub does.

with FakeGitHub(tmp_path / "github") as github:     # then put github.env in the environment
    project = github.project("acme/widgets", {"api.py": "one\\n"})
    pull = project.open_pull("invitations", {"api.py": "two\\n"})
    pull.remark("Why two?", "api.py", 1)
    clone = project.clone(tmp_path / "clone")
    github.fail("submit", "502", after=True)
"""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.fakes import github_graphql
from tests.fakes.github_state import ME, Project, Refused

TOKEN = "stand-in-token-0123456789"
WRITES = ("create", "add", "edit", "delete", "submit")
_REST = re.compile(r"/repos/([^/]+/[^/]+)/pulls/(\d+)/(files|reviews)(?:/(\d+)/events)?")
_NOT_FOUND = (404, {"message": "Not Found"}, {})
_FORBIDDEN = (403, {"message": "Resource not accessible by personal access token"}, {})


@dataclass
class Fault:
    kind: str
    how: object
    after: bool
    times: float
    skip: int


@dataclass
class Request:
    kind: str  # read, files, or one of WRITES
    method: str
    path: str
    query: dict
    body: dict | None
    token: str


class FakeGitHub:
    def __init__(self, folder, host="github.com"):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.host = folder, host
        self.prefix = "" if host == "github.com" else "/api/v3"
        self.projects = {}
        self.requests = []
        self.late = []  # requests that the fault "late" has kept back: call one to let it land
        self.crlf = False  # bodies come back with CRLF
        self.read_only = False  # the token may not write
        self.checks_hidden = False  # the token may not read checks
        self.most_files = 3000
        self.swallows = lambda body: False  # comments that are accepted, and then not there
        self._faults = []
        self._bugs = []
        self._lock = threading.RLock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self._bugs:
            raise self._bugs[0]

    @property
    def env(self):
        variable = "GH_ENTERPRISE_TOKEN" if self.prefix else "GH_TOKEN"
        address = f"http://127.0.0.1:{self._server.server_port}{self.prefix}"
        return {"GITHUB_API_URL": address, variable: TOKEN, "no_proxy": "127.0.0.1"}

    @property
    def writes(self):
        return [request.kind for request in self.requests if request.kind in WRITES]

    def project(self, path, files):
        self.projects[path] = Project(self, path, files)
        return self.projects[path]

    def find(self, path):
        return next((p for name, p in self.projects.items() if name.lower() == path.lower()), None)

    def fail(self, kind, how, *, after=False, times=1, skip=0):
        """Meet requests of this kind, or "any", with a fault, before or `after` their effect.

        `how` is "502", "timeout" (no answer), "disconnect", "late" (a 502, and see `late`),
        "rate-limit", "secondary-limit", "html", or a function, which is called and may return
        one of those.
        """
        self._faults.append(Fault(kind, how, after, times, skip))

    def recover(self):
        self._faults.clear()

    def answer(self, request):
        """Status, body and headers; None to hang up."""
        with self._lock:
            self.requests.append(request)
            fault = self._fault_for(request)
        if request.token != TOKEN:
            return 401, {"message": "Bad credentials"}, {}
        answer = self._apply(request) if fault is None or fault.after else None
        how = fault and (fault.how() if callable(fault.how) else fault.how)
        if isinstance(how, str):
            return self._faulty(how, request)
        return answer or self._apply(request)

    def _fault_for(self, request):
        due = []
        for fault in self._faults:
            if fault.kind in ("any", request.kind) and fault.times > 0:
                fault.skip -= 1
                due += [fault] if fault.skip < 0 else []
        if due:
            due[0].times -= 1
        return due[0] if due else None

    def _faulty(self, how, request):
        if how == "timeout":
            self._closing.wait()
        if how in ("timeout", "disconnect"):
            return None
        if how == "late":
            self.late.append(lambda: self._apply(request))
        if how == "rate-limit":
            spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 900)}
            limit = {"message": "API rate limit exceeded for user ID 1."}
            if request.path.endswith("/graphql"):
                return 200, {"errors": [{"type": "RATE_LIMITED", **limit}]}, spent
            return 403, limit, spent
        if how == "secondary-limit":
            limit = {"message": "You have exceeded a secondary rate limit."}
            return 403, limit, {"retry-after": "30"}
        if how == "html":
            return 200, "<html>Sign in to this network</html>", {}
        assert how in ("502", "late"), how
        return 502, {"message": "Server Error"}, {}

    def _apply(self, request):
        with self._lock:
            if request.path == f"{self.prefix.removesuffix('/v3')}/graphql":
                query, variables = request.body["query"], request.body["variables"]
                return 200, github_graphql.run(self, query, variables), {}
            found = _REST.fullmatch(request.path.removeprefix(self.prefix))
            project = found and request.path.startswith(self.prefix) and self.find(found[1])
            pull = project and project.pulls.get(int(found[2]))
            if not pull or (request.method == "GET") != (request.kind == "files"):
                return _NOT_FOUND
            if request.kind == "files":
                return self._files(pull, request)
            if self.read_only:
                return _FORBIDDEN
            try:
                if request.kind == "create":
                    return self._create(pull, request.body)
                return self._submit(pull, int(found[4]), request.body)
            except Refused as refusal:
                return 422, {"message": "Unprocessable Entity", "errors": [str(refusal)]}, {}

    def _files(self, pull, request):
        size = min(int(request.query.get("per_page", 30)), 100)
        page = int(request.query.get("page", 1))
        files = [
            {"filename": path} | ({"patch": patch} if patch else {})
            for path, patch in list(pull.patches().items())[: self.most_files]
        ]
        link = f'<{request.path}?per_page={size}&page={page + 1}>; rel="next"'
        more = {"link": link} if page * size < len(files) else {}
        return 200, files[(page - 1) * size : page * size], more

    def _create(self, pull, given):
        assert "event" not in given, "adiff never publishes in the request that creates"
        commit, threads = given.get("commit_id", pull.head), []
        for comment in given.get("comments", ()):
            side, start = comment.get("side", "RIGHT"), comment.get("start_line")
            if "line" not in comment or (start and comment.get("start_side") != side):
                raise Refused("A comment of a new review needs a line, and a range its two sides")
            pull.hunk_for(commit, comment["path"], side, start, comment["line"])
            pull.stored(comment["body"])
            threads.append((comment["body"], comment["path"], comment["line"], start, side))
        review = pull.begin_review(ME, given.get("body", ""), commit)
        for thread in threads:
            if not self.swallows(thread[0]):
                pull.add_thread(review, *thread)
        return _described(pull, review)

    def _submit(self, pull, serial, given):
        review = next((r for r in pull.reviews if (r.serial, r.author) == (serial, ME)), None)
        if review is None:
            return _NOT_FOUND
        if given["event"] != "APPROVE" and not given.get("body"):
            raise Refused("A comment or a request for changes needs a body")
        pull.submit(review, given["event"], given.get("body", ""))
        return _described(pull, review)


def _described(pull, review):
    url = f"{pull.url}#{review.id}"
    return 200, {"id": review.serial, "state": review.state, "html_url": url}, {}


def _kind(path, body):
    if not path.endswith("/graphql"):
        return {"reviews": "create", "events": "submit"}.get(path.rpartition("/")[2], "files")
    verb = re.search(r"\b(add|update|delete)PullRequest", body["query"])
    return verb[1].replace("update", "edit") if verb else "read"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill the client
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        if len(sent := self.rfile.read(length)) < length:
            raise ConnectionError
        url, body = urlsplit(self.path), json.loads(sent or "null")
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        token = self.headers.get("authorization", "").partition(" ")[2]
        request = Request(_kind(url.path, body), self.command, url.path, query, body, token)
        try:
            answer = self.server.github.answer(request)
        except Exception as bug:  # the client would take it for one more fault, and carry on
            self.server.github._bugs.append(bug)
            answer = None
        if answer is None:
            self.close_connection = True
            return
        status, document, headers = answer
        content = (document if isinstance(document, str) else json.dumps(document)).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass
