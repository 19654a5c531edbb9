from __future__ import annotations

import os
import pickle
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._arrays import check_lengths, to_ids, to_logits, to_numpy
from ._errors import InputError
from ._images import Truth, image_input, to_class_maps
from ._masks import MaskValues
from ._options import Keywords, Options, source_of
from ._ranks import gather
from ._result import Result
from ._split import Split, find_metadata_root, read_split

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PAIRS_LOCK = threading.Lock()  # Not an evaluator's own, since those are pickled.


@dataclass
class _Seen:
    """What an evaluator has taken so far, which is all that ranks exchange."""

    lists_digest: int
    outcomes: _native.Evaluator
    mask_checksums: dict[str, int] = field(default_factory=dict)
    mask_values: MaskValues = MaskValues()

    def emptied(self) -> _Seen:
        return _Seen(self.lists_digest, self.outcomes.emptied(), mask_values=self.mask_values)

    def merge(self, other: _Seen) -> None:
        if other.lists_digest != self.lists_digest:
            raise InputError("only evaluators of the same lists can be merged")
        if other.mask_values != self.mask_values:
            rules = " and ".join(str(seen.mask_values.record() or "the default") for seen in (self, other))
            raise InputError(f"only evaluators with one mask rule can be merged, not {rules}; give all the same")
        self.outcomes.merge(other.outcomes)
        self.mask_checksums.update(other.mask_checksums)


