"""Finding a site's REST API, and deciding whether the password may go there."""

from mendlink import urls
from mendlink.judge.exchange import Reply, Request
from mendlink.net.gateway import Gateway
from mendlink.sources.cms.interface import CmsError
from mendlink.sources.cms.wordpress.records import Index
from mendlink.sources.cms.wordpress.replies import NotSignedIn, RestError, error_in
from mendlink.sources.cms.wordpress.rest import RestApi
from mendlink.sources.cms.wordpress.signing_in import with_cause
from mendlink.sources.cms.wordpress.signs import advertised_api
from mendlink.urls.networks import is_loopback

_MOST_REDIRECTS = 5


async def find_api(url: str, gateway: Gateway, login: str | None) -> tuple[RestApi, Index]:
    """Tries the address that the site advertises, and then the two usual ones, of which a firewall may block one."""
    url, reply = await _front_page(url, gateway)
    if login and not await _keeps_secrets(url, gateway):
        raise CmsError("the password is sent only over https, or straight to this machine; give the https:// address")
    folder = url.partition("?")[0].removesuffix("index.php").rstrip("/") + "/"
    advertised = urls.join(url, advertised_api(reply) or "") or ""
    is_usable = advertised != url and advertised.startswith(urls.origin_of(url) + "/") and advertised.endswith("/")
    errors: list[RestError] = []
    for root in dict.fromkeys([advertised] * is_usable + [f"{folder}?rest_route=/", f"{folder}wp-json/"]):
        api = RestApi(gateway, root, login)
        try:
            return api, await api.get("", Index, _fields=",".join(Index.__struct_fields__))
        except NotSignedIn as error:
            raise await with_cause(error, gateway, folder, login or "") from None
        except RestError as error:
            # Another try with a wrong password would only bring a lockout nearer.
            if error.status in (0, 429) or (error.status == 401 and error.code):
                raise
            errors.append(error)
    raise max(errors, key=lambda error: error.status not in (200, 404))


async def _front_page(url: str, gateway: Gateway) -> tuple[str, Reply]:
    """Follows redirects to the site's twins, on https or with `www`."""
    for _ in range(_MOST_REDIRECTS):
        gateway.treat_as_own(url)
        reply = await gateway.fetch(Request(url, trusted=True, configured=True))
        if reply.failure and (error := error_in(reply, None, signed_in=False)):
            raise error
        location = reply.header("location") if 300 <= reply.status < 400 else None
        onward = urls.join(url, location) if location else None
        if not onward or not urls.is_web(onward):
            break
        onward = urls.without_credentials(onward.partition("#")[0])
        if urls.site_of(onward) != urls.site_of(url):
            raise CmsError(f"it redirects to another site; if that is the blog, give wordpress:{onward[:200]}")
        if urls.origin_of(onward) == urls.origin_of(url):
            break  # To a language's front page, or to the login.
        url = onward
    return url, reply


async def _keeps_secrets(url: str, gateway: Gateway) -> bool:
    if urls.is_https(url):
        return True
    return is_loopback(urls.host_of(url)) and not getattr(await gateway.destination(url, trusted=True), "proxy", "")
