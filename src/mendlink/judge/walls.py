"""The markers of the services that keep checkers out. To add one, add a row to `WALLS` or `SITE_WALLS`."""

import re
from typing import NamedTuple

from mendlink.extract.page import Page
from mendlink.judge.exchange import Reply
from mendlink.lazy_regex import lazy_regex
from mendlink.urls import host_of


class Wall(NamedTuple):
    """Any one marker is enough. Markers in the body or title count only on a short page, not in an article on them."""

    name: str
    header: str | None = None
    body: tuple[bytes, ...] = ()
    title: str | None = None


class SiteWall(NamedTuple):
    """A block that looks like an ordinary error, and is one on any other host. All of its markers are needed."""

    name: str
    host: str
    status: int
    header: str


WALLS = (
    Wall(
        "Cloudflare",
        r"cf-mitigated: *challenge",
        (b"_cf_chl_opt", b"cf-browser-verification"),
        r"just a moment(\.\.\.|…)|attention required! \| cloudflare",
    ),
    Wall("AWS WAF", r"x-amzn-waf-action: *(?:challenge|captcha)", (b"window.gokuProps",)),
    Wall("Vercel", r"x-vercel-mitigated: *(?:challenge|deny)", title=r"vercel security checkpoint"),
    Wall("Akamai", body=(b"errors.edgesuite.net", b"errors&#46;edgesuite&#46;net")),
    Wall("DataDome", r"x-dd-b: *[12]", (b"captcha-delivery.com",)),
    Wall("Anubis", body=(b'id="anubis_challenge"', b"/.within.website/x/cmd/anubis/")),
    Wall("Imperva", body=(b"Incapsula incident ID",), title=r"pardon our interruption"),
    Wall("HUMAN", body=(b'id="px-captcha"',)),
    Wall("Sucuri", r"x-sucuri-block:", (b"sucuri_cloudproxy_js",)),
    Wall("SiteGround", r"sg-captcha: *challenge", (b"/.well-known/sgcaptcha/",)),
    Wall("DDoS-Guard", title=r"ddos-guard"),
    Wall("Fastly", title=r"client challenge"),
    Wall("F5", title=r"request rejected"),
    Wall("Amazon", body=(b"To discuss automated access to Amazon data",)),
    Wall("A CAPTCHA", title=r"(robot|bot) check|are you a (robot|human)\??|human verification"),
)
SITE_WALLS = (SiteWall("Amazon", r"(?:.+\.)?amazon(?:\.com?)?\.[a-z]{2,3}", 500, r"x-cache: *error from cloudfront"),)
_SHORT_PAGE_WORDS, _CHALLENGE_WORDS = 300, 80
_CHALLENGE = lazy_regex(
    r"(?i)(?:checking|verifying) (?:your browser|(?:that |if )?you|if the site connection)"
    r"|(?:request|browser|connection) is being (?:verified|checked)|security (?:check|verification)|anti-?(?:bot|ddos)"
    r"|ein mensch sind|kein roboter|êtes (?:un )?humain|pas un robot|eres (?:un )?humano"
    r"|вы не робот|人机验证|ロボットでは"
    r"|proof[ -]of[ -]work challenge"
    r"|you(?: are|['’]re) (?:not )?(?:a )?(?:human|robot|bot)\b|i(?: am|['’]m) not a robot"
    r"|(?:solve|complete) the (?:captcha|challenge)"
)
_ANY_HEADER = lazy_regex("\n(?:" + "|".join(wall.header for wall in WALLS if wall.header) + ")")


def wall_of(reply: Reply, page: Page | None, url: str = "") -> str | None:
    """The name of the bot wall that answered, if one did."""
    head = reply.head.lower()
    if _ANY_HEADER.search(head):
        return next(wall.name for wall in WALLS if wall.header and re.search("\n" + wall.header, head))
    for site in SITE_WALLS if url and reply.status >= 400 else ():
        if (
            reply.status == site.status
            and re.search("\n" + site.header, head)
            and re.fullmatch(site.host, host_of(url))
        ):
            return site.name
    if page is None or reply.status in (404, 410) or not page.has_fewer_words_than(_SHORT_PAGE_WORDS):
        return None
    for wall in WALLS:
        if wall.title and re.fullmatch(wall.title, page.title, re.IGNORECASE):
            return wall.name
        if any(marker in reply.body for marker in wall.body) and _is_not_quoted(wall, reply, page):
            return wall.name
    return None


def is_challenge(page: Page) -> bool:
    """Whether a brief page asks its visitor to prove that it is no robot, whoever made the test."""
    return page.has_fewer_words_than(_CHALLENGE_WORDS) and any(map(_CHALLENGE.search, [page.title, *page.blocks]))


def _is_not_quoted(wall: Wall, reply: Reply, page: Page) -> bool:
    """A good page whose visible text holds the marker is writing about the wall."""
    return reply.status != 200 or not any(marker.decode() in block for marker in wall.body for block in page.blocks)
