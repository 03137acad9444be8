"""Find a model's files: in a folder, in the Hugging Face cache, or on the Hub."""

import errno
import mmap
import posixpath
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from likewise.errors import LikewiseError, needing_extra
from likewise.notices import log

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_SETTINGS = ("config.json", "modules.json", "config_sentence_transformers.json")
# How protobuf writes a tensor's external_data entry: the key "location", then the length of a file name.
_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")
_SECONDS_TO_ANSWER = 5
_WITHOUT = "To work offline, give `--model` a folder with an ONNX model, or use `--measure soft --vectors FILE`."


class NoGraphError(LikewiseError):
    """There is a model, but not in ONNX form."""


def import_extra(module: str) -> Any:
    """Import a package of the `semantic` extra."""
    with needing_extra("semantic", "A model"):
        return import_module(module)


def graph_in(folder: Path) -> Path | None:
    """The ONNX file, if the folder holds one and a tokenizer."""
    graphs = [folder / name for name in _GRAPHS if (folder / name).is_file()] or list(folder.glob("*.onnx"))
    return graphs[0] if graphs and (folder / "tokenizer.json").is_file() else None


def external_data(graph: Path) -> list[str]:
    """The files that hold a graph's weights, relative to its folder."""
    if not graph.stat().st_size:
        return []
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        names = {content[found.end() : found.end() + found[1][0]] for found in _LOCATION.finditer(content)}
    return sorted(name.decode(errors="replace") for name in names)


def model_folder(name: str, revision: str | None = None) -> Path:
    """A folder with the ONNX model. The network is used only if there is none yet."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if revision:
            raise LikewiseError(f"`--revision` is for a Hub repository, and {name} is a folder. Leave it out.")
        if not graph_in(folder):
            kind = NoGraphError if (folder / "modules.json").is_file() else LikewiseError
            raise kind(f"The folder {name} needs tokenizer.json and model.onnx or onnx/model.onnx.")
        return folder
    if name.count("/") != 1 or name.startswith((".", "/", "~")):
        raise LikewiseError(f"`--model {name}` is neither a folder nor a Hub repository such as {DEFAULT_MODEL}.")
    revision = revision or (DEFAULT_REVISION if name == DEFAULT_MODEL else None)
    tokenizer = _cached(name, revision, "tokenizer.json")
    graph = graph_in(tokenizer.parent) if tokenizer else None
    if tokenizer and graph and all((graph.parent / file).is_file() for file in external_data(graph)):
        return tokenizer.parent
    try:
        return _download(name, revision)
    except LikewiseError:
        raise
    except Exception as error:  # the Hub's client raises those of whichever HTTP library it uses
        kind = NoGraphError if _cached(name, revision, "model.safetensors") else LikewiseError
        model = f"{name} at revision {revision}" if revision else name
        raise kind(f"The model {model} is not in the cache, and {_cause(error)}") from None


def _cached(name: str, revision: str | None, file: str) -> Path | None:
    hub, found = import_extra("huggingface_hub"), None
    with suppress(ValueError, OSError):  # the download will say what is wrong
        found = hub.try_to_load_from_cache(name, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


def _download(name: str, revision: str | None) -> Path:
    hub = import_extra("huggingface_hub")

    def fetch(file: str) -> Path:
        return Path(hub.hf_hub_download(name, file, revision=revision))

    # Downloads retry for a long time. This call does not, so it tells quickly that there is no network.
    listing = hub.model_info(name, revision=revision, timeout=_SECONDS_TO_ANSWER).siblings
    files = [file.rfilename for file in listing or ()]
    graph = next((file for file in _GRAPHS if file in files), None)
    if graph is None or "tokenizer.json" not in files:
        raise NoGraphError(f"{name} has no ONNX model.")
    log.warning("Fetching %s from Hugging Face. This happens once.", name)
    weights = {posixpath.normpath(posixpath.join(graph, "..", file)) for file in external_data(fetch(graph))}
    for file in files:
        if file in weights or file.endswith(_SETTINGS):
            fetch(file)
    return fetch("tokenizer.json").parent  # last, since it marks the model as whole


def _cause(error: BaseException) -> str:
    """Why a download failed, and what to do. The client wraps errors, so their causes count too."""
    chain = [error]
    while (inner := chain[-1].__cause__ or chain[-1].__context__) and inner not in chain:
        chain.append(inner)
    for each in chain:
        number, kinds = getattr(each, "errno", None), " ".join(kind.__name__ for kind in type(each).__mro__)
        # Xet, the client's downloader, gives only the text of an error.
        if number in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(each):
            return "the disk is full. Free some space, or set HF_HOME to a folder on another disk."
        if number in (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST, errno.EFBIG):
            return f"the cache cannot be written: {each}. Set HF_HOME to another folder."
        if (status := getattr(getattr(each, "response", None), "status_code", 0)) >= 400:
            return f"Hugging Face refused it (status {status}). Check its name and `--revision`. {_WITHOUT}"
        if re.search("Connect|Timeout|Network|Proxy|Offline", kinds):
            return f"there is no network connection to Hugging Face ({each}). {_WITHOUT}"
    return f"its download failed: {error}. {_WITHOUT}"
