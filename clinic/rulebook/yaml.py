"""YAML as ast-grep reads it, and as people like to read it."""

import io
import json
from itertools import islice
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.representer import RoundTripRepresenter

from clinic.errors import ClinicError

MOST_TOKENS = 200_000


class Constructor(SafeConstructor):
    """`fix: True` and `pattern: 0o17` are code, so a scalar stays text unless JSON spells it the same way."""

    def scalar(self, node: Any) -> Any:
        try:
            value = json.loads(node.value)
        except ValueError:
            return node.value
        return value if json.dumps(value) == node.value else node.value


class Representer(RoundTripRepresenter):
    def text(self, text: str) -> Any:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)

    def ignore_aliases(self, data: Any) -> bool:
        return True


for tag in ("bool", "int", "float", "timestamp", "value"):
    Constructor.add_constructor(f"tag:yaml.org,2002:{tag}", Constructor.scalar)
Representer.add_representer(str, Representer.text)


def load(text: str, path: str) -> list[Any]:
    """The documents of a file, as JSON values."""
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = Constructor
    try:
        documents = [document for document in reader.load_all(text) if document is not None]
        tokens = list(islice(json.JSONEncoder().iterencode(documents), MOST_TOKENS))  # Aliases can multiply.
        if len(tokens) == MOST_TOKENS:
            raise ValueError(f"it holds more than {MOST_TOKENS} items")
        return list(json.loads("".join(tokens)))
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise ClinicError(f"{path} is not valid YAML{where}: {getattr(error, 'problem', None) or error}") from None


def dump(*documents: Any) -> str:
    writer, stream = YAML(pure=True), io.StringIO()
    writer.Representer, writer.width = Representer, 4096
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.dump_all(documents, stream)
    return stream.getvalue()
