"""What a link that fails in the built site was meant to be, in the spelling of its source."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cache, cached_property
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.formats import format_of
from mendlink.model import Basis, Content, Occurrence, Reason
from mendlink.repair.local import spelling
from mendlink.repair.local.built_spelling import OWN_FOLDER, Parts, by_file, by_route, starts_of
from mendlink.repair.local.search import LocalTargets
from mendlink.repair.local.spelling import Written
from mendlink.sources.built_output.output import BuiltLink, is_fine
from mendlink.sources.built_output.page_matching import differing_folders
from mendlink.sources.built_output.project import is_prose
from mendlink.sources.built_output.wording import names_in
from mendlink.sources.built_output.workspace import BuiltWorkspace
from mendlink.sources.files import absolute, file_url, is_within, parent, path_in, relative
from mendlink.sources.signs.documents import is_for_the_forge
from mendlink.suggest.names import Guess, evident, listed
from mendlink.urls.media import media_of

MAX_PAGES = 20  # A link that fails in more ways than this is not mended.


class _Candidate(NamedTuple):
    """A built file, a file among the sources, or both. With a `reason` it is evidently what was meant."""

    built: str | None
    source: str | None
    anchor: str
    reason: str
    by_rules: str = ""  # The link, as the known rules of the site's generator spell it.


def _file_meant(candidate: _Candidate, others: list[_Candidate]) -> str | None:
    """Rules may give only a name, as for Antora's images. That agrees with a built file of the same name."""
    name = candidate.by_rules.replace(":", "/").rpartition("/")[2]
    alike = (each.built for each in others if name and each.built and each.built.endswith(f"/{name}"))
    return candidate.built or next(alike, candidate.source)


def _from_its_page(copy: BuiltLink) -> Occurrence:
    """Written so that neither the site's address nor its base path matters."""
    made = spelling.parse(copy.occurrence.written)
    if not made.head and not made.path.startswith("/"):
        return copy.occurrence
    path = posixpath.relpath(path_in(copy.target.url), parent(copy.page))
    return replace(copy.occurrence, written=str(made._replace(head="").with_path(f"./{path}")))


