"""The least that a check of a built site can take on mendlink's libraries. `check.py` times it.

Each core parses a share of the HTML files and lists their links and ids. Nothing is resolved, sent back or reported.
"""

import gc
import os
import sys

gc.disable()

import click  # noqa: E402, F401
import msgspec  # noqa: E402, F401
import turbohtml  # noqa: E402

paths = [f"{folder}/{name}" for folder, _, names in os.walk(sys.argv[1]) for name in names if name.endswith(".html")]
paths.sort(key=os.path.getsize, reverse=True)
cores = len(os.sched_getaffinity(0))
share = next((number for number in range(1, cores) if os.fork() == 0), 0)
for path in paths[share::cores]:
    with open(path, "rb", buffering=0) as file:
        page = turbohtml.parse(file.readall().decode())
    page.links()
    [element.attr("id") for element in page.select("[id]")]
for _ in range(cores - 1) if share == 0 else ():
    os.wait()
os._exit(0)
