"""Many faces, small ones in large pictures, and more than the limit."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.config import Settings, load_settings
from foveate.config.printing import as_yaml
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.attention.control import apply_control, as_table, modulation
from foveate.pipeline.detection import Detection
from foveate.pipeline.geometry import Gaussian
from foveate.pipeline.neighbours import Neighbours, same_face
from tests.pipeline.scenes import collins, follow, hopper, ids, scene

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def crowd(rows, columns):
    return np.tile(scene(collins(45 + 40j, 20), size=(100, 90)), (rows, columns, 1))


def test_a_picture_is_searched_down_to_12_pixels_whatever_its_size():
    people = [collins(300 + 300j, 13), hopper(5500 + 3700j, 55), collins(3000 + 2000j, 25)]
    picture = scene(*people, size=(4000, 6000))
    faces = find_faces(picture)
    assert len(faces) == 3 and all(person.among(faces) for person in people)
    assert find_faces(picture, load_settings(sets=["search.min_eye_fraction=0.05"])) == []


def test_a_picture_gives_256_faces_unless_a_limit_is_set_and_printed_settings_set_none(tmp_path):
    (printed := tmp_path / "my.yaml").write_text(as_yaml(Settings()), encoding="utf-8")
    picture = crowd(15, 20)
    assert len(find_faces(picture)) == len(find_faces(picture, load_settings(printed))) == 256
    assert len(find_faces(picture, max_faces=10**9)) == 300
    assert len(find_faces(picture, Settings(max_faces=8))) == 8


def test_a_latecomer_beyond_the_limit_is_told_of_while_there_and_gets_the_next_place():
    places = [complex(x, y) for y in (80, 230, 380) for x in (100, 320, 540)]
    *eight, late = (collins(place, 28) for place in places)
    tracker, full = Tracker(), []
    for people in [eight] * 10 + [[*eight, late]] * 30 + [eight] * 5 + [[*eight, late]] * 10:
        assert len(tracker.update(scene(*people))) == 8
        full.append(tracker.full)
    assert not any(full[:10] + full[41:45]) and all(full[15:40] + full[50:])
    faces = follow(tracker, [scene(*eight[1:], late)] * 2)[-1]
    assert late.among(faces) and len(ids(faces)) == 8 and not tracker.full


@given(seeds)
def test_neighbours_are_those_that_holding_each_against_all_gives(rng):
    places, sizes = rng.uniform(0, 300, (40, 2)) @ (1, 1j), np.exp(rng.uniform(2, 4.5, 40))
    faces = [Detection(None, *pair, 1, *[None] * 4) for pair in zip(places, sizes, strict=True)]
    index = Neighbours()
    for number, face in enumerate(faces):
        assert set(index.same_as(face)) == {
            each for each in faces[:number] if same_face(face, each)
        }
        index.add(face, face)


@given(seeds)
def test_marks_change_the_strips_that_they_reach_as_the_formula_does(rng):
    points = np.sort(rng.uniform(0, 200, 300)) * 1j + rng.uniform(0, 200, 300)
    saliency, expected, modulations = np.ones(300, np.float32), np.ones(300), []
    for x, y, deviation, gain in rng.uniform((0, 0, 2, -1.5), (200, 200, 30, 1), (6, 4)):
        modulations.append(
            modulation(Gaussian(complex(x, y), deviation**2, 0.0, deviation**2), gain)
        )
        bell = np.exp(-(abs(points - complex(x, y)) ** 2) / (2 * deviation**2))
        expected *= np.maximum(1 + gain * bell, 0)
    apply_control(as_table(modulations), points, np.full(300, 20 + 0j), saliency)
    assert np.allclose(saliency, expected, atol=2e-3)
