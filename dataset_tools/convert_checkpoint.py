#!/usr/bin/env python3
"""Converts weights between PyTorch's files and wsol_dist's safetensors, by the output's name. Runs no pickled code.

  the reference's checkpoint   last_checkpoint.pth.tar out.safetensors --wsol_method adl --large_feature_map TRUE
  torchvision's weights        resnet50.pth resnet50.safetensors --pretrained
  a Hugging Face folder's      FOLDER/pytorch_model.bin FOLDER/model.safetensors --pretrained
  back to the reference        last_checkpoint.safetensors last_checkpoint.pth.tar

Needs PyTorch 2.6 or later, the safetensors package, and pytorch_file.py beside it.
"""

import argparse
import contextlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from pytorch_file import Opaque, StoredTensor, UnreadableError, read_saved

FORMAT_VERSION = 1  # Which a checkpoint without a provenance has.
NEWEST_FORMAT_VERSION = 2
MOMENTUM_PREFIX = "momentum."
STEP_COUNTER = "num_batches_tracked"
LAST_LAYERS = ("fc.bias", "SPG_A4.bias", "SPG_A_4.bias", "classifier_A.4.bias")
# What DataParallel and torch.compile put into names, and what a training harness calls the network that it wraps.
WRAPPERS = ("module", "_orig_mod")
HARNESS_PREFIXES = ("model.", "net.", "network.")
USUAL_KEYS = ("model", "model_state_dict", "model_state", "net", "network", "weights")
ARGUMENT_KEYS = ("args", "opt", "opts", "config", "cfg", "hyper_parameters", "hparams")
SETTINGS = ("architecture", "wsol_method", "large_feature_map", "acol_threshold")
# The first tensor of each backbone, under timm's names and Transformers'. What stands before it is the trunk's prefix.
FIRST_TENSOR = re.compile(
    r"(|.*?\.)((vit|deit|dinov2|resnet)\.)?(patch_embed\.proj|layer1\.0\.conv1|features\.0|Conv2d_1a_3x3\.conv|"
    r"block1\.conv|embeddings\.patch_embeddings\.projection|embedder\.embedder\.convolution)\.weight"
)
# MoCo saves two networks, and its authors use the one that gradients trained.
MOCO_V3_PREFIX = "base_encoder."
TRAINED_ENCODERS = (MOCO_V3_PREFIX, "encoder_q.")
HUB_WEIGHTS = re.compile(r"pytorch_model\..*|model\.(.*\.)?safetensors.*")
HUB_SETTINGS = ("config.json", "preprocessor_config.json")
CONVERTED = {"converted_by": "convert_checkpoint.py"}


class ConversionError(Exception):
    """A fault in the input or the flags, which the message names."""


