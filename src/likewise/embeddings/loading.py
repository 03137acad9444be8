"""Choose how to run the model that the settings name, and with which prompts."""

from pathlib import Path

from likewise.embeddings.encoder import ObjectModel
from likewise.embeddings.hub import DEFAULT_MODEL, NoGraphError
from likewise.embeddings.model import OnnxModel
from likewise.errors import LikewiseError
from likewise.settings import Settings


def load_model(settings: Settings) -> OnnxModel | ObjectModel:
    """ONNX if the model has that form, and else sentence-transformers."""
    if not isinstance(settings.model, str | None):
        return ObjectModel(settings.model)
    name = settings.model or DEFAULT_MODEL
    try:
        return OnnxModel(name, settings.threads, settings.revision)
    except NoGraphError as lack:
        try:
            from sentence_transformers import SentenceTransformer  # type: ignore[import-not-found, unused-ignore]
        except ImportError:
            raise LikewiseError(
                f"{lack.template} To run it without ONNX, use `--measure semantic` after: "
                "pip install sentence-transformers"
            ) from None
    try:
        return ObjectModel(SentenceTransformer(Path(name).expanduser().as_posix(), revision=settings.revision), name)
    except Exception as error:  # from any of the libraries that it uses
        raise LikewiseError(f"sentence-transformers cannot load {name}: {error}") from None


def prompt_for(model: OnnxModel | ObjectModel, settings: Settings, query: bool) -> str:
    """The user's prompt, or else the model's own, under the names that sentence-transformers uses."""
    given = settings.query_prompt if query else settings.passage_prompt
    names = ["query"] if query else ["document", "passage", "corpus"]
    own = (model.prompts.get(name or "") for name in (*names, model.default_prompt_name))
    return next(filter(None, own), "") if given is None else given
