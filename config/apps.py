import gc

from django.apps import AppConfig


class RoundbookConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        # A batch makes thousands of objects and no cycles. By default, Python would search them
        # for cycles after every 700.
        gc.set_threshold(100_000)
