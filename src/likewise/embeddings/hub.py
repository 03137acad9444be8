"""Find a model's files: in a folder, in the Hugging Face cache, or on the Hub."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from likewise.errors import LikewiseError, missing_extra
from likewise.notices import log

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "Xenova/paraphrase-multilingual-mpnet-base-v2"
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_SECONDS_TO_ANSWER = 5
_WITHOUT = "To work offline, give `--model` a folder with an ONNX model, or use `--measure soft --vectors FILE`."


def import_extra(module: str) -> Any:
    """Import a package of the `semantic` extra."""
    try:
        return import_module(module)
    except ImportError:
        raise missing_extra("semantic", "A model") from None


def graph_in(folder: Path) -> Path | None:
    """The ONNX file, if the folder holds a whole model."""
    graphs = [folder / name for name in _GRAPHS if (folder / name).is_file()] or list(folder.glob("*.onnx"))
    return graphs[0] if graphs and (folder / "tokenizer.json").is_file() else None


def model_folder(name: str) -> Path:
    """A folder with the model. The network is used only if there is none yet."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not graph_in(folder):
            raise LikewiseError(f"The folder {name} needs tokenizer.json and model.onnx or onnx/model.onnx.")
        return folder
    if name.count("/") != 1 or name.startswith((".", "/", "~")):
        raise LikewiseError(f"`--model {name}` is neither a folder nor a Hub repository such as {DEFAULT_MODEL}.")
    hub = import_extra("huggingface_hub")
    with suppress(ValueError):  # not a repository's name, which the Hub will say below
        tokenizer = hub.try_to_load_from_cache(name, "tokenizer.json")
        if isinstance(tokenizer, str) and graph_in(Path(tokenizer).parent):
            return Path(tokenizer).parent
    try:
        # Downloads retry for a long time. This call does not, so it tells quickly that there is no network.
        files = [file.rfilename for file in hub.model_info(name, timeout=_SECONDS_TO_ANSWER).siblings or ()]
        graph = next((file for file in _GRAPHS if file in files), None)
        if graph is None or "tokenizer.json" not in files:
            raise LikewiseError(f"{name} has no ONNX model. Name a repository with one, such as {DEFAULT_MODEL}.")
        log.warning("Fetching %s from Hugging Face. This happens once.", name)
        wanted = [f for f in files if f.startswith(graph) or (f.endswith(("config.json", "modules.json")))]
        for file in wanted:
            hub.hf_hub_download(name, file)
        return Path(hub.hf_hub_download(name, "tokenizer.json")).parent  # last, since it marks the model as whole
    except LikewiseError:
        raise
    except Exception as error:  # the Hub's client raises those of whichever HTTP library it uses
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = (
            f"Hugging Face refused it (status {status})" if status else "there is no network connection to Hugging Face"
        )
        raise LikewiseError(f"The model {name} is not in the cache, and {cause}. {_WITHOUT}") from None
