"""The verdict on a link in a source, from what the build made of it. No I/O."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from mendlink.model import Basis, Finding, Occurrence, Reason, Target, Verdict
from mendlink.sources.built_output.output import BuiltLink, fails
from mendlink.sources.built_output.wording import Context, LinkedText, words_in
from mendlink.sources.files import file_url, join, parent
from mendlink.sources.resolving import evidence

_WITHOUT_A_FILE = (Reason.GENERATED, Reason.UNDEFINED_REFERENCE)


def with_sentence(target: Target, sentence: str) -> Target:
    finding = target.finding
    return Target(target.url, finding and replace(finding, detail=f"{finding.detail} {sentence}"))


def depends_on_the_build(target: Target) -> bool:
    finding = target.finding
    is_local = target.url.startswith("file:") or (finding and finding.reason in _WITHOUT_A_FILE)
    return bool(finding and is_local and finding.verdict is not Verdict.SKIPPED)


def of_copies(copies: Sequence[BuiltLink], shown: Callable[[str], str]) -> Target:
    """The copy on the source's own page comes first. A link fails if it does so on any page."""
    failing = next((copy for copy in copies if copy.fails), None)
    working = next((copy for copy in copies if not copy.fails), None)
    if failing and working:
        return with_sentence(failing.target, f"It fails on {shown(failing.page)}, but not on {shown(working.page)}.")
    return (failing or copies[0]).target


def of_unresolved(path: str, link: Occurrence, in_sources: Target | None) -> Target:
    """For a link whose document the build could not find. The sources may say more of why."""
    finding = in_sources and in_sources.finding
    if in_sources and finding and finding.reason is Reason.MISSING_FILE and finding.basis is Basis.PROOF:
        return in_sources
    name = link.written.partition("#")[0]
    detail = f"The build found no page {name}, and made a link that leads nowhere."
    return Target(file_url(join(parent(path), name)), Finding(Reason.MISSING_FILE, detail))


def of_dropped(link: Occurrence, target: Target, context: Context, page: LinkedText, name: str) -> Target | None:
    """For a link that the page called `name` lacks, if it shows what became of it. `target` is by the sources."""
    if link.written.startswith("[") and not target.url.startswith("file:") and link.written in page.prose:
        # Whether the brackets were meant as a link is still an inference.
        return target if fails(target) else Target(target.url, evidence.NO_DEFINITION.finding())
    if f"]({link.written}" in page.prose:
        return not_built(target, f"{name} shows its markup, and no link.")
    words = words_in(link.text or link.written)
    if words and (page.says([*context.before[-2:], *words]) or (link.text and page.says(context.after))):
        return (with_sentence if fails(target) else not_built)(target, f"{name} has its text, but no link.")
    return None


def not_built(target: Target, sentence: str) -> Target:
    return Target(target.url, Finding(Reason.NOT_BUILT, sentence))
