"""Files, OSC and the window, behind one interface."""
