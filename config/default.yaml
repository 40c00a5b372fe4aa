# Settings of foveate. A file of your own need hold only the keys that it changes.
# An eye distance is the distance between the centres of the two eyes. An area is
# [left, top, width, height], as fractions of the upright, unmirrored frame.

# How faces are found: "fitted" uses the fitted model, "paper" the published parameters.
strategy: "fitted"
# The most faces reported at once. null is 256 for pictures and recordings, and 8 when live.
max_faces: null
# A face is reported from this confidence upwards, from 0 to 1.
min_confidence: 0.5
# Degrees to turn every frame clockwise, after the file's own rotation: 0, 90, 180 or 270.
rotate: 0

# Attention: where to look for faces.
search:
  # The smallest face looked for, as its eye distance in pixels.
  min_eye_distance: 12.0
  # The same as a fraction of the frame's shorter side. The larger of the two counts.
  # null is 0.02 in a video, and 0 in a picture.
  min_eye_fraction: null
  # The area to watch.
  region: [0.0, 0.0, 1.0, 1.0]
  # Areas in which faces are ignored, such as a portrait on the wall: [[0.7, 0.1, 0.2, 0.3]].
  ignore: []
  # Look first where a face was lost and where the picture changed.
  anticipation: true

# Verification by elastic graphs.
graphs:
  # Match the face graph on every fixation and every tracked face.
  face: true
  # Match the eye graph, which decides whether an eye is visible and worth fine analysis.
  eye: true
  # Annealing steps on a new fixation.
  steps: 150
  # Annealing steps on a tracked face, each frame.
  tracking_steps: 36

# Structural analysis.
structure:
  # Measure the iris rim and the lids by following their edges.
  follow_edges: true

# Following faces from frame to frame.
tracking:
  # Smooth the landmarks over time.
  smoothing: true
  # Seconds for which a lost face keeps its id.
  memory: 2.0

# What a camera is asked for. It may grant something else, which is reported.
camera:
  # The frame's width in pixels.
  width: 1280
  # The frame's height in pixels.
  height: 720
  # Frames a second.
  rate: 30.0
  # A fixed exposure, in the driver's unit (Linux: 0.1 ms; Windows: 2^n seconds). null leaves it.
  exposure: null
  # A fixed focus, in the driver's unit. null leaves it.
  focus: null

# `foveate live`, `foveate kiosk` and `track`.
live:
  # Milliseconds that the analysis of a frame may take. null is a third of the frame interval,
  # and then no face is ever passed over.
  budget_ms: null
  # Seconds without a new frame after which a camera or stream is opened again.
  timeout: 2.0
  # A PEM file with a camera's own certificate, to trust for https:// and rtsps://. null trusts
  # the system's certificates.
  certificate: null
  # Show the picture as a mirror does. null mirrors cameras, and in the kiosk streams too.
  mirror: null
  # The overlay that the window starts with: "signals", "contours", "points" or "none".
  style: "signals"

# `foveate kiosk`.
kiosk:
  # A font file, or the file name of an installed font. null is Inter: Latin, Greek and Cyrillic.
  font: null
  # A picture for the top left corner. Transparency is kept.
  logo: null
  # Every word on the screen, in any language. An empty text is left out.
  texts:
    # The headline while nobody is there.
    title: "How does a machine look at you?"
    # The line below it.
    invitation: "Step closer, and watch it find your face."
    # Always shown.
    privacy: "Nothing is stored. Nothing is sent."
    # Shown while there is no picture.
    waiting: "Waiting for the camera"
    # The first stage's name.
    attention: "Attention"
    # What it does.
    attention_detail: "Something here is worth a look."
    # The second stage's name.
    verification: "Verification"
    # What it does.
    verification_detail: "An elastic graph stretches to fit: it is a face."
    # The third stage's name.
    structure: "Structure"
    # What it does.
    structure_detail: "Filters trace the lids, the irises and the lips."
    # The label on an iris.
    iris: "Iris"
    # The label on a brow.
    brow: "Brow"
    # The label on the nose.
    nose: "Nose"
    # The label on the lips.
    lips: "Lips"
    # The label on the chin.
    chin: "Chin"
    # Below a visitor's count of blinks.
    blinks: "Blinks"
    # Below the angle of a visitor's head.
    turn: "Head turn"
    # Below the measure of a visitor's smile.
    smile: "Smile"
  # Colours, as "#rrggbb" in quotes.
  colours:
    # The darkest parts of the screen.
    background: "#050912"
    # The brightest parts of the room, where the machine is not looking.
    room: "#41608f"
    # Texts.
    text: "#f4f7fb"
    # The machine's gaze, and the saliency that draws it.
    gaze: "#ffc861"
    # One for each visitor, used again when there are more visitors.
    visitors: ["#5eead4", "#d9f95c", "#7cc4ff", "#ff8ae2", "#86f59a", "#bda6ff", "#ffe14d", "#ff9d6e"]
  # Seconds.
  timing:
    # How long each of the three stages plays on a newcomer's face.
    stage: 1.5
    # How long a visitor may be out of sight before the attract scene returns.
    linger: 1.5
    # How long the wandering gaze rests on one place.
    fixation: 1.1
    # A face that has neither moved nor blinked for this long is taken for a picture.
    still: 15.0
