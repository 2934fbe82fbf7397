"""Settings of the context model."""

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored


@stored("context-settings")
class ContextSettings(Settings):
    epochs: int = Field(default=0, ge=0, le=100)
    """Passes over the training text. With none, the system has no context model."""
