"""The kiosk's scenes."""
