"""Embed texts with an object that has `encode`, such as a SentenceTransformer."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from likewise.arrays import Array, unit_dense
from likewise.embeddings.cache import cached
from likewise.errors import LikewiseError

OBJECT = "an object"  # how the identity of a model that was given in Python begins
_PROBE = "The quick brown fox jumps over the lazy dog, and 12 people watch it from a house by the sea."
_TOLERANCE = 0.01
_TEXTS_PER_SAVE = 2048


class ObjectModel:
    """Wraps an encoder. Results are cached only if it has a `name`, since any other object may change."""

    def __init__(self, encoder: Any, name: str | None = None) -> None:
        self._encoder, self._is_named, self.name = encoder, name is not None, name or type(encoder).__name__
        self.prompts: dict[str, str] = getattr(encoder, "prompts", None) or {}
        self.default_prompt_name: str | None = getattr(encoder, "default_prompt_name", None)

    @cached_property
    def identity(self) -> str:
        """There are no files to hash, so a model is known by its vector of a fixed text. See `same_model`."""
        figures = []
        with suppress(KeyError):  # an object that looks up stored vectors does not have that text
            (probe,) = self._encode([_PROBE], "")
            figures = [len(probe), *np.cos(np.outer(np.arange(1, 9), np.arange(len(probe)))) @ probe]
        return f"{'sentence-transformers' if self._is_named else OBJECT}~{','.join(f'{n:.4f}' for n in figures)}~"

    def can_read(self, texts: Sequence[str]) -> Array:
        """True for every text, since the vocabulary is unknown."""
        return np.ones(len(texts), bool)

    def embed(self, texts: Sequence[str], *, prompt: str = "") -> Array:
        """A float32 row of length 1 for each text."""
        asked = list(texts) or [_PROBE]
        if not self._is_named:
            return self._encode(asked, prompt)[: len(texts)]

        def work(missing: list[str]) -> Any:
            for start in range(0, len(missing), _TEXTS_PER_SAVE):
                some = missing[start : start + _TEXTS_PER_SAVE]
                yield zip(some, map(np.ndarray.tobytes, self._encode(some, prompt)), strict=True)

        found = cached(f"{self.name} {self.identity}{prompt}", asked, work)
        return np.frombuffer(b"".join(found), np.float32).reshape(len(found), -1)[: len(texts)].copy()

    def _encode(self, texts: list[str], prompt: str) -> Array:
        if hasattr(self._encoder, "default_prompt_name"):  # a SentenceTransformer, which would add its default prompt
            found = self._encoder.encode(texts, prompt=prompt)
        else:
            found = self._encoder.encode([prompt + text for text in texts])
        with suppress(TypeError, ValueError):
            rows = np.asarray(found, np.float64)
            if rows.ndim == 2 and len(rows) == len(texts) and rows.size and np.isfinite(rows).all():
                return unit_dense(rows).astype(np.float32)
        raise LikewiseError(
            f"{self.name}.encode must take a list of texts, and return a row of finite numbers for each, "
            "all of one length."
        )


def same_model(first: str, second: str) -> bool:
    """Whether two identities agree. The figures of an `ObjectModel` may differ a little between machines."""
    if "~" not in first or "~" not in second:
        return first == second
    (_, own, own_prompt), (_, other, other_prompt) = first.split("~", 2), second.split("~", 2)
    a, b = np.fromstring(own, sep=","), np.fromstring(other, sep=",")
    return own_prompt == other_prompt and a.shape == b.shape and np.allclose(a, b, rtol=0, atol=_TOLERANCE)
