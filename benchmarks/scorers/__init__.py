"""From results and the truth to figures. docs/data.md defines each."""