class Evaluator:
    """Scores the maps of one split, a batch at a time, as `wsol_dist evaluate` would.

    The lists are `<metadata_root>/<dataset>/<split>/`. Without that root they are looked for in `metadata`, and
    official ones are otherwise fetched. Masks are under `<mask_root>/<dataset>/`, by default in `data_root`.
    `image_ids` keeps only those images. Other keywords are the flags of `wsol_dist evaluate`.
    """

    def __init__(
        self,
        dataset: str,
        split: str = "test",
        *,
        metadata_root: str | os.PathLike[str] | None = None,
        data_root: str | os.PathLike[str] = "dataset",
        mask_root: str | os.PathLike[str] | None = None,
        image_ids: Iterable[str] | None = None,
        **options: Unpack[Keywords],
    ) -> None:
        self._options = Options(**options)
        self._metadata_root = find_metadata_root(metadata_root, dataset, split)
        self._mask_root = Path(mask_root or data_root).absolute()
        lists = read_split(self._metadata_root, dataset, split)
        self._split = lists if image_ids is None else lists.select(to_ids(image_ids))
        self._is_selection = len(self._split.ids) < len(lists.ids)
        self._places = {image_id: image for image, image_id in enumerate(self._split.ids)}
        self._seen = _Seen(self._split.fingerprint([]), self._options.start(lists.has_masks))
        self._waiting_pairs: dict[str, dict[int, Any]] = {}
        if lists.has_masks:
            folder = _native.dataset_folder(self._metadata_root, lists.dataset)
            self._seen.mask_values = self._options.mask_values = self._options.mask_values.over_rule_in(folder)
        self._check_threshold_origin()

    @property
    def image_ids(self) -> list[str]:
        """The images that `compute` needs, in list order."""
        return list(self._split.ids)

    @property
    def labels(self) -> list[int] | list[list[int]]:
        """Their classes, for which their maps should be. Each has a list if an image may have several."""
        return [list(labels) for labels in self._split.all_labels] or list(self._split.labels)

    @property
    def images_seen(self) -> int:
        """How many distinct images this process has been given."""
        return len(self._seen.outcomes)

    def update(self, maps: Any, ids: Sequence[str] | str, logits: Any = None, classes: Any = None) -> None:
        """Scores a batch: N maps of any size, as an array, a tensor or a list, with their ids and N x classes logits.

        For an image with several classes, a dictionary of maps by label stands in the list. Or give one map for each
        pair of an image and one of its classes, with N labels in `classes`; an image's pairs may come in several calls.
        One id, not in a list, goes with one map. If this raises, nothing has changed. Threads may call it at once.
        """
        if isinstance(ids, (str, os.PathLike)):
            maps, logits = [maps], None if logits is None else to_numpy(logits).reshape(1, -1)
        names = to_ids(ids)
        check_lengths(len(names), "ids", maps=maps, logits=logits)
        if not names:
            return
        split = self._split
        try:
            images = [self._places[name] for name in names]
        except KeyError as error:
            raise split.unknown(error.args[0]) from None
        if classes is not None:
            self._update_pairs(maps, names, logits, to_numpy(classes).reshape(-1).tolist())
            return
        truths = self._read_truths(split, images)
        widths = self._options.logit_widths(split.class_count, split.named_classes)
        batch = self._seen.emptied()
        batch.outcomes.add(
            images=list(map(image_input, names, to_class_maps(maps), truths)),
            logits=None if logits is None else to_logits(logits, names, widths),
            has_several_classes=bool(split.all_labels),
            threads=self._options.threads,
        )
        if split.has_mask_files:
            batch.mask_checksums.update(zip(names, map(Truth.checksum, truths), strict=True))
        self._seen.merge(batch)

    def _update_pairs(self, maps: Any, names: Sequence[str], logits: Any, classes: list[int]) -> None:
        """Keeps each map until its image has one for every class."""
        check_lengths(len(names), "ids", classes=classes)
        with _PAIRS_LOCK:
            waiting = {name: dict(by_label) for name, by_label in self._waiting_pairs.items()}
            complete: dict[int, dict[int, Any]] = {}  # By the row of the image's last pair.
            for row, (name, label, values) in enumerate(zip(names, classes, to_class_maps(maps), strict=True)):
                labels = self._split.listed_truth(self._places[name]).labels
                if label not in labels:
                    raise InputError(f"{label} is not a class of {name}, which has {list(labels)}")
                waiting.setdefault(name, {})[label] = values.copy()
                if len(waiting[name]) == len(labels):
                    # The earlier class wins a tie, so they go in ascending order, however they arrived.
                    by_label = waiting.pop(name)
                    complete[row] = {listed: by_label[listed] for listed in labels}
            own_logits = None if logits is None else to_numpy(logits)[list(complete)]
            self.update(list(complete.values()), [names[row] for row in complete], own_logits)
            self._waiting_pairs = waiting

    def merge(self, other: Evaluator) -> None:
        """Takes in the images of another evaluator of the same lists and metric, as `update` would."""
        self._seen.merge(other._seen)

    def reset(self) -> None:
        """Forgets every image, for the next epoch."""
        self._seen = self._seen.emptied()
        self._waiting_pairs = {}

    def compute(self, *, group: Any = None, sync: bool = True) -> Result:
        """Every score, once each image has had its map. The evaluator stays as it is.

        Under torch.distributed or mpi4py every rank must call this, and each gets the result of all their images.
        `group` names fewer ranks, as a process group or a communicator. `sync=False` takes this process's images alone.
        """
        seen = self._seen
        # As bytes, so that nothing can fail on one rank in the middle of the exchange.
        if sync and len(gathered := gather(pickle.dumps(seen), group)) > 1:
            # In the order of the ranks, so that an image counts as it came before a sampler repeated it.
            seen = pickle.loads(gathered[0])
            for other in gathered[1:]:
                seen.merge(pickle.loads(other))
        split = self._split
        checksums = [seen.mask_checksums.get(image_id, 0) for image_id in split.ids]
        fingerprint = split.fingerprint(checksums)
        source = source_of(seen.outcomes)
        subject = _native.Subject(
            split.dataset,
            split.name,
            split.ids,
            split.class_count,
            split.is_official,
            fingerprint,
            source,
            bool(split.all_labels),
        )
        inputs = {"read_from": "lists", "metadata_root": str(self._metadata_root)}
        if self._is_selection:
            inputs["selection"] = "image_ids"
        if split.has_mask_files:
            inputs["mask_root"] = str(self._mask_root)
        return self._options.finish(seen.outcomes, subject, inputs, split.has_masks)

    def _read_truths(self, split: Split, images: Sequence[int]) -> list[Truth]:
        if not split.has_mask_files:
            return list(map(split.listed_truth, images))

        def read(image: int) -> Truth:
            return split.read_truth(image, self._mask_root, self._options.mask_values)

        with ThreadPoolExecutor(self._options.threads) as pool:
            return list(pool.map(read, images))

    def _check_threshold_origin(self) -> None:
        """Refuses a result of test, and a result file of a whole split whose lists or masks have changed since."""
        origin = self._options.threshold_origin
        if origin is None or origin.dataset != self._split.dataset:
            return
        if origin.split == "test":
            raise InputError("thresholds_from is a result of test; name a result of val")
        if not self._options.input_files:
            return
        if origin.settings.get("num_val_sample_per_class", "0") != "0" or "selection" in origin.inputs:
            return
        if origin.inputs.get("read_from") == "memory":
            return
        try:
            today = read_split(self._metadata_root, origin.dataset, origin.split)
            checksums = [self._read_truths(today, [image])[0].checksum() for image in range(len(today.ids))]
        except InputError:
            return  # There is nothing to compare it with.
        if today.fingerprint(checksums) != int(origin.fingerprint, 16):
            raise InputError(
                f"thresholds_from is out of date: the lists or masks of {origin.dataset} {origin.split} changed since "
                f"it was scored; evaluate {origin.split} again"
            )
