"""A workspace whose local links are judged by the output of its build."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec.structs import replace

from mendlink.extract.formats import CSS, HTML, format_of
from mendlink.model import Basis, Content, Document, MendlinkError, Note, Occurrence, Problem, Reason, Scanned, Target
from mendlink.settings.check import CheckSettings
from mendlink.sources.built_output import verdicts
from mendlink.sources.built_output.output import BuiltLink, Output, fails, is_fine
from mendlink.sources.built_output.project import Project, is_prose
from mendlink.sources.built_output.tracing import Trace
from mendlink.sources.built_output.wording import unresolved_name
from mendlink.sources.files import absolute, ancestors, is_within, parent
from mendlink.sources.resolving.references import RAW_HTML
from mendlink.sources.signs.documents import is_for_the_forge
from mendlink.sources.workspace import Workspace

_KEPT = (Reason.IGNORED, Reason.UNTRACKED_FILE)


class BuiltWorkspace(Workspace):
    """Call `trace_links` once the inputs are read. Raises `MendlinkError` if there is no built site to go by."""

    output: Output
    trace: Trace

    def __init__(self, inputs: Sequence[str], settings: CheckSettings, *, with_text: bool = False) -> None:
        self._folder = settings.built or ""
        if not os.path.isdir(self._folder):
            raise MendlinkError(f"built: there is no folder {self._folder}; build the site first")
        real = absolute(os.path.realpath(self._folder))
        if inside := [name for name in inputs if is_within(absolute(os.path.realpath(name)), real)]:
            raise MendlinkError(f"built: the input {inside[0]} is in {self._folder}; give the site's sources as inputs")
        super().__init__(inputs, settings, with_text=with_text)
        self._by_sources: dict[str, Scanned] = {}
        self._reported: set[Target] = set()
        self.in_sources: dict[Occurrence, Target] = {}

    def trace_links(self) -> Iterator[Problem]:
        sites = self.generated_sites
        configured = (sites[0].address or sites[0].prefix) if len(sites) == 1 else ""
        self.output = Output(self._folder, self.settings, configured)
        self.output.site.built_from += [mount for site in sites for mount in (*site.content, *site.static)]
        yield from self.output.problems
        for path in self.paths:
            if isinstance(content := self.contents.get(path), Content):
                self._by_sources[path] = scanned = self.scanned(path, content)
                self.in_sources.update(zip(scanned.occurrences, scanned.targets, strict=True))
        self._project = Project(self, self.inputs, self.output.folder)
        self.trace = Trace(self._project, self.output, self.in_sources)
        self._refuse_sources_as_output()
        self._page_text = lru_cache(maxsize=4)(lambda page: self.output.text_of(page, ()))

    def reported(self, path: str, content: Content, source: str) -> Scanned:
        if (scanned := self._by_sources.get(path)) is None:
            return super().reported(path, content, source)
        targets = dict(zip(scanned.occurrences, scanned.targets, strict=True))
        traced = self.trace.copies.get(path, {})
        by_name = {each.occurrence for each in content.references if each.role != RAW_HTML}
        for link, target in targets.items():
            if link not in traced and verdicts.depends_on_the_build(target):
                targets[link] = self._without_a_copy(path, link, target, is_by_name=link in by_name)
        for link in traced:
            if not ((old := targets.get(link)) and old.finding and old.finding.reason in _KEPT):
                targets[link] = self._by_copies(path, link)
        page = self.trace.page_of.get(path)
        url = page and self.output.site.url_of(page)
        return self._scanned(replace(scanned.document, url=url or scanned.document.url), targets)

    def copies_of(self, path: str, link: Occurrence) -> list[BuiltLink]:
        """What a link in a source became, first on the source's own page."""
        own = self.trace.page_of.get(path)
        return sorted(self.trace.copies.get(path, {}).get(link, ()), key=lambda copy: copy.page != own)

    def beyond_the_inputs(self) -> Iterator[Scanned]:
        """The links that came from no input: at their place in the project if that is sure, else at a built page."""
        for path in sorted(self.trace.copies.keys() - self._by_sources.keys()):
            copies = {link: self.copies_of(path, link) for link in self.trace.copies[path]}
            asked = (link for link in copies if not all(self._is_left_out(copy.page) for copy in copies[link]))
            content = self._project.contents.get(path, Content())
            kept = set(asked).difference(content.ignored)
            targets = {link: self._by_copies(path, link) for link in copies if link in kept}
            if targets and not self._is_excluded(path) and not self._is_left_out(self.trace.page_of.get(path, "")):
                yield self._scanned(Document(self.files.shown(path), date=content.date), targets)
        for page, targets in self._untraced().items():
            content = self.output.contents[page]
            yield self._scanned(self.output.workspace.scanned(page, Content(date=content.date)).document, targets)

    def notes(self) -> Iterator[Note]:
        folder, site = self.files.shown_folder(self.output.folder), self.output.site
        pages = [page for page in self.output.contents if format_of(page) is HTML]
        matched = sum(bool(self.trace.sources_on.get(page)) for page in pages)
        where = f", published at {site.address or site.prefix}" if site.address or site.prefix != "/" else ""
        yield Note(
            f"Local links are judged by the built site in {folder}{where}."
            f" Sources were found for {matched:,} of its {len(pages):,} {'page' if len(pages) == 1 else 'pages'}."
        )
        if left_out := sum(map(self._is_left_out, pages)):
            yield Note(f"Built pages whose sources are not among the inputs are left out: {left_out:,}.")
        if not matched:
            message = f"No page in {folder} has the text of a source, so its faults are reported at the built pages."
            yield Note(message, caveat=True)
        if newer := self.newer_sources:
            more = f" and {len(newer) - 1:,} more" if len(newer) > 1 else ""
            message = f"The build in {folder} is older than {self.files.shown(newer[0])}{more}; build the site again."
            yield Note(message, caveat=True)

    @cached_property
    def newer_sources(self) -> list[str]:
        paths = dict.fromkeys([*self._project.contents, *self.trace.copies])
        return [path for path in paths if self._is_of_the_site(path) and self.trace.is_newer(path)]

    def unpublished_sources(self) -> Iterator[str]:
        paths = filter(is_prose, self._project.contents)
        return (path for path in paths if path not in self.trace.pages_with and self._is_of_the_site(path))

    def _refuse_sources_as_output(self) -> None:
        """A site that a script draws, as Docsify's is, has no output. Its documents would go unread."""
        held, matched = list(filter(is_prose, self.output.workspace.paths)), self.trace.page_of
        # A build may copy a README, or put each page's source beside it.
        held = [path for path in held if not (matched and is_for_the_forge(path))]
        pages = sum(format_of(page) is HTML for page in self.output.contents)
        if held and len(held) >= pages and not any(map(is_prose, matched)):
            raise MendlinkError(
                f"built: {self._folder} holds sources, such as {self.files.shown(held[0])}, and no page made from one;"
                " name the build's output folder, or leave out --built if the site has no build"
            )

    def _by_copies(self, path: str, link: Occurrence) -> Target:
        copies = self.copies_of(path, link)
        if all(copy.fails and unresolved_name(copy.occurrence) == link.written for copy in copies):
            return verdicts.of_unresolved(path, link, self.in_sources.get(link))
        return verdicts.of_copies(copies, self.files.shown)

    def _scanned(self, document: Document, targets: dict[Occurrence, Target]) -> Scanned:
        self._reported.update(targets.values())
        links = sorted(targets, key=lambda link: (link.line, link.column))
        return Scanned(document, links, [targets[link] for link in links])

    def _without_a_copy(self, path: str, link: Occurrence, target: Target, *, is_by_name: bool) -> Target:
        if is_prose(path) and (pages := self.trace.pages_with.get(path)):
            return self._dropped(path, link, target, self.trace.page_of.get(path, pages[0]), is_by_name=is_by_name)
        if is_fine(target) or path in self.configs or not self.trace.candidates:
            return target
        # A README is read in the repository, and keeps the verdict that it has there.
        is_proof = target.finding is not None and target.finding.basis is Basis.PROOF
        if is_proof and is_prose(path) and not self._is_of_the_site(path):
            return target
        return verdicts.not_built(target, "No built page was found that has it, so the build does not decide.")

    def _dropped(self, path: str, link: Occurrence, target: Target, page: str, *, is_by_name: bool) -> Target:
        name, is_known = self.files.shown(page), bool(self.site_of(path).generator)
        if not is_known and fails(target) and is_fine(as_address := self.output.workspace.resolve(page, link.written)):
            target = as_address  # A script may make the link.
        context = self.trace.text_of(path).context(link)
        if shown := verdicts.of_dropped(link, target, context, self._page_text(page), name):
            return shown
        # A dead entry of a table of contents leaves no trace.
        if is_known and (is_fine(target) or (fails(target) and (is_by_name or path in self.configs))):
            return target
        return verdicts.not_built(target, f"It was not found on {name}, so the build may drop it.")

    def _is_of_the_site(self, path: str) -> bool:
        """Whether it is published, or lies among files that are, as a draft does."""
        if path in self.trace.candidates or path in self.trace.copies:
            return True
        is_beside = not self._page_folders.isdisjoint(ancestors(parent(path)))
        return is_beside and not is_for_the_forge(path) and "/.github/" not in path

    @cached_property
    def _page_folders(self) -> set[str]:
        return {parent(path) for path in self.trace.page_of if not is_for_the_forge(path)}

    def _is_excluded(self, path: str) -> bool:
        return self.walker.is_excluded(path, self._given_folders)

    def _is_left_out(self, page: str) -> bool:
        """Whether a page is made from a document that the user did not ask about, and from none that they did."""
        source = self.trace.source_of.get(page)
        # A README or a changelog is on a page because a file in the given folder includes it.
        if source is None or not is_prose(source) or (self._given_folders and is_for_the_forge(source)):
            return False
        return source not in self._by_sources and self._by_sources.keys().isdisjoint(self.trace.sources_on[page])

    def _untraced(self) -> dict[str, dict[Occurrence, Target]]:
        """Each once. A layout's link has one target on all pages, or else one spelling."""
        first: dict[Hashable, BuiltLink] = {}
        on_pages: Counter[BuiltLink] = Counter()
        found: dict[str, dict[Occurrence, Target]] = defaultdict(dict)
        for page in sorted(self.trace.untraced, key=lambda page: (page.count("/"), not page.endswith("/index.html"))):
            here: dict[BuiltLink, None] = {}  # Not a set, whose order differs from run to run.
            is_left_out = self._is_left_out(page) and page not in self.trace.slight
            for link, target in () if is_left_out else self.trace.untraced[page]:
                if format_of(page) not in (HTML, CSS) and target in self._reported:
                    continue  # A feed repeats the links of its posts.
                if fails(target):
                    keys = (target, link.text), (link.written, link.text)
                    kept = first.get(keys[0]) or first.get(keys[1]) or BuiltLink(page, link, target)
                    first.update(dict.fromkeys(keys, kept))
                    here[kept] = None
                elif target not in self._reported:
                    self._reported.add(target)
                    found[page][link] = target
            on_pages.update(here.keys())
        for (page, link, target), count in on_pages.items():
            sentence = f"It is on {count:,} built pages, so it may come from a layout or a menu."
            found[page][link] = verdicts.with_sentence(target, sentence) if count > 1 else target
        return dict(sorted(found.items()))
