"""Pages on distinct subjects, in an old template and a new one."""

import random

from tests.support.web import Answer


def prose(subject, count=90):
    """Made-up words that no other subject has."""
    chance = random.Random(subject)
    return " ".join("".join(chance.choices("bcdfghklmnprstvz", k=7)) for _ in range(count))


def edited(text):
    """With every third word replaced."""
    return " ".join(word if place % 3 else prose(word, 1) for place, word in enumerate(text.split()))


def old_page(title, text=None):
    return f"<title>Harbour: {title}</title><table><td><a href=/>Home</a><td><h1>{title}</h1>{text or prose(title)}"


def new_page(title, text=None, links=None):
    menu = "".join(f'<li><a href="{path}">{label}</a></li>' for path, label in (links or {}).items())
    main = f"<main><h1>{title}</h1><p>{text or edited(prose(title))}</p><ul>{menu}</ul></main>"
    return f"<title>{title} | Harbour</title>{main}<footer>{prose('footer', 150)}</footer>"


def sitemap(host, paths):
    entries = "".join(f"<url><loc>{host.url(path)}</loc></url>" for path in paths)
    body = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    return Answer(body=body, headers={"Content-Type": "application/xml"})
