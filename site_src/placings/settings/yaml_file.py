"""YAML in which every value stays text, so that `no` and `007` can be names."""

import re
from typing import Any

import yaml

from placings.errors import PlacingsError, Problem

Lines = dict[tuple[str | int, ...], int]

_MOST_REPEATED_VALUES = 200_000


def parse_yaml(text: str, file: str) -> tuple[Any, Lines]:
    """The one document of a file, as `yaml_documents` gives it."""
    documents = yaml_documents(text, file)
    if len(documents) > 1:
        message, fix = "holds a second YAML document", "Remove the `---` between them."
        _, second_lines = documents[1]
        raise PlacingsError(Problem(message, file, second_lines[()], fix=fix))
    return documents[0] if documents else (None, {})


def yaml_documents(text: str, file: str) -> list[tuple[Any, Lines]]:
    """Each document as dicts, lists, text and None, with the line of each key and item by path."""
    lines: Lines = {}
    # An anchor repeats its values wherever it is used, so a few lines could stand for billions.
    values_left = _MOST_REPEATED_VALUES + len(text)
    colour_lines = {
        n for n, line in enumerate(text.splitlines()) if re.match(r"accent:\s+#\w", line)
    }

    def plain(node: yaml.Node, path: tuple[str | int, ...]) -> Any:
        nonlocal values_left
        line, values_left = node.start_mark.line + 1, values_left - 1
        lines.setdefault(path, line)
        if values_left < 0:
            raise RecursionError
        if isinstance(node, yaml.SequenceNode):
            return [plain(item, (*path, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return dict(entry(key, value, path) for key, value in node.value)
        if node.value == "" and line - 1 in colour_lines:
            fix = "Put the colour in quotes: after a space, # starts a comment."
            raise PlacingsError(Problem("has no value", file, line, "accent", fix))
        is_unquoted = isinstance(node, yaml.ScalarNode) and not node.style
        return None if is_unquoted and node.value in ("", "~", "null") else node.value

    def entry(key: yaml.Node, value: yaml.Node, parent: tuple[str | int, ...]) -> tuple[str, Any]:
        name, line = str(key.value), key.start_mark.line + 1
        path = (*parent, name)
        if path in lines:
            message = f"repeats the key on line {lines[path]}"
            raise PlacingsError(Problem(message, file, line, name, "Keep one, or merge the two."))
        lines[path] = line
        return name, plain(value, path)

    try:
        documents = []
        for root in yaml.compose_all(text, yaml.BaseLoader):
            lines = {}
            documents.append((plain(root, ()), lines))
        return documents
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        message = f"not valid YAML: {getattr(error, 'problem', None) or error}"
        fix = "Indent with spaces, close brackets, and quote text that holds `: ` or `#`."
        raise PlacingsError(Problem(message, file, mark and mark.line + 1, fix=fix)) from None
    except RecursionError:
        fix = "Remove YAML anchors that refer to themselves or to each other."
        raise PlacingsError(Problem("is too large or too deeply nested", file, fix=fix)) from None
