"""What a Hugo site's templates, and those of its themes, do to links and anchors."""

import re
from functools import cache, cached_property, lru_cache

from mendlink.hosting.configs import rules_in
from mendlink.hosting.redirects import RedirectRule
from mendlink.sources.files import relative
from mendlink.sources.generators.hugo import shortcodes
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.model import MissingAnchor
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.templates import letters, mentions, variable_part

ACTION = re.compile(r"\{\{(?:[^}]|\}(?!\})){0,2000}+\}\}")

_MAKES_NO_ANCHORS = {"ref", "relref", "figure", "highlight", "param", "youtube", "vimeo", "gist", "tweet", "x", "qr"}
_MAKES_NO_ANCHORS |= {"instagram", "img", "image", "icon", "button", "badge", "video", "toc", "children"}
_INCLUDES = re.compile(r"\.Content\b|RenderShortcodes|[rR]eadFile")


class HugoTemplates:
    def __init__(self, project: ProjectFiles, folders: list[str]) -> None:
        self._project = project
        # By their names within `layouts`; the site's own overrule the theme's.
        self._files = {relative(path, top): path for top in reversed(folders) for path in project.walk(top)}
        self.shortcode = cache(self._read_shortcode)

    def _named(self, folder: str) -> dict[str, str]:
        inside = ((name.partition(folder + "/")[2], path) for name, path in self._files.items())
        return {name.partition(".")[0]: path for name, path in inside if name}

    def _with_partials(self, paths: list[str]) -> str:
        text = "\n".join(map(self._project.text, paths))
        partials = [path for name, path in self._named("partials").items() if mentions(text, name)]
        return "\n".join([text, *map(self._project.text, partials)]).strip()

    @cached_property
    def link_hooks(self) -> str:
        hooks = [path for path in self._files.values() if re.search(r"/render-(link|image)\.", path)]
        return self._with_partials(hooks)

    @cached_property
    def hooks_look_pages_up(self) -> bool:
        return re.search(r"GetPage|\b(?:rel)?ref\b|\.Get\b|\.md", self.link_hooks) is not None

    def redirects(self) -> list[RedirectRule]:
        """Sites on Netlify often write their rules in a template."""
        texts = [self._project.text(path) for name, path in self._files.items() if "redir" in name]
        rules = rules_in("_redirects", ACTION.sub("{}", "\n".join(texts)))
        return [rule._replace(target="") if "{}" in rule.target else rule for rule in rules]

    def _read_shortcode(self, name: str) -> str:
        """The text of its template; empty if that is Hugo's own or a missing theme's."""
        path = self._named("shortcodes").get(name)
        return self._with_partials([path]) if path else ""

    def includes_a_file(self, shortcode: str) -> bool:
        return _INCLUDES.search(self.shortcode(shortcode)) is not None

    def shortcode_with(self, missing: MissingAnchor) -> Explanation | None:
        """A shortcode in a page's text that may make the anchor, other than by including a file."""
        for name, given in _calls(missing.text).items():
            template = self.shortcode(name)
            part = variable_part(template, missing.anchor, any_id=True)
            if given is not None:
                # One that wraps content takes any id from what it is given.
                may_make = part is not None and letters(part) in given
            elif template:
                may_make = part is not None or re.search(r"(?m)^#+ ", template) is not None
            else:
                may_make = name not in _MAKES_NO_ANCHORS
            if may_make:
                return evidence.MARKUP.named(f"the shortcode {name}")
        return None

    @cached_property
    def layouts(self) -> str:
        return "\n".join(self._project.text(path) for name, path in self._files.items() if "shortcodes/" not in name)


@lru_cache(maxsize=16)
def _calls(text: str) -> dict[str, str | None]:
    """The shortcodes in a text; for those that wrap content, the letters of all their arguments."""
    arguments: dict[str, list[str]] = {}
    wrappers = set()
    for closes, name, given in shortcodes.SHORTCODE.findall(text):
        arguments.setdefault(name, []).append(letters(given))
        if closes:
            wrappers.add(name)
    return {name: " ".join(given) if name in wrappers else None for name, given in arguments.items()}
