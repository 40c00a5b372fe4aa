"""What is kept for measuring never reaches the fitting."""

import shutil
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest

import training
from training import score
from training.data import is_held_out, negatives, read_faces
from training.pictures import Pictures


@pytest.fixture
def data(shared, tmp_path):
    """The first dozen pictures of each fitting set."""
    whole = shared / "data"
    shutil.copyfile(whole / "mesh.json", tmp_path / "mesh.json")
    for name in ("fairface", "portraits", "negatives"):
        (tmp_path / name).mkdir()
        pictures = sorted((whole / name).glob("*.jpg"))[:12]
        for path in [*pictures, *(whole / name).glob("*.npz"), *(whole / name).glob("*.jsonl")]:
            shutil.copyfile(path, tmp_path / name / path.name)
    with zipfile.ZipFile(whole / "fairface" / "images-0.zip") as archive:
        names = sorted(archive.namelist(), key=is_held_out)
        archive.extractall(tmp_path / "fairface", names[:9] + names[-3:])
    return tmp_path


@pytest.mark.parametrize(
    ("name", "kept"),
    [("10.jpg", True), ("11.jpg", False), ("neutral_005_03.jpg", True), ("a_031_10.jpg", False)],
)
def test_a_face_is_kept_out_if_its_first_number_divides_by_five(name, kept):
    assert is_held_out(name) == kept


def test_every_fifth_negative_is_kept_out_from_the_first_on(data):
    paths = sorted((data / "negatives").iterdir())
    assert negatives(held_out=True, data=data) == paths[::5]
    assert set(negatives(held_out=False, data=data)) == set(paths) - set(paths[::5])


def test_every_labelled_face_is_on_one_side_only(data):
    folder = data / "portraits"
    fitting, measuring = (
        [face.name for face in read_faces(folder, held_out=held_out, data=data)]
        for held_out in (False, True)
    )
    assert measuring and all(map(is_held_out, measuring)) and not any(map(is_held_out, fitting))
    assert sorted(fitting + measuring) == sorted(path.name for path in folder.glob("*.jpg"))


def test_the_default_model_is_made_from_the_fitting_pictures_alone(data, monkeypatch):
    decoded, decode = set(), cv2.imdecode

    def spy(content, flags):
        decoded.add(bytes(content))
        return decode(content, flags)

    monkeypatch.setattr(cv2, "imdecode", spy)
    assert len(Pictures(data, [], 0.0004, data / "work").cases) == 80
    pictures = set(data.glob("*/*.jpg"))
    faces = {path for path in pictures if path.parent.name != "negatives"}
    kept = {path for path in faces if is_held_out(path.name)} | set(sorted(pictures - faces)[::5])
    assert {path.parent.name for path in kept} == {"fairface", "portraits", "negatives"}
    assert {path for path in pictures if path.read_bytes() in decoded} == pictures - kept


def test_all_of_a_users_own_pictures_are_fitted_on_whatever_their_names(data):
    own = shutil.copytree(data / "portraits", data / "mine")
    with np.load(own / "mesh.npz") as mesh:
        arrays = dict(mesh)
    np.savez(own / "mesh.npz", **arrays | {"image": np.char.add("2025-", arrays["image"])})
    names = {path.rename(own / f"2025-{path.name}").name for path in list(own.glob("*.jpg"))}
    examples = Pictures(data, [own], 0.0004, data / "work").originals.examples
    assert len(names) == 12 and names <= {example.name for example in examples}


def test_the_pictures_are_made_once_and_again_if_the_data_changes(data, monkeypatch):
    def made():
        cases = Pictures(data, [], 0.0004, data / "work").cases
        return [
            (case.picture.pixels.tobytes(), case.shape.tobytes(), case.person) for case in cases
        ]

    first = made()
    with monkeypatch.context() as patches:
        patches.delattr(cv2, "imdecode")
        assert made() == first
    sorted(data.glob("negatives/*.jpg"))[1].unlink()
    (mine := data / "work" / "pictures-of-my-holiday").mkdir()
    assert made() != first and len(list((data / "work").iterdir())) == 2 and mine.exists()


def test_no_fitting_asks_for_pictures_kept_out_or_names_a_measuring_set():
    forbidden = ["held_out=True", '"bioid"', '"wild"', '"wild-hard"', '"blinks"', '"videos"']
    for path in set(Path(training.__file__).parent.glob("*.py")) - {Path(score.__file__)}:
        source = path.read_text(encoding="utf-8")
        assert not [word for word in forbidden if word in source], path.name
