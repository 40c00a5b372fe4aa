"""What JSON Lines, CSV and the summary hold."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from foveate.config.errors import UsageError
from foveate.pipeline.face import Eye, Mouth
from foveate.pipeline.landmarks import NAMES
from foveate.realtime.outputs import summary
from foveate.realtime.outputs.csv import CsvOutput
from foveate.realtime.outputs.fields import ALL, COLUMNS, FIELDS, select
from foveate.realtime.outputs.jsonl import JsonLinesOutput
from tests.realtime.media import made_up_face, read_lines, result, without


def written(output, *results):
    for each in results:
        output.write(each)
    output.close()


@pytest.fixture
def both(tmp_path):
    def write(*results, selection=ALL):
        written(JsonLinesOutput(tmp_path / "a.jsonl", selection), *results)
        written(CsvOutput(tmp_path / "a.csv", selection), *results)
        return read_lines(tmp_path / "a.jsonl"), pd.read_csv(tmp_path / "a.csv")

    return write


def test_a_line_has_the_frame_and_each_face_with_its_landmarks_in_order(both):
    (line,), _ = both(result(12, [face := made_up_face()]))
    assert (line["source"], line["frame"], line["time"], line["format"]) == (
        "talk.mp4",
        12,
        0.48,
        1,
    )
    (entry,) = line["faces"]
    assert (entry["id"], entry["confidence"], entry["blinks"]) == (1, 0.988, 3)
    assert entry["box"] == [60, 60, 100, 100]
    assert entry["left_eye"]["gaze"] == {"yaw": 3.5, "pitch": -2}
    assert tuple(entry["landmarks"]) == NAMES
    assert entry["landmarks"]["left_iris"] == pytest.approx([*face["left_iris"], 0.75], abs=0.006)


def test_csv_starts_like_openface_and_has_a_row_for_a_frame_with_no_face(both):
    _, table = both(result(0, []), result(1, [made_up_face(1), made_up_face(2)]))
    first = ["frame", "face_id", "timestamp", "confidence", "success", "source"]
    assert list(table.columns[:6]) == first
    assert table[["frame", "success"]].values.tolist() == [[0, 0], [1, 1], [1, 1]]
    assert table.iloc[0, 6:].isna().all()
    assert table.iloc[1:].notna().all(axis=None)
    assert list(table.select_dtypes(exclude="number").columns) == ["source"]


def test_csv_and_json_agree_on_every_field(both):
    (line,), table = both(result(0, [made_up_face()]))
    face, row = line["faces"][0], table.iloc[0]
    face["box"] = dict(zip(("x", "y", "width", "height"), face["box"], strict=True))
    for column in COLUMNS:
        value = face
        for key in column.path:
            value = value[key]
        assert row[column.name] == value
    for name, point in face["landmarks"].items():
        assert list(row[[f"{name}_x", f"{name}_y", f"{name}_conf"]]) == point


def test_what_is_not_known_is_absent_in_json_and_empty_in_csv(both):
    face = made_up_face(pose=None, left_eye=Eye(), mouth=Mouth(np.float32("nan")), blink=None)
    face = without(face, NAMES.index("chin"))
    (line,), table = both(result(0, [face]))
    entry = line["faces"][0]
    assert not {"pose", "mouth", "blink"} & set(entry)
    assert entry["left_eye"] == {"visible": False}
    assert "chin" not in entry["landmarks"]
    unknown = ["pose_yaw", "left_eye_openness", "mouth_opening", "chin_x", "chin_conf"]
    assert table[unknown].isna().all(axis=None)


def test_fields_chooses_groups_single_fields_and_landmarks(both):
    chosen = select("Pose, mouth_smile,left_pupil")
    (line,), table = both(result(0, [made_up_face()]), selection=chosen)
    assert set(line["faces"][0]) == {"id", "confidence", "pose", "mouth", "blinks", "landmarks"}
    assert " ".join(table.columns[6:]) == (
        "pose_yaw pose_pitch pose_roll mouth_smile blinks left_iris_x left_iris_y left_iris_conf"
    )


def test_a_wrong_field_is_named_with_the_nearest():
    with pytest.raises(UsageError, match="no field 'landmark'; the nearest is 'landmarks'"):
        select("pose,landmark")


@pytest.mark.parametrize("name", ['a, "b".mp4', "two\nlines.mp4", "null true é 動.mp4", "=1+1.mp4"])
def test_a_name_stays_text_and_the_same_path_in_csv(name, both):
    (line,), table = both(result(0, [made_up_face()], name))
    assert line["source"] == name
    assert Path(table.source[0]) == Path(name)
    assert not table.source[0].startswith("=")


def test_the_summary_gives_coverage_and_the_blink_rate_while_the_eyes_were_seen(tmp_path):
    counted = summary.Summary("talk.mp4")
    shaded = made_up_face(2, right_eye=Eye(), left_eye=Eye(), blinks=0)
    frames = [
        result(n, [shaded] + [made_up_face(1, blinks=n // 40)] * (n >= 50)) for n in range(100)
    ]
    written(summary.SummaryOutput(counted), *frames)
    failed = summary.Summary("bad.mp4", failure="the file is empty")
    summary.write_summary(tmp_path / "summary.csv", [counted, failed])
    first, second, bad = pd.read_csv(tmp_path / "summary.csv").itertuples()
    assert (first.coverage, first.first_time, first.blinks, first.blink_rate) == (0.5, 2, 2, 60)
    assert second.coverage == 1 and np.isnan(second.blink_rate)
    assert (bad.source, bad.status, bad.message) == ("bad.mp4", "failed", "the file is empty")


def test_the_manual_defines_every_field_and_column():
    manual = (Path(__file__).parents[2] / "docs/outputs.md").read_text(encoding="utf-8")
    names = [field.name.replace("left_", "right_") for field in FIELDS] + list(summary.COLUMNS)
    assert [name for name in names if f"`{name}`" not in manual] == []
