"""YAML as ast-grep reads it, and as people like to read it."""

import io
import json
from itertools import islice
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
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
        tokens = list(
            islice(json.JSONEncoder(ensure_ascii=False).iterencode(documents), MOST_TOKENS)
        )  # Aliases can multiply.
        if len(tokens) == MOST_TOKENS:
            raise ValueError(f"it holds more than {MOST_TOKENS} items")
        return list(json.loads("".join(tokens).encode()))  # Encoding refuses half a surrogate pair.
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


def with_comments(new: str, old: str) -> str:
    """The new text, with the old one's comments and layout wherever a value has not changed."""
    editor, stream = YAML(pure=True), io.StringIO()
    editor.preserve_quotes, editor.width = True, 4096
    editor.indent(mapping=2, sequence=4, offset=2)
    kept, *_ = editor.load_all(old)
    wanted, *more = editor.load_all(new)
    _update(kept, wanted, load(old, "")[0], load(new, "")[0])
    editor.dump_all([kept, *more], stream)
    return stream.getvalue() if load(stream.getvalue(), "") == load(new, "") else new


def _update(kept: Any, wanted: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        kept.pop(key, None)
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict) and key in kept:
            _update(kept[key], wanted[key], old[key], value)
        elif old.get(key) != value:
            kept[key] = wanted[key]
