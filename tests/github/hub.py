"""The remote end of GitHub on loopback: its REST API and git over HTTP, both on one real bare repository.

Every API request is checked against GitHub's published OpenAPI description, and `problems` lists what did not fit.
"""

import base64
import json
import os
import re
import subprocess
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import jsonschema

from tests import tools

TOKEN = "stand-in-token"
NAME = "acme/shop"
NUMBER = 7
BOT = {"login": "github-actions[bot]", "type": "Bot"}


@cache
def description():
    return json.loads(
        (tools.npm("@octokit/openapi@24.0.0") / "@octokit/openapi/generated/api.github.com.json").read_bytes()
    )


def resolved(node):
    if "$ref" in node:
        *_, kind, name = node["$ref"].split("/")
        return description()["components"][kind][name]
    return node


@cache
def operation(verb, path):
    for template, item in sorted(description()["paths"].items(), key=lambda entry: entry[0].count("{")):
        pattern = re.sub(r"\{\w*(?:number|id)\}", r"\\d+", template.replace("{path}", ".+"))
        if verb.lower() in item and re.fullmatch(re.sub(r"\{.*?\}", "[^/]+", pattern), path):
            return item[verb.lower()]
    return None


def misfits(verb, path, query, body):
    if not (described := operation(verb, path)):
        yield f"{verb} {path} is not in the description"
        return
    known = {
        one["name"]: one["schema"] for one in map(resolved, described.get("parameters", ())) if one["in"] == "query"
    }
    yield from (f"{verb} {path} takes no {name}" for name in query.keys() - known.keys())
    checks = [
        (known[name], int(value) if name.endswith("page") else value) for name, value in query.items() if name in known
    ]
    if body is not None or described.get("requestBody", {}).get("required"):
        checks.append((closed(described["requestBody"]["content"]["application/json"]["schema"]), body))
    for schema, value in checks:
        yield from (
            f"{verb} {path}: {error.message}" for error in jsonschema.Draft4Validator(schema).iter_errors(value)
        )


def closed(schema):
    """GitHub ignores a misspelt property, and a test must not."""
    if "items" in schema:
        return schema | {"items": closed(schema["items"])}
    if "properties" in schema:
        return schema | {
            "properties": {k: closed(v) for k, v in schema["properties"].items()},
            "additionalProperties": False,
        }
    return schema


