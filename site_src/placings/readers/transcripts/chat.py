"""A chat message, as the SDKs write one, in the fields of a step."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from placings.games.usage import fields_of
from placings.readers.values.text import is_list

_OF_A_MODEL = ("assistant", "model", "ai")
_REASONING = ("reasoning", "reasoning_content", "thinking")
# The `type` of a block, or in Gemini's parts its one key.
_CALLS = ("tool_use", "tool_call", "function_call", "functionCall", "custom_tool_call")
_RESULTS = (
    *("tool_result", "function_response", "functionResponse"),
    *("function_call_output", "custom_tool_call_output"),
)
_BLOCKS = (*_REASONING, *_CALLS, *_RESULTS)


def is_message(step: Mapping[str, Any]) -> bool:
    """OpenAI's Responses API also lists blocks by themselves, outside any message."""
    return not step.keys().isdisjoint(("content", "parts", "tool_calls")) or _is_block(step)


def _is_block(step: Mapping[str, Any]) -> bool:
    return step.get("type") in _BLOCKS


def as_step(message: Mapping[str, Any]) -> dict[str, Any]:
    """A model's words are `said`, and so are those of a named user. The rest is a prompt."""
    if _is_block(message):
        message = {"content": [message]}
    role = str(message.get("role") or message.get("type") or "assistant").lower()
    name = message.get("name") if role not in ("tool", "function") else None
    is_spoken = role in _OF_A_MODEL or (name and role in ("user", "human"))
    texts: dict[str, list[str]] = {"said": [], "saw": [], "thought": [], "did": []}
    for key in _REASONING:
        texts["thought"] += [text for _, text in _pieces(message.get(key))]
    content = message.get("content") or message.get("parts") or message.get("refusal")
    for field, text in _pieces(content):
        texts["saw" if field == "said" and not is_spoken else field].append(text)
    texts["did"] += [_call(fields_of(call) or {}) for call in message.get("tool_calls") or ()]

    # Some SDKs give the same reasoning under two keys.
    found = {field: "\n\n".join(dict.fromkeys(parts)) for field, parts in texts.items() if parts}
    return {"speaker": name or role.capitalize(), **found}


def _pieces(content: Any) -> Iterator[tuple[str, str]]:
    """Each text in a message's content, after the field of a step that it belongs in."""
    if isinstance(content, str):
        if content:
            yield "said", content
        return
    if is_list(content):
        for part in content:
            yield from _pieces(part)
        return
    block = fields_of(content) or {}
    kind = block.get("type")
    if key := next((key for key in (*_CALLS, *_RESULTS) if block.get(key)), None):
        kind, block = key, fields_of(block[key]) or {}
    if kind in _CALLS:
        yield "did", _call(block)
    elif kind in _RESULTS:
        output = block.get("content") or block.get("output") or _json(block.get("response") or "")
        yield from (("saw", text) for _, text in _pieces(output))
    elif kind in _REASONING or block.get("thought") is True:
        # Redacted reasoning is an encrypted blob, and only its summary can be read.
        keys = (
            ("summary",) if block.get("redacted") else (*_REASONING, "text", "content", "summary")
        )
        inside = next((block[key] for key in keys if block.get(key)), None)
        yield from (("thought", text) for _, text in _pieces(inside))
    elif block:
        yield from _pieces(block.get("text") or block.get("content") or block.get("refusal"))


def _call(call: Mapping[str, Any]) -> str:
    """A tool call, as `name(arguments)`."""
    function = call.get("function") or call.get("custom")
    call = {**call, **(fields_of(function) or {})}
    name = function if isinstance(function, str) else call.get("name")
    given = next((call[key] for key in ("arguments", "input", "args") if call.get(key)), "")
    return f"{name or 'tool'}({_json(given)})"


def _json(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value, enc_hook=str).decode()
