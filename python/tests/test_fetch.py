import functools
import hashlib
import http.server
import os
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import DRAWN, EXPECTED, IDS, expected_counts

import wsol_dist
from wsol_dist import _native


@pytest.fixture
def mirror(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """The folder that a server on this machine offers in place of the reference's repository."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(tmp_path / "mirror"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("WSOL_LISTS_FROM", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.chdir(tmp_path)
        yield tmp_path / "mirror"
        server.shutdown()


def test_lists_are_fetched_once_and_checked(mirror: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    served = mirror / "commit/metadata/CUB/test"
    served.mkdir(parents=True)
    digests = []
    for path in (EXPECTED / "metadata/Boxes/test").iterdir():
        content = path.read_bytes()
        (served / path.name).write_bytes(content)
        digests.append((f"test/{path.name}", "commit", hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()))
    monkeypatch.setattr(_native, "official_lists", lambda dataset: ("CUB", digests))

    evaluator = wsol_dist.Evaluator("CUB")
    evaluator.update(DRAWN, IDS)
    assert evaluator.compute().counts == expected_counts("Boxes")
    cached = wsol_dist.fetch_lists("CUB", "test") / "CUB/test/image_ids.txt"
    (served / "class_labels.txt").unlink()
    cached.write_text("damaged")
    assert wsol_dist.Evaluator("CUB").image_ids == IDS

    cached.unlink()
    (served / "image_ids.txt").write_text("other")
    with pytest.raises(wsol_dist.InputError, match="not the official list"):
        wsol_dist.Evaluator("CUB")
    assert not cached.exists()
    with pytest.raises(wsol_dist.InputError, match="cannot fetch .*class_labels.txt"):
        wsol_dist.fetch_lists("CUB", "test", metadata_root="mine")
    Path("mine/CUB/test").mkdir(parents=True)
    Path("mine/CUB/test/class_labels.txt").write_text("edited")
    with pytest.raises(wsol_dist.InputError, match="was kept"):
        wsol_dist.fetch_lists("CUB", "test", metadata_root="mine")


@pytest.mark.parametrize(("dataset", "images"), [("cub", 5794), ("ImageNet", 50_000), ("OpenImages", 5000)])
def test_the_official_lists_have_their_digests(mirror: Path, dataset: str, images: int) -> None:
    if not os.environ.get("WSOL_TEST_DATA"):
        pytest.skip("needs WSOL_TEST_DATA")
    mirror.mkdir()
    (mirror / "96f4b88679af41f005824661f47e6fe3628af2aa").symlink_to(
        Path(os.environ["WSOL_TEST_DATA"], "data/official")
    )
    wsol_dist.fetch_lists(dataset)
    evaluator = wsol_dist.Evaluator(dataset)
    assert (len(evaluator.image_ids), evaluator._split.is_official) == (images, True)
