"""What is wrong with a `mailto:` link (RFC 6068), allowing what mail programs allow. No mail server is asked."""

import re
from urllib.parse import unquote

# Written so that a person, and no harvester, can restore the address: `ann [at] example (dot) org`.
_OBFUSCATED = re.compile(
    r"(?i:[\s(\[{<_*+-](?:at|dot|@|\.)[)\]}>_*+-]|\s(?:at|dot)\s|\.at\.|\s@\s|nospam)|[a-z](?:AT|DOT)[a-z]"
)
# Left for a template or for the reader to fill in: `$EMAIL`, `[email]`, `your-email`, `...`.
_TO_FILL_IN = re.compile(r"[$%:*_]\S*|\[.*\]|[A-Z_]+|(?i:[\w .-]*(?:e-?mail|address)[\w .-]*)|.*(?:\.\.\.|…).*")
_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|(\([^()]*+\))')
_NAME_AND_ADDRESS = re.compile(r"[^<>]*+<([^<>]*+)>")
_MAILBOX = re.compile(r"[^\s:<>()\[\]\\]+")
_DOMAIN = re.compile(r"[\w-]+(?:\.[\w-]+)*|\[[\w:.]+\]")


def fault_of_mailto(written: str) -> str | None:
    """A sentence, or None if the link can start a message or is not meant to be used as it is."""
    recipients, _, headers = written.strip().partition(":")[2].partition("?")
    if recipients.startswith("//"):
        return "A mailto: link has no // before its address."
    recipients = unquote(recipients.partition("#")[0], errors="replace").strip()
    if not recipients:
        # `mailto:?subject=...` shares a page with someone whom the reader chooses.
        return None if headers else "It names no e-mail address."
    if _OBFUSCATED.search(recipients) or (not re.search(r".@", recipients) and _TO_FILL_IN.fullmatch(recipients)):
        return None
    plain = _QUOTED_OR_COMMENT.sub(lambda found: "" if found[1] else "name", recipients)
    addresses = filter(None, map(str.strip, re.split("[,;]", plain)))
    return next(filter(None, map(_fault_of_address, addresses)), None)


def _fault_of_address(address: str) -> str | None:
    named = _NAME_AND_ADDRESS.fullmatch(address)
    mailbox, *domains = (named[1] if named else address).split("@")
    if len(domains) != 1:
        return f"Its e-mail address has {'more than one' if domains else 'no'} @."
    if not _MAILBOX.fullmatch(mailbox):
        return "The part of its e-mail address before the @ is missing or malformed."
    if "&" in domains[0]:
        return "Its first parameter follows & and not ?, so it becomes a part of the e-mail address."
    # Marks that join letters, as in Indic scripts, are not \w.
    is_domain = _DOMAIN.fullmatch(re.sub(r"[\u0300-\u1dff]", "a", domains[0]))
    return None if is_domain else "The part of its e-mail address after the @ is no domain name."
