import pytest


def test_paths_findings_fixers_and_analyzers_can_be_switched_off(repo):
    settings = """\ufeff[tool.clinic]\r
exclude = ["vendor/", "*_pb2.py"]\r
ignore = ["f821:legacy/**"]\r
disable = ["pyrefly", "safe-fix"]\r
"""
    files = dict.fromkeys(["vendor/a.py", "deep/a_pb2.py", "legacy/a.py", "a.py"], "print(nope, ''.uper)\n")
    repo.write(
        files | {"pyproject.toml": settings.encode(), "ruff.toml": "lint.select = ['F']", "b.py": "print(f'a')\n"}
    )
    report = repo.json("fix")
    assert [(f["file"], f["rule"], f["status"]) for f in report["findings"]] == [
        ("a.py", "F821", "left"),
        ("b.py", "F541", "left"),
    ]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("exlude = []", "Did you mean `exclude`?"),
        ("[verify]\ncomand = 'x'", "Did you mean `command`?"),
        ("disable = ['pyrefy']", "Did you mean `pyrefly`?"),
        ("exclude = 'gen'", "`exclude` in clinic.toml must be a list"),
        ("[model]\nbase-url = 'x'", "unknown key `base-url`"),
        ("exclude = [", "clinic.toml is not valid TOML"),
    ],
)
def test_a_mistake_is_named(repo, settings, said):
    done = repo.write({"clinic.toml": settings, "a.py": ""}).clinic("scan")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
