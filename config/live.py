"""The settings of cameras, the live window and the kiosk."""

from typing import Annotated, Literal

from msgspec import Meta

from foveate.config.checking import Section

Pixels = Annotated[int, Meta(ge=16, le=8192)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]
Text = Annotated[str, Meta(max_length=400)]
HexColour = Annotated[
    str,
    Meta(pattern=r"^#[0-9A-Fa-f]{6}\Z", description='a colour in quotes, such as "#5eead4"'),
]
Style = Literal["signals", "contours", "points", "none"]

PALETTE = ("#5eead4", "#d9f95c", "#7cc4ff", "#ff8ae2", "#86f59a", "#bda6ff", "#ffe14d", "#ff9d6e")


class CameraSettings(Section, frozen=True):
    width: Pixels = 1280
    height: Pixels = 720
    rate: Annotated[float, Meta(ge=1, le=1000)] = 30.0
    exposure: float | None = None
    focus: float | None = None


class LiveSettings(Section, frozen=True):
    budget_ms: Annotated[float, Meta(ge=0.01, le=10_000)] | None = None
    timeout: Annotated[float, Meta(ge=0.1, le=3600)] = 2.0
    certificate: str | None = None
    mirror: bool | None = None
    style: Style = "signals"


class KioskTexts(Section, frozen=True):
    title: Text = "How does a machine look at you?"
    invitation: Text = "Step closer, and watch it find your face."
    privacy: Text = "Nothing is stored. Nothing is sent."
    waiting: Text = "Waiting for the camera"
    attention: Text = "Attention"
    attention_detail: Text = "Something here is worth a look."
    verification: Text = "Verification"
    verification_detail: Text = "An elastic graph stretches to fit: it is a face."
    structure: Text = "Structure"
    structure_detail: Text = "Filters trace the lids, the irises and the lips."
    iris: Text = "Iris"
    brow: Text = "Brow"
    nose: Text = "Nose"
    lips: Text = "Lips"
    chin: Text = "Chin"
    blinks: Text = "Blinks"
    turn: Text = "Head turn"
    smile: Text = "Smile"


class KioskColours(Section, frozen=True):
    background: HexColour = "#050912"
    room: HexColour = "#41608f"
    text: HexColour = "#f4f7fb"
    gaze: HexColour = "#ffc861"
    visitors: Annotated[
        tuple[HexColour, ...],
        Meta(min_length=1, description='a list of colours in quotes, such as ["#5eead4"]'),
    ] = PALETTE


class KioskTiming(Section, frozen=True):
    stage: Seconds = 1.5
    linger: Seconds = 1.5
    fixation: Annotated[float, Meta(ge=0.1, le=3600)] = 1.1
    still: Annotated[float, Meta(ge=1, le=3600)] = 15.0


class KioskSettings(Section, frozen=True):
    font: str | None = None
    logo: str | None = None
    texts: KioskTexts = KioskTexts()
    colours: KioskColours = KioskColours()
    timing: KioskTiming = KioskTiming()
