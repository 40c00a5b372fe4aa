"""The kiosk's scenes, its theme and its signs of life."""

import configparser
import logging
from importlib import resources
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from foveate.config import load_settings
from foveate.config.errors import UsageError
from foveate.pipeline import Tracker
from foveate.realtime.frames import Frame
from foveate.realtime.kiosk import health
from foveate.realtime.kiosk.drawing.scene import Scene
from foveate.realtime.kiosk.drawing.theme import Theme
from foveate.realtime.runner.analysis import TimedAnalysis
from foveate.realtime.runner.budget import FrameBudget
from foveate.realtime.runner.statistics import Statistics
from foveate.realtime.sources.video import VideoFile
from foveate.recordings import DEMO
from tests.realtime.media import portrait

SIXTY_DAYS = 60 * 86_400.0


class Exhibit:
    """The real tracker and the kiosk's scene, with no threads and on a clock of its own."""

    def __init__(self, *sets, size=(360, 640)):
        settings = load_settings(preset="kiosk", sets=sets)
        self.theme = Theme(settings.kiosk)
        self.scene = Scene(self.theme, mirrored=True)
        self.canvas = np.zeros((*size, 3), np.uint8)
        self.analysis = TimedAnalysis(Tracker(settings), FrameBudget(1000))
        self.analysis.observed, self.number = True, 0

    def show(self, images):
        """The most visitors that there were at a time."""
        most = 0
        for image in images:
            self.number += 1
            self.result = self.analysis(
                Frame("", self.number, SIXTY_DAYS + self.number / 30, image)
            )
            self.scene.note(self.result, self.canvas)
            most = max(most, len(self.visitors()))
        return most

    def visitors(self):
        return self.scene.visitors.present(self.result.frame.time)

    def picture(self):
        self.scene.draw(self.canvas)
        return self.canvas.copy()


def has(picture, colour):
    return np.count_nonzero(np.abs(picture - np.array(colour)).max(axis=2) < 30) > 20


def noisy(image, frames):
    random = np.random.default_rng(0)
    for _ in range(frames):
        yield cv2.add(image, random.integers(0, 12, image.shape, np.uint8))


def test_a_portrait_never_ends_the_attract_scene_even_as_people_pass_before_it():
    exhibit = Exhibit()
    assert exhibit.show(noisy(portrait(), 120)) == 0
    assert exhibit.result.faces

    def passing(speed):
        for left in range(-80, 320, speed):
            yield cv2.rectangle(portrait(), (left, 0), (left + 80, 240), (40, 50, 60), -1)

    assert exhibit.show([*passing(2), *noisy(portrait(), 30), *passing(9)]) == 0


