"""The style sheet, the script and the icon."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from mendlink.watch.service import NotFound
from mendlink.web.routing import Anyone, AssetRoute
from mendlink.web.templating import STATIC

router = APIRouter(route_class=AssetRoute, include_in_schema=False)

# Windows takes the types from its registry, where `.js` is often plain text.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {path.name: path for path in STATIC.iterdir() if path.suffix in _TYPES}


@router.get("/static/{file}")
def asset(context: Anyone, file: str, v: str = "") -> Response:
    if file not in _FILES:
        raise NotFound("there is no such file")
    caching = "public, max-age=31536000, immutable" if v else "no-cache"
    return FileResponse(_FILES[file], media_type=_TYPES[_FILES[file].suffix], headers={"Cache-Control": caching})
