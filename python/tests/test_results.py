import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import xxhash
from support import DRAWN, EXPECTED, IDS, LOGITS, RAW, result_of, run

import wsol_dist
from wsol_dist import InputError, _native


def test_the_checksum_is_xxh3() -> None:
    values = np.random.default_rng(0).integers(256, size=60_000, dtype=np.uint8)
    for length in [*range(2200), 224 * 224]:
        for seed in (0, 0xFEDCBA9876543210):
            assert _native.checksum(values[:length], seed) == xxhash.xxh3_64_intdigest(values[:length], seed), length


def test_the_stubs_are_shipped_and_name_all_of_the_native_module() -> None:
    package = Path(wsol_dist.__file__).parent
    declared = re.findall(r"^(?:def |class )?([A-Za-z]\w*)[(:]", (package / "_native.pyi").read_text(), re.MULTILINE)
    assert sorted(declared) == [name for name in dir(_native) if not name.startswith("_")]
    assert (package / "py.typed").exists()


def test_a_result_is_saved_loaded_and_pickled_whole(folder: Path) -> None:
    result = result_of("Boxes", logits=LOGITS, fixed_threshold=0.5)
    result.save("out/ours.json")
    members = json.loads((folder / "out/ours.json").read_text())
    del members["outcomes"]
    for same in (result, wsol_dist.load("out/ours.json"), pickle.loads(pickle.dumps(result))):
        assert {name: getattr(same, name) for name in members} == members
        assert wsol_dist.compare(result, same).interval == {"low": 0, "high": 0, "resamples": 1000, "seed": 0}


def test_saving_replaces_only_a_result(folder: Path) -> None:
    shutil.copytree("metadata/Boxes/test", "metadata/Boxes/val")
    for _ in range(2):
        result_of("Boxes", split="val", metadata_root="metadata").save("val.json")
    result = result_of("Boxes", thresholds_from="val.json")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    for path in ("metadata/Boxes/test/image_ids.txt", "val.images.csv", "absent/../val.json", "metadata"):
        with pytest.raises(InputError, match="would overwrite|is a folder"):
            result.save(path)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_thresholds_of_changed_lists_are_refused(folder: Path) -> None:
    shutil.copytree("metadata/Boxes/test", "metadata/Boxes/val")
    result_of("Boxes", split="val", metadata_root="metadata").save("val.json")
    result = result_of("Boxes", metadata_root="metadata", thresholds_from="val.json")
    assert (result.at_thresholds[0].origin, result.at_thresholds[0].localization) == ("val", result.localization)
    (folder / "metadata/Boxes/val/image_ids.txt").write_text("\n".join(reversed(IDS)))
    with pytest.raises(InputError, match="out of date"):
        wsol_dist.Evaluator("Boxes", thresholds_from="val.json")


def test_thresholds_of_test_are_refused() -> None:
    with pytest.raises(InputError, match="name a result of val"):
        result_of("Boxes", image_ids=IDS[:4], thresholds_from=result_of("Boxes"))


def test_compare_is_paired_and_refuses_other_images() -> None:
    good, poor = result_of("Boxes"), result_of("Boxes", DRAWN * 0)
    comparison = wsol_dist.compare(good, poor)
    assert comparison.difference == -good.localization
    assert comparison.is_significant and "A is ahead" in str(comparison)
    with pytest.raises(InputError, match="lists differ"):
        wsol_dist.compare(good, result_of("Boxes", image_ids=IDS[:4]))


def test_seeds_are_compared_as_groups_and_share_a_named_row(folder: Path) -> None:
    labels = {"name": "Sharp (ours)", "architecture": "Swin-T"}
    seeds = [result_of("Boxes", np.roll(DRAWN, 9 * seed, axis=2), seed=seed, **labels) for seed in range(3)]
    scores = [result.localization for result in seeds]
    comparison = wsol_dist.compare(result_of("Boxes", DRAWN * 0), seeds)
    assert comparison.difference == pytest.approx(np.mean(scores))
    assert comparison.interval.low < comparison.interval_over_images.low
    with pytest.raises(InputError, match="differ in normalize"):
        wsol_dist.compare(seeds[0], [seeds[1], result_of("Boxes", normalize="max", **labels)])
    with pytest.raises(InputError, match="the same maps"):
        wsol_dist.compare(seeds[0], [seeds[1], seeds[1]])
    with pytest.raises(InputError, match="name must be one line"):
        result_of("Boxes", name="two\nlines")

    for seed, result in enumerate(seeds):
        result.save(f"{seed}.json")
    run("wsol_dist", "report", "0.json", "1.json", "2.json", "--output", "table.md")
    row = f"| Sharp (ours) | {np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f} (3 seeds)"
    assert row in Path("table.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("dataset", ["Boxes", "Masks"])
def test_the_program_gives_the_same_result_and_takes_ours(folder: Path, dataset: str) -> None:
    ranked = np.argsort(-LOGITS)
    Path("labels.csv").write_text("".join(f"{one},{a},{b},{c}\n" for one, (a, b, c) in zip(IDS, ranked, strict=True)))
    flags = "--normalize ivr --predictions labels.csv --fixed_threshold 0.2 --bootstrap_resamples 50 --output cli.json"
    table = run("wsol_dist", "evaluate", "--dataset", dataset, "--scoremap_root", EXPECTED / "raw", *flags.split())
    ours = result_of(dataset, RAW, LOGITS, normalize="ivr", fixed_threshold=0.2, wsol_method="adl")
    ours.save("ours.json")
    assert str(ours) in table
    for name, value in json.loads(Path("cli.json").read_text()).items():
        if name not in ("inputs", "source", "settings", "versions", "outcomes"):
            assert getattr(ours, name) == value, name
    assert Path("ours.images.csv").read_text() == Path("cli.images.csv").read_text()

    result_of(dataset).save("drawn.json")
    assert str(wsol_dist.compare("cli.json", "drawn.json")) in run("wsol_dist", "compare", "ours.json", "drawn.json")
    run("wsol_dist", "report", "ours.json", "drawn.json", "--output", "table.md")
    assert f"| ADL | {ours.localization:.1f} [" in Path("table.md").read_text().replace("**", "")
    assert "| Centre |" in Path("table.md").read_text()
    run("wsol_dist", "report", "ours.json")
    assert f"{ours.localization:.2f}" in Path("ours.report.html").read_text()

    ours.save("cli.json")
    assert sorted(path.name for path in folder.glob("cli.*")) == ["cli.images.csv", "cli.json", "cli.outcomes.bin"]
