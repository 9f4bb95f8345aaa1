"""What a Sphinx project's extensions may add to it."""

import re
from functools import cached_property

from mendlink.sources.config import ConfigTable
from mendlink.sources.files import join
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.templates import mentions

_MAKES_LABELS = re.compile(r"click|argparse|autoprogram|breathe|exhale|doxy|needs|towncrier|changelog|reno|ablog|jinja")
_ADDS_LABELS = re.compile(
    r"[\"'](?:anon)?labels[\"']|\.(?:anon)?labels\b|note_explicit_target|note_hyperlink|\.\. _\S*[{%]"
)
_LABEL = re.compile(r"\.\. _`?([^:`\n]+)`?:")


class SphinxExtensions:
    def __init__(self, config: ConfigTable, project: ProjectFiles) -> None:
        self._config, self._project = config, project
        self._names = " ".join(config.texts("extensions"))

    def has(self, name: str) -> bool:
        return name in self._names

    @cached_property
    def _code(self) -> str:
        """conf.py, the extensions beside it, and the scripts that run before Sphinx."""
        project, folders = self._project, (".", "..", "_ext", "ext", "_extensions", "extensions", "sphinxext")
        modules = [name.replace(".", "/") for name in self._config.texts("extensions")]
        own = ["conf.py", "Makefile", *(f"{folder}/{name}.py" for name in modules for folder in folders)]
        runners = ("tox.ini", "noxfile.py", ".readthedocs.yaml", ".readthedocs.yml")
        return "\n".join(map(project.text, [*map(project.path, own), *(join(project.top, name) for name in runners)]))

    @cached_property
    def _labels_in_code(self) -> set[str]:
        texts = [self._code]
        if self.has("autodoc") or self.has("autoapi") or self.has("autosummary") or self.has("gallery"):
            texts.append(self._project.texts(self._project.top, (".py", ".pyx")))
        return {label.lower() for text in texts for label in _LABEL.findall(text)}

    def in_other_project(self, role: str, name: str) -> Explanation | None:
        """Why intersphinx may know a name."""
        mapping = self._config.get("intersphinx_mapping")
        # An extension of a family of projects may fill the mapping in.
        if not mapping and not any("intersphinx" in key for key in self._config if key != "intersphinx_mapping"):
            return None
        setting = "intersphinx_disabled_reftypes"
        off = self._config.texts(setting) if setting in self._config else ["std:doc"]
        names_a_project = ":" in name and (not isinstance(mapping, dict) or name.partition(":")[0] in mapping)
        if names_a_project or {"*", "std:*", "std:doc" if role == "doc" else "std:label"}.isdisjoint(off):
            return evidence.OTHER_PROJECT
        return None

    def doubt_about_label(self, label: str) -> Explanation | None:
        if label in self._labels_in_code:
            return evidence.GENERATOR.named("A docstring or an extension")
        if label.startswith("sphx_glr") or _ADDS_LABELS.search(self._code):
            return evidence.SOME_PLUGIN
        if extension := _MAKES_LABELS.search(self._names):
            return evidence.PLUGIN.named(extension[0])
        return None

    def doubt_about_document(self, name: str, summary_folders: set[str]) -> Explanation | None:
        *folders, last = name.split("/")
        galleries = self._config.table("sphinx_gallery_conf").texts("gallery_dirs")
        made = [*summary_folders, *galleries, self._config.text("apidoc_output_dir")]
        made += [self._config.table("exhale_args").text("containmentFolder")]
        made += [module.text("destination") for module in self._config.tables("apidoc_modules")]
        made += [self._config.text("autoapi_root", "autoapi")] if self.has("autoapi") else []
        made += [self._config.text("autodoc2_output_dir", "apidocs")] if self.has("autodoc2") else []
        made += ["auto_examples"] if self.has("gallery") else []
        if any(folder.strip("./") and f"/{folder.strip('./')}/" in f"/{name}" for folder in made):
            return evidence.SOME_PLUGIN
        if last.endswith(" (links)") and self.has("rst.linker"):
            return evidence.PLUGIN.named("rst.linker")
        is_a_module = last == "modules" or "." in last
        if re.search(r"apidoc\b", self._code) and (is_a_module or any(mentions(self._code, each) for each in folders)):
            return evidence.GENERATOR.named("sphinx-apidoc")
        if re.search(rf"\b{re.escape(last)}\.(?:rst|md)\b", self._code) and re.search(r"write|copy|\bcp\b", self._code):
            return evidence.OWN_CODE
        return None
