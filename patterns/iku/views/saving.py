"""Saving an SVG picture in the format that a file's name asks for."""

from pathlib import Path

from iku.errors import IkuError
from iku.files import StrPath, check_destination, replacing

SUFFIXES = (".svg", ".png", ".pdf")
PNG_ZOOM = 2.5


def check_picture_path(path: StrPath) -> None:
    """Raise IkuError unless `save_picture` could write there."""
    check_destination(path)
    if Path(path).suffix.lower() not in SUFFIXES:
        raise IkuError(f"cannot write a picture to {path}: end its name in {', '.join(SUFFIXES)}")


def save_picture(svg: str, path: StrPath) -> None:
    check_picture_path(path)
    suffix = Path(path).suffix.lower()
    if suffix == ".svg":
        data = f"{svg}\n".encode()
    else:
        import vl_convert

        data = vl_convert.svg_to_png(svg, scale=PNG_ZOOM) if suffix == ".png" else vl_convert.svg_to_pdf(svg)
    with replacing(path) as temporary:
        temporary.write_bytes(data)
