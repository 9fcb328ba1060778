"""Small pictures for arenas to bring."""

from io import BytesIO

from PIL import Image


def png(colour, size=(40, 20), kind="PNG"):
    Image.new("RGB", size, colour).save(file := BytesIO(), kind)
    return file.getvalue()


def svg(colour):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">'
        f'<path fill="{colour}" d="M0 0h8v8z"/></svg>'
    )
