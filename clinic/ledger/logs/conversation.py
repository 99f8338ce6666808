"""The evidence in a transcript: what each request had just been shown, and what it then did."""

import re
from collections import Counter

from clinic.ledger.buckets import Why
from clinic.ledger.logs.diagnostics import Diagnostic, diagnostics, rooted
from clinic.ledger.logs.protocol import Action, Result, Step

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
        if self.prompt is not None:
            self._open = []
        if self.results and (found := [d for r in self.results if r.output for d in diagnostics(r.output)]):
            self._open = found
        self.prompt, self.results, self.compacted = None, [], False
        return step

    def judge(self, step: Step, actions: list[Action]) -> Why:
        step.actions = actions
        why = self._answer(actions) if self._open and actions else None
        if why:
            step.light = True
        elif actions:
            step.light = {action.kind for action in actions} <= {"read", "search"}
            why = LOOKUP if step.light and self.subagent else WORK
            if not step.light:
                self._open = []  # The agent has moved on, so a later edit is no longer evidence.
        step.unanswered = bool(self._open)
        return why or WORDS

    def _answer(self, actions: list[Action]) -> Why | None:
        """Why the actions do nothing but answer the open findings, if that is so. Edits use those findings up."""
        answered: list[Diagnostic] = []
        changed: Counter[str] = Counter()
        edits: Counter[str] = Counter()
        defines = False
        for action in actions:
            if action.kind == "command" and CHECK.fullmatch(action.target.strip()):
                answered += self._open if "--fix" in action.target.split() else []
                continue
            if action.kind not in ("edit", "read") or not (own := self._in(action.target)):
                return None
            answered += own
            if action.kind == "edit":
                old, new = Counter(action.old.splitlines()), Counter(action.new.splitlines())
                changed[action.target] += sum(n for line, n in ((old - new) + (new - old)).items() if line.strip())
                edits[action.target] += 1
                defines |= sum(map(_defines, new.elements())) != sum(map(_defines, old.elements()))
        each = max((lines / len(self._in(path)) for path, lines in changed.items()), default=0)
        if not answered or each > MODEL_LINES:
            return None
        for path, count in edits.items():
            for finding in self._in(path)[:count]:
                self._open.remove(finding)
        local = all(finding.local for finding in answered) and each <= LOCAL_LINES and not defines
        return LOCAL_FIX if local else MODEL_FIX

    def _in(self, path: str) -> list[Diagnostic]:
        path = rooted(path)
        return [found for found in self._open if path.endswith(found.path) or found.path.endswith(path)]


def _defines(line: str) -> bool:
    return bool(DEFINITION.match(line))
