"""Pictures that an arena brings: its logo, its players' avatars, and those on its own pages."""

from io import BytesIO
from xml.etree import ElementTree

from PIL import Image, ImageOps

SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_AVATAR_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF")
_FORMATS = (*_AVATAR_FORMATS, "ICO", "BMP")
_MOST_PIXELS = 25_000_000


def fault(data: bytes, suffix: str) -> str | None:
    """Why a browser could not show the file, if it could not."""
    if suffix.lower() == ".svg":
        try:
            tag = ElementTree.fromstring(data).tag
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            return f"is not valid SVG ({error})"
        if tag == "svg":
            return 'lacks xmlns="http://www.w3.org/2000/svg"'
        return None if tag == "{http://www.w3.org/2000/svg}svg" else "is not SVG"
    try:
        Image.open(BytesIO(data), formats=_FORMATS).verify()
    except Exception:  # each decoder has errors of its own
        return "is damaged, or is not an SVG, PNG, JPEG, GIF, WebP or AVIF picture"
    return None


def thumbnail(data: bytes, side: int) -> Image.Image | None:
    """An untrusted picture, cropped to a square in RGBA. None if it is damaged or vast."""
    try:
        image = Image.open(BytesIO(data), formats=_AVATAR_FORMATS)
        if image.width * image.height > _MOST_PIXELS:
            return None
        image.draft(None, (side, side))
        return ImageOps.fit(ImageOps.exif_transpose(image).convert("RGBA"), (side, side))
    except Exception:
        return None
