"""DINOv2, through transformers. Only this module needs the extra ``pretrained``."""

import hashlib
import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from os import PathLike, environ, fspath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from partwhole.core.arrays import Floats, Pixels
from partwhole.core.errors import InputError
from partwhole.core.staging import checksum
from partwhole.features.descriptor import Patches
from partwhole.features.network import PATCH, Network
from partwhole.features.views import embed_views, whole

SHORT_NAME = "dinov2"
# The makers' own. A model file can have only these fetched.
OFFICIAL = tuple(f"facebook/dinov2-{size}" for size in ("small", "base", "large", "giant"))
# The commit on the model hub that the book's records were made with.
PINNED = {OFFICIAL[0]: "ed25f3a31f01632728cabb09d1542f84ab7b0056"}
_LIBRARIES = ("torch", "transformers")
_MODEL_CLASSES = {"dinov2": "Dinov2Model", "dinov2_with_registers": "Dinov2WithRegistersModel"}
_CONFIG = "config.json"
_WEIGHTS = "model.safetensors"
# The statistics of ImageNet's red, green and blue, by which its training images were scaled.
_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], np.float32)
# One batch at a time: Apple's GPU cannot serve two threads, and each batch takes a GPU's memory.
_GPU_LOCK = threading.Lock()


class _Loaded(NamedTuple):
    model: Any
    identity: dict[str, str]


def _first_line(error: Exception) -> str:
    return next(iter(str(error).splitlines()), type(error).__name__)


def _is_folder(source: str) -> bool:
    return source not in OFFICIAL and Path(source).is_dir()


def _snapshot(name: str, revision: str | None) -> Path:
    """The hub client's folder for one commit. The hub is asked only for what the cache lacks."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetch(file: str, commit: str | None) -> Path:
        cached = try_to_load_from_cache(name, file, revision=commit)
        path = cached if isinstance(cached, str) else hf_hub_download(name, file, revision=commit)
        return Path(path).parent

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it warns of each new try
    try:
        commit = fetch(_CONFIG, revision or PINNED.get(name)).name
        return fetch(_WEIGHTS, commit)
    except Exception as error:  # the client passes on those of whichever HTTP library it uses
        problem = f"{name}: it is no folder, and the model hub did not give it"
        raise InputError(f"{problem} ({_first_line(error)})") from error


def _placement() -> tuple[str, Any]:
    """The device and the type. Without a processor's support, bfloat16 is far slower."""
    import torch

    if environ.get("PARTWHOLE_GPU") != "none":
        if torch.cuda.is_available():
            return "cuda", torch.float32
        if torch.backends.mps.is_available():
            return "mps", torch.float32
    can_tell = hasattr(torch.cpu, "get_capabilities")  # an older torch cannot
    has_support = can_tell and torch.cpu.get_capabilities().get("avx512_bf16")
    return "cpu", torch.bfloat16 if has_support else torch.float32


def _digests(folder: Path, settings: dict[str, Any]) -> dict[str, str]:
    """Of the weights' bytes, and of the settings, however their file is laid out."""
    config = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    return {"sha256": checksum(folder / _WEIGHTS), "config_sha256": config.hexdigest()}


def _read(folder: Path, precision: Any) -> _Loaded:
    """The model is built by transformers' own class, so no code in the folder can run."""
    import transformers

    settings = json.loads((folder / _CONFIG).read_bytes())
    kind = _MODEL_CLASSES.get(settings.get("model_type"))
    if kind is None or settings.get("patch_size") != PATCH:
        raise ValueError(f"its {_CONFIG} describes another network")
    identity = _digests(folder, settings)
    model_class = getattr(transformers, kind)
    model, loading = model_class.from_pretrained(
        folder,
        config=model_class.config_class.from_dict(settings),
        dtype=precision,
        use_safetensors=True,
        attn_implementation="sdpa",
        output_loading_info=True,
    )
    # transformers would leave these at random values. The mask token serves only in pretraining.
    if missing := sorted(set(loading["missing_keys"]) - {"embeddings.mask_token"}):
        raise ValueError(f"its {_WEIGHTS} lacks {len(missing)} weights, such as {missing[0]}")
    return _Loaded(model.eval(), identity)


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """Without its bars and its table of weights, which our one line of refusal replaces."""
    from transformers.utils import logging as messages

    verbosity, had_bars = messages.get_verbosity(), messages.is_progress_bar_enabled()
    messages.set_verbosity_error()
    messages.disable_progress_bar()
    try:
        yield
    finally:
        messages.set_verbosity(verbosity)
        if had_bars:
            messages.enable_progress_bar()


