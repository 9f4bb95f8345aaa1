"""A heading that says all that a missing anchor did, and more. No I/O."""

from mendlink.suggest.headings import Anchors, is_counted
from mendlink.suggest.names import Guess, evident, meaning

# "Configuration options" is still about configuration, whereas "API keys" is about less than the API.
_ADDS_NOTHING = meaning("options guide instructions steps details information overview basics reference section")


def reworded_heading(anchors: Anchors, missing: str, text: str) -> Guess:
    """What `Anchors.reworded` finds; and where that is in doubt, the heading that evidently only grew."""
    found = anchors.reworded(missing, text)
    wanted = meaning(missing)
    longer = [anchor for anchor in found.candidates if wanted < meaning(anchor)]
    is_repeated = any(anchors.spelled_like(f"{anchor}-1") for anchor in longer)
    if found.reason or not longer or is_repeated or is_counted(missing):
        return found
    named = anchors.spelled_like(text)
    if len(named) == 1 and named[0] in longer:
        return evident(named[0], "the link's text is that heading")
    # With `_` or `.` it is an identifier, and a longer identifier names something else.
    is_prose = {"_", "."}.isdisjoint(missing + longer[0])
    if len(found.candidates) == 1 and is_prose and meaning(longer[0]) - wanted <= _ADDS_NOTHING:
        return evident(longer[0], "the heading was reworded")
    return found
