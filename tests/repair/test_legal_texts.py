import json
import textwrap

import pytest

from tests.support.fixing import fix, plan, text_of
from tests.support.wayback import Wayback
from tests.support.web import page, redirect

APACHE = """Copyright 2020 The Harbour Authors <@>

Licensed under the Apache License, Version 2.0 (the "License");
you may not use this file except in compliance with the License.
You may obtain a copy of the License at

  @

Unless required by applicable law or agreed to in writing, software
distributed under the License is distributed on an "AS IS" BASIS.
"""
GPL = """You should have received a copy of the GNU General Public
License along with this program.  If not, see <@>.
"""
WHOLE_GPL = """Copyright (C) 2007 Free Software Foundation, Inc. <@>
Everyone is permitted to copy and distribute verbatim copies
of this license document, but changing it is not allowed.

For more information on this, and how to apply and follow the GNU GPL, see <@>.

Use the GNU Lesser General Public License instead of this License.  But first, please read <@>.
"""
MPL = """This Source Code Form is subject to the terms of the Mozilla Public License, v. 2.0. If a copy of the MPL was
not distributed with this file, You can obtain one at @."""


@pytest.fixture
def site(web):
    return web.host({"/": page("Welcome"), "/moved": redirect("/kept", 301), "/kept": page("Kept")})


@pytest.fixture
def archive(web):
    return Wayback(web)


@pytest.mark.parametrize(
    "name",
    [
        "LICENSE",
        "Licence.md",
        "LIZENZ.md",
        "licencia.txt",
        "LICENÇA.md",
        "Лицензия.md",
        "LICENSE-APACHE.txt",
        "mit-license.txt",
        "COPYING.LESSER",
        "NOTICE.txt",
        "ThirdPartyNotices.txt",
        "app.js.LICENSE.txt",
        "gpl-3.0.md",
        "Apache-2.0.txt",
        "fonts/OFL.txt",
        "LICENSES/preferred/Harbour.txt",
    ],
)
def test_no_action_edits_a_licence_file(write, site, archive, name):
    archive.add(site.url("/dead"), "20080602")
    text = " ".join(map(site.url, ["/moved", "/dead", "/never"]))
    write({name: text})
    done = plan("--write", "--redirects", "--unlink", *archive.flags, name)
    assert text_of(name) == text
    assert [(left["url"], left["obstacle"]) for left in done["left"]] == [
        (site.url(path), "not-touched") for path in ("/dead", "/never")
    ]
    assert "must stay verbatim" in done["left"][0]["detail"]
    assert not archive.host.seen


def test_a_local_link_in_a_licence_file_is_left_too(write):
    write({"LICENSE.md": "[a](Authors.md) [b](gone.md)", "authors.md": ""})
    fix("--write", "--unlink")
    assert text_of("LICENSE.md") == "[a](Authors.md) [b](gone.md)"


def test_a_page_about_licences_is_mended(write):
    names = ["how-to-pick-a-license.md", "license-keys.md", "copying-files.md", "2020-01-01-notice.md", "apache.md"]
    names += ["licensing.md", "listens.md"]
    write(dict.fromkeys(names, "Licensed under [MIT](Terms.md).") | {"terms.md": ""})
    assert sorted(change["source"] for change in plan()["changes"]) == sorted(names)


def linked(text):
    return text.replace("<@>", "@").replace("@", '<a href="@">here</a>')


def notebook(*cells):
    listed = [{"cell_type": "markdown", "metadata": {}, "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"See % first.\n\n{APACHE}\nSee % too.\n"),
        ("a.md", f"See % first.\n\n{APACHE}\nSee % too.\n".replace("\n", "\r\n")),
        ("a.md", f"See % first.\n\n{textwrap.indent(APACHE, '> ', bool)}\nSee % too.\n"),
        ("a.md", f"See % first.\n\n{WHOLE_GPL}\nSee % too.\n"),
        ("a.rst", f"See % first.\n\n{GPL}\nSee % too.\n"),
        ("a.txt", f"{textwrap.indent(APACHE, '# ', bool)}\nSee % too.\n"),
        ("a.txt", f"See % first.\n/* Harbour, @\n *\n * {MPL}\n */\nSee % too.\n"),
        ("a.html", f'<p><a href="%">a</a><p>{linked(MPL)}</p><p><a href="%">b</a>'),
        ("a.html", "".join(f"<p>{linked(each)}</p>" for each in APACHE.split("\n\n")) + '<a href="%">b</a>'),
        ("a.ipynb", notebook("See % first.", APACHE, "See % too.")),
    ],
    ids=["markdown", "crlf", "quoted", "whole", "rst", "header", "comment", "html", "html paragraphs", "notebook"],
)
def test_a_quoted_licence_stays_and_the_text_round_it_is_mended(write, site, archive, name, text):
    text = text.replace("@", site.url("/moved"))
    write({name: text.replace("%", site.url("/moved"))})
    fix("--write", "--redirects", *archive.flags)
    assert text_of(name) == text.replace("%", site.url("/kept"))
