"""What can be said of a local link's target. Every sentence about one is written here."""

from functools import partial
from typing import NamedTuple

from mendlink.model import Basis, Finding, Reason


class Explanation(NamedTuple):
    """In `sentence`, `{file}` is the target, `{it}` is the anchor or else "it", and `{name}` is given by `named`."""

    reason: Reason
    sentence: str
    name: str = ""
    basis: Basis | None = None  # If it is not the reason's usual one.

    def named(self, name: str | None) -> "Explanation":
        return self._replace(name=name or "")

    def finding(self, file: str = "", anchor: str = "") -> Finding:
        sentence = self.sentence.format(file=file, name=self.name, it=f"#{anchor}" if anchor else "it")
        ending = "; check the built site." if self.reason is Reason.GENERATED else "."
        return Finding(self.reason, sentence + ending, rests_on=self.basis)


_ok = partial(Explanation, Reason.OK)
FILE_FOUND = _ok("The file is there")
ANCHOR_FOUND = _ok("The file and the anchor are there")
ANCHOR_IN_OTHER_CASE = _ok("The anchor is there in another letter case, which GitHub accepts")
LIST_PAGE = _ok("The generator makes this page")
ONLY_IN_BRANCH = _ok("It is in the branch {name}, which this checkout is behind")
REDIRECTED = _ok("A redirect sends the reader on")

_missing = partial(Explanation, Reason.MISSING_FILE)
NO_FILE = _missing("There is no {file}")
NO_PAGE_AT = _missing("The site has no page at {name}")
NO_FILE_AT = _missing("The site has no file at {name}")
NO_SUCH_NAME = _missing("There is no {name}")
NO_INDEX = _missing("The folder {file} has no index.html")
FILE_AS_FOLDER = _missing("{name} is a file, but the link ends with a slash")
OTHER_CASE = _missing("There is no {file}, only {name}, and letter case matters")
DANGLING_SYMLINK = _missing("{file} is a symbolic link that leads nowhere")
DRAFT = _missing("{file} is a draft")
UNPUBLISHED = _missing("{name} is not published")
OUTSIDE_SOURCES = _missing("{file} is outside the site's sources, so it is not published")
EXCLUDED = _missing("{file} is excluded from the site, so it is not published")
NOT_IN_SUMMARY = _missing("{file} is not in SUMMARY.md, so it is not published")
README_RENAMED = _missing("mdBook publishes README.md as index.html, but leaves links to it as they are")
ONLY_ON_GITHUB = _missing("It leads to {name} on GitHub, but Docsify asks for {file}")
UNTRACKED = Explanation(Reason.UNTRACKED_FILE, "{file} is there, but is neither committed nor staged in git")
BAD_REDIRECT = Explanation(Reason.BAD_REDIRECT, "A redirect sends the reader to {name}, which is not there")
REDIRECT_LOOP = Explanation(Reason.REDIRECT_LOOP, "The redirects in {name} form a loop")

_no_anchor = partial(Explanation, Reason.MISSING_ANCHOR)
NO_ANCHOR = _no_anchor("{file} has no anchor {it}")
NO_LABEL = _no_anchor("No document has the label {name}")
SIMILAR_LABEL = _no_anchor("No document has the label {it}. The project has {name}")
NO_SECTION_LABEL = _no_anchor("No document has the label {it}. It names a section of the document {name}")
NO_PREFIXED_LABEL = _no_anchor("No document has the label {it}. The project's own labels start with {name}")
UNREADABLE_PAGE = Explanation(Reason.UNSEEN_ANCHOR, "{file} could not be read to look for {it}")
DYNAMIC_PAGE = Explanation(Reason.UNSEEN_ANCHOR, "{file} redirects or is built by a script, which may add {it}")

_outside = partial(Explanation, Reason.OUTSIDE_PROJECT)
OUTSIDE_PROJECT = _outside("It leads out of the project")
OUTSIDE_REPOSITORY = _outside("It leads out of the repository, to something that only the host of the repository has")
OUTSIDE_PREFIX = _outside("It leads out of the site, which is under {name}")
NO_ADDRESS = _outside("It depends on the site's address, which is not known; give it with --base-url")
OTHER_VERSION = _outside("It leads to another version of the site")
OTHER_ROOT = _outside("It is right if {name} is the site's root; say so with --root-dir")
UNREAD_BRANCH = _outside("The work tree lacks it, and this clone cannot be compared with the branch {name}")
IN_SUBMODULE = _outside("It leads into the submodule {name}, which is not checked out")
NO_EXPORT_ADDRESS = _outside("It is relative to a site that the export does not name; give --base-url")
IN_TEST_DATA = _outside("It is in test data, whose links need not work; name it to check it")

