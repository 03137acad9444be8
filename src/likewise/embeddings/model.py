"""Embed texts with a sentence model in ONNX form."""

import json
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array, unit_dense
from likewise.embeddings.cache import cached, fingerprint
from likewise.embeddings.hub import external_data, graph_in, import_extra, model_folder
from likewise.errors import LikewiseError
from likewise.notices import counted, log, progress
from likewise.parallel import in_order

_TOKENS_PER_BATCH = 512  # larger batches are no faster, and are harder to share among threads
_TEXTS_PER_SAVE = 2048
# Sentence models are trained on short texts. This is the piece length for those that state none.
_PIECE_TOKENS = 256
_PLAIN_WORD = re.compile(r"[a-z]{3,}|[a-z]*[^\x00-\x7f][^\x00-\x60]*")  # not a name, a number or a code
_NO_LIMIT = 10**9  # a tokenizer with no longest input states a huge one
# From (texts, tokens, width) to (texts, width). Lengths do not matter, since results are brought to length 1.
_POOLING: dict[str, Callable[[Array], Array]] = {
    "cls": lambda tokens: tokens[:, 0],
    "max": lambda tokens: tokens.max(axis=1),
    "mean": lambda tokens: tokens.mean(axis=1),
    "weightedmean": lambda tokens: np.arange(1, tokens.shape[1] + 1, dtype=np.float32) @ tokens,
    "lasttoken": lambda tokens: tokens[:, -1],
}


def _in_other_script(texts: list[str]) -> Array:
    """Whether other letters outweigh the Latin ones. They count in bytes, as a Chinese sign says more than a letter."""
    column = pl.Series(texts, dtype=pl.String).str.normalize("NFKC")
    others = column.str.replace_all(r"[\P{L}\p{Latin}\p{Common}]+", "").str.len_bytes()
    return (others > column.str.count_matches(r"\p{Latin}")).to_numpy()


