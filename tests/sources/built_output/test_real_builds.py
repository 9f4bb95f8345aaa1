"""`--built` on what real generators make, for which mendlink has no rules."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.built_sites import failures, prose
from tests.support.fixing import fix
from tests.support.programs import need

# `«wrong|right»` is a planted fault and what `fix` must make of it. Without `|right`, it must be left.
PELICAN = {
    "pelicanconf.py": """PATH = "content"
SITEURL = "https://example.org/log"
TIMEZONE = "UTC"
ARTICLE_URL = "{date:%Y}/{slug}/"
ARTICLE_SAVE_AS = ARTICLE_URL + "index.html"
MARKDOWN = {"extension_configs": {"markdown.extensions.toc": {}, "markdown.extensions.meta": {}}}
MENUITEMS = [("Imprint", "«/log/imprint.html»")]
""",
    "content/images/harbour.png": "",
    "content/navigation.md": f"""Title: Finding the way
Date: 2020-05-02

{prose(1)} Start with [knots]({{filename}}/ropes/knots.md) and the [tags](/log/tags.html).

![The harbour]({{static}}/images/harbour.png)

## Soundings

Then read [about me](«{{filename}}/about.rst|{{filename}}/pages/about.rst»), and the [log book](«/log/2019/log-book/»).
""",
    "content/ropes/knots.md": f"""Title: Six knots
Date: 2021-03-10

{prose(2)} They help with [the way]({{filename}}../navigation.md#soundings).

Take [soundings][depth] first, and [find the way](«{{filename}}/navigaton.md|{{filename}}/navigation.md») after.

By its address it is [here](«/log/2020/findng-the-way/|/log/2020/finding-the-way/»).

[depth]: «{{filename}}/navigation.md#soundngs|{{filename}}/navigation.md#soundings»
""",
    "content/pages/about.rst": f"""About me
########

{prose(3)} I wrote on `knots <{{filename}}/ropes/knots.md>`_.

I also wrote on `splices <«{{filename}}/ropes/splices.md»>`_.
""",
}
ELEVENTY = {
    "eleventy.config.mjs": """export default function (config) {
  config.addPassthroughCopy("img");
  // As its base plugin does, and a minifier.
  config.addTransform("base", (page) => page.replace(/(href|src)="\\//g, '$1="/manual/').replace(/\\n/g, " "));
}
""",
    "img/diagram.png": "",
    "_includes/base.njk": """<!doctype html><title>{{ title }}</title>
<a href="/">Home</a> <a href="/guide/installation/">Install</a>
<a href="«/imprint/»">Imprint</a>
<main>{{ content | safe }}</main>
""",
    "_includes/help.md": f"{prose(4)}\nAsk in the [forum](«/comunity/|/community/») for help.\n",
    "_data/layout.json": '"base.njk"',
    "index.md": f"""---
title: Manual
---
{prose(5)} First [install](/guide/installation/#requirements).

![How it fits together](«/img/digram.png|/img/diagram.png»)

{{% include "help.md" %}}
""",
    "people.md": f"---\ntitle: People\npermalink: /community/\n---\n{prose(6)}\n",
    "guide/installation.md": f"""---
title: Installation
---
{prose(7)}

<h2 id="requirements">Requirements</h2>

Next, [use it](«usage.md|../usage/»), or [upgrade](«../upgrade/»).

{{% include "help.md" %}}
""",
    "guide/usage.md": f"""---
title: Usage
---
{prose(8)} Mind the [requirements](«../installation/#requirments|../installation/#requirements»).

```md
[An example](/nowhere/)
```
""",
}


def spelled(text, *, mended):
    start, *faults = text.split("«")
    for fault in faults:
        both, _, rest = fault.partition("»")
        start += both.split("|")[-1 if mended else 0] + rest
    return start


def planted(files, *, mended):
    lines = ((name, *line) for name, text in files.items() for line in enumerate(text.split("\n"), 1))
    faults = ((name, number, fault.partition("»")[0]) for name, number, line in lines for fault in line.split("«")[1:])
    return sorted(
        (name, number, both.partition("|")[0]) for name, number, both in faults if not (mended and "|" in both)
    )


@pytest.mark.parametrize(
    ("files", "command"),
    [(PELICAN, ["pelican", "--output", "out"]), (ELEVENTY, ["eleventy", "--output=out"])],
    ids=["Pelican", "Eleventy"],
)
def test_exactly_the_planted_faults_are_found_and_no_link_is_worse_after_mending(write, files, command):
    def build():
        shutil.rmtree("out", ignore_errors=True)
        subprocess.run([need(command[0]), *command[1:]], check=True, capture_output=True, timeout=240)

    write({name: spelled(text, mended=False) for name, text in files.items()})
    build()
    assert failures() == planted(files, mended=False)

    fix("--built=out", "--write")
    assert {name: Path(name).read_text() for name in files} == {
        name: spelled(text, mended=True) for name, text in files.items()
    }
    build()
    assert failures() == planted(files, mended=True)
