"""Everything that can be set is read from the environment; docs/settings.md lists it."""

from datetime import timedelta
from pathlib import Path

from platformdirs import user_data_dir

from config import environment as env

ROUNDBOOK_HOME = Path(env.text("ROUNDBOOK_HOME", user_data_dir("roundbook"))).expanduser().resolve()
ROUNDBOOK_KEYS = Path(env.text("ROUNDBOOK_KEYS", str(ROUNDBOOK_HOME / "keys"))).expanduser()
ROUNDBOOK_ANCHORS = env.words("ROUNDBOOK_ANCHORS")
ROUNDBOOK_GRACE = timedelta(seconds=env.whole_number("ROUNDBOOK_GRACE_SECONDS", 24 * 3600))
ROUNDBOOK_ROUNDS_PER_FALSE_ALARM = env.whole_number("ROUNDBOOK_ROUNDS_PER_FALSE_ALARM", 10**7)

DEBUG = False
INSTALLED_APPS = ["ledger", "rounds", "audit"]
DATABASES = {"default": env.database(ROUNDBOOK_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_TZ = True
USE_I18N = False