# Doubts: why a target that the sources lack may be in the built site.
_doubt = partial(Explanation, Reason.GENERATED)
GENERATOR = _doubt("{name} may make {it}")
THEME = _doubt("The theme may add {it}")
PLUGIN = _doubt("The plugin {name} may make {it}")
SOME_PLUGIN = _doubt("A plugin or an extension may make {it}")
OWN_CODE = _doubt("A hook, a plugin or a script of the project may make {it}")
TEMPLATE = _doubt("A template may add {it}")
MARKUP = _doubt("The page uses {name}, which may add {it}")
PAGINATION = _doubt("Pagination may make this page")
TRANSLATION = _doubt("A plugin may make this translation")
OWN_SLUGS = _doubt("The project has its own function for the ids of headings")
OTHER_SLUGS = _doubt("{name} may spell a heading's anchor as {it}")
DECLARED_ID = _doubt("A heading of {file} declares {it}")
REWRITTEN = _doubt("{name} may rewrite the link")
OTHER_PROJECT = _doubt("intersphinx may find it in another project")
API_OBJECT = _doubt("It may name an object that autodoc or intersphinx describes")
TIME_ZONE = _doubt("A post has this address if the site is built in its author's time zone, which `timezone` can say")
NOT_RENDERED = _doubt("The page has an address but is not rendered, as is usual where the host redirects it")
UNUSED_ASSET = _doubt("It is among the assets, which are published only if a template uses them")
BROKEN_CONFIG = _doubt("The config could not be read, and it decides the addresses of pages")
BUILD_SCRIPT = _doubt("A build script of the project names it or its folder")
COPIED = _doubt("A build step may copy it from {name}")
BUILT_ASSET = _doubt("A template asks for it, and a build step may make it")
GIT_IGNORED = _doubt("git ignores {name}, so a build step may make it")
EMPTY_SUBMODULE = _doubt("The submodule {name} is not checked out")
SYMLINK_TO_BUILD = _doubt("The link {name} leads to something that a build may make")
PACKAGE = _doubt("It names the package {name}, which a bundler finds")
BUNDLER_ALIAS = _doubt("It is written for a bundler, which has aliases and fills in extensions")
PUBLIC_FILE = _doubt("A build may publish {name} at this address")
LENIENT_HOST = _doubt("Netlify forgives a final slash and letter case, as other hosts do not")
HOST_REDIRECT = _doubt("The host may send the reader on to {name}")
FALLBACK_RULE = _doubt("A rule in {name} answers every path, whether or not there is such a page")
OTHER_PREFIX = _doubt("It is right if the site is published under /{name}/, which --base-url can say")
PARTIAL = _doubt("It depends on the page that this file becomes part of")
UNREAD_INCLUDE = _doubt("The page includes {name}, which is missing or outside the project")
RIGHT_WHERE_INCLUDED = _doubt("It is right in {name}, which includes this file")
RIGHT_IN_A_SITE = _doubt("It may be right in a site made from these pages, though not on GitHub")
ADDRESS_IN_A_SITE = _doubt("It looks like an address in a site made with {name}")
RIGHT_ON_GITHUB = _doubt("It is right on GitHub but not under Docsify, whose menus do not list this page")
NOTE_ALIAS = Explanation(
    Reason.OUTSIDE_PROJECT, "It is an alias of {name}, which only some publishers and plugins follow"
)
TRANSLITERATED = _doubt("It may be how {name} is spelled in Latin letters")
UNKNOWN_PERMALINK = _doubt("It may be the address of {name}, which only the build can work out")
CODE_CELL = _doubt("The code in the page may make {it}")

BASE_IS_PLACEHOLDER = Explanation(Reason.PLACEHOLDER, "The page's base address is a template placeholder")
EMPTY_LINK = Explanation(Reason.INVALID_URL, "Its destination is empty")
NO_DEFINITION = Explanation(Reason.UNDEFINED_REFERENCE, "Its label has no definition, so it is shown as plain text")
UNREAD_DEFINITION = Explanation(
    Reason.UNDEFINED_REFERENCE, "Its definition is malformed, is in code, or lacks an empty line before it"
)
LABEL_FROM_BUILD = _doubt("Its label has no definition in this file, but a build may supply one")
TOOLTIP = Explanation(Reason.PLACEHOLDER, "It is only there to show a tooltip in a table of contributors")
BUNDLED = _doubt("{name} copies the page, so the link starts from wherever that puts it")

# AsciiDoc and Antora
UNSET_ATTRIBUTE = _doubt("It depends on the attribute {name}, which only a build may set")
BUILD_ATTRIBUTE = _doubt("It is right if the build sets {name}")
CONDITIONAL_ID = _doubt("The page has {it} only under a condition")
CONDITIONAL_LINK = _doubt("A condition or an include's tags leave the link out, and it may be right where they do not")
OTHER_COMPONENT = _outside("It leads to {name}, which is not in this checkout")
IN_NO_FAMILY = _missing("{file} is not among a module's pages, partials or examples, so Antora does not read it")
LINK_TO_SOURCE = _missing("Antora does not publish {file} under that name; use xref: in place of link:")
# It works in other pages, which a change might break.
NO_FILE_IN_ONE_PAGE = _missing("Where {name} includes it, it leads to {file}, which is not there", "", Basis.INFERENCE)
NO_ANCHOR_IN_ONE_PAGE = _no_anchor("Where {name} includes it, {file} has no anchor {it}", "", Basis.INFERENCE)