def _unaccented(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


class OnnxModel:
    """A sentence model. It is loaded only when a text is missing from the cache."""

    def __init__(self, name: str, threads: int | None, revision: str | None = None) -> None:
        self.name, self._threads = name, threads
        self._folder = model_folder(name, revision)
        self._graph = graph_in(self._folder) or self._folder
        own = self._json("config_sentence_transformers.json")
        self.prompts: dict[str, str] = own.get("prompts") or {}
        self.default_prompt_name: str | None = own.get("default_prompt_name")

    @cached_property
    def identity(self) -> str:
        """A cache key that covers all that affects the embeddings."""
        weights = [self._graph.parent / name for name in external_data(self._graph)]
        for lacking in (path for path in weights if not path.is_file()):
            raise LikewiseError(f"{self._graph} keeps its weights in {lacking}, which is missing.")
        files = [
            self._graph,
            *sorted({*weights, *self._graph.parent.glob(self._graph.name + "?*")}),
            self._folder / "tokenizer.json",
        ]
        return f"{fingerprint(*files)}-{'+'.join(self._pooling)}-{self._piece_tokens}"

    def embed(self, texts: Sequence[str], noun: str = "text", *, prompt: str = "") -> Array:
        """A float32 row of length 1 for each text. A long text is the mean of its pieces, each after the prompt."""
        topic = f"{self.identity} {self._pools_prompt} {prompt}" if prompt else self.identity
        found = cached(topic, texts or [""], lambda missing: self._embed_all(missing, noun, prompt))
        return np.frombuffer(b"".join(found), np.float32).reshape(len(found), -1)[: len(texts)].copy()

    def whole_words(self) -> list[str]:
        """The tokenizer's own whole words, commonest first."""
        vocabulary = self._tokenizer.get_vocab()
        tokens = sorted(vocabulary, key=vocabulary.get)
        # SentencePiece and byte-level BPE mark the tokens that begin a word. WordPiece marks the others, with ##.
        marked = [token[1:] for token in tokens if token[:1] in ("▁", "Ġ")]
        starts = marked if len(marked) > len(tokens) / 10 else tokens
        return [token for token in starts if token.isalpha() and len(token) > 1]

    def can_spell(self, words: list[str]) -> list[str]:
        """The words that can be tokenized without the unknown token."""
        encodings = self._tokenizer.encode_batch(words, add_special_tokens=False)
        spelled = [self._unknown.isdisjoint(encoding.ids) for encoding in encodings]
        return list(compress(words, spelled & self.can_read(words)))

    def can_read(self, texts: Sequence[str]) -> Array:
        """Whether the model can read each text. Texts that it cannot read would all get similar vectors."""
        readable = np.ones(len(texts), bool)
        places = [place for place, text in enumerate(texts) if not text.isascii()]
        for start in range(0, len(places), _TEXTS_PER_SAVE):
            some = places[start : start + _TEXTS_PER_SAVE]
            own = [texts[place] for place in some]
            tokens = (list(each.ids) for each in self._tokenizer.encode_batch(own, add_special_tokens=False))
            readable[some] = [2 * sum(map(self._unknown.__contains__, ids)) <= len(ids) for ids in tokens]
            readable[some] &= ~(_in_other_script(own) & bool(self._english_words))
        return readable

    @cached_property
    def _unknown(self) -> set[int]:
        return {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}

    def seems_foreign(self, texts: Sequence[Sequence[str]]) -> bool:
        """Whether the model is English, and lacks most of the words in a twentieth of these texts, or more."""
        if not (known := self._english_words):
            return False
        own = [[_unaccented(word) for word in words if _PLAIN_WORD.fullmatch(word)] for words in texts]
        foreign = sum(sum(word not in known for word in words) > max(1, len(words) / 2) for words in own)
        return foreign > 0 and foreign >= len(texts) / 20

    @cached_property
    def _english_words(self) -> set[str]:
        """The vocabulary, if it is like that of English BERT, with only single letters of other scripts. Else empty."""
        tokens = set(self._tokenizer.get_vocab())
        is_english = {"[UNK]", "the", "because", "##ing"} <= tokens
        return tokens if is_english and _in_other_script(list(tokens)).mean() < 0.1 else set()

    def _embed_all(self, texts: list[str], noun: str, prompt: str) -> Iterator[list[tuple[str, bytes]]]:
        if len(texts) > 500:
            log.warning("Embedding %s with %s. The results are cached.", counted(len(texts), noun), self.name)
        texts = sorted(texts, key=len)
        unpooled = 0 if self._pools_prompt or not prompt else len(self._frame[0]) + self._length_of(prompt)
        run = partial(self._run, self._session, unpooled=unpooled)  # loaded here, or each thread would load its own
        with progress("Embedding", sum(map(len, texts))) as report:
            done = 0.0
            for start in range(0, len(texts), _TEXTS_PER_SAVE):
                some = texts[start : start + _TEXTS_PER_SAVE]
                batches = list(self._batches(some, prompt))
                sums: dict[int, Any] = defaultdict(float)
                step = sum(map(len, some)) / len(batches)
                results = in_order(run, [tokens for _, tokens in batches], self._threads)
                for found, (owners, tokens) in zip(results, batches, strict=True):
                    for owner, row in zip(owners, found, strict=True):
                        sums[owner] += row * tokens.shape[1]
                    report(done := done + step)
                rows = unit_dense(np.array([sums[at] for at in range(len(some))], np.float32))
                yield [(text, row.tobytes()) for text, row in zip(some, rows, strict=True)]

    def _length_of(self, prompt: str) -> int:
        """In tokens. A space at its end belongs to the next word."""
        return len(self._tokenizer.encode(prompt.rstrip(" "), add_special_tokens=False).ids)

    @cached_property
    def _frame(self) -> tuple[list[int], list[int], list[int]]:
        """The special tokens before a text, a text of one letter, and the special tokens after it."""
        bare, framed = (list(self._tokenizer.encode("a", add_special_tokens=flag).ids) for flag in (False, True))
        return framed[: framed.index(bare[0])], bare, framed[framed.index(bare[0]) + len(bare) :]

    def _batches(self, texts: list[str], prompt: str) -> Iterator[tuple[Sequence[int], Array]]:
        """Batches of pieces of equal length. They need no padding, so a result does not depend on its batch."""
        (opening, bare, after), lead = self._frame, self._length_of(prompt)
        room = self._piece_tokens - len(opening) - lead - len(after)
        if room < 1:
            raise LikewiseError(f"The prompt fills all {self._piece_tokens} tokens that {self.name} reads. Shorten it.")
        texts = [prompt + text for text in texts]
        by_length: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for owner, encoding in enumerate(self._tokenizer.encode_batch(texts, add_special_tokens=False)):
            whole = list(encoding.ids)
            before, ids = opening + whole[:lead], whole[lead:]
            count = max(1, -(-len(ids) // room))
            for number in range(count):
                piece = before + ids[number * len(ids) // count : (number + 1) * len(ids) // count] + after or bare
                by_length[len(piece)].append((owner, piece))
        for length, pieces in by_length.items():
            size = max(1, _TOKENS_PER_BATCH // length)
            for start in range(0, len(pieces), size):
                owners, tokens = zip(*pieces[start : start + size], strict=True)
                yield owners, np.array(tokens, np.int64)

    def _run(self, session: Any, tokens: Array, unpooled: int) -> Array:
        offered = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        offered["position_ids"] = np.tile(np.arange(tokens.shape[1], dtype=np.int64), (len(tokens), 1))
        outputs = [output.name for output in session.get_outputs()]
        chosen = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        try:
            (found,) = session.run([chosen], {slot.name: offered[slot.name] for slot in session.get_inputs()})
        except Exception as error:  # onnxruntime's errors share no base class
            raise LikewiseError(f"{self.name} does not run as a sentence model: {error}") from None
        if found.ndim == 3:
            if any(module.get("type", "").endswith("Dense") for module in self._json("modules.json") or ()):
                raise LikewiseError(f"{self.name} has a Dense layer that its ONNX file lacks. Export it whole.")
            own = found[:, min(unpooled, found.shape[1] - 1) :]
            found = np.hstack([_POOLING[mode](found if mode == "cls" else own) for mode in self._pooling])
        return unit_dense(found)

    def _json(self, name: str) -> Any:
        path = self._folder / name
        try:
            return json.loads(path.read_bytes()) if path.is_file() else {}
        except ValueError as error:
            raise LikewiseError(f"{path} is not valid JSON: {error}.") from None

    @cached_property
    def _pooling_config(self) -> Any:
        modules = [module["path"] for module in self._json("modules.json") if module["type"].endswith("Pooling")]
        return self._json(str(Path(modules[0] if modules else "1_Pooling", "config.json")))

    @property
    def _pools_prompt(self) -> bool:
        return bool(self._pooling_config.get("include_prompt", True))

    @cached_property
    def _pooling(self) -> list[str]:
        config = self._pooling_config
        flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if on is True]
        named = np.atleast_1d(config.get("pooling_mode", flags)).tolist()
        return [mode for mode in _POOLING if any(name.split("_")[0] == mode for name in named)] or ["mean"]

    @cached_property
    def _piece_tokens(self) -> int:
        if stated := self._json("sentence_bert_config.json").get("max_seq_length"):
            return int(stated)
        longest = self._json("tokenizer_config.json").get("model_max_length") or _NO_LIMIT
        positions = self._json("config.json").get("max_position_embeddings")
        # Only sentence-transformers writes the length that the model was trained on. Others write what it can hold.
        if longest < _NO_LIMIT and self._json("modules.json"):
            return int(min(longest, positions or longest))
        return int(min(longest, _PIECE_TOKENS, (positions or 512) - 2))

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizers = import_extra("tokenizers")
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises the bare class
            raise LikewiseError(f"The tokenizer of {self.name} cannot be read: {error}") from None
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()

    @cached_property
    def _session(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or else it reports usage
        onnxruntime = import_extra("onnxruntime")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch for each thread is faster than all threads on one batch
        try:
            return onnxruntime.InferenceSession(self._graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:
            raise LikewiseError(f"{self._graph} cannot be loaded: {error}") from None
