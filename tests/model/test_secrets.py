import base64
import random
import string
import sys

import pytest

from clinic.errors import ClinicError
from clinic.model.config import ModelConfig
from clinic.model.foreign import without_foreign_values
from clinic.model.guard import Guard, Withheld
from clinic.model.rungs import parse_rung
from clinic.redaction import redact
from tests.model.lanes import CHEAP_ONLY, PYTHON, configure, run_lane
from tests.model_server import SCANNER_CACHE, ModelServer, edits, knowing


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


TOKEN, CLOUD, PASSWORD = "ghp_" + made_up(36), "AKIA" + made_up(16, string.ascii_uppercase), "hunter2\\thorse"
KEY_LINES = [made_up(64 + n)[:64] for n in range(40)]
PEM = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA " + "PRIVATE KEY-----"])
SECRETS = [
    ('id = "{}"', CLOUD),
    ("call('{}')", TOKEN),
    ('password = "{}"', PASSWORD),
    ('DB_PASSWORD: str = "{}"', "tr0ub4dor"),
    ('DB_PASSWORD_PROD = "{}"', "tr0ub4dor"),
    ('{{ "apiKey": "{}" }}', "0123456789abcdef"),
    ("connect(passwd='{}')", "sésame"),
    ('os.environ["API_TOKEN"] = "{}"', "letmein!"),
    ('os.getenv("DB_PASSWORD", "{}")', "letmein!"),
    ("if (password === '{}') {{", "letmein!"),
    ("url = 'postgres://app:{}@db/main'", "p4ss@word"),
    ("dsn = 'Server=db;Password={};'", "Zebra123"),
    ("headers = {{'X': 'Bearer {}'}}", "abcd1234efgh5678"),
    ("# old password: {}", "summer2019"),
    ("const unnamed = `{}`", made_up(44)),
    ("key = 'sk-ant-api03-{}'", made_up(60)),
]
HARMLESS = [
    'api_key = "your-api-key-here"',
    'id = "AKIA' + 'IOSFODNN7EXAMPLE"',
    'password = "<password>"',
    "token = `Bearer ${token}`",
    'password = os.environ["PASSWORD"]',
    "fetch(url, { credentials: 'include' })",
    "import { AbstractSingletonProxyFactoryBean2 } from './internal/operators/distinctUntilKeyChanged2'",
    'fields = ["token", "expires", "password", "email"]',
]


@pytest.fixture(scope="module")
def guard():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in SCANNER_CACHE.items():
            patch.setenv(name, value)
        return Guard()


@pytest.mark.parametrize(("code", "secret"), SECRETS)
def test_a_secret_is_in_no_report_and_no_request(guard, code, secret):
    text = code.format(secret)
    masked = guard.mask([text])
    assert secret not in redact(text) + masked.texts[0]
    assert masked.restore(masked.texts[0]) == text


@pytest.mark.parametrize("text", HARMLESS)
def test_placeholders_and_plain_code_pass(guard, text):
    assert redact(text) == guard.mask([text]).texts[0] == text


def test_an_excerpt_is_judged_with_its_whole_file(guard):
    excerpt = f"{KEY_LINES[20]}\nType '\"{TOKEN[:20]}...\"' and '{PASSWORD}'"
    [sent] = guard.mask([excerpt], [f"{PEM}\na = '{TOKEN}'\npassword = '{PASSWORD}'"]).texts
    assert sent == "CLINIC_MASKED_1_\nType '\"CLINIC_MASKED_2_...\"' and 'CLINIC_MASKED_3_'"
    assert redact(PEM).count("\n") == PEM.count("\n")


def test_an_encoded_secret_is_masked(guard):
    encoded = base64.b64encode(f"token={TOKEN}".encode()).decode()
    assert encoded[:20] not in guard.mask([f"é = '{encoded}'"]).texts[0]


def test_personal_data_is_masked_on_request(guard):
    data = ["ana.ruiz@corp.io", "+44 20 7946 0958", "(415) 555-2671", "4111 1111 1111 1111", "DE89370400440532013000"]
    text = f"people = {data}"
    assert guard.mask([text]).texts == [text]
    assert not any(value in guard.mask([text], personal=True).texts[0] for value in data)


def test_a_reply_cannot_copy_a_secret_elsewhere(guard):
    masked = guard.mask([f"password = '{PASSWORD}'"])
    with pytest.raises(ValueError, match="copies"):
        masked.restore(edits(("a.py", "send()", "send('CLINIC_MASKED_1_')")))


def test_a_scanner_that_fails_withholds(guard, monkeypatch):
    monkeypatch.setattr(guard, "_scanner", None)
    with pytest.raises(Withheld, match="scanner failed"):
        guard.mask(["x = 1"])


