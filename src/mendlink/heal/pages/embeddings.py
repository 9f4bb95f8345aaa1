"""Pages compared by meaning, with MiniLM. Needs the `semantic` extra."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from mendlink.atomic_write import replace_file
from mendlink.model import MendlinkError
from mendlink.model.errors import missing_extra
from mendlink.settings.suggest import SuggestSettings
from mendlink.suggest.address import parse
from mendlink.suggest.index import MAX_TEXT_LENGTH
from mendlink.suggest.pages import SitePage
from mendlink.suggest.suggester import Likeness
from mendlink.suggest.titles import MAX_TITLE_LENGTH

try:
    import numpy as np
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
except ImportError:
    raise missing_extra("matching by meaning", "semantic") from None

MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = ("onnx/model.onnx", "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
MAX_SPARE_VECTORS = 20_000  # Kept in the cache beside the current pages': other sites', and earlier texts'.
_DIMENSIONS = 384


class Embedder:
    """Give one to `Suggester` as its `embed`. Only pages that are new or have changed go through the model."""

    def __init__(self, settings: SuggestSettings) -> None:
        folder = Path(settings.cache_dir or platformdirs.user_cache_dir("mendlink", appauthor=False)).expanduser()
        self._cache = folder / "minilm-vectors.msgpack"
        self._model = _load_model(settings.model_dir and os.path.expanduser(settings.model_dir), folder / "models")

    def __call__(self, pages: Sequence[SitePage]) -> Likeness:
        texts = [_text_of(page) for page in pages]
        keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
        vectors = self._read_cache()
        # By length, so that little of a batch is padding.
        new = sorted({(len(text), text, key) for text, key in zip(texts, keys, strict=True) if key not in vectors})
        if new:
            embedded = self._model.embed([text for _, text, _ in new], batch_size=16)
            vectors |= {key: vector.astype("<f4").tobytes() for (*_, key), vector in zip(new, embedded, strict=True)}
            spare = dict(list(vectors.items())[-MAX_SPARE_VECTORS - len(new) :])
            self._write_cache(spare | {key: vectors[key] for key in keys})
        matrix = np.frombuffer(b"".join(vectors[key] for key in keys), "<f4").reshape(-1, _DIMENSIONS)

        def likeness(words: str) -> list[float]:
            (vector,) = self._model.embed([words])
            cosines: list[float] = (matrix @ vector).tolist()
            return cosines

        return likeness

    def _read_cache(self) -> dict[bytes, bytes]:
        try:
            vectors = msgspec.msgpack.decode(self._cache.read_bytes(), type=dict[bytes, bytes])
        except (OSError, msgspec.DecodeError):
            return {}
        return {key: vector for key, vector in vectors.items() if len(vector) == 4 * _DIMENSIONS}

    def _write_cache(self, vectors: dict[bytes, bytes]) -> None:
        # A cache that cannot be written costs only time. It is replaced whole, as several processes may share it.
        with contextlib.suppress(OSError):
            self._cache.parent.mkdir(parents=True, exist_ok=True)
            replace_file(self._cache, [msgspec.msgpack.encode(vectors)])


def _text_of(page: SitePage) -> str:
    title = page.title[:MAX_TITLE_LENGTH] or " ".join(parse(page.path).name_words)
    return f"{title}. {page.text[:MAX_TEXT_LENGTH]}".encode(errors="replace").decode()


@functools.cache
def _register_model() -> None:
    TextEmbedding.add_custom_model(
        MODEL, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=MODEL), dim=_DIMENSIONS
    )


def _load_model(folder: str | None, downloads: Path) -> Any:
    if folder and (absent := [name for name in MODEL_FILES if not Path(folder, name).is_file()]):
        raise MendlinkError(f"model_dir: {folder} is not a copy of {MODEL}; it lacks {', '.join(absent)}")
    _register_model()
    try:
        return TextEmbedding(MODEL, cache_dir=folder or str(downloads), specific_model_path=folder)
    except Exception as error:  # The hub's client, the tokenizer and the ONNX runtime share no narrower class.
        advice = "" if folder else "; without a network, set model_dir to a folder with a copy"
        raise MendlinkError(f"cannot load the model {folder or MODEL}: {error}{advice}") from None
