"""Which model takes a pair: the one that was asked for, or its counterpart for other languages."""

import time
from functools import cached_property

from numforest.alignment.settings import Settings
from numforest.errors import InputError
from numforest.models import MULTILINGUAL, Model, Sentence, load_model
from numforest.text.language import ENGLISH

# Asking a hub that cannot be reached is slow, so for this long a failure stands for later pairs too.
_SECONDS_BEFORE_RETRY = 300


class Router:
    """Each model is loaded when the first pair needs it."""

    def __init__(self, settings: Settings, device: str):
        self._settings, self._device = settings, device
        self._failure, self._retry_at = "", float("-inf")

    def model_for(self, *languages: str) -> Model:
        """Return the model for sides in `languages`, or raise InputError if it cannot be had."""
        if all(language == ENGLISH for language in languages):
            return self._named
        if time.monotonic() >= self._retry_at:
            try:
                return self._for_other_languages
            except InputError as error:
                self._failure, self._retry_at = str(error), time.monotonic() + _SECONDS_BEFORE_RETRY
        found = " and ".join(sorted(set(languages) - {ENGLISH}))
        raise InputError(f"text in the language {found} needs a multilingual model: {self._failure}")

    def could_prepare(self, sentence: Sentence) -> bool:
        """Whether `sentence` comes from the model that takes its language."""
        return sentence.model == self.model_for(sentence.language).fingerprint

    @cached_property
    def _named(self) -> Model:
        return self._load(self._settings.model)

    @cached_property
    def _for_other_languages(self) -> Model:
        if self._settings.model == "default":
            return self._load(MULTILINGUAL)
        return self._named.for_other_languages()

    def _load(self, name: str) -> Model:
        settings = self._settings
        return load_model(name, settings.encoder, settings.layer, settings.joint, self._device)
