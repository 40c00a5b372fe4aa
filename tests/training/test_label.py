"""`python -m training.label`, with a stand-in for FaceMesh that finds coloured dots."""

import json
import zipfile

import cv2
import numpy as np
import pytest

from foveate.config.errors import FoveateError
from foveate.pipeline.landmarks import POINTS
from training import label
from training.data import read_faces
from training.facemesh_points import VERTICES

RIGHT, LEFT = 30 + 40j, 70 + 46j


def picture(*eyes):
    """Each eye is a white square."""
    image = np.full((90, 120, 3), 60, np.uint8)
    for eye in eyes:
        image[int(eye.imag) - 2 : int(eye.imag) + 3, int(eye.real) - 2 : int(eye.real) + 3] = 255
    return cv2.imencode(".png", image)[1].tobytes()


def mesh(eyes):
    vertices = np.full((478, 3), [*eyes.mean(axis=0), 3.0])
    for name, numbers in VERTICES.items():
        if (side := name.split("_")[0]) in ("right", "left"):
            vertices[numbers, :2] = eyes[int(side == "left")]
    return vertices.tolist()


def facemesh(request, paths, max_faces):
    """The right side's vertices lie on the eye that is leftmost in the picture, and so on."""
    assert request == "landmarks"
    answers = []
    for path in paths:
        white = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE) > 200
        eyes = sorted(cv2.connectedComponentsWithStats(white.astype(np.uint8))[3][1:].tolist())
        pairs = zip(eyes[::2], eyes[1::2], strict=False)
        answers.append([mesh(np.array(pair)) for pair in pairs][:max_faces])
    return answers


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(label, "ask_facemesh", facemesh)
    monkeypatch.setattr(label, "BATCH", 2)
    (tmp_path / "faces").mkdir()
    (tmp_path / "faces" / "1.png").write_bytes(picture(RIGHT, LEFT))
    return tmp_path / "faces"


def run(folder, *options):
    label.main([str(folder), *options])


def labelled(folder):
    return list(read_faces(folder, held_out=False, data=folder.parent))


def test_loose_and_zipped_pictures_get_labels_that_the_fitting_reads(folder):
    (folder / "später").mkdir()
    (folder / "später" / "2.PNG").write_bytes(picture(RIGHT + 9, LEFT + 9))
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("3.png", picture(RIGHT + 20j, LEFT + 20j))
    run(folder)
    shifts = {"1.png": 0, "später/2.PNG": 9, "3.png": 20j}
    examples = labelled(folder)
    assert {example.name for example in examples} == set(shifts)
    for name, _, shape, depth in examples:
        assert shape[[36, 45]] == pytest.approx(
            [RIGHT + shifts[name], LEFT + shifts[name]], abs=0.01
        )
        assert (depth == 3).all()
    with np.load(folder / "mesh.npz") as mesh:
        assert mesh["points"].shape == (3, len(POINTS), 3) and mesh["spread"].max() < 0.01


def test_pictures_without_exactly_one_face_are_named_and_left_out(folder, capsys):
    (folder / "none.png").write_bytes(picture())
    (folder / "two.png").write_bytes(picture(10 + 9j, 30 + 9j, 70 + 9j, 90 + 9j))
    (folder / "askew.png").write_bytes(picture(10 + 9j, 30 + 9j, 90 + 50j))
    (folder / "broken.jpg").write_bytes(b"not a picture")
    (folder / "empty.jpg").touch()
    (folder / "notes.txt").write_text("not a picture either")
    run(folder)
    assert [example.name for example in labelled(folder)] == ["1.png"]
    assert {line for line in capsys.readouterr().err.splitlines() if "left out" in line} == {
        "none.png: left out: no face",
        "two.png: left out: several faces",
        "askew.png: left out: the two passes disagree",
        "broken.jpg: left out: unreadable",
        "empty.jpg: left out: unreadable",
    }


def test_labels_are_replaced_only_if_asked_and_never_by_nothing(folder):
    (folder / "mesh.npz").write_bytes(b"earlier")
    with pytest.raises(SystemExit, match="--overwrite"):
        run(folder)
    (folder / "1.png").rename(folder / "1.kept")
    with pytest.raises(SystemExit, match="no picture"):
        run(folder, "--overwrite")
    assert (folder / "mesh.npz").read_bytes() == b"earlier"
    (folder / "1.kept").rename(folder / "1.png")
    run(folder, "--overwrite")
    assert len(labelled(folder)) == 1
    assert sorted(path.name for path in folder.iterdir()) == ["1.png", "mesh.npz"]


def test_two_pictures_of_one_name_are_refused(folder):
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("1.png", picture(RIGHT + 9, LEFT + 9))
    with pytest.raises(SystemExit, match=r"two pictures are named 1\.png"):
        run(folder)


def test_a_missing_folder_is_named(folder):
    with pytest.raises(SystemExit, match="nowhere is not a folder"):
        run(folder.with_name("nowhere"))


def test_a_folder_in_format_1_is_read_by_the_mesh_json_beside_it(folder):
    listed = list(range(477, -1, -1))
    points = np.array(mesh(np.array([[30.0, 40], [70, 46]])))[listed]
    np.savez(folder / "mesh.npz", image=["1.png"], points=[points], spread=[0.0])
    with pytest.raises(FoveateError, match=r"lacks mesh\.json"):
        labelled(folder)
    (folder.parent / "mesh.json").write_text(json.dumps({"mediapipe_vertex": listed}))
    (example,) = labelled(folder)
    assert example.shape[[36, 45]].tolist() == [RIGHT, LEFT]
