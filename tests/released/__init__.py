"""What each release promised and stored, in a folder of its own that is never edited."""

from pathlib import Path

FOLDER = Path(__file__).parent
RELEASES = sorted(path for path in FOLDER.iterdir() if path.name[0].isdigit())
