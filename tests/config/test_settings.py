"""Reading, checking and printing settings."""

from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.config import Settings, load_settings
from foveate.config.analysis import SearchSettings
from foveate.config.checking import Section, keys, overlay
from foveate.config.errors import UsageError
from foveate.config.loader import preset_names
from foveate.config.printing import DEFAULT_FILE, as_yaml, explanations
from foveate.config.provenance import NOT_IN_RESULTS, result_settings
from foveate.config.reading import parse
from tests.realtime.media import foveate

CLEAN = "max_faces: 10\nsearch:\n  min_eye_fraction: 0.05\n  anticipation: false\n"


@pytest.fixture
def load(tmp_path):
    def from_text(text, **more):
        (tmp_path / "my.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(tmp_path / "my.yaml", **more)

    return from_text


def test_the_default_file_holds_the_defaults_and_explains_every_key():
    assert load_settings(DEFAULT_FILE) == Settings()
    explained = {key for key, above in explanations().items() if "#" in "".join(above)}
    assert set(keys(Settings())) - explained == set()


def test_later_layers_win_and_leave_the_rest_alone(load):
    settings = load(
        CLEAN, preset="default", sets=["search.min_eye_fraction=0.1", "rotate=180"], rotate=-90
    )
    assert (settings.max_faces, settings.rotate) == (10, 270)
    assert (settings.search.min_eye_fraction, settings.search.anticipation) == (0.1, False)
    assert settings.graphs == Settings().graphs


@pytest.mark.parametrize("name", preset_names()[1:])
def test_each_preset_loads_and_changes_something(name):
    assert load_settings(preset=name) != Settings()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\xa0"),
        f"---\n{CLEAN}graphs:\n---\n",
        CLEAN.replace("10", "010").replace("0.05", "5e-2").replace("false", "No"),
        CLEAN.replace("10", "'10.0'").replace("0.05", ".05").replace("false", "OFF"),
        "max_faces: 10\nsearch.min_eye_fraction: 0.05\nsearch.anticipation: false",
    ],
)
def test_a_file_as_people_save_and_type_it_reads_like_the_clean_one(text, load):
    assert load(text) == load(CLEAN) != Settings()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("max_face: 2", "no setting 'max_face'; the nearest is 'max_faces'"),
        ("search:\n  regoin: []", "'search.regoin'; the nearest is 'search.region'"),
        ("smoothing: false", "the nearest is 'tracking.smoothing'"),
        ("strategy: papr", "one of fitted, paper, not 'papr'; the nearest is paper"),
        ("max_faces: 9999", "whole number from 1 to 4096 or null, not '9999'; the nearest is 4096"),
        ("max_faces: !!int x", "line 1: the value does not fit its tag !!int"),
        ("graphs.eye: !!bool x", "line 1: the value does not fit its tag !!bool"),
        ("search: !!map x", "line 1: expected a mapping"),
        ("max_faces: 2.7", "the nearest is 3"),
        ("min_confidence:", "not empty"),
        ("min_confidence: 0,5", "must be a number from 0 to 1, not '0,5'"),
        ("min_confidence: nan", "must be a number"),
        ("graphs:\n  eye: flase", "true or false, not 'flase'; the nearest is false"),
        ("search:\n  region: [0, 0, 640, 480]", "4 values, each a number from 0 to 1"),
        ("search: 3", "expected settings such as 'search.min_eye_distance: VALUE'"),
        ("max_faces: 2\nmax_faces: 3", "line 2: 'max_faces' is given twice"),
        ("search:\n\tanticipation: no", "line 2: YAML takes spaces here, not a tab"),
        ("max_faces = 2", "expected settings such as"),
        ("# café".encode("latin-1") + b"\n", "save it as UTF-8"),
        pytest.param("#" * 300_000, "too large", id="huge"),
    ],
)
def test_a_mistake_is_named_in_one_line(text, said, load):
    with pytest.raises(UsageError) as caught:
        load(text)
    assert said in str(caught.value) and "my.yaml" in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: Settings(strategy="Paper"), "'strategy' must be one of .* the nearest is paper"),
        (lambda: Settings(max_faces=0), "'max_faces' must be a whole number from 1"),
        (lambda: Settings(min_confidence="0.5"), "'min_confidence' must be a number"),
        (lambda: Settings(min_confidence=float("nan")), "not nan"),
        (lambda: Settings(search={"anticipation": False}), "must be a .*SearchSettings"),
        (lambda: SearchSettings(region=(0, 0, 640, 480)), "each a number from 0 to 1"),
        (lambda: SearchSettings(anticipation="no"), "true or false"),
    ],
)
def test_a_wrong_value_given_directly_is_named_in_one_line(make, said):
    with pytest.raises(UsageError, match=said) as caught:
        make()
    assert "\n" not in str(caught.value)


def test_lists_and_numpys_numbers_may_be_given_directly():
    given = Settings(max_faces=np.int64(2), search=SearchSettings(region=[0, 0, np.float32(1), 1]))
    assert hash(given) == hash(Settings(max_faces=2)) and given == Settings(max_faces=2)


def test_a_wrong_preset_is_named_with_the_nearest():
    with pytest.raises(UsageError, match="the nearest is 'default'"):
        load_settings(preset="defualt")


fractions = st.floats(0, 1)


@given(
    faces=st.integers(1, 256),
    confidence=fractions,
    ignore=st.lists(st.lists(fractions, min_size=4, max_size=4), max_size=3),
    words=st.text(min_size=1, max_size=30),
)
def test_printed_settings_read_back_the_same(faces, confidence, ignore, words):
    changes = {"max_faces": faces, "min_confidence": confidence, "search.ignore": ignore}
    settings = overlay(Settings(), changes | {"kiosk.texts.invitation": words}, "test")
    assert overlay(Settings(), parse(as_yaml(settings), "test"), "test") == settings


@given(st.sampled_from(list(keys(Settings()))), st.text("01.-e[]{},: 'naif~", max_size=8))
def test_any_value_is_taken_or_refused_with_its_key(key, value):
    try:
        load_settings(sets=[f"{key}={value}"])
    except UsageError as error:
        assert key in str(error)


def test_the_config_command_prints_the_settings_in_force(capfd, load):
    assert foveate("config", "--set", "search.region=[0, 0, 0.5, 1]", "--max-faces", 3) == 0
    settings = load(printed := capfd.readouterr().out)
    assert (settings.max_faces, settings.search.region) == (3, (0, 0, 0.5, 1))
    assert "# The area to watch." in printed
    assert foveate("config", "--set", "max_faces") == 2


def test_a_setting_bears_on_results_unless_it_is_declared_not_to():
    class Inner(Section, frozen=True):
        size: tuple[int, int] = (1, 2)
        colour: Annotated[str, NOT_IN_RESULTS] = "red"

    class Outer(Section, frozen=True):
        counted: Inner = Inner()
        shown: Annotated[Inner, NOT_IN_RESULTS] = Inner()

    assert result_settings(Outer()) == {"counted.size": [1, 2]}
    assert {key.split(".")[0] for key in result_settings(Settings())} == {
        *("strategy", "max_faces", "min_confidence", "rotate"),
        *("search", "graphs", "structure", "tracking"),
    }
