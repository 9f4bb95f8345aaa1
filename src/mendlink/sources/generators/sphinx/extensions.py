"""What a Sphinx project's extensions may add to it."""

import re
from functools import cached_property

from mendlink.sources.files import join
from mendlink.sources.generators.config import ConfigTable
from mendlink.sources.generators.templates import mentions
from mendlink.sources.generators.tree import Tree

_MAKES_LABELS = re.compile(r"click|argparse|autoprogram|breathe|exhale|doxy|needs|towncrier|changelog|reno|ablog|jinja")
_ADDS_LABELS = re.compile(
    r"[\"'](?:anon)?labels[\"']|\.(?:anon)?labels\b|note_explicit_target|note_hyperlink|\.\. _\S*[{%]"
)
_LABEL = re.compile(r"\.\. _`?([^:`\n]+)`?:")


class Extensions:
    def __init__(self, config: ConfigTable, tree: Tree, root: str) -> None:
        self._config, self._tree, self._root = config, tree, root
        self._names = " ".join(config.texts("extensions"))

    def has(self, name: str) -> bool:
        return name in self._names

    @cached_property
    def _code(self) -> str:
        """conf.py, the extensions beside it, and the scripts that run before Sphinx."""
        scripts = [
            join(self._root, "Makefile"),
            *(
                join(self._tree.top, name)
                for name in ("tox.ini", "noxfile.py", ".readthedocs.yaml", ".readthedocs.yml")
            ),
        ]
        own = [name.replace(".", "/") + ".py" for name in self._config.texts("extensions")]
        scripts += [
            join(join(self._root, folder), name)
            for name in own
            for folder in (".", "..", "_ext", "ext", "_extensions", "extensions", "sphinxext")
        ]
        return "\n".join(map(self._tree.text, [join(self._root, "conf.py"), *scripts]))

    @cached_property
    def _labels_in_code(self) -> set[str]:
        texts = [self._code]
        if self.has("autodoc") or self.has("autoapi") or self.has("autosummary") or self.has("gallery"):
            texts.append(self._tree.texts(self._tree.top, (".py", ".pyx")))
        return {label.lower() for text in texts for label in _LABEL.findall(text)}

    def inventory_for(self, role: str, name: str) -> str | None:
        """Why intersphinx may know a name."""
        mapping = self._config.get("intersphinx_mapping")
        # An extension of a family of projects may fill the mapping in.
        if not mapping and not any("intersphinx" in key for key in self._config if key != "intersphinx_mapping"):
            return None
        setting = "intersphinx_disabled_reftypes"
        off = self._config.texts(setting) if setting in self._config else ["std:doc"]
        names_a_project = ":" in name and (not isinstance(mapping, dict) or name.partition(":")[0] in mapping)
        if names_a_project or {"*", "std:*", "std:doc" if role == "doc" else "std:label"}.isdisjoint(off):
            return "intersphinx may find it in another project"
        return None

    def label_maker(self, label: str) -> str | None:
        if label in self._labels_in_code:
            return "A docstring or an extension has this label"
        if label.startswith("sphx_glr") or _ADDS_LABELS.search(self._code):
            return "An extension may make this label"
        if found := _MAKES_LABELS.search(self._names):
            return f"An extension ({found[0]}) may make this label"
        return None

    def document_maker(self, name: str, summary_folders: set[str]) -> str | None:
        *folders, last = name.split("/")
        galleries = self._config.table("sphinx_gallery_conf").texts("gallery_dirs")
        made = [
            *summary_folders,
            *galleries,
            self._config.text("apidoc_output_dir"),
            self._config.table("exhale_args").text("containmentFolder"),
        ]
        made += [module.text("destination") for module in self._config.tables("apidoc_modules")]
        made += [self._config.text("autoapi_root", "autoapi")] if self.has("autoapi") else []
        made += [self._config.text("autodoc2_output_dir", "apidocs")] if self.has("autodoc2") else []
        made += ["auto_examples"] if self.has("gallery") else []
        if any(folder.strip("./") and f"/{folder.strip('./')}/" in f"/{name}" for folder in made):
            return "An extension writes the documents of this folder"
        if last.endswith(" (links)") and self.has("rst.linker"):
            return "rst.linker writes this document"
        if re.search(r"apidoc\b", self._code) and (
            last == "modules" or "." in last or any(mentions(self._code, each) for each in folders)
        ):
            return "sphinx-apidoc may write this document"
        if re.search(rf"\b{re.escape(last)}\.(?:rst|md)\b", self._code) and re.search(r"write|copy|\bcp\b", self._code):
            return "A script of the project may write this document"
        return None
