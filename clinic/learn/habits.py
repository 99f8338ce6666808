"""Which repeated edits in history are the project's habits. No finding guards their rules, so the bar is higher."""

import re
from collections.abc import Mapping, Sequence

from clinic.analyzers.python.imports import top_names
from clinic.fixers.rule_imports import GLOBALS, imported
from clinic.languages import language_of
from clinic.learn.drafting import candidates
from clinic.learn.gate import Candidate, Refusal
from clinic.learn.generalise import COLLECTIONS, Draft
from clinic.learn.replay import Replay, quoted_line
from clinic.learn.shapes import sites
from clinic.learn.store import Example
from clinic.learn.trees import LITERALS, Tree
from clinic.rulebook.book import Book
from clinic.rulebook.engine import scan
from clinic.source import Source
from clinic.workspace.git import Git
from clinic.workspace.snapshot import Snapshot

VALUES = (*LITERALS, "true", "false", "none", "null", "undefined")
RESPELT = ("comparison_operator", "not_operator", "binary_expression", "unary_expression")
# A name of several words. `$A.text` could be any object's, while `$A.assertEquals` is one library's.
DISTINCT = re.compile(r"[a-z](_[a-z]|[A-Z])|^\w{9}")


def drafted(examples: Sequence[Example], done: Mapping[str, bool], replay: Replay, book: Book) -> list[Candidate]:
    """Edits of two shapes can give one rule, which would report each match twice."""
    found, said = [], {rule.document.get("message") for rule in book.rules}
    for candidate in candidates(list(filter(_may_recur, examples)), done, Habits(replay.snapshot).hold):
        if (message := candidate.rule.document["message"]) not in said:
            said.add(message)
            found.append(candidate)
    replay.search([candidate.rule for candidate in found])
    return found


def _may_recur(example: Example) -> bool:
    """Whether the edit could mean the same elsewhere. It brings in no local name, and no value but for a keyword."""
    old, new = sites(example)[0]
    added = [leaf for leaf in new.leaves if leaf.text not in old.tokens]
    if any(leaf.kind in VALUES for leaf in added) and not any(leaf.is_label for leaf in added):
        return False
    changed = added + [leaf for leaf in old.leaves if leaf.text not in new.tokens]
    if any(leaf.parent_kind == "predefined_type" for leaf in changed):  # Right only for some values.
        return False
    formatted = [[token for token in side.tokens if token not in "(),;"] for side in (old, new)]
    return formatted[0] != formatted[1] and not any(_is_local(leaf, [example]) for leaf in added)


def _is_local(leaf: Tree, examples: Sequence[Example]) -> bool:
    known = leaf.text in GLOBALS[examples[0].language] or any(leaf.text in example.imports for example in examples)
    return leaf.is_variable and not known


def _keeps_meaning(draft: Draft) -> bool:
    """Not where it loses a value, or takes a member of an operand, which is right only for some types."""
    written = {leaf.text for leaf in draft.written}
    lost = [leaf for leaf in draft.fixed if leaf.text not in written]
    empty = any(leaf.parent and leaf.parent.kind in COLLECTIONS and not leaf.parent.parts for leaf in lost)
    receives = any(f"{one}." in draft.fix and f"{one}." not in draft.pattern for one in (*draft.used, "self", "this"))
    return not (empty or receives or any(leaf.kind in VALUES for leaf in lost))


class Habits:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        snapshot.load(paths := list(filter(language_of, snapshot.files)))
        self._verdicts: dict[tuple[str, str], bool] = {}
        self._texts = {path: snapshot.text(path) for path in paths}

    def hold(self, draft: Draft, examples: Sequence[Example]) -> bool:
        if len({(example.commit, example.path) for example in examples}) < 2:
            return False
        if (key := (draft.pattern, draft.fix)) not in self._verdicts:
            self._verdicts[key] = (
                _keeps_meaning(draft) and self._is_anchored(draft, examples) and self._is_current(draft, examples)
            )
        return self._verdicts[key]

    def _is_anchored(self, draft: Draft, examples: Sequence[Example]) -> bool:
        """Whether the pattern says by itself what code it is about, without knowing any type."""
        if any(_is_local(leaf, examples) and leaf.text not in ("self", "this") for leaf in draft.fixed):
            return False
        if anchors := [leaf.text for leaf in draft.fixed if leaf.is_variable and not _is_local(leaf, examples)]:
            if not {leaf.text for leaf in draft.fixed} <= {leaf.text for leaf in draft.written}:
                return True
            # A keyword for a library's function can be a habit. Any other addition was a choice for its own place.
            own = any(self._is_own(one.imports.get(name, "")) for one in examples for name in anchors)
            return not own and any(leaf.kind == "=" for leaf in draft.written)
        old, new = ({leaf.text for leaf in leaves if leaf.named} for leaves in (draft.fixed, draft.written))
        if old == new:  # Only operators and keywords change, as in `not a in b`.
            return draft.kind in RESPELT and all(hole in draft.used for hole in draft.holes)
        labels = [leaf.text for leaf in draft.fixed if leaf.is_label and DISTINCT.search(leaf.text)]
        return any(not self._defines(label) for label in labels)

    def _is_own(self, statement: str) -> bool:
        top = re.match(r"(?:from|import) (\w+)[\w.]*(?: import | as |$)", statement)
        return '"./' in statement or bool(top and top[1] in self._snapshot.from_paths(top_names))

    def _defines(self, name: str) -> bool:
        """A member of the project's own may be renamed in one class and kept in another."""
        definition = re.compile(rf"(?m)^[ \t]*+(?:[a-z]+ )*{re.escape(name)}\s*[(:=<?]|\.{re.escape(name)} =[^=]")
        return any(name in text and definition.search(text) for text in self._texts.values())

    def _is_current(self, draft: Draft, examples: Sequence[Example]) -> bool:
        """Whether the project still writes what the rewrite does, with the same imports."""
        words = [leaf.text for leaf in draft.written if leaf.named]
        needed = {name: statement for one in examples for name, statement in one.imports.items() if name in words}
        spellings = [re.compile(_spelling(part)) for part in re.split(r"\$+[A-Z]\w*", draft.fix) if part.strip()]
        return any(
            all(spelling.search(text) for spelling in spellings)
            and (not needed or needed.items() <= imported(path, text, self._snapshot.files).items())
            for path, text in self._texts.items()
            if language_of(path) == examples[0].language and all(word in text for word in words)
        )


def _spelling(code: str) -> str:
    """Finds the code in any layout."""
    tokens = re.findall(r"\w+|\S", code)
    return r"\s*".join(rf"\b{token}\b" if token.isidentifier() else re.escape(token) for token in tokens)


def left_alone(candidate: Candidate, replay: Replay, git: Git) -> Refusal | None:
    """Whether the rule matches code that the authors of its examples saw fit to keep."""
    rule = candidate.rule
    last = {example.path: example.commit for example in reversed(candidate.examples)}
    blobs = git.blobs([f"{commit}:{path}" for path, commit in last.items()])
    sources = {path: Source(path, data) for path, data in zip(last, blobs, strict=True)}
    for match in scan([rule], {path: source.text for path, source in sources.items()}).matches:
        reason = f"it matches code that {last[match.path][:10]} left as it was, in a file where it made this edit"
        return Refusal("left-alone", reason, quoted_line(sources[match.path], match.start))
    now = replay.matches(rule)
    if len(now) >= len(candidate.examples):
        reason = f"the project still writes it this way, in {len(now)} places"
        return Refusal("left-alone", reason, quoted_line(replay.snapshot.source(now[0].path), now[0].start))
    return None
