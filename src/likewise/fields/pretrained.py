"""The base of the text fields that need a model or word vectors."""

from abc import abstractmethod
from collections.abc import Sequence

from likewise.embeddings.encoder import OBJECT, same_model
from likewise.embeddings.hub import DEFAULT_MODEL, MULTILINGUAL_MODEL
from likewise.embeddings.model import OnnxModel
from likewise.errors import LikewiseError
from likewise.fields.base import SharedTools
from likewise.fields.features import Features
from likewise.fields.tfidf import TextField
from likewise.notices import log
from likewise.schema.roles import FieldSpec

MAPPING = "a mapping"  # the identity of word vectors that were given in Python
SAMPLE = 200  # about how many texts `warn_if_foreign` needs


class PretrainedField(TextField):
    """A text field with a model or word vectors, which are opened on first use.

    The last type in `stores` holds what they compute.
    """

    other_source = ""  # what a user can give in place of a model

    def __init__(self, spec: FieldSpec, shared: SharedTools) -> None:
        super().__init__(spec, shared)
        is_default = self.settings.vectors is None and self.settings.model in (None, "", DEFAULT_MODEL)
        if is_default and self.language not in ("english", "none"):
            raise LikewiseError(
                f"The default model knows only English: in {self.language} it would match spelling, not meaning. "
                f"Use `--model {MULTILINGUAL_MODEL}`{self.other_source}. "
                "If the text is English, give `--language english`."
            )

    @abstractmethod
    def source_identity(self) -> str:
        """A hash of the model or word vectors."""

    def warn_if_foreign(self, model: OnnxModel, texts: Sequence[Sequence[str]]) -> None:
        """Warn if the model is English and many texts are not. Detection misses short or mixed texts."""
        if model.seems_foreign(texts):
            log.warning(
                "The model knows only English, and some texts seem not to be: there it matches spelling, not meaning. "
                "For other languages, use `--model %s`.",
                MULTILINGUAL_MODEL,
            )

    def check_source(self, known: Features) -> None:
        self.checked_identity(known)

    def checked_identity(self, known: Features | None) -> str:
        """`source_identity`, which must be that of the items that are there already."""
        expected = None if known is None else known[self.stores[-1]].made_by
        if expected == MAPPING and self.settings.vectors is None:
            raise LikewiseError("New words need the mapping that this index was made with: open(path, vectors=...).")
        if expected and expected.startswith(OBJECT) and self.settings.model is None:
            raise LikewiseError("New text needs the object that this index was made with: open(path, model=...).")
        option = "`--model`" if self.settings.vectors is None else "`--vectors`"
        try:
            found = self.source_identity()
        except LikewiseError as error:
            if expected is None:
                raise
            log.error("%s", error.template)  # it names paths, which the service's callers must not see
            raise LikewiseError(
                f"New text needs what this index was made with, which is gone. Name it with {option}."
            ) from None
        if expected is not None and not same_model(expected, found):
            also = ", with the same `--revision` and `--passage-prompt`" if self.settings.vectors is None else ""
            raise LikewiseError(
                f"{option} is not the one that this index was made with. Name that one with {option}{also}."
            )
        return expected or found
