"""Finding the tags that hold links in a page's bytes, as a browser's tokenizer would. No I/O.

A parser would slow each request down. Here one pattern passes over all else without returning to Python.
Its repeats are all possessive, so that its time grows with the page's length alone.
"""

import re

# In these encodings, a byte that looks like `<` may be half of another character.
NOT_ASCII_BASED = ("utf-16", "iso2022")

_SPACE = r"[\t\n\f\r ]"
_NAME_ENDS = r"(?=[\t\n\f\r />])"
# A quote means something only after `=`.
_VALUE = rf"""(?:"[^"]*+"|{_SPACE}*+(?:"[^"]*+"|'[^']*+'|(?!["'])[^\t\n\f\r >]*+))"""
_REST_OF_TAG = rf"[^>=]*+(?:={_VALUE}[^>=]*+)*+>"
_REST_OF_SHORT_TAG = r'[^>=]*+(?:="[^"]*+")?+>'
_COMMENT = r"!--(?:-?>|[^-]*+(?:-(?!-!?>)[^-]*+)*+--!?>)"
_DECLARATION = r"(?:!\[CDATA\[(?:[^\]]++|\](?!\]>))*+\]\]>|!(?!--|\[CDATA\[)[^>]*+>|\?[^>]*+>)"
_TEXT_ELEMENTS = ("style", "textarea", "title", "iframe", "xmp", "noembed", "noframes")
# Between `<!--` and `-->` in a script, another script's end tag ends only that one.
_SCRIPT_IN_SCRIPT = rf"<(?i:script){_NAME_ENDS}(?:(?!-->|</(?i:script)).)*+(?:</(?i:script))?"
_COMMENT_IN_SCRIPT = rf"<!--(?:[^<-]++|{_SCRIPT_IN_SCRIPT}|(?!-->|</(?i:script)).)*+"
_SCRIPT_TEXT = rf"(?:[^<]++|{_COMMENT_IN_SCRIPT}|<(?!/(?i:script){_NAME_ENDS}))*+"


def _element(name: str, text: str = "") -> str:
    end = rf"/(?i:{name}){_NAME_ENDS}"
    return rf"(?i:{name}){_NAME_ENDS}{_REST_OF_TAG}{text or rf'(?:[^<]++|<(?!{end}))*+'}<{end}{_REST_OF_TAG}"


_WITH_TEXT = "|".join([_element("script", _SCRIPT_TEXT), *map(_element, _TEXT_ELEMENTS)])


def _up_to(*wanted: str, end_tags: str = "/[^>]*+>") -> str:
    """All that is whole, up to the next start tag with one of these names."""
    special = (*wanted, "script", "plaintext", *_TEXT_ELEMENTS)
    initials = "".join(sorted({name[0] + name[0].upper() for name in special}))
    others = "".join(letter + letter.upper() for letter in "abcdefghijklmnopqrstuvwxyz" if letter not in initials)
    ordinary = rf"[{others}]{_REST_OF_TAG}|(?!(?i:{'|'.join(special)}){_NAME_ENDS})[{initials}]{_REST_OF_TAG}"
    anything = rf"{ordinary}|{_COMMENT}|{_WITH_TEXT}|{_DECLARATION}|(?=[^A-Za-z!?/])"
    # `anything` covers these too, but trying the commonest shapes first saves a third of the time.
    common = rf"""[{others}]{_REST_OF_SHORT_TAG}|p>|(?:span|p|td|tr)(?=[ >]){_REST_OF_SHORT_TAG}"""
    return rf"[^<]*+(?:<(?:{end_tags}|{common}|(?!a[ ])(?:{anything}))[^<]*+)*+"


def _first(attribute: str) -> str:
    """The attributes up to the first with this name, and its `=`."""
    named = rf"(?i:{attribute})(?=[\t\n\f\r />=])"
    other = rf"(?!{named})[^\t\n\f\r />][^\t\n\f\r />=]*+(?:{_SPACE}*+={_VALUE}|(?!{_SPACE}*+=))[\t\n\f\r /]*+"
    return rf"[\t\n\f\r /]++(?:{other})*+{named}{_SPACE}*+={_SPACE}*+"


_COMMON_LINK = r'a[ ](?:class="[^"]*+"[ ])?+href=(?=")'
# Group 1 is the tag, and group 2 its address with any quotes. Without a tag, the match ends where the bytes do, or
# where something begins that they do not finish.
LINK_TAGS = re.compile(
    rf"""{_up_to("a", "area", "base", "img")}(
        <(?:(?:{_COMMON_LINK}|(?i:a|area|base){_first("href")}|(?i:img){_first("src")})({_VALUE})
          | (?i:a|area|base|img){_NAME_ENDS})
        (?:>|{_REST_OF_TAG})
    )?""".encode(),
    re.X | re.S,
)
# From within an <a>: group 1 is its end tag, or group 2 the start of the next, which ends it too.
END_OF_LINK = re.compile(
    rf"{_up_to('a', end_tags=f'/(?![aA]{_NAME_ENDS})[^>]*+>')}(?:(</[aA][^>]*+>)|(<[aA]{_NAME_ENDS}))?".encode(), re.S
)
# A script or the like that has not ended. Group 1 is its start tag; the match ends before whatever may be the beginning
# of its end tag, or of a comment that changes what that means.
OPEN_ELEMENT = re.compile(
    rf"""(<(?i:(script)|({"|".join(_TEXT_ELEMENTS)})){_NAME_ENDS}{_REST_OF_TAG})
    (?:[^<]++|<(?=.{{10}})(?!!--|/(?i:\2|\3){_NAME_ENDS})|(?(2){_COMMENT_IN_SCRIPT}-->|<!--))*+""".encode(),
    re.X | re.S,
)
# Any markup. Group 1 is a tag's name, with the slash of an end tag; a script or the like is one match, without it.
TAGS = re.compile(
    rf"<(?:{_COMMENT}|{_WITH_TEXT}|{_DECLARATION}|(/?[A-Za-z][^\t\n\f\r />]*+){_REST_OF_TAG})".encode(), re.S
)