def _check_libraries() -> None:
    """Without this, too old a torch or another's torchvision would pass for a faulty folder."""
    try:
        from transformers.utils.versions import require_version

        require_version("torch>=2.6")
        from transformers.models.dinov2 import modeling_dinov2  # noqa: F401
    except Exception as error:  # libraries that do not match raise all kinds
        needs = "DINOv2 needs transformers and torch 2.6 or later, and any torchvision must match"
        advice = f"install partwhole[pretrained] ({_first_line(error)})"
        raise InputError(f"{needs}: {advice}") from error


@cache
def _load(source: str, revision: str | None) -> _Loaded:
    """One copy for the process, however many classifiers and threads use it."""
    _check_libraries()
    from safetensors import SafetensorError

    device, precision = _placement()
    with _quiet_transformers():
        folder = Path(source) if _is_folder(source) else _snapshot(source, revision)
        try:
            model, identity = _read(folder, precision)
        except (OSError, ValueError, RuntimeError, AttributeError, SafetensorError) as error:
            problem = f"{source}: it needs DINOv2's {_CONFIG} and {_WEIGHTS}"
            raise InputError(f"{problem} ({_first_line(error)})") from error
    commit = {} if _is_folder(source) else {"revision": folder.name}
    return _Loaded(model.to(device), {"name": source} | identity | commit)


@dataclass(frozen=True)
class Dinov2(Network):
    """A frozen DINOv2. It is loaded when it is first used.

    It runs on NVIDIA's or Apple's GPU if torch has one, unless PARTWHOLE_GPU is "none".

    Called with an image, it is a descriptor like any other: it returns the 256 patch tokens of the
    image at 224 x 224 pixels, (256, D), and their rows and columns, (256, 2).

    Parameters
    ----------
    source : str
        "dinov2" for the small network, another name on the model hub, or a folder that holds
        ``config.json`` and ``model.safetensors``. A DINOv2 with registers works too.
    revision : str, optional
        A commit on the model hub. By default the small network has the book's, and any other the
        one that is cached, or else the newest.

    References
    ----------
    Oquab and others, DINOv2: Learning robust visual features without supervision, 2023.
    """

    source: str = SHORT_NAME
    revision: str | None = None

    @property
    def _loaded(self) -> _Loaded:
        return _load(self.name, self.revision)

    @property
    def name(self) -> str:
        return OFFICIAL[0] if self.source == SHORT_NAME else str(self.source)

    @property
    def checksum(self) -> str:
        return self.identity["sha256"]

    @property
    def identity(self) -> dict[str, str]:
        return self._loaded.identity

    @property
    def arithmetic(self) -> dict[str, str]:
        model = self._loaded.model
        precision = str(model.dtype).removeprefix("torch.")
        return {"device": model.device.type, "precision": precision} | _versions()

    @contextmanager
    def shared(self) -> Iterator[None]:
        _load(self.name, self.revision)
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)

    def tokens(self, crops: Pixels) -> Floats:
        model = self._loaded.model
        import torch

        scaled = torch.from_numpy((crops - _MEAN) / _DEVIATION).permute(0, 3, 1, 2)
        turn = nullcontext() if model.device.type == "cpu" else _GPU_LOCK
        with turn, torch.inference_mode():
            output = model(pixel_values=scaled.to(model.device, model.dtype))
            tokens = output.last_hidden_state.float().cpu().numpy()
        registers = range(1, 1 + getattr(model.config, "num_register_tokens", 0))
        return np.delete(tokens, registers, axis=1)

    def __call__(self, image: Pixels) -> Patches:
        (view,) = embed_views(self, [image], [whole])
        return Patches(view.tokens, view.places)


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


NetworkName = str | PathLike[str] | Network


def as_network(descriptor: Any, revision: str | None = None) -> Network:
    """The network that a name or a folder stands for."""
    if isinstance(descriptor, Network):
        return descriptor
    if not isinstance(descriptor, str | PathLike):
        raise InputError(f"descriptor must be a network's name or its folder, not {descriptor!r}")
    return Dinov2(fspath(descriptor), revision)
