"""An operator's accent colour, made readable on the light and the dark background."""

Rgb = tuple[int, int, int]

DEFAULT_ACCENT = "#1c3fd1"
# The darkest light background and the lightest dark one that accent text sits on in site.css.
_LIGHT_BACKGROUND, _DARK_BACKGROUND = "#e4e4e2", "#292c33"
_READABLE = 4.6  # WCAG AA, with room for rounding


def rgb(colour: str) -> Rgb:
    """The red, green and blue of a colour written as `#1c3fd1` or `#fff`."""
    digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def mixed(start: Rgb, end: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def on_light(accent: str | None) -> str:
    return _readable(accent or DEFAULT_ACCENT, _LIGHT_BACKGROUND, toward="#000")


def on_dark(accent: str | None) -> str:
    return _readable(accent or "#8ea6ff", _DARK_BACKGROUND, toward="#fff")


def _readable(colour: str, background: str, toward: str) -> str:
    """`colour`, mixed with as little of `toward` as makes it readable on `background`."""
    shades = (mixed(rgb(colour), rgb(toward), step / 50) for step in range(51))
    shade = next(shade for shade in shades if _contrast(shade, rgb(background)) >= _READABLE)
    return f"#{bytes(shade).hex()}"


def _contrast(first: Rgb, second: Rgb) -> float:
    darker, lighter = sorted([_luminance(first), _luminance(second)])
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Rgb) -> float:
    """Relative luminance, as WCAG defines it."""
    red, green, blue = (
        value / 3294.6 if value <= 10 else ((value / 255 + 0.055) / 1.055) ** 2.4
        for value in colour
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
