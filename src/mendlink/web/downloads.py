"""The files that the dashboard and the API both offer."""

import tempfile
from collections.abc import Iterator
from typing import IO

from fastapi import Response
from fastapi.responses import StreamingResponse

from mendlink.heal.redirects import exports
from mendlink.heal.redirects.rules import active_redirects
from mendlink.hosting.writers import FILE_NAMES, Format
from mendlink.store.queries.views import LinkFilter
from mendlink.store.records import Site
from mendlink.watch.reports import write_csv
from mendlink.watch.service import Service


def redirects(service: Service, site: Site, format: Format) -> Response:
    text = exports.export(active_redirects(service, site), format)
    return Response(text, media_type="text/plain", headers=_attachment(FILE_NAMES[format]))


def links(service: Service, site: Site, wanted: LinkFilter) -> StreamingResponse:
    """It goes through a file, so that a slow download holds neither memory nor a transaction."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    write_csv(service, site, wanted, file)
    headers = _attachment(f"{site.name}-links.csv") | {"Content-Length": str(file.tell())}
    return StreamingResponse(_chunks(file), media_type="text/csv", headers=headers)


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")
