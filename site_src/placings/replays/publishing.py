"""What of a game's transcript and own viewer may be published: the parts, the limits, no keys."""

from base64 import b64encode
from collections.abc import Callable, Collection
from io import BytesIO
from math import ceil
from os.path import isfile
from pathlib import Path, PurePosixPath
from typing import get_args

from msgspec.structs import replace

from placings.errors import PlacingsError
from placings.games.transcripts import Board, FaultyTranscriptError, Step, safe_steps, with_texts
from placings.replays.types import Totals
from placings.settings import Settings
from placings.settings.types import StepPart
from placings.support.files import is_inside, read_text
from placings.support.secrets import without_keys
from placings.support.wording import quoted

PARTS: tuple[str, ...] = get_args(StepPart)
MOST_STEPS = 5_000
LONGEST_TEXT = 50_000
MOST_CHARACTERS = 3_000_000  # of one game's texts
MOST_BOARD_CHARACTERS = 6_000_000  # of one game's SVG and images
LARGEST_FILE = 10 * 2**20  # an image or a viewer
_WIDEST_IMAGE = 1_024


def published_parts(settings: Settings) -> set[str]:
    chosen = settings.transcripts
    if isinstance(chosen, str):
        return set({"all": PARTS, "none": ()}.get(chosen, [chosen]))
    return set(chosen)


def published_steps(
    steps: list[Step], parts: Collection[str], folder: Path
) -> tuple[list[Step], Totals]:
    """The steps as a site may show them, and how much of them the limits cut.

    `folder` is the arena's, which holds any images.
    """
    held_back = [part for part in PARTS if part not in parts]
    if "did" in held_back:
        held_back.append("error")
    steps = [replace(step, **dict.fromkeys(held_back)) for step in steps]
    steps = [step for step in steps if _shows_something(step)]
    totals = Totals(steps=len(steps))
    # Keys go first, since a cut could leave part of one.
    steps = safe_steps(steps[:MOST_STEPS])
    steps, totals.shortened = _shortened(steps)
    totals.boards_left_out = _fit_pictures(steps, folder)
    return steps, totals


def viewer_page(name: str, folder: Path) -> str:
    """The HTML of a game's own viewer."""
    try:
        return without_keys(read_text(_arena_file(name, folder)))
    except PlacingsError as error:
        raise FaultyTranscriptError(f"{quoted(name)} {error.problems[0].message}") from None


def _shows_something(step: Step) -> bool:
    return any((step.saw, step.thought, step.said, step.did, step.error, step.board, step.scores))


def _shortened(steps: list[Step]) -> tuple[list[Step], int]:
    """Cut the longest texts, all to one length, until the game fits. Also counts those cut."""
    lengths: list[int] = []

    def measure(text: str) -> str:
        lengths.append(len(text))
        return text

    for step in steps:
        _with_words(step, measure)
    longest, room = LONGEST_TEXT, MOST_CHARACTERS
    for done, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - done)
        if min(length, longest) > share:
            longest = share
            break
        room -= min(length, longest)
    too_long = sum(length > longest for length in lengths)
    if not too_long:
        return steps, 0

    def cut(text: str) -> str:
        # A model's answer is at the end of its reasoning, and a prompt's news at the end too.
        half = longest // 2
        return text if len(text) <= longest else f"{text[:half]}\n\n[…]\n\n{text[-half:]}"

    return [_with_words(step, cut) for step in steps], too_long


def _with_words(step: Step, change: Callable[[str], str]) -> Step:
    """As `with_texts`, but a picture cannot be cut."""
    if isinstance(step.board, Board):
        return replace(with_texts(replace(step, board=None), change), board=step.board)
    return with_texts(step, change)


def _fit_pictures(steps: list[Step], folder: Path) -> int:
    """Put each image's content in its step, and leave out pictures evenly if they do not all fit.

    The last is kept. Returns how many were left out.
    """
    pictured = [(s, s.board) for s in steps if isinstance(s.board, Board) and not s.board.fen]
    images = {board.image: _image(board.image, folder) for _, board in pictured if board.image}
    size = 0
    for step, board in pictured:
        step.board = Board(image=images[board.image]) if board.image else board
        size += len(step.board.image or step.board.svg or "")
    stride = ceil(size / MOST_BOARD_CHARACTERS) or 1
    room, left_out = MOST_BOARD_CHARACTERS, 0
    for from_end, (step, board) in enumerate(reversed(pictured)):
        length = len(images[board.image] if board.image else board.svg or "")
        if from_end % stride or length > room:
            step.board = None
            left_out += 1
        else:
            room -= length
    return left_out


def _image(name: str, folder: Path) -> str:
    """The picture as a `data:` address. Encoding it afresh leaves its metadata behind."""
    from PIL import Image

    encoded = BytesIO()
    try:
        with Image.open(_arena_file(name, folder), formats=("PNG", "JPEG", "WEBP", "GIF")) as image:
            is_photo = image.format == "JPEG"
            image.thumbnail((_WIDEST_IMAGE, _WIDEST_IMAGE))
            image.convert("RGBA").save(encoded, "WEBP", lossless=not is_photo, method=1)
    except (OSError, Image.DecompressionBombError):
        raise FaultyTranscriptError(f"{quoted(name)} is no PNG, JPEG, WebP or GIF") from None
    return f"data:image/webp;base64,{b64encode(encoded.getvalue()).decode()}"


def _arena_file(name: str, folder: Path) -> Path:
    """Games may come from anywhere, so they can name only a visible file of the arena."""
    parts = PurePosixPath(name.replace("\\", "/")).parts
    path = folder.joinpath(*parts)
    is_hidden = any(part.startswith(".") for part in parts)
    if is_hidden or not isfile(path) or not is_inside(path, folder):  # noqa: PTH113 (never raises)
        raise FaultyTranscriptError(f"{quoted(name)} is not a file in the arena")
    if path.stat().st_size > LARGEST_FILE:
        raise FaultyTranscriptError(f"{quoted(name)} is past the limit of 10 MiB")
    return path