@pytest.mark.parametrize("before", [10, 120], ids=["just hung", "long known"])
def test_a_portrait_is_no_visitor_behind_patterns_bars_or_flickering_light(before):
    exhibit, cloth = Exhibit(), cv2.resize(data.brick(), (320, 240))[..., None]

    def covered(top, left, height, width):
        image, part = portrait(), np.s_[max(top, 0) : top + height, max(left, 0) : left + width]
        image[part] = np.roll(cloth, left, axis=1)[part]
        return image

    frames = [*noisy(portrait(), before), *(covered(110, x, 130, 70) for x in range(-69, 320, 3))]
    frames += [covered(y, 0, 25, 320) for y in range(-24, 240, 6)]
    frames += [portrait() // (1 + number // 5 % 2) for number in range(40)]
    assert exhibit.show(frames) == exhibit.scene.visitors.greeted == 0


def test_whoever_stood_still_is_a_visitor_within_a_second_of_moving_and_counts_once():
    exhibit = Exhibit("kiosk.timing.still=2")
    for _ in range(2):
        exhibit.show(noisy(portrait(), 150))
        assert not exhibit.visitors()
        assert exhibit.show(portrait(min(number // 3, 6)) for number in range(30)) == 1
    assert exhibit.scene.visitors.greeted == 1


def test_whoever_stood_still_is_a_visitor_on_blinking(shared):
    folder = shared / "data/blinks"
    video = VideoFile(folder / "000013F_FBN.mp4", end=2.4)
    frames, exhibit = [frame.image for frame in video], Exhibit()
    video.close()
    assert exhibit.show(frames[:1] * 120 + frames[:40]) == 0
    assert exhibit.show(frames[40:]) == 1


def test_a_visitor_gets_the_stages_then_the_overlay_and_leaving_brings_the_gaze_back():
    exhibit = Exhibit("kiosk.timing.stage=1", size=(720, 960))
    gaze, colour = exhibit.theme.gaze, exhibit.theme.visitors[0]

    room = cv2.GaussianBlur(portrait()[::-1] // 2 + 60, (0, 0), 9)
    exhibit.show([room] * 10)
    assert has(exhibit.picture(), gaze)

    frames = map(portrait, range(1000))
    while not exhibit.show([next(frames)]):
        pass
    seen = []
    for count in (22, 30, 30, 40):
        exhibit.show(next(frames) for _ in range(count))
        upper = exhibit.picture()[:500]
        seen.append((has(upper, gaze), has(upper, colour)))
    assert seen == [(True, False), (False, True), (False, True), (False, True)]
    assert exhibit.visitors()[0].graph is not None

    exhibit.show([room] * 70)
    assert not exhibit.visitors()
    assert has(exhibit.picture(), gaze)
    assert not has(exhibit.picture(), colour)


def test_a_face_that_stops_moving_for_good_is_taken_for_a_picture():
    exhibit = Exhibit("kiosk.timing.still=2")
    assert exhibit.show(map(portrait, range(40))) == 1
    exhibit.show(noisy(portrait(40), 70))
    assert not exhibit.visitors()


def test_a_face_in_an_ignored_area_is_no_visitor():
    assert Exhibit("search.ignore=[[0, 0, 0.8, 1]]").show(map(portrait, range(40))) == 0


def test_several_visitors_get_their_own_colours():
    exhibit = Exhibit("kiosk.timing.stage=0", size=(720, 1280))
    video = VideoFile(DEMO, end=2)
    assert exhibit.show(frame.image for frame in video) == 2
    video.close()
    assert [has(exhibit.picture(), each) for each in exhibit.theme.visitors[:3]] == [
        True,
        True,
        False,
    ]


def test_an_upright_screen_glides_to_a_visitor_at_the_side_of_a_wide_frame():
    exhibit = Exhibit("kiosk.timing.stage=0", size=(960, 540))
    exhibit.show(np.pad(portrait(number), ((0, 0), (0, 320), (0, 0))) for number in range(90))
    assert has(exhibit.picture()[:700, 150:390], exhibit.theme.visitors[0])


def test_the_gaze_wanders():
    exhibit, places = Exhibit(), set()
    for _ in range(4):
        exhibit.show(noisy(portrait(), 20))
        exhibit.picture()
        exhibit.show(noisy(portrait(), 15))
        # The lens is the one large patch that is not blue.
        blue, _, red = cv2.split(exhibit.picture())
        lens = cv2.blur((red >= blue).astype(np.float32), (50, 50))
        places.add(tuple(np.array(cv2.minMaxLoc(lens)[3]) // 40))
    assert len(places) >= 3


@pytest.mark.parametrize("size", [(640, 360), (200, 1200), (500, 500), (9, 16), (1, 1)])
def test_every_scene_is_drawn_at_any_size_and_orientation(size):
    exhibit = Exhibit("kiosk.timing.stage=0.2", size=size)
    exhibit.scene.draw_waiting(exhibit.canvas, "no camera", SIXTY_DAYS)
    assert exhibit.canvas.all()
    for number in range(0, 60, 4):
        exhibit.show(map(portrait, range(number, number + 4)))
        assert exhibit.picture().any(axis=2).mean() > 0.95


def test_texts_colours_and_logo_come_from_the_settings(tmp_path):
    Image.new("RGBA", (200, 100), (255, 0, 0, 255)).save(tmp_path / "logo.png")
    pictures = []
    for sets in ([], ["kiosk.texts.title=Как машина видит вас?", "kiosk.colours.text=#00ff00"]):
        exhibit = Exhibit(*sets, *[f"kiosk.logo={tmp_path / 'logo.png'}"] * bool(sets))
        exhibit.show([portrait()])
        pictures.append(exhibit.picture())
    assert [has(each[:60, :120], (0, 0, 255)) for each in pictures] == [False, True]
    assert [has(each[250:], (0, 255, 0)) for each in pictures] == [False, True]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("kiosk.texts.title=机器如何看你", r"kiosk\.texts\.title: .* kiosk\.font"),
        ("kiosk.font=nowhere.ttf", "nowhere.ttf"),
        ("kiosk.logo=nowhere.png", r"kiosk\.logo: cannot read nowhere"),
        ("kiosk.colours.gaze=gold", "a colour in quotes"),
        ("kiosk.colours.visitors=[]", "a list of colours"),
    ],
)
def test_what_cannot_be_shown_is_named_before_the_kiosk_opens(change, message):
    with pytest.raises(UsageError, match=message):
        Theme(load_settings(sets=[change]).kiosk)


def test_health_is_logged_once_a_minute_and_the_watchdog_starves_if_analysis_sticks(
    monkeypatch, caplog
):
    clock, told, counted = SimpleNamespace(now=SIXTY_DAYS), [], Statistics()
    monkeypatch.setattr(health, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    monkeypatch.setattr(health, "notify", told.append)
    source = SimpleNamespace(name="Brio", trouble=None, reconnects=0)
    signs = health.Health(SimpleNamespace(statistics=counted, source=source))

    def feedings(seconds, captured, analysed):
        told.clear()
        for _ in range(2 * seconds):
            clock.now += 0.5
            counted.captured += captured
            counted.analysed += analysed
            signs.beat()
        return told.count("WATCHDOG=1")

    with caplog.at_level(logging.INFO, "foveate"):
        assert [feedings(120, 15, 15), feedings(10, 0, 0), feedings(10, 15, 0)] == [120, 10, 0]
    assert ["30.0 frames a second" in line for line in caplog.messages] == [True, True]


def test_the_unit_restarts_without_limit_and_has_a_watchdog():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(
        (resources.files("foveate.realtime.kiosk") / "foveate-kiosk.service").read_text()
    )
    assert (unit["Unit"]["StartLimitIntervalSec"], unit["Service"]["Restart"]) == ("0", "always")
    assert unit["Service"]["Type"] == "notify" and "Environment" not in unit["Service"]
    assert unit["Install"]["WantedBy"] == unit["Unit"]["After"] == "graphical-session.target"
    assert float(unit["Service"]["WatchdogSec"]) > 5 * health.FEED
