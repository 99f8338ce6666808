"""From an event to its reply. Most events need neither the analyzers nor the ledger, hence the late imports."""

from collections.abc import Callable
from dataclasses import replace

from clinic.agent import edits, routing
from clinic.agent.event import Event, Reply
from clinic.agent.memory import Injected, Memory, forget_old_sessions, remembered
from clinic.errors import ClinicError
from clinic.ledger.entries import stamp
from clinic.ledger.usage import estimate_tokens

FRAME = 40  # Characters in which Claude Code names the hook that speaks.


def answer(event: Event, policy: str | None) -> Reply:
    name = event.hook_event_name
    with remembered(event.session_id) as memory:
        reply = _guarded(memory, lambda: routing.answer(policy, event) if policy else _gate(event, memory))
        if size := len(reply.context) + FRAME * bool(reply.context) + reply.overhead:
            label = "Stop block" if reply.block else f"{policy} routing" if policy else name
            memory.injected.append(Injected(stamp(), event.agent_id, label, estimate_tokens(size)))
        if name in ("Stop", "SessionEnd") and not policy:
            failure = _guarded(memory, lambda: _account(event, memory))
            reply = replace(reply, notice="\n".join(filter(None, [reply.notice, failure.notice])))
    return reply


def _guarded(memory: Memory, work: Callable[[], Reply]) -> Reply:
    """A failure goes to the user, once, and never to the model."""
    try:
        return work()
    except ClinicError as error:
        said = f"{error.message}. {error.cure}"
    except Exception as error:
        said = f"{error!r}. `clinic doctor` may show why."
    return Reply(notice=f"clinic's hook did not finish: {said}" if memory.is_news(said) else "")


def _gate(event: Event, memory: Memory) -> Reply:
    name = event.hook_event_name
    if name == "PreToolUse":
        edits.note_before(event, memory)
    elif name == "PostToolUse":
        edits.note_after(event, memory)
    if name in ("PostToolUse", "PostToolBatch") and (changed := edits.take_edits(event, memory)):
        from clinic.agent.gate import after_edits

        return after_edits(event, memory, changed)
    if name == "Stop":
        if not event.has_busy_subagent:
            memory.pending.clear()
        if memory.turn:
            from clinic.agent.gate import end_of_turn

            return end_of_turn(event, memory)
    return Reply()


def _account(event: Event, memory: Memory) -> Reply:
    from clinic.agent import accounting

    accounting.record(event, memory)
    forget_old_sessions()
    return Reply()
