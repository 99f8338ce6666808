import json

import pytest

from clinic import cli


@pytest.fixture
def clinic(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, which is quicker, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = cli.main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def audit(clinic):
    def run(*arguments):
        status, out, err = clinic("audit", "--json", *arguments)
        assert status == 0, err
        return json.loads(out)

    return run
