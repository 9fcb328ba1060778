"""A badge as an SVG file, so that a README needs no outside service."""

from placings.site.api import Badge
from placings.site.pictures.canvas import ems, xml_text

_GREY = "5d626b"


def badge_svg(badge: Badge) -> bytes:
    """White on colours that are dark enough for it, so one file suits both themes."""
    colour = _GREY if badge.color == "lightgrey" else badge.color
    parts, left = [], 0
    for words, fill in ((badge.label, "33373f"), (badge.message, colour)):
        width = round(12.5 * ems(words))
        parts.append(
            f'<rect x="{left}" width="{width + 14}" height="20" fill="#{fill}"/>'
            f'<text x="{left + 7}" y="14" textLength="{width}" lengthAdjust="spacingAndGlyphs">'
            f"{xml_text(words)}</text>"
        )
        left += width + 14
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left}" height="20" role="img" '
        'fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">'
        f"<title>{xml_text(f'{badge.label}: {badge.message}')}</title>{''.join(parts)}</svg>"
    ).encode()