def publish(path: Path, write: Callable[[Path], None]) -> None:
    temporary = path.with_name(f"{path.name}.{os.getpid()}.unpublished")
    try:
        write(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def module_state(module: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    """The state_dict of a network that was saved whole."""
    transient = module.get("_non_persistent_buffers_set", ())
    if isinstance(transient, Opaque):
        transient = transient.arguments[0] if transient.arguments else ()
    own = {**module["_parameters"], **module["_buffers"]}
    state = {prefix + name: value for name, value in own.items() if value is not None and name not in transient}
    for name, child in module["_modules"].items():
        if child is not None:
            state |= module_state(child, f"{prefix}{name}.")
    return state


def find_states(content: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each state_dict within three levels of containers, with its keys joined by slashes."""
    if isinstance(content, list | tuple):
        content = dict(enumerate(content))
    if not isinstance(content, dict):
        return
    if "_modules" in content and "_parameters" in content:
        yield "/".join(keys), module_state(content)
        return
    names = [str(name) for name, value in content.items() if isinstance(value, StoredTensor)]
    is_all_tensors = bool(names) and len(names) == len(content) and not keys  # As a shard is, whatever its names.
    if is_all_tensors or any(name.endswith(("weight", "bias")) for name in names):
        yield "/".join(keys), content
    if len(keys) < 3:
        for key, value in content.items():
            yield from find_states(value, (*keys, str(key)))


def choose_state(content: Any, path: Path, key: str | None) -> dict[str, Any]:
    states = dict(find_states(content))
    if not states:
        raise ConversionError(
            f"{path} holds no state_dict; where the network is built, torch.save(model.state_dict(), path)"
        )
    usual = ["state_dict"] if "state_dict" in states else [name for name in states if name in USUAL_KEYS]
    keys = [key] if key is not None else usual or list(states)
    if len(keys) > 1 or keys[0] not in states:
        raise ConversionError(f"{path} holds weights under {list(states)}; choose one with --key")
    if len(states) > 1:
        print(f"Taking the weights under {keys[0]!r}; --key chooses among {list(states)}")
    return states[keys[0]]


def load_tensors(state: dict[str, Any], path: Path) -> dict[str, torch.Tensor]:
    for name, value in state.items():
        if isinstance(value, Opaque) and value.stands_for.startswith("torch._"):
            raise ConversionError(
                f"{path} holds {name} as a sparse, quantised or other special tensor ({value.stands_for}); "
                "save a state_dict of ordinary tensors"
            )
    return {str(name): value.load() for name, value in state.items() if isinstance(value, StoredTensor)}


def recorded_settings(content: Any) -> dict[str, Any]:
    """What the file, or the script's arguments in it, say under the flags' names."""
    if not isinstance(content, dict):
        return {}
    places = [place for place in (*map(content.get, ARGUMENT_KEYS), content) if isinstance(place, dict)]
    plain = str | bool | float
    return {name: place[name] for place in places for name in SETTINGS if isinstance(place.get(name), plain)}


def is_safetensors(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(10)
    return head[4:] == b'\0\0\0\0{"'


def read_shards(index: Path, key: str | None) -> dict[str, torch.Tensor]:
    weight_map = json.loads(index.read_bytes()).get("weight_map")
    if not weight_map or any(name.endswith(".json") for name in weight_map.values()):
        raise ConversionError(f"{index} is no index of shards, as pytorch_model.bin.index.json is")
    shards = {name: read_weights(index.with_name(name), key)[0] for name in set(weight_map.values())}
    return {tensor: shards[shard][tensor] for tensor, shard in weight_map.items()}


def read_weights(path: Path, key: str | None) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    """Returns the tensors, and the settings that the file states."""
    try:
        if path.suffix == ".json":
            return read_shards(path, key), {}
        if is_safetensors(path):
            return safetensors.torch.load_file(path), {}
        content = read_saved(path)
        return load_tensors(choose_state(content, path, key), path), recorded_settings(content)
    except UnreadableError as error:
        raise ConversionError(f"{path} {error}") from error
    except (ConversionError, OSError):
        raise
    except Exception as error:  # Unpickling damaged bytes can raise nearly anything.
        raise ConversionError(f"{path} is cut short or damaged ({error}); copy or download it again") from error


def without_wrappers(tensors: dict[str, torch.Tensor], path: Path) -> dict[str, torch.Tensor]:
    kept = {name: value for name, value in tensors.items() if not name.endswith(STEP_COUNTER)}
    plain = {".".join(part for part in name.split(".") if part not in WRAPPERS): value for name, value in kept.items()}
    if len(plain) < len(kept):
        raise ConversionError(f"{path} has tensors both with and without a prefix of {WRAPPERS}; save one set of them")
    for prefix in HARNESS_PREFIXES:
        if all(name.startswith(prefix) for name in plain):
            plain = {name.removeprefix(prefix): value for name, value in plain.items()}
    return plain


def trunk_prefix(tensors: dict[str, torch.Tensor], options: argparse.Namespace) -> str:
    """Where the backbone is among the parts that pretraining wraps it in."""
    if options.prefix is not None:
        given: str = "".join(f"{part}." for part in options.prefix.split(".") if part and part not in WRAPPERS)
        if not any(name.startswith(given) for name in tensors):
            raise ConversionError(f"{options.input} has no tensor whose name starts with {given}")
        return given
    found = sorted({match[1] for match in map(FIRST_TENSOR.fullmatch, tensors) if match})
    prefixes = [prefix for prefix in found if prefix.endswith(TRAINED_ENCODERS)] or found or [""]
    if len(prefixes) > 1:
        raise ConversionError(f"{options.input} holds a network under each of {prefixes}; choose one with --prefix")
    others = [name for name in tensors if not name.startswith(prefixes[0])]
    statistics = [name for name in others if name.endswith(("mean", "std")) and not name.endswith("running_mean")]
    if statistics:
        raise ConversionError(
            f"{options.input} prepares its input with {', '.join(statistics)}. Pass --prefix {prefixes[0]} and write "
            "FOLDER/model.safetensors, with those values as image_mean and image_std in FOLDER/preprocessor_config.json"
        )
    return prefixes[0]


def published_settings(path: Path) -> dict[str, str]:
    """The texts that say how the weights are used, from an earlier conversion and from a Hugging Face folder."""
    texts = {}
    if is_safetensors(path):
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        texts = {name: metadata[name] for name in (*HUB_SETTINGS, "model_args") if name in metadata}
    if HUB_WEIGHTS.fullmatch(path.name):
        beside = [path.with_name(name) for name in HUB_SETTINGS]
        texts |= {file.name: file.read_text("utf-8-sig", "replace") for file in beside if file.exists()}
    return texts


def as_pretrained(
    tensors: dict[str, torch.Tensor], options: argparse.Namespace
) -> tuple[dict[str, torch.Tensor], dict[str, str]]:
    """The backbone's tensors, and as metadata what they cannot show."""
    prefix = trunk_prefix(tensors, options)
    trunk = {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}
    if prefix:
        print(f"Taking the {len(trunk)} tensors under {prefix!r}, of {len(tensors)}; --prefix chooses others")
    metadata = published_settings(options.input)
    is_mocos_small_vit = prefix.endswith(MOCO_V3_PREFIX) and "cls_token" in trunk and trunk["cls_token"].numel() == 384
    if options.num_heads is not None or is_mocos_small_vit:
        metadata["model_args"] = json.dumps({"num_heads": options.num_heads or 12})
    return trunk, metadata


def describe(tensors: dict[str, torch.Tensor], recorded: dict[str, Any], options: argparse.Namespace) -> dict[str, str]:
    """The checkpoint's metadata. What the tensors cannot tell must be given: a guess would give a wrong score."""
    settings = {name: recorded.get(name) if vars(options)[name] is None else vars(options)[name] for name in SETTINGS}
    if settings["wsol_method"] != "acol":
        del settings["acol_threshold"]
    if isinstance(settings["large_feature_map"], bool):
        settings["large_feature_map"] = str(settings["large_feature_map"]).upper()
    if any(len(str(value).splitlines()) > 1 for value in settings.values()):
        raise ConversionError(f"{options.input} records a setting with a line break; give the settings as flags")
    missing = [f"--{name}" for name, value in settings.items() if value is None]
    if missing:
        raise ConversionError(
            f"{options.input} does not record {' or '.join(missing)}; give the values it was trained with"
        )
    last_layer = next((tensors[name] for name in LAST_LAYERS if name in tensors), None)
    if last_layer is None:
        raise ConversionError(
            f"{options.input} has none of {', '.join(LAST_LAYERS)}; for bare weights use --pretrained"
        )
    return {
        "format_version": str(FORMAT_VERSION),
        "class_count": str(len(last_layer)),
        "settings": "".join(f"{name} = {value}\n" for name, value in settings.items()),
    }


def is_earlier_conversion(path: Path, tensors: dict[str, torch.Tensor]) -> bool:
    """Bare weights in PyTorch's format have no room for a mark, so a file of just these tensors counts too."""
    if is_safetensors(path):
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        if "converted_by" in metadata or metadata.keys() == {"format_version", "class_count", "settings"}:
            return True
        present = {} if metadata else safetensors.torch.load_file(path)
    else:
        content = read_saved(path)
        if "converted_by" in content:
            return True
        state = content["state_dict"] if content.keys() == {"architecture", "epoch", "state_dict"} else content
        present = {name: value.load() for name, value in state.items()}
    return present.keys() == tensors.keys() and all(present[name].equal(tensors[name]) for name in tensors)


def refuse_other_file(options: argparse.Namespace, tensors: dict[str, torch.Tensor]) -> None:
    path = options.output
    if options.overwrite or not path.exists() or path.stat().st_size == 0:
        return
    with contextlib.suppress(Exception):  # What cannot be read so is not ours.
        if is_earlier_conversion(path, tensors):
            return
    raise ConversionError(f"{path} is there and is no earlier conversion; choose another name, or pass --overwrite")


def to_safetensors(options: argparse.Namespace) -> None:
    tensors, recorded = read_weights(options.input, options.key)
    tensors = without_wrappers(tensors, options.input)
    if options.pretrained:
        tensors, metadata = as_pretrained(tensors, options)
    else:
        metadata = describe(tensors, recorded, options)
    refuse_other_file(options, tensors)
    publish(options.output, lambda path: safetensors.torch.save_file(tensors, path, CONVERTED | metadata))


def to_pytorch(options: argparse.Namespace) -> None:
    try:
        with safetensors.safe_open(options.input, "pt") as file:
            metadata = file.metadata() or {}
        state = safetensors.torch.load_file(options.input)
    except safetensors.SafetensorError as error:
        raise ConversionError(f"{options.input} is damaged or not a safetensors file: {error}") from error
    if int(metadata.get("format_version", FORMAT_VERSION)) > NEWEST_FORMAT_VERSION:
        raise ConversionError(f"{options.input} is from a later wsol_dist; use that version's converter")
    state = {name: value for name, value in state.items() if not name.startswith(MOMENTUM_PREFIX)}
    for name in [name for name in state if name.endswith("running_mean")]:
        state.setdefault(name.removesuffix("running_mean") + STEP_COUNTER, torch.tensor(0))
    content: dict[str, Any] = state
    if not options.pretrained:
        if "settings" not in metadata:
            raise ConversionError(f"{options.input} is not a checkpoint; for bare weights use --pretrained")
        lines = (line.partition("=") for line in metadata["settings"].splitlines())
        settings = {name.strip(): value.strip() for name, _, value in lines}
        epoch = int(metadata.get("epochs_done", 0))
        content = {"architecture": settings["architecture"], "epoch": epoch, "state_dict": state, **CONVERTED}
    refuse_other_file(options, state)
    publish(options.output, lambda path: torch.save(content, path))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path, help="NAME.safetensors, or any other name for PyTorch's format")
    parser.add_argument("--pretrained", action="store_true", help="bare weights, as --pretrained_path takes them")
    parser.add_argument("--architecture", choices=["vgg16", "inception_v3", "resnet50", "tiny"])
    parser.add_argument("--wsol_method", choices=["cam", "has", "acol", "spg", "adl", "cutmix"])
    parser.add_argument("--large_feature_map", type=str.upper, choices=["TRUE", "FALSE"])
    parser.add_argument("--acol_threshold", type=float, help="acol erases in evaluation too (the reference's is 0.7)")
    parser.add_argument("--key", help="which weights to take from a file that holds several, such as model_ema")
    parser.add_argument("--prefix", help="with --pretrained, the part of the weights to take, such as teacher.backbone")
    parser.add_argument("--num_heads", type=int, help="with --pretrained, a transformer's heads, which no tensor shows")
    parser.add_argument("--overwrite", action="store_true", help="replace an output that is no earlier conversion")
    options = parser.parse_args()
    try:
        if not options.pretrained and (options.prefix is not None or options.num_heads is not None):
            raise ConversionError("--prefix and --num_heads go with --pretrained")
        if options.output.exists() and options.output.samefile(options.input):
            raise ConversionError("the output would overwrite the input")
        (to_safetensors if options.output.suffix == ".safetensors" else to_pytorch)(options)
    except (ConversionError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"Wrote {options.output}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
