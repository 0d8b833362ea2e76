import subprocess
from pathlib import Path

import pytest

from quotum.base.errors import Refused
from quotum.dev.folder import claim


def test_a_folder_has_one_user_at_a_time(tmp_path: Path) -> None:
    with (
        claim(tmp_path / "new" / "data") as directory,
        pytest.raises(Refused, match="already in use"),
        claim(directory),
    ):
        pass


def test_a_child_that_outlives_the_claim_does_not_hold_the_folder(tmp_path: Path) -> None:
    with claim(tmp_path):
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, close_fds=False)
    with child, claim(tmp_path):
        assert child.poll() is None


def test_a_file_is_refused_and_left_alone(tmp_path: Path) -> None:
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(Refused, match="not a folder"), claim(tmp_path / "notes"):
        pass
    with pytest.raises(Refused, match="--data-dir"), claim(tmp_path / "notes" / "data"):
        pass
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize("name", ["postgres", "valkey", "dev.json"])
def test_a_folder_with_someone_elses_file_under_our_name_is_left_alone(
    tmp_path: Path, name: str
) -> None:
    (tmp_path / name).touch()
    with pytest.raises(Refused, match=f"holds {name}"), claim(tmp_path):
        pass
    assert list(tmp_path.iterdir()) == [tmp_path / name]


def test_a_folder_may_hold_the_users_other_files(tmp_path: Path) -> None:
    (tmp_path / "catalog.yaml").write_text("mine")
    with claim(tmp_path):
        (tmp_path / "postgres").mkdir()
    with claim(tmp_path):
        assert (tmp_path / "catalog.yaml").read_text() == "mine"
