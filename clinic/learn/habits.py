"""Which repeated edits in history are the project's habits. No finding guards their rules, so the bar is higher."""

from collections.abc import Sequence

from clinic.learn.drafting import candidates
from clinic.learn.gate import Candidate, Refusal
from clinic.learn.replay import Replay
from clinic.learn.shapes import sites
from clinic.learn.store import Example
from clinic.learn.trees import LITERALS, Tree
from clinic.rulebook.engine import scan
from clinic.rulebook.imports import GLOBALS
from clinic.source import Source
from clinic.workspace.git import Git


def may_recur(example: Example) -> bool:
    """Whether the edit could mean the same elsewhere: it brings in no local name and no value of its own."""
    old, new = sites(example)[0]
    added = [leaf for leaf in new.leaves if leaf.text not in old.tokens]
    changed = added + [leaf for leaf in old.leaves if leaf.text not in new.tokens]
    if any(leaf.kind in LITERALS for leaf in added) and not any(
        leaf.kind in LITERALS for leaf in changed if leaf not in added
    ):
        return False
    return not any(_is_local(leaf, example) for leaf in added)


def _is_local(leaf: Tree, example: Example) -> bool:
    return leaf.is_variable and leaf.text not in GLOBALS[example.language] and leaf.text not in example.imports


def left_alone(candidate: Candidate, replay: Replay, git: Git) -> Refusal | None:
    """Whether the rule matches code that the authors of its examples saw fit to keep."""
    rule = candidate.rule
    last = {example.path: example.commit for example in reversed(candidate.examples)}
    blobs = git.blobs([f"{commit}:{path}" for path, commit in last.items()])
    texts = {path: Source(path, data).text for path, data in zip(last, blobs, strict=True)}
    for match in scan([rule], texts).matches:
        source = Source(match.path, texts[match.path].encode())
        line = source.position(match.start)[0]
        reason = f"it matches code that {last[match.path][:10]} left as it was, in a file where it made this edit"
        return Refusal("left-alone", reason, f"{match.path}:{line}: {source.line(line).strip()[:200]}")
    now = replay.matches(rule)
    if len(now) >= len(candidate.examples):
        reason = f"the project still writes it this way, in {len(now)} places"
        return Refusal("left-alone", reason, replay.shown(now[0].path, now[0].start))
    return None


def drafted(examples: Sequence[Example], done: set[str], replay: Replay) -> list[Candidate]:
    found = list(candidates(list(filter(may_recur, examples)), done))
    replay.search([candidate.rule for candidate in found])
    return found
