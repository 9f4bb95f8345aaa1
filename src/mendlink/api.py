"""`check` and `check_async`, and the steps that they share with the command line."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Literal, TypeAlias, TypedDict, Unpack

from msgspec import structs

from mendlink.model import MendlinkError, Report
from mendlink.report.text import counted
from mendlink.run.session import Session
from mendlink.settings.check import CheckSettings, ProjectKind
from mendlink.settings.load import load

Input: TypeAlias = str | os.PathLike[str]
RunLong = Callable[[Callable[[Callable[[int, int], None]], None]], bool]


class Options(TypedDict, total=False):
    """Any setting of `check`. A duration is seconds, or text such as `"20h"`."""

    config: Input
    root_dir: Input
    built: Input
    base_url: str
    project: ProjectKind
    generator: Mapping[str, object]
    exclude: Sequence[str]
    exclude_paths: Sequence[str]
    also_read: Sequence[str]
    remap: Mapping[str, Input]
    remap_repository: bool
    tracked_only: bool
    include: Sequence[str]
    only: Literal["all", "internal", "external"]
    offline: bool
    anchors: bool
    skip_anchors: Sequence[str]
    soft_404: bool
    soft_404_threshold: float
    render: Literal["never", "doubts", "all"]
    browser: Input
    drift: bool
    archive: bool
    archive_url: str
    archive_cdx: str
    archive_interval: float | str
    contact: str
    timeout: float | str
    retries: int
    retry_wait: float | str
    max_wait: float | str
    host_interval: float | str
    host_concurrency: int
    concurrency: int
    hosts: Mapping[str, Mapping[str, object]]
    private: bool
    allow_networks: Sequence[str]
    depth: int
    max_pages: int
    obey_robots: bool
    crawl_all: bool
    headers: Sequence[str]
    cookies: Sequence[str]
    basic_auth: str
    always_sign_in: bool
    content_urls: Sequence[str]
    wordpress_auth: str
    cache: bool
    cache_dir: Input
    cache_max_age: float | str
    confirm_after: float | str
    fail_on: Sequence[Literal["broken", "unreachable", "unverified", "drifted", "none"]]
    permanent_redirects: Literal["allow", "list", "fail"]
    baseline: Input
    since: str
    changed_only: bool


def check(*inputs: Input | Iterable[Input], **options: Unpack[Options]) -> Report:
    """Checks files, folders and URLs as `mendlink check` does; with no inputs, the working folder.

    Options overrule `mendlink.toml` and `MENDLINK_*` variables. Raises `MendlinkError` if a setting is wrong or there
    is nothing to read.
    """
    session = _begin(inputs, options)
    session.read_files()
    if session.needs_the_web:
        from mendlink.run import loop, online

        loop.run(online.check_web_links(session))
    return conclude(session)


async def check_async(*inputs: Input | Iterable[Input], **options: Unpack[Options]) -> Report:
    """`check`, without blocking the event loop, which on Windows must be a selector loop."""
    import asyncio

    from mendlink.run import online

    session = await asyncio.to_thread(_begin, inputs, options)
    await asyncio.to_thread(session.read_files)
    if session.needs_the_web:
        await online.check_web_links(session)
    return await asyncio.to_thread(conclude, session)


def begin(
    inputs: Sequence[str], settings: CheckSettings, *, new_baseline: bool = False, short: bool = False
) -> Session:
    """A session for these inputs. What would spoil the run at its end is found out now."""
    from mendlink.adopt.lycheeignore import patterns

    session = Session(inputs, structs.replace(settings, exclude=settings.exclude + patterns()), short=short)
    if settings.baseline and not new_baseline:
        from mendlink.adopt.baseline import read_baseline

        read_baseline(settings.baseline)
    if settings.since and settings.built:
        raise MendlinkError("--since would need a build of the older commit too; with --built, use --baseline")
    if settings.changed_only and not settings.since:
        raise MendlinkError("--changed-only needs --since REF, to know what has changed")
    if settings.changed_only and settings.baseline:
        raise MendlinkError("a baseline counts a link's places in all documents, so leave out --changed-only or it")
    if settings.since:
        from mendlink.adopt.since import find_base, keep_changed_only

        base = find_base(settings.since, session.inputs)
        session.narrow = partial(keep_changed_only, base) if settings.changed_only else None
    return session


def conclude(
    session: Session,
    *,
    interrupted: bool = False,
    new_baseline: bool = False,
    hints: bool = True,
    run_long: RunLong | None = None,
) -> Report:
    """`run_long` runs a step that takes a while, and gives False if the user has stopped it."""
    settings = session.settings
    report = session.report(interrupted=interrupted)
    looks_for_drift = settings.drift or "drifted" in settings.fail_on
    if looks_for_drift and settings.offline:
        report = structs.replace(report, notes=(*report.notes, "Drift is not looked for offline."))
    elif looks_for_drift and not interrupted:
        from mendlink.repair.dates import LinkDates
        from mendlink.repair.drift.report import DriftCheck

        drift = DriftCheck(report, settings, LinkDates(session.dates, session.workspace).of)
        interrupted = not (run_long or _run_silently)(drift.run)
        report = structs.replace(drift.report(), interrupted=interrupted)
    if settings.permanent_redirects != "allow":
        from mendlink.repair.permanent_redirects import with_permanent_redirects

        report = with_permanent_redirects(report, fail=settings.permanent_redirects == "fail")
    if settings.baseline:
        from mendlink.adopt.baseline import apply_baseline, write_baseline

        if new_baseline:
            written = counted(write_baseline(report, settings.baseline), "link")
            report = structs.replace(report, notes=(*report.notes, f"Wrote {written} to {settings.baseline}."))
        report = apply_baseline(report, settings.baseline)
    if settings.since and not interrupted:
        from mendlink.adopt.since import apply_since

        report = apply_since(report, settings.since, session.inputs, settings)
    if hints and session.workspace and not interrupted and any(link.url[:5] == "file:" for link in report.failures):
        from mendlink.repair.local.hints import with_suggestions

        report = with_suggestions(report, session.workspace)
    return report


def _run_silently(step: Callable[[Callable[[int, int], None]], None]) -> bool:
    step(lambda *_: None)
    return True


def _begin(inputs: Iterable[Input | Iterable[Input]], options: Options) -> Session:
    groups = ([item] if isinstance(item, str | os.PathLike) else item for item in inputs)
    overrides = {key: value for key, value in options.items() if key != "config"}
    if misplaced := overrides.keys() & {"format", "output", "all"}:
        raise MendlinkError(f"{min(misplaced)} is for the command line; the report that is returned holds every link")
    config = os.fspath(options["config"]) if "config" in options else None
    return begin([os.fspath(name) for group in groups for name in group], load(CheckSettings, overrides, config))