class BuiltTargets(LocalTargets):
    def __init__(self, workspace: BuiltWorkspace, *, max_commits: int, thorough: bool) -> None:
        super().__init__(workspace, max_commits=max_commits, thorough=thorough)
        self._built, self._trace, self._output = workspace, workspace.trace, workspace.output
        self._in_output = LocalTargets(self._output.workspace, max_commits=max_commits, thorough=thorough)
        self._roles, self._renames_by_name = cache(self._find_roles), cache(self._index_renames)

    def why_not_editable(self, occurrence: Occurrence) -> str | None:
        path = absolute(occurrence.source)
        if is_within(path, self._output.folder):
            return "it is in the built site, and its source is not known for sure"
        copies, in_sources = self._built.copies_of(path, occurrence), self._built.in_sources.get(occurrence)
        if not copies or (in_sources and in_sources.finding is None and in_sources == copies[0].target):
            return None
        if self._built.newer_sources:
            return "the build is older than the sources, so it may no longer be broken"
        if copies[0].target.finding is None:
            return "the build makes its web address"
        if not all(copy.fails for copy in copies):
            return "it works on some of the pages that have it"
        if is_fine(in_sources) and is_for_the_forge(path):
            return "it works in the repository, where this file is read too"
        if occurrence not in self._roles(path):
            return "it is in syntax that is not edited"
        return None

    def guess(self, path: str, occurrence: Occurrence, url: str, reason: Reason, title: str = "") -> Guess:
        copies = [copy for copy in self._built.copies_of(path, occurrence) if copy.fails]
        if not copies:
            return super().guess(path, occurrence, url, reason, title)
        if copies[0].page == self._trace.page_of.get(path):
            copies = copies[:1]
        distinct = list({(copy.occurrence.written, copy.target): copy for copy in copies}.values())
        guesses = [self._guess(path, occurrence, copy, title) for copy in distinct[:MAX_PAGES]]
        is_agreed = len(distinct) <= MAX_PAGES and len({(each.candidates, bool(each.reason)) for each in guesses}) == 1
        if is_agreed and not self.why_not_editable(occurrence):
            return guesses[0]
        return listed(link for each in guesses for link in each.candidates)

    def _guess(self, path: str, link: Occurrence, copy: BuiltLink, title: str) -> Guess:
        reason = copy.target.finding.reason if copy.target.finding else Reason.MISSING_FILE
        old, made = spelling.parse(link.written), spelling.parse(copy.occurrence.written)
        if copy.target.finding and copy.target.finding.basis is Basis.INFERENCE:
            with_base = self._output.site.prefix + link.written[1:]
            is_right = old == made and is_fine(self._output.workspace.resolve(copy.page, with_base))
            return evident(with_base, "it lacked the site's base path") if is_right else Guess()
        lacks_anchor = reason is Reason.MISSING_ANCHOR and unquote(old.fragment or "") == unquote(made.fragment or "")
        found = Guess()
        if lacks_anchor or reason is Reason.MISSING_FILE:
            found = self._in_output.guess(copy.page, _from_its_page(copy), copy.target.url, reason, title)
        if found.candidates and urls.scheme_of(found.candidates[0]):  # It lacked its scheme.
            return found if link.written == copy.occurrence.written else Guess()
        candidates = [self._built_candidate(copy.page, each, found.reason) for each in found.candidates]
        if lacks_anchor:
            candidates += self._headings_in_sources(link, path_in(copy.target.url), title)
        else:
            candidates = [*self._moved(path, copy, old), *self._files_in_sources(path, link, title), *candidates]
            candidates = [self._with_anchor(copy, each) for each in candidates]
        sure = [each for each in candidates if each.reason]
        is_evident = len({(_file_meant(each, sure), each.anchor) for each in sure}) == 1
        if is_evident and (lacks_anchor or not self._may_be_a_draft(link)):
            best = max(sure, key=lambda each: (bool(each.by_rules), bool(each.source)))
            if spelled := self._spelled(path, link, copy, best, lacks_anchor):
                return evident(spelled, best.reason)
        return listed(filter(None, (self._spelled(path, link, copy, each, lacks_anchor) for each in sure + candidates)))

    # What was meant

    def _built_candidate(self, page: str, written: str, reason: str) -> _Candidate:
        url = self._output.workspace.resolve(page, written).url
        file = path_in(url)
        return _Candidate(file, self._trace.source_of.get(file), unquote(url.partition("#")[2]), reason)

    def _headings_in_sources(self, link: Occurrence, page: str, title: str) -> Iterator[_Candidate]:
        """Only the source has the history of its headings."""
        if (source := self._trace.source_of.get(page)) and is_prose(source):
            anchor = replace(link, written=f"#{spelling.parse(link.written).fragment}")
            found = super().guess(source, anchor, file_url(source), Reason.MISSING_ANCHOR, title)
            for written in found.candidates:
                if written.startswith("#") and unquote(written[1:]) in self._output.site.anchors(page):
                    yield _Candidate(page, source, unquote(written[1:]), found.reason)

    def _files_in_sources(self, path: str, link: Occurrence, title: str) -> Iterator[_Candidate]:
        """For a link that names a file among the sources, or once did."""
        old, target = spelling.parse(link.written), self._built.in_sources.get(link)
        parts, anchor = Parts.of(old), unquote(old.fragment or "")
        is_known = bool(self.workspace.site_of(path).generator)
        folder = next(iter(self._starts(path, link)), None if parts.lead or old.head else OWN_FOLDER)
        if is_known and target and target.finding and target.finding.reason is Reason.MISSING_FILE:
            found = super().guess(path, link, target.url, Reason.MISSING_FILE, title)
        elif folder and (parts.names_a_source or media_of(old.path)):
            named, is_known = parts.file_from(folder, path), False
            if page := self._trace.page_of.get(named):
                yield _Candidate(page, named, anchor, "the build does not turn the name of its source into an address")
            if self.workspace.files.is_file(named):
                return
            plain = replace(link, written=old.with_path(posixpath.relpath(named, parent(path))).path)
            found = super().guess(path, plain, file_url(named), Reason.MISSING_FILE, title)
        else:
            return
        for written in found.candidates:
            url = self.workspace.resolve(path, written).url
            file, page = path_in(url), self._trace.page_of.get(path_in(url))
            if url.startswith("file:") and (page or media_of(file)):
                new_anchor = unquote(url.partition("#")[2]) if is_known else anchor
                yield _Candidate(page or self._copy_of(file), file, new_anchor, found.reason, written * is_known)
            elif is_known and self._roles(path).get(link):  # Only the generator's rules can resolve a link by name.
                yield _Candidate(None, written, anchor, found.reason, written)

    def _copy_of(self, asset: str) -> str | None:
        """The built file whose path ends most like that of this one."""
        names = asset.split("/")
        ends = ("/" + "/".join(names[start:]) for start in range(1, len(names)))
        return next(filter(None, map(self._output.site.static_file, ends)), None)

    def _moved(self, path: str, copy: BuiltLink, old: Written) -> Iterator[_Candidate]:
        """A source that git shows to have had the missing address, if it was then published as it is now."""
        missing = names_in(path_in(copy.target.url))
        for was, now in self._renames_by_name(self.workspace.files.repository_of(parent(path))).get(missing[-1:], ()):
            page, names = self._trace.page_of[now], names_in(was)
            folder, published = differing_folders(names_in(now), names_in(page))
            if names[: len(folder)] == folder and published + names[len(folder) :] == missing:
                reason = f"git shows that it became {self.workspace.files.shown(now)}"
                yield _Candidate(page, now, unquote(old.fragment or ""), reason)

    def _index_renames(self, checkout: str | None) -> dict[tuple[str, ...], list[tuple[str, str]]]:
        index = defaultdict(list)
        history = checkout and self.history(f"{checkout}/.git")
        for was, now in history.renames.items() if history else ():
            if now and now in self._trace.page_of:
                index[names_in(was)[-1:]].append((was, now))
        return index

    def _with_anchor(self, copy: BuiltLink, candidate: _Candidate) -> _Candidate:
        """The page may lack the link's anchor as well."""
        page, anchor = candidate.built, candidate.anchor
        if not page or not anchor or is_fine(self._output.workspace.resolve(page, f"#{anchor}")):
            return candidate
        link = replace(copy.occurrence, written=f"#{anchor}")
        found = self._in_output.guess(page, link, file_url(page), Reason.MISSING_ANCHOR)
        if found.reason and candidate.reason and found.candidates[0].startswith("#"):
            reason = f"{candidate.reason}, and {found.reason}"
            return candidate._replace(anchor=unquote(found.candidates[0][1:]), reason=reason, by_rules="")
        return candidate._replace(anchor="", reason="", by_rules="")

    def _may_be_a_draft(self, link: Occurrence) -> bool:
        """A link to a page that is not published yet is not meant for another of that name."""
        path = spelling.parse(link.written).path
        return not media_of(path) and names_in(unquote(path))[-1:] in self._draft_names

    @cached_property
    def _draft_names(self) -> set[tuple[str, ...]]:
        return {names_in(path)[-1:] for path in self._built.unpublished_sources()}

    # How to write it

    def _spelled(self, path: str, link: Occurrence, copy: BuiltLink, new: _Candidate, lacks_anchor: bool) -> str | None:
        old = spelling.parse(link.written)
        if new.by_rules:
            return new.by_rules
        same_page = old if lacks_anchor and new.built == path_in(copy.target.url) else None
        if (found := same_page or next(self._links_to(path, link, copy, new), None)) is None:
            return None
        if new.anchor != unquote(old.fragment or ""):
            found = found.with_anchor(new.anchor) if new.anchor else found._replace(fragment=None)
        return str(found) if str(found) != link.written else None

    def _links_to(self, path: str, link: Occurrence, copy: BuiltLink, new: _Candidate) -> Iterator[Written]:
        old = spelling.parse(link.written)
        parts, file = Parts.of(old), new.source
        named = (by_file(old, folder, path, file) for folder in self._starts(path, link) if file)
        # One that names its target's file and still fails shows that this spelling does not work here.
        as_files = [each for each in list(named)[:1] if each and each.path != old.path]
        yield from as_files if parts.names_a_source or media_of(old.path) else ()
        if new.built:
            here, route = (
                self._output.site.prefix + relative(one, self._output.folder) for one in (copy.page, new.built)
            )
            beside = posixpath.relpath(file, parent(path)) if file and not parts.lead and not old.head else None
            for written, predicted in by_route(old, copy.occurrence.written, here, route, beside):
                target = self._output.workspace.resolve(copy.page, predicted)
                if is_fine(target) and path_in(target.url) == new.built:
                    yield written
        yield from as_files

    def _starts(self, path: str, link: Occurrence) -> list[str]:
        """The folders from which working links of the same form name files, the commonest first."""
        starts = self._starts_by_form.get(self._form(path, link), Counter())
        usable = (folder for folder in starts if folder == OWN_FOLDER or is_within(path, folder))
        return sorted(usable, key=lambda folder: (-starts[folder], folder != OWN_FOLDER))

    @cached_property
    def _starts_by_form(self) -> dict[Hashable, Counter[str]]:
        found: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for path in filter(is_prose, self._trace.copies):
            for link in self._trace.copies[path]:
                copy, old = self._built.copies_of(path, link)[0], spelling.parse(link.written)
                parts, made = Parts.of(old), spelling.parse(copy.occurrence.written)
                # A link that the build left as it was works as an address, and as a file's path only by chance.
                if not is_fine(copy.target) or not parts.stem or unquote(made.path).endswith(unquote(old.path)):
                    continue
                file = self._trace.source_of.get(path_in(copy.target.url))
                if media_of(old.path) and self.workspace.files.is_file(parts.file_from(OWN_FOLDER, path)):
                    file = parts.file_from(OWN_FOLDER, path)
                found[self._form(path, link)].update(starts_of(parts, path, file) if file else ())
        return found

    def _form(self, path: str, link: Occurrence) -> Hashable:
        """All that a generator may tell links apart by."""
        old, text = spelling.parse(link.written), self._trace.text_of(path)
        parts, is_tag = Parts.of(old), text.text.startswith("<", text.offset_of(link))
        ending = "source" if parts.names_a_source else media_of(old.path) or parts.ending
        return format_of(path), self._roles(path).get(link), is_tag, old.head, parts.lead, ending

    def _find_roles(self, path: str) -> dict[Occurrence, str]:
        content = self.workspace.content(path) or Content()
        return dict.fromkeys(content.occurrences, "") | {each.occurrence: each.role for each in content.references}
