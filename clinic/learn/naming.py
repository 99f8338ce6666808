"""A learned rule's id and message, the findings that it answers, and the record of where it came from."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clinic.learn.store import Example
from clinic.model.foreign import HIDDEN
from clinic.rulebook.rule import Document

if TYPE_CHECKING:
    from clinic.learn.generalise import Hole

QUOTED = re.compile(r"(`[^`]*`|'[^']*'|\"[^\"]*\"|\b\d+\b)")
MOST_NAMED = 5
DEVICES = r"con|prn|aux|nul|com\d|lpt\d"  # No file can have such a name on Windows.


def safe_id(text: str) -> str:
    """It names files, so whoever proposed it does not get to choose a path."""
    id = "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:64].strip("-").removesuffix("-tsx")
    return f"rule-{id}".strip("-") if re.fullmatch(f"{DEVICES}|", id) else id


def finding_cluster(example: Example) -> str:
    """The id of a cluster whose edits differ in shape, and share only their finding, without the names in it."""
    gist = QUOTED.sub("", example.message.partition("\n")[0])
    return hashlib.sha256(ascii((example.language, example.rule, gist)).encode()).hexdigest()[:8]


def message_pattern(examples: Sequence[Example], holes: Sequence[Hole] = ()) -> str:
    """What the findings' messages have in common. A type error's names the types for which the fix was right."""
    rows = [QUOTED.split(example.message.partition("\n")[0]) for example in examples]
    if not examples[0].rule or any(row[::2] != rows[0][::2] for row in rows):
        return ""
    captured = {node.text for hole in holes for nodes in hole.nodes for node in nodes if node.named}
    parts = []
    for n, column in enumerate(zip(*rows, strict=True)):
        quotes_code = examples[0].kind == "lint" and any(code in column[0] for code in captured if n % 2)
        varies = len(set(column)) > 1 or quotes_code or HIDDEN in column[0]
        parts.append(".*" if varies else re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", column[0]))
    return "".join(parts)


def named(document: Document, cluster: str, examples: Sequence[Example], title: str, message: str) -> Document:
    """The document as people will review it."""
    first = examples[0]
    prefix = "py" if first.language == "python" else "ts"
    id = f"{safe_id(f'{prefix} {first.rule.lower().removeprefix(prefix)} {title}')[:48].strip('-')}-{cluster}"
    origin = {
        "cluster": cluster,
        "examples": dict(Counter(example.by for example in examples)),
        "files": sorted({example.path for example in examples})[:MOST_NAMED],
        "commits": list(dict.fromkeys(example.commit[:10] for example in examples if example.commit))[:MOST_NAMED],
    }
    metadata = document.get("metadata", {}) | {"origin": {key: value for key, value in origin.items() if value}}
    head = {"id": id, "language": document["language"], "severity": "hint" if first.rule else "warning"}
    body = {key: document[key] for key in ("rule", "constraints", "utils", "transform", "fix") if key in document}
    return head | {"message": message} | body | {"metadata": metadata}