@pytest.fixture
def leaky(repo):
    return repo.typescript().write(
        {
            ".gitignore": "node_modules\nlocal.ts\n",
            "src/local.ts": "export const region = 'ignored-value';\n",
            "src/.env.ts": "export const zone: number = 'env-value';\n",
            "src/a.ts": f"""
                import {{ region }} from './local';
                import {{ zone }} from './.env';
                export function connect(): string {{
                  const mail = 'ana.ruiz@corp.io', id = '{CLOUD}';
                  return {{ password: '{PASSWORD}', region, zone, mail, id }}.id.length;
                }}
                """,
        }
    )


def test_secrets_stay_at_home_and_come_back_in_the_edit(leaky):
    def answer(seen):
        line = next(line for line in seen.files["src/a.ts"].splitlines() if "return" in line)
        return edits(
            ("src/a.ts", line, line.replace(".length", ".length.toString()" if seen.effort == "high" else "!"))
        )

    with ModelServer(answer) as server:
        configure(f'[model]\ncheap = "openrouter:qwen/qwen3:free"\n[model.providers.openrouter]\nurl = "{server.url}"')
        result = run_lane(leaky.root, server.env | {"OPENROUTER_API_KEY": "router-key"})
    assert result.text("src/a.ts") == leaky.read("src/a.ts").replace(".length", ".length.toString()")
    stored = "".join(path.read_text() for path in (leaky.root / ".git/clinic").rglob("*") if "repl" in path.parent.name)
    everything = repr(server.requests) + result.notes + repr(result.calls) + stored
    assert not [value for value in (CLOUD, "hunter2", "ana.ruiz", "ignored-value", "env-value") if value in everything]
    assert "<old>" in server.requests[1].prompt
    assert "cloud key, email address, password" in result.notes


def test_an_ignored_constant_does_not_leave_as_a_type(repo):
    repo.typescript().write(PYTHON).write(
        {
            ".gitignore": "node_modules\nlocal.*\n",
            "src/local.ts": "export const db = 'k9!vault-one' as const;\n",
            "src/local.py": "from typing import Final\nDB: Final = 'k9!vault-two'\n",
            "src/a.ts": "import { db } from './local';\nexport const mode: 'read' | 'write' = db;\n",
            "src/b.py": "from local import DB\nport: int = DB\n",
        }
    )
    configure(CHEAP_ONLY)
    with ModelServer(knowing(("src/a.ts", "'write'", "'append'"))) as server:
        result = run_lane(repo.root, server.env)
    assert sum("k9!vault" in finding.message for finding in result.found) == 2
    assert "still reported" in repr(server.requests) or "it causes" in repr(server.requests)
    assert '"read" | "write"' in server.requests[0].prompt + server.requests[1].prompt
    assert "k9!vault" not in repr(server.requests)


def test_a_secret_that_only_its_file_gives_away_stays_off_the_ledger(repo):
    code = "export const password = 'k9!vault';\nexport const n: 1 = password;\n"
    repo.typescript().write({"src/a.ts": code})
    configure(CHEAP_ONLY)
    with ModelServer(knowing(("src/a.ts", "const n:", "const n :"))) as server:
        result = run_lane(repo.root, server.env)
    assert "[redacted]" in result.calls[0].reason
    assert "k9!vault" not in (repo.root / ".git/clinic/ledger.ndjson").read_text()


def test_a_model_that_ollama_relays_is_a_third_party():
    names = "ollama:qwen3-coder", "ollama:qwen3-coder:480b-cloud"
    assert [parse_rung(ModelConfig(), name, "").third_party_free for name in names] == [False, True]


def test_without_the_scanner_nothing_is_sent(leaky, monkeypatch):
    configure(CHEAP_ONLY)
    monkeypatch.setitem(sys.modules, "kingfisher_sdk", None)
    with ModelServer() as server, pytest.raises(ClinicError, match="nothing was sent"):
        run_lane(leaky.root, server.env)
    assert server.requests == []


@pytest.mark.parametrize(
    "said",
    [
        "`Literal[b'k9!vault-one']` is not assignable to `str`",
        "`Literal[1, 'k9!vault-one', None]` is not assignable to `str`",
        "`Literal['read', \"k9!vault's one\"]` is not assignable to `int`",
        'Type "Literal[\'k9!vault-one\']" is not assignable to declared type "int"',
        "Type '\"k9!vault-one-and-more...' is not assignable to type 'number'.",
        "Type '\"k9!vault | one\"' is not assignable to type 'number'.",
    ],
)
def test_a_foreign_value_is_left_out_however_a_checker_prints_it(said):
    told = without_foreign_values(said, [""])
    assert "vault" not in told
    assert "is not assignable" in told


def test_types_and_known_values_stay_in_a_message():
    said = "Argument has type \"dict[str, int] | None\"; expected \"Literal['read', 'v1.2/beta']\""
    assert without_foreign_values(said, ["MODE = 'v1.2/beta'"]) == said
