"""A site's ignore list, pacing overrides and notification channels."""

from pydantic import Field

from mendlink.accounts import changes
from mendlink.model import MendlinkError
from mendlink.settings.service import ServiceSettings
from mendlink.store.queries import outbox, sites
from mendlink.store.records import ChannelKind, IgnoreKind, Site
from mendlink.watch.notify.delivery import send_test
from mendlink.watch.pacing_overrides import warning_of
from mendlink.web.api.bodies import Id, RequestBody, ResponseBody, Time
from mendlink.web.paging import PAGE_SIZE, Limit, Offset
from mendlink.web.routing import Editor, SiteInPath, Viewer, api_router, key_from_id

router = api_router("settings")


class NewIgnoreRule(RequestBody):
    kind: IgnoreKind = Field(examples=["host"])
    value: str = Field(examples=["social.example.org"])
    note: str = ""


class IgnoreRule(ResponseBody):
    id: Id = Field(validation_alias="key")
    kind: IgnoreKind
    value: str
    note: str
    author: str
    created_at: Time


class AddedIgnoreRule(IgnoreRule):
    matched: int = Field(0, description="How many of the site's links it matches now.")


class IgnoreRules(ResponseBody):
    ignores: list[IgnoreRule]
    total: int


class Pace(RequestBody):
    interval: float | None = Field(None, examples=[5], description="Seconds between requests.")
    concurrency: int | None = Field(None, le=1_000, description="Requests at once.")


class HostPace(ResponseBody):
    host: str
    interval: float | None
    concurrency: int | None
    warning: str | None = Field(description="What holds instead, if the override cannot apply in full.")


class Pacing(ResponseBody):
    pacing: list[HostPace]


class NewChannel(RequestBody):
    kind: ChannelKind
    address: str = Field(examples=["editors@example.org"])


class NotificationChannel(ResponseBody):
    id: str = Field(validation_alias="name")
    kind: ChannelKind
    address: str = Field(validation_alias="shown_address", description="A URL's path is left out: it may be a secret.")
    enabled: bool
    last_sent_at: Time | None
    last_error: str | None


class AddedChannel(NotificationChannel):
    secret: str | None = Field(description="A new webhook's signing secret. It is not shown again.")


class Channels(ResponseBody):
    channels: list[NotificationChannel]


@router.get("/sites/{name}/ignores")
def list_ignores(context: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> IgnoreRules:
    with context.service.reading() as db:
        rules = sites.list_ignores(db, site)
    return IgnoreRules.model_validate({"ignores": rules[offset : offset + limit], "total": len(rules)})


@router.post("/sites/{name}/ignores", status_code=201)
def add_ignore(context: Editor, site: SiteInPath, new: NewIgnoreRule) -> AddedIgnoreRule:
    added = changes.ignore(context.caller, site, new.kind, [new.value], new.note)
    return AddedIgnoreRule.model_validate(added.rules[0]).model_copy(update={"matched": added.links})


@router.delete("/sites/{name}/ignores/{rule}", status_code=204)
def remove_ignore(context: Editor, site: SiteInPath, rule: str) -> None:
    changes.unignore(context.caller, site, key_from_id(rule))


@router.get("/sites/{name}/pacing")
def list_pacing(context: Viewer, site: SiteInPath) -> Pacing:
    return _pacing(site, context.service.settings)


@router.put("/sites/{name}/pacing/{host}")
def set_pacing(context: Editor, site: SiteInPath, host: str, pace: Pace) -> Pacing:
    """Any host can be asked more slowly than the server would; only the site's own can be asked faster."""
    if pace.interval is None and pace.concurrency is None:
        raise MendlinkError("give an interval or a concurrency")
    site = changes.set_pacing(context.caller, site, host, pace.interval, pace.concurrency)
    return _pacing(site, context.service.settings)


@router.delete("/sites/{name}/pacing/{host}", status_code=204)
def remove_pacing(context: Editor, site: SiteInPath, host: str) -> None:
    changes.set_pacing(context.caller, site, host, None, None)


@router.get("/sites/{name}/channels")
def list_channels(context: Viewer, site: SiteInPath) -> Channels:
    with context.service.reading() as db:
        return Channels.model_validate({"channels": outbox.list_channels(db, site)})


@router.post("/sites/{name}/channels", status_code=201)
def add_channel(context: Editor, site: SiteInPath, new: NewChannel) -> AddedChannel:
    channel, secret, _ = changes.add_channel(context.caller, site, new.kind, new.address)
    return AddedChannel.model_validate(channel).model_copy(update={"secret": secret})


@router.post("/sites/{name}/channels/{channel}/test", status_code=204)
def try_channel(context: Editor, site: SiteInPath, channel: str) -> None:
    """Sends a message at once. If it is not taken, the answer is 400 with the reason."""
    send_test(context.service, site, channel)


@router.delete("/sites/{name}/channels/{channel}", status_code=204)
def remove_channel(context: Editor, site: SiteInPath, channel: str) -> None:
    changes.remove_channel(context.caller, site, channel)


def _pacing(site: Site, service: ServiceSettings) -> Pacing:
    paces = [
        HostPace(host=name, interval=of.interval, concurrency=of.concurrency, warning=warning_of(name, site, service))
        for name, of in changes.paced_hosts(site).items()
    ]
    return Pacing(pacing=paces)
