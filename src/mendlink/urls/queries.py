"""Which of an address's parameters count, and one spelling for them."""

import re
from urllib.parse import quote_plus, unquote_to_bytes

from mendlink.urls.sessions import is_session_id

# Any other parameter may name a page. These say where the visitor came from, or who they are. `sid=5` is a story.
_TRACKING = re.compile(
    r"(?:utm(?:_\w*)?|\w*clid|[gw]braid|gad_\w+|gclsrc|srsltid|_ga|_gl|mc_[ce]id|mkt_tok|_hs\w+|__hs\w+|hsctatracking"
    r"|hsa_\w+|(?:pk|mtm|piwik|matomo)_(?:campaign|cid|content|keyword|kwd|medium|source)|igshid|igsh|li_fat_id|epik"
    r"|vero_\w+|oly_\w+|ck_subscriber_id|_kx|s_kwcid|ef_id|ref_src|_)(?:=.*)?",
    re.I,
)
_SECRET = re.compile(
    r"(?:[\w.-]*(?:token|secret|passw(?:or)?d|signature|credential|nonce|e-?mail|passphrase"
    r"|(?:api|access|auth|invite|pass|preview|share)[_-]?(?:key|code))|key|sig|pwd?|pin|otp|pass|auth|jwt)=.+"
    r"|(?:sid|sess(?:ion)?(?:[-_]?id)?)=(?!\d{1,9}$).+|(?:code|hash)=.{16,}",
    re.I,
)


def parameters(target: str) -> list[str]:
    """Those that count, in the order in which they are written: each as `name=value`, or `name` if it has no value."""
    query = target.partition("#")[0].partition("?")[2]
    spelled = (_spelled(written) for written in query.split("&") if written.strip("="))
    return list(dict.fromkeys(each for each in spelled if not _TRACKING.fullmatch(each) and not is_session_id(each)))


def is_secret(parameter: str) -> bool:
    """Whether it holds a password, a token or a personal detail."""
    return _SECRET.fullmatch(parameter) is not None


def without_noise(target: str) -> str:
    """The path and the parameters that count, sorted, but for those that hold a secret."""
    query = "&".join(sorted(each for each in parameters(target) if not is_secret(each)))
    return target.partition("#")[0].partition("?")[0] + (query and "?" + query)


def _spelled(written: str) -> str:
    parts = written.replace("+", " ").encode(errors="replace").partition(b"=")[::2]
    name, value = (quote_plus(unquote_to_bytes(part), safe="/:") for part in parts)
    return f"{name}={value}" if value else name
