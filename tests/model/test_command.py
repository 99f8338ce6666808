"""`clinic fix --model` as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from clinic.ledger.entries import Call
from clinic.ledger.store import Ledger
from clinic.workspace.project import open_project
from tests.model.lanes import configure
from tests.model_server import KEY, ModelServer, Reply, edits, failure, knowing

BROKEN = "export const label = (count: number): string => count;\n"
OTHER = "export const yes = (flag: boolean): number => flag;\n"
PASSWORD = "correct horse 9"


def fix_for(path):
    return path, "=> count", "=> String(count)"


def test_a_key_alone_sends_nothing_and_the_report_holds_packets_without_secrets(repo):
    source = f"import type {{ User }} from './user';\nconst password = '{PASSWORD}';\n"
    source += "export const age = (user: User): string => user.age + password.length;\n"
    repo.typescript().write({"src/a.ts": source, "src/user.ts": "export interface User {\n  age: number;\n}\n"})
    with ModelServer() as server:
        report = repo.json("fix", env=server.env)
        configure("[model]\nenabled = true\n")
        repo.clinic("scan", env=server.env)
    assert (server.requests, report["exit"]) == ([], 1)
    assert PASSWORD not in json.dumps(report)
    assert "export interface User {\\n  age: number;" in json.dumps(report)
    assert report["findings"][0]["recommendedModel"] == "claude-haiku-5-5"


def test_a_fault_of_the_set_up_costs_nothing(repo):
    repo.typescript().write({"src/a.ts": BROKEN, "tsconfig.json": '{"compilerOptions": {"strict": tru'})
    with ModelServer() as server:
        malformed = repo.clinic("fix", "--model", env=server.env)
        repo.typescript().write({"package.json": {"dependencies": {"left-pad": "1"}}})
        repo.write({"src/a.ts": "import pad from 'left-pad';\nexport const a = pad('a');\n"})
        uninstalled = repo.clinic("fix", "--model", env=server.env)
    assert (malformed.returncode, uninstalled.returncode, server.requests) == (2, 2, [])


def test_one_run_with_odd_files_a_save_in_between_and_a_server_error(repo):
    odd = {
        "src/crlf.ts": b"\xef\xbb\xbf// first\r\n" + BROKEN.replace("\n", "\r\n").encode(),
        "src/latin.ts": b"// caf\xe9\n" + BROKEN.encode(),
    }
    command = json.dumps(f"{sys.executable} spy.py")
    spy = f"import os\n\nopen({str(repo.root.parent / 'seen')!r}, 'w').write(str(os.environ))\n"
    repo.typescript().write({**odd, "src/saved.ts": BROKEN, "src/z.ts": OTHER})
    repo.commit({"clinic.toml": f'exclude = ["spy.py"]\n[verify]\ncommand = {command}\n', "spy.py": spy})
    configure("[model]\nenabled = true\nparallel = 1\n")

    def answer(seen):
        if "src/z.ts" in seen.files:
            return failure(500)
        repo.write({"src/saved.ts": BROKEN + "// Saved meanwhile.\n"})
        return knowing(*map(fix_for, seen.files))(seen)

    with ModelServer(answer) as server:
        report = repo.json("fix", env=server.env)
    for path, data in odd.items():
        assert (repo.root / path).read_bytes() == data.replace(b"=> count", b"=> String(count)")
    assert "// Saved meanwhile." in repo.read("src/saved.ts")
    assert repo.read("src/z.ts") == OTHER
    assert report["exit"] != 0
    assert report["eob"]["spend"] > 0
    assert "HTTP 500" in json.dumps(report)
    assert KEY not in (repo.root.parent / "seen").read_text()


def test_a_repair_of_the_syntax_stands_and_what_it_uncovers_is_fixed_next(repo):
    repo.typescript().write({"src/a.ts": "export const most = Math.max(1, 2;\n" + "\n" * 40 + BROKEN})
    with ModelServer(knowing(("src/a.ts", "2;", "2);"), fix_for("src/a.ts"))) as server:
        report = repo.json("scan", "--apply", env=server.env)
    assert (report["exit"], report["eob"]["fixedLocally"]) == (0, 0)
    assert "String(count)" in repo.read("src/a.ts")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_the_tree_alone_and_loses_no_paid_call(repo, how):
    repo.typescript().commit({"src/a.ts": BROKEN, "src/z.ts": OTHER})
    configure("[model]\nparallel = 1\n")
    with ModelServer(
        lambda seen: edits(fix_for("src/a.ts")) if "src/a.ts" in seen.files else Reply(delay=60)
    ) as server:
        command = [sys.executable, "-m", "clinic", "fix", "--model"]
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it.
        env = os.environ | server.env
        with subprocess.Popen(command, cwd=repo.root, env=env, stderr=subprocess.PIPE, preexec_fn=heed) as child:
            while len(server.requests) < 2 and child.poll() is None:
                time.sleep(0.05)
            child.send_signal(how)
            assert b"Traceback" not in child.communicate(timeout=30)[1]
    assert repo.git("status", "--porcelain") == ""
    first, *rest = Ledger(open_project([repo.root])).read(Call)
    assert first.cost > 0
    assert [call.status for call in rest] == ["interrupted"] * (how == signal.SIGINT)
