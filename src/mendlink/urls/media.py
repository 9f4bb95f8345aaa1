"""What the ending of a path says about the kind of file."""

from enum import Enum, auto

from mendlink.urls.parsing import path_of
from mendlink.urls.sessions import without_session_id


class Media(Enum):
    IMAGE = auto()
    ASSET = auto()  # Anything else that a page loads: a style, a script, a font, a sound, a film.
    DOWNLOAD = auto()
    DATA = auto()  # A program often answers for these, and may do so with a page.


_ENDINGS = {
    Media.IMAGE: "png apng jpg jpeg gif webp avif svg svgz ico bmp tif tiff heic",
    Media.ASSET: "css js mjs cjs wasm woff woff2 ttf otf eot swf mp3 mp4 mpg m4a m4v ogg ogv wav flac webm mov avi",
    Media.DOWNLOAD: "pdf epub doc docx xls xlsx ppt pptx odt ods odp zip gz tgz bz2 xz zst tar 7z rar jar war whl deb"
    " rpm apk dmg exe dll msi iso",
    Media.DATA: "json map txt csv xml rss atom ics webmanifest m3u8 vtt",
}
_BY_ENDING = {ending: media for media, endings in _ENDINGS.items() for ending in endings.split()}


def media_of(path: str) -> Media | None:
    """None for a page. The endings are listed, because the names of pages have dots too: `/go1.2`, `/asp.net`."""
    name, _, ending = path.rpartition(".")
    return _BY_ENDING.get(ending.lower()) if name or path[:1] == "." else None


def may_be_a_page(url: str) -> bool:
    return media_of(without_session_id(path_of(url))) is None


def names_a_file(url: str) -> bool:
    """Whether the address ends like that of something other than a page."""
    return media_of(path_of(url)) not in (None, Media.DATA)
