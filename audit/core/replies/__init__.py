"""A draft reply to a player, made only of facts that the replay shows."""

from audit.core.replies.drafting import draft
from audit.core.replies.phrases import LANGUAGES

__all__ = ["LANGUAGES", "draft"]
