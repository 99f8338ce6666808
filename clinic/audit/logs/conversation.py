"""The evidence in a transcript: what each request had just been shown, and what it then did."""

import re
from collections import Counter

from clinic.audit.buckets import Why
from clinic.audit.logs.diagnostics import Diagnostic, diagnostics, rooted
from clinic.audit.logs.protocol import Action, Result, Step

LOCAL_FIX = Why("eliminable", "it only answered findings of a kind that the local lane fixes")
MODEL_FIX = Why("routable", "it only answered findings that the model lane takes")
LOOKUP = Why("routable", "it is a subagent's, and only read or searched")
WORK = Why("essential", "it did something other than answer an analyzer")
WORDS = Why("essential", "it only replied in words")

# Lines, removed and added together, that answering one finding may change.
LOCAL_LINES, MODEL_LINES = 4, 12
DEFINITION = re.compile(r"\s*(?:export |async )*(?:def|class|function|interface|enum) ")
TOOL = r"(?:(?:npx|uvx|(?:uv|poetry) run|(?:pnpm|yarn)(?: exec)?|python3? -m) )?(?:\S*/)?"
CHECK = re.compile(
    rf"(?:cd \S+ && )?{TOOL}(?:ruff check|tsc|pyrefly|mypy|pyright)\b[^;&|]*(?:2>&1)?(?: *\| *\w+[^;&|]*)?"
)


class Conversation:
    """Call `begin` when a request starts and `judge` once all its actions are known."""

    def __init__(self, thread: str, subagent: bool = False) -> None:
        self.thread = thread
        self.subagent = subagent
        self.turn = ""
        self.prompt: str | None = None
        self.results: list[Result] = []
        self.compacted = False
        self._open: list[Diagnostic] = []

    def begin(self) -> Step:
        step = Step(self.thread, self.subagent, self.turn, self.prompt, self.results, self.compacted)
        found: list[Diagnostic] = []
        for result in self.results:
            if result.output:
                found += diagnostics(result.output)
        if found or self.prompt is not None:
            self._open = found
        self.prompt, self.results, self.compacted = None, [], False
        return step

    def judge(self, step: Step, actions: list[Action]) -> Why:
        step.actions = actions
        why = self._answer(actions) if self._open and actions else None
        if why:
            step.light = True
        elif actions:
            for action in actions:
                if action.kind not in ("read", "search"):
                    self._open = []  # The agent has moved on, so a later edit is no longer evidence.
                    break
            else:
                step.light = True
            why = LOOKUP if step.light and self.subagent else WORK
        step.unanswered = bool(self._open)
        return why or WORDS

    def _answer(self, actions: list[Action]) -> Why | None:
        """Why the actions do nothing but answer the open findings, if that is so. Edits use those findings up."""
        answered: list[Diagnostic] = []
        edits: list[Action] = []
        for action in actions:
            if action.kind == "command" and CHECK.fullmatch(action.target.strip()):
                answered += self._open if "--fix" in action.target.split() else []
                continue
            if action.kind not in ("edit", "read") or not (own := self._in(action.target)):
                return None
            answered += own
            if action.kind == "edit":
                edits.append(action)
        if not answered:
            return None
        local, used = all(finding.local for finding in answered), []
        for path in dict.fromkeys(edit.target for edit in edits):
            own, changes = self._in(path), [_changed(edit) for edit in edits if edit.target == path]
            each = sum(len(old) + len(new) for old, new in changes) / len(own)
            texts = ("\n".join(old + new) for old, new in changes)
            if each > MODEL_LINES or not all(any(not f.local or f.concerns(text) for f in own) for text in texts):
                return None
            local &= each <= LOCAL_LINES and all(_definitions(old) == _definitions(new) for old, new in changes)
            used += own[: len(changes)]
        self._open = [finding for finding in self._open if not any(finding is one for one in used)]
        return LOCAL_FIX if local else MODEL_FIX

    def _in(self, path: str) -> list[Diagnostic]:
        path = rooted(path)
        return [found for found in self._open if path.endswith(found.path) or found.path.endswith(path)]


def _changed(edit: Action) -> tuple[list[str], list[str]]:
    """The lines that it removed, and those that it added."""
    old, new = (Counter(filter(str.strip, text.splitlines())) for text in (edit.old, edit.new))
    return list((old - new).elements()), list((new - old).elements())


def _definitions(lines: list[str]) -> int:
    return sum(bool(DEFINITION.match(line)) for line in lines)
