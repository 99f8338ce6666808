import pytest


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ex", ["example"]), ("fix --sta", ["--staged"]), ("scan --format sa", ["sarif"]), ("scan ma", ["main.py"])],
)
def test_bash_completes(repo, typed, offered):
    repo.write({"main.py": "", "script": repo.clinic("completion", "bash").stdout.encode()})
    words = f"COMP_WORDS=(clinic {typed}); COMP_CWORD={len(typed.split())}"
    done = repo.run("bash", "-c", f'source ./script; {words}; _shtab_clinic; echo "${{COMPREPLY[@]}}"')
    assert done.stdout.split() == offered
