import dataclasses
import json
import tomllib

import jsonschema
import pytest

from clinic import settings
from tests.tools import CHECKOUT


def test_paths_findings_fixers_and_analyzers_can_be_switched_off(repo):
    text = """\ufeff[tool.clinic]\r
exclude = ["vendor/", "*_pb2.py"]\r
ignore = ["f821:legacy/**"]\r
disable = ["pyrefly", "safe-fix"]\r
"""
    files = dict.fromkeys(["vendor/a.py", "deep/a_pb2.py", "legacy/a.py", "a.py"], "print(nope, ''.uper)\n")
    repo.write(files | {"pyproject.toml": text.encode(), "ruff.toml": "lint.select = ['F']", "b.py": "print(f'a')\n"})
    report = repo.json("fix")
    assert [(f["file"], f["rule"], f["status"]) for f in report["findings"]] == [
        ("a.py", "F821", "left"),
        ("b.py", "F541", "left"),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("exlude = []", "Did you mean `exclude`?"),
        ("[verify]\ncomand = 'x'", "Did you mean `command`?"),
        ("disable = ['pyrefy']", "Did you mean `pyrefly`?"),
        ("exclude = 'gen'", "`exclude` in clinic.toml must be a list"),
        ("[model]\nbase-url = 'x'", "unknown key `base-url`"),
        ("exclude = [", "clinic.toml is not valid TOML"),
    ],
)
def test_a_mistake_is_named(repo, text, said):
    done = repo.write({"clinic.toml": text, "a.py": ""}).clinic("scan")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_the_schema_and_the_documented_example_match_the_settings():
    def keys(shape):
        return {field.name.replace("_", "-") for field in dataclasses.fields(shape)}

    schema = json.loads((CHECKOUT / "docs/settings.schema.json").read_text())
    tables = schema["properties"]
    assert tables.keys() == keys(settings.Settings)
    assert tables["verify"]["properties"].keys() == keys(settings.VerifySettings)
    assert tables["model"]["properties"].keys() == keys(settings.ModelLimits)
    assert tables["sarif"]["additionalProperties"]["properties"].keys() == keys(settings.SarifTool)
    example = tomllib.loads((CHECKOUT / "docs/settings.md").read_text().split("```")[1].removeprefix("toml"))
    jsonschema.validate(example, schema)
    assert settings.build(settings.Settings, example, "clinic.toml").excludes("vendor/a.py")