class Hub:
    def __init__(self, root):
        self.root, self.bare = root, root / NAME
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", self.bare], check=True)
        self.git("config", "http.receivepack", "true")
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.reset()

    def reset(self):
        self.comments, self.review_comments, self.requests, self.problems = [], [], [], []
        self.faults = []
        self.writable, self.pushable = True, True
        self.user, self.source, self.moved = BOT, NAME, None

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self.problems

    def git(self, *arguments):
        return self.bytes(*arguments).decode(errors="replace").strip()

    def bytes(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.bare, capture_output=True, check=True).stdout

    def fail(self, request, status, message="Failed", headers=None, stored=False, times=1):
        """Answer the next requests that match with an error. With `stored`, they take effect first."""
        self.faults += [(request, (status, {"message": message}, headers or {}), stored)] * times

    @property
    def writes(self):
        return [request for request in self.requests if not request.startswith(("GET", "POST /graphql"))]

    @property
    def receipt(self):
        (body,) = [one["body"] for one in self.comments if one["user"] == self.user]
        return body

    def add_comment(self, body, user):
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": user})
        return self.comments[-1]

    def files(self):
        names = self.git("diff", "-z", "--name-only", "main...topic").split("\0")[:-1]
        whole = re.split(r"(?m)^diff --git .*\n", self.git("diff", "main...topic"))[1:]
        return [{"filename": name, "patch": text[text.find("@@") :]} for name, text in zip(names, whole, strict=True)]

    def placed(self, comment):
        """As GitHub does, follow a comment's lines to the head, or drop them once they have changed."""
        first, last = comment.get("start_line", comment["line"]), comment["line"]
        changes, shift = self.git("diff", "-U0", comment["commit_id"], "topic", "--", comment["path"]), 0
        for start, size, new_size in re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))?", changes):
            start, size = int(start), int(size or 1)
            if start + max(size - 1, 0) < first:
                shift += int(new_size or 1) - size
            elif start < last + bool(size):
                return comment | {"line": None, "start_line": None}
        return comment | {"line": last + shift, "start_line": first + shift}

    def _answer(self, verb, path, query, body):
        route = f"{verb} {path.removeprefix(f'/repos/{NAME}')}".replace(f"/{NUMBER}", "/N")
        if route == "GET /user":
            return (200, self.user) if self.user["type"] == "User" else (403, {"message": "Resource not accessible"})
        if route == "POST /graphql":
            return 200, {"data": {"viewer": {"login": self.user["login"]}}}
        if verb != "GET" and not self.writable:
            return 403, {"message": "Resource not accessible by integration"}
        if route == "GET /pulls/N":
            head = {
                "sha": self.moved or self.git("rev-parse", "topic"),
                "ref": "topic",
                "repo": {"full_name": self.source},
            }
            return 200, {"number": NUMBER, "state": "open", "head": head}
        if route == "GET /pulls/N/files":
            return 200, self.files()
        if route == "GET /pulls/N/comments":
            return 200, list(map(self.placed, self.review_comments))
        if route == "GET /issues/N/comments":
            return 200, self.comments
        if route.startswith("GET /contents/"):
            data = self.bytes("show", f"{query['ref']}:{unquote(path.partition('/contents/')[2])}")
            return 200, {"type": "file", "encoding": "base64", "content": base64.encodebytes(data).decode()}
        if route == "POST /pulls/N/reviews":
            return self._review(body)
        if len((body or {}).get("body", "")) > 65_536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        if route == "POST /issues/N/comments":
            return 201, self.add_comment(body["body"], self.user)
        if verb == "PATCH":
            comments = self.review_comments if "/pulls/" in path else self.comments
            comment = comments[int(path.rpartition("/")[2]) - 1]
            comment.update(body)
            return 200, comment
        return 404, {"message": "Not Found"}

    def _review(self, review):
        patches = {file["filename"]: file["patch"] for file in self.files()}
        for comment in review["comments"]:
            hunks = re.findall(r"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))?", patches.get(comment["path"], ""))
            first, last = comment.get("start_line", comment["line"]), comment["line"]
            if not any(int(start) <= first <= last < int(start) + int(size or 1) for start, size in hunks):
                self.problems.append(f"outside the diff: {comment}")
                return 422, {"message": "Line could not be resolved"}
        self.review_comments += [
            one | {"id": id, "user": self.user, "commit_id": review["commit_id"]}
            for id, one in enumerate(review["comments"], len(self.review_comments) + 1)
        ]
        return 200, {"id": 1}

    def _api(self, verb, path, query, headers, data):
        body, request = json.loads(data) if data else None, f"{verb} {path}"
        self.requests.append(request)
        if path != "/graphql":
            self.problems += misfits(verb, path, query, body)
        if headers.get("authorization", "").split()[-1:] != [TOKEN]:
            return 401, {"message": "Bad credentials"}, {}
        if fault := next((fault for fault in self.faults if re.fullmatch(fault[0], request)), None):
            self.faults.remove(fault)
            if fault[2]:
                self._answer(verb, path, query, body)
            return fault[1]
        status, answer = self._answer(verb, path, query, body)
        if not isinstance(answer, list):
            return status, answer, {}
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = {"Link": f'<{self.url}/api/v3{path}?per_page={size}&page={page + 1}>; rel="next"'}
        return status, answer[size * (page - 1) : size * page], link if len(answer) > size * page else {}

    def _git(self, verb, url, headers, data):
        """A private repository, so that a fetch without the token fails."""
        wanted = "Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if headers.get_all("authorization") != [wanted]:
            return 401, b"", {"WWW-Authenticate": "Basic"}
        if "receive-pack" in url.geturl() and not self.pushable:
            return 403, b"", {}
        request = {
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": verb,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("content-type", ""),
            "GIT_PROTOCOL": headers.get("git-protocol", ""),
            "HTTP_CONTENT_ENCODING": headers.get("content-encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=data, env=os.environ | request, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        return 200, body, dict(line.split(": ", 1) for line in head.decode().split("\r\n"))

    def _handler(hub):
        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                url, data = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
                if url.path.startswith("/api/"):
                    path = url.path.removeprefix("/api").removeprefix("/v3")
                    status, answer, headers = hub._api(
                        self.command, path, dict(parse_qsl(url.query)), self.headers, data
                    )
                    body, headers = json.dumps(answer).encode(), headers | {"Content-Type": "application/json"}
                else:
                    status, body, headers = hub._git(self.command, url, self.headers, data)
                self.send_response(status)
                for name, value in (headers | {"Content-Length": str(len(body))}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST = do_PATCH = serve

            def log_message(self, *_):
                pass

        return Handler
