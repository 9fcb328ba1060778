"""YAML, which holds what JSON would. Every value stays text, so `no` and `007` can be names."""

import re
from collections.abc import Iterator

import numpy as np

from placings.readers.file import File
from placings.readers.formats.json_text import games_inside
from placings.readers.formats.records import Batch, batched
from placings.settings.yaml_file import yaml_documents

# By its name, because nearly any text is valid YAML.
YAML_FILE = re.compile(r"(?i).*\.ya?ml(\.gz)?")


def yaml_batches(text: str, file: File) -> Iterator[Batch]:
    """One document is read as a JSON file is, and several as JSON Lines: a game each."""
    file.format = "YAML"
    documents = [
        document for document in yaml_documents(text, file.faults.name) if document[0] is not None
    ]
    value, lines = documents[0] if len(documents) == 1 else (None, {})
    if (games := games_inside(value, file)) is not None:
        yield from batched(games)
    elif isinstance(value, list) and not any(isinstance(item, str) for item in value):
        yield value, np.array([lines[(index,)] for index in range(len(value))], np.int64)
    else:
        yield (
            [game for game, _ in documents],
            np.array([document[()] for _, document in documents], np.int64),
        )
