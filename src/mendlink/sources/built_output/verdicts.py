"""The verdict on a link in a source, from what the build made of it. No I/O."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from mendlink.model import Basis, Finding, Occurrence, Reason, Target, Verdict
from mendlink.sources.built_output.output import BuiltLink, fails
from mendlink.sources.built_output.wording import Context, LinkedText, words_in
from mendlink.sources.resolving import evidence

UNPUBLISHED = Finding(Reason.NOT_BUILT, "No built page was found that has it, so the build does not decide.")


def with_sentence(target: Target, sentence: str) -> Target:
    finding = target.finding
    return Target(target.url, finding and replace(finding, detail=f"{finding.detail} {sentence}"))


def depends_on_the_build(target: Target) -> bool:
    finding = target.finding
    is_local = target.url.startswith("file:") or (finding and finding.reason in _WITHOUT_A_FILE)
    return bool(finding and is_local and finding.verdict is not Verdict.SKIPPED)


_WITHOUT_A_FILE = (Reason.GENERATED, Reason.UNDEFINED_REFERENCE)


def of_copies(copies: Sequence[BuiltLink], shown: Callable[[str], str]) -> Target:
    """The copy on the source's own page comes first. A link fails if it does so on any page."""
    failing = next((copy for copy in copies if copy.fails), None)
    working = next((copy for copy in copies if not copy.fails), None)
    if failing and working:
        return with_sentence(failing.target, f"It fails on {shown(failing.page)}, but not on {shown(working.page)}.")
    return (failing or copies[0]).target


def of_dropped(
    link: Occurrence, target: Target, context: Context, page: LinkedText, name: str, *, is_known: bool
) -> Target:
    """For a link that its source's page lacks. `target` is by the sources, and `is_known` says by known rules."""
    reason = target.finding.reason if target.finding else None
    if not target.url.startswith("file:") and link.written.startswith("[") and link.written in page.prose:
        proven = replace(evidence.NO_DEFINITION.finding(), rests_on=Basis.PROOF)
        return target if reason is Reason.UNDEFINED_REFERENCE else Target(target.url, proven)
    if link.text and f"]({link.written}" in page.prose:
        return Target(target.url, Finding(Reason.NOT_BUILT, f"{name} shows its markup, and no link."))
    words = words_in(link.text or link.written)
    if page.says([*context.before[-2:], *words]) or (link.text and page.says(context.after)):
        sentence = f"{name} has its text, but no link."
        if fails(target):
            return with_sentence(target, sentence)
        return Target(target.url, Finding(Reason.NOT_BUILT, sentence))
    if is_known and reason is Reason.OK:
        return target
    return Target(target.url, Finding(Reason.NOT_BUILT, f"It was not found on {name}, so the build may drop it."))
