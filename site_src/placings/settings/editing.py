"""Adding to a settings file, whose other lines and comments stay as they are."""

from collections.abc import Mapping
from typing import Any

import yaml

from placings.support.wording import as_yaml

_IN_BLOCKS = ("games", "fields", "labels")  # which would be too long for one line


def with_settings(text: str, settings: Mapping[str, Any]) -> str:
    """The text of a settings file, with `settings` written into it.

    Entries are added to a mapping, and items to a list. Any other value is replaced, and so is
    `games`, whose entries may have gained mappings.
    """
    for key, value in settings.items():
        root: Any = yaml.compose(text, yaml.BaseLoader)
        entries = {name.value: (name, node) for name, node in root.value} if root else {}
        is_flow = bool(root and root.flow_style)
        if key == "games" and key in entries:
            name, node = entries[key]
            written = f" {as_yaml(value)}" if is_flow else _block(value, 1)
            text = f"{text[: name.end_mark.index]}:{written}{text[_end(node) :]}"
        elif key in _IN_BLOCKS and key not in entries and not is_flow:
            text = _with_line(text, f"{key}:{_block(value, 1)}")
        elif not root:
            text = _with_line(text, f"{key}: {as_yaml(value)}")
        else:
            parts = [{k: v} for k, v in value.items()] if isinstance(value, dict) else [value]
            for part in parts:
                root = yaml.compose(text, yaml.BaseLoader)
                text = _with_entry(text, root, key, part, is_merged=True)
    return text


def _with_line(text: str, line: str) -> str:
    if text and not text.endswith("\n"):
        text += "\n"
    return f"{text}{line}\n"


def _block(value: Any, depth: int) -> str:
    """What follows a key's colon, with a line for each entry."""
    indent = "\n" + "  " * depth
    if isinstance(value, dict):
        return "".join(f"{indent}{as_yaml(key)}: {as_yaml(item)}" for key, item in value.items())
    if isinstance(value, list):
        items = (
            _block(v, depth + 1).lstrip() if isinstance(v, dict) else as_yaml(v) for v in value
        )
        return "".join(f"{indent}- {item}" for item in items)
    return f" {as_yaml(value)}"


def _with_entry(text: str, mapping: yaml.Node, key: str, value: Any, is_merged: bool) -> str:
    """Set `key` in a mapping. If `is_merged`, add to its mapping or list, if it has one."""
    name, node = next(((k, v) for k, v in mapping.value if k.value == key), (None, None))
    if name is None or node is None:
        return _with_item(text, mapping, f"{as_yaml(key)}: {as_yaml(value)}")
    if is_merged and isinstance(value, dict) and isinstance(node, yaml.MappingNode):
        ((key, value),) = value.items()
        return _with_entry(text, node, key, value, is_merged=False)
    if is_merged and isinstance(value, list) and isinstance(node, yaml.SequenceNode):
        items = list(map(as_yaml, value))
        if node.flow_style:
            return _with_item(text, node, ", ".join(items))
        new_line = "\n" + " " * _indent(text, node)
        return _with_item(text, node, new_line.join(f"- {item}" for item in items))
    if is_merged and isinstance(value, list) and node.value not in ("", "~", "null"):
        value = [node.value, *value]
    return f"{text[: name.end_mark.index]}: {as_yaml(value)}{text[_end(node) :]}"


def _with_item(text: str, node: Any, item: str) -> str:
    """Add the text `item` at the end of a mapping or list."""
    if node.flow_style:
        at = _last_end(node) if node.value else node.start_mark.index + 1
        comma = ", " if node.value else ""
        return text[:at] + comma + item + text[at:]
    line_break = text.find("\n", _end(node) - 1)
    at = len(text) if line_break < 0 else line_break
    return f"{text[:at]}\n{' ' * _indent(text, node)}{item}{text[at:]}"


def _indent(text: str, node: yaml.Node) -> int:
    first = node.value[0][0] if isinstance(node, yaml.MappingNode) else node.value[0]
    line = text[: first.start_mark.index].rpartition("\n")[2]
    return len(line) - len(line.lstrip(" "))


def _end(node: Any) -> int:
    """Where a value ends. For a block, YAML's own mark is past the comments that follow it."""
    is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
    return _last_end(node) if is_block else int(node.end_mark.index)


def _last_end(node: yaml.Node) -> int:
    last = node.value[-1]
    return _end(last[1] if isinstance(last, tuple) else last)
