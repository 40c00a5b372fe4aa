import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.pipeline.anthropometry.lids import trace_eye
from foveate.pipeline.anthropometry.measures import MEASURES, from_front, measure_face, take
from foveate.pipeline.anthropometry.subject import MOST_FRAMES, Subject
from foveate.pipeline.anthropometry.suitability import rejection, remarks
from foveate.pipeline.features.windows import as_picture
from foveate.pipeline.signals.build import build_face
from tests.pipeline.heads import head, named

BLANK = np.full((480, 640, 3), 128, np.uint8)


def face_of(**how):
    return build_face(head(**how), 1)


def measures_of(**how):
    face = face_of(**how)
    front = from_front(face.points @ [1, 1j], face.eye_distance, face.pose)
    return dict(zip(MEASURES, take(front), strict=True))


@given(st.floats(-15, 15), st.floats(-20, 20), st.floats(-170, 170), st.floats(32, 2000))
def test_a_turn_of_the_head_and_its_size_change_no_proportion(yaw, pitch, roll, size):
    turned = measures_of(pose=(yaw, pitch, roll), size=size)
    front = measures_of()
    scale = front["outer_canthal_distance"] / turned["outer_canthal_distance"]
    for name, measure in MEASURES.items():
        value = turned[name] * (scale if measure.unit == "mm" else 1)
        assert value == pytest.approx(front[name], rel=0.005, abs=1e-3), name


def test_a_higher_outer_corner_is_a_positive_slant_on_both_sides():
    level, raised = measures_of(), measures_of(moves=[(named("eye_outer"), -0.05j)])
    for side in ("right", "left"):
        slant = f"{side}_palpebral_fissure_slant"
        assert raised[slant] > level[slant] + 3


@pytest.mark.parametrize("size", [130, 400, 1000])
def test_edges_correct_a_wrong_corner_and_a_wrong_iris(size):
    def lid(x, height):
        return size * (0.5 + 0.3j + 0.23 * x + 1j * height * (1 - x * x))

    def drawn(points):
        return np.round(16 * np.column_stack([points.real, points.imag])).astype(np.int32)

    along = np.linspace(-1, 1, 60)
    opening = np.zeros((size, size), np.uint8)
    cv2.fillPoly(opening, [drawn(np.r_[lid(along, -0.09), lid(-along, 0.07)])], 255, cv2.LINE_AA, 4)
    eyeball, centre, radius = np.full_like(opening, 230), lid(0, 0), 0.09 * size
    rim = centre + radius * np.exp(2j * np.pi * np.arange(90) / 90)
    cv2.fillPoly(eyeball, [drawn(rim)], 40, cv2.LINE_AA, 4)
    image = (120 + (eyeball - 120.0) * opening / 255).astype(np.uint8)
    lids = np.r_[
        lid(np.array([-1, -0.45, 0, 0.45, 1]), -0.09), lid(np.array([0.45, 0, -0.45]), 0.07)
    ]
    corners = lids[[0, 4]].copy()
    lids[[0, 4]] += 0.025 * size * np.array([1 + 0.5j, -1 - 0.5j])

    traced = trace_eye(as_picture(image), lids, centre, 1.15 * radius, complex(size))
    assert np.abs(traced.corners - corners).max() < 0.018 * size
    assert traced.radius == pytest.approx(radius, abs=1 + 0.01 * radius)


def test_millimetres_from_the_iris_are_never_surer_than_it_is():
    large, small = (measure_face(BLANK, face_of(size=size)).values for size in (200, 36))
    for name, (value, unit, uncertainty) in large.items():
        assert uncertainty > (0.036 * value if unit == "mm" else 0), name
    assert small["canthal_index"].uncertainty >= large["canthal_index"].uncertainty


def test_a_known_pupil_distance_sets_the_scale_and_leaves_angles_and_ratios():
    narrow, wide = (measure_face(BLANK, face_of(), mm).values for mm in (50, 75))
    assert wide["interpupillary_distance"].value == 75
    for name, (value, unit, _) in narrow.items():
        assert wide[name].value == pytest.approx(value * (1.5 if unit == "mm" else 1)), name


@pytest.mark.parametrize(
    ("how", "cause", "words"),
    [
        ({"size": 20}, "small", "too small"),
        ({"pose": (30, 0, 0)}, "turned", "30° to the side"),
        ({"pose": (70, 0, 0)}, "turned", "70° to the side"),
        ({"pose": (0, -25, 0)}, "turned", "25° down"),
        ({"moves": [(named("iris"), 0.12)]}, "turned", "look at the camera"),
        ({"hidden": named("left_iris")}, "covered", "the left eye"),
        ({"hidden": named("lip")}, "covered", "the mouth"),
        ({"hidden": named("nose_wing")}, "covered", "the nose"),
        ({"hidden": range(48)}, "covered", "too little"),
        ({"lids": (0.1, 1)}, "shut", "the right eye"),
    ],
)
def test_an_unfit_face_is_refused_with_the_reason(how, cause, words):
    refusal = rejection(face_of(**how))
    assert refusal.cause == cause and words in refusal.reason


def test_a_tilted_face_is_fit_and_parted_lips_get_a_remark():
    assert rejection(face_of(pose=(10, -10, 40))) is None
    assert remarks(face_of()) == []
    assert "parted" in " ".join(remarks(face_of(moves=[(named("lower_lip"), 0.2j)])))


def test_a_clip_is_measured_from_its_frontal_frames_with_open_eyes():
    poor = [{"pose": (14, 15, 0)}, {"lids": (0.55, 0.55)}, {"pose": (40, 0, 0)}]
    faces = [face_of(**how) for how in [*poor * 10, *[{}] * 20, *poor * 10]]
    subject = Subject(faces[0])
    for number, face in enumerate(faces):
        subject.add(BLANK, face, number)
    assert subject.refusal is None
    assert [measured.number for measured in subject.frames] == list(range(30, 30 + MOST_FRAMES))
    assert subject.values == measure_face(BLANK, faces[30]).values


def test_a_clip_with_no_fit_frame_gives_its_commonest_reason():
    subject = Subject(face_of())
    for how in ({"size": 20}, {"pose": (40, 0, 0)}, {"pose": (30, 0, 0)}, {"lids": (0, 0)}):
        subject.add(BLANK, face_of(**how))
    assert subject.refusal.cause == "turned" and subject.values == {}
