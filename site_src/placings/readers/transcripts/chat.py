"""A chat message, as the SDKs write one, in the fields of a step."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from placings.games.usage import fields_of
from placings.readers.values.text import is_list

_OF_A_MODEL = ("assistant", "model", "ai")
_REASONING = ("reasoning", "reasoning_content", "thinking")
_CALLS = ("tool_use", "tool_call", "function_call")


def is_message(step: Mapping[str, Any]) -> bool:
    return not step.keys().isdisjoint(("content", "parts", "tool_calls"))


def as_step(message: Mapping[str, Any]) -> dict[str, Any]:
    """A model's words are `said`, and so are those of a named user. The rest is a prompt."""
    role = str(message.get("role") or message.get("type") or "assistant").lower()
    name = message.get("name") if role not in ("tool", "function") else None
    texts: dict[str, list[str]] = {"content": [], "thought": [], "did": []}
    for key in _REASONING:
        texts["thought"] += [text for _, text in _pieces(message.get(key))]
    for kind, text in _pieces(message.get("content") or message.get("parts")):
        texts[kind].append(text)
    texts["did"] += [_call(fields_of(call) or {}) for call in message.get("tool_calls") or ()]

    is_spoken = role in _OF_A_MODEL or (name and role in ("user", "human"))
    texts["said" if is_spoken else "saw"] = texts.pop("content")
    # Some SDKs give the same reasoning under two keys.
    found = {field: "\n\n".join(dict.fromkeys(parts)) for field, parts in texts.items() if parts}
    return {"speaker": name or role.capitalize(), **found}


def _pieces(content: Any) -> Iterator[tuple[str, str]]:
    """Each text in a message's content, after its kind: content, thought or did."""
    if isinstance(content, str):
        if content:
            yield "content", content
        return
    if is_list(content):
        for part in content:
            yield from _pieces(part)
        return
    block = fields_of(content) or {}
    kind = block.get("type")
    if kind in _CALLS:
        yield "did", _call(block)
    elif block.get("function_call"):
        yield "did", _call(fields_of(block["function_call"]) or {})
    elif kind in _REASONING or block.get("thought") is True:
        # Redacted reasoning is an encrypted blob, and only its summary can be read.
        keys = ("summary",) if block.get("redacted") else (*_REASONING, "text", "summary")
        inside = next((block[key] for key in keys if block.get(key)), None)
        yield from (("thought", text) for _, text in _pieces(inside))
    elif block:
        yield from _pieces(block.get("text") or block.get("content"))


def _call(call: Mapping[str, Any]) -> str:
    """A tool call, as `name(arguments)`."""
    function = call.get("function")
    call = {**call, **(fields_of(function) or {})}
    name = function if isinstance(function, str) else call.get("name")
    given = next((call[key] for key in ("arguments", "input", "args") if call.get(key)), "")
    if not isinstance(given, str):
        given = msgspec.json.encode(given, enc_hook=str).decode()
    return f"{name or 'tool'}({given})"
