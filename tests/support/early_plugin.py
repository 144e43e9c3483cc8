"""pyproject.toml makes pytest load this before its other plugins, and so before any slow import."""

import gc

from coursework.imports import disable_iri_validation

disable_iri_validation()
gc.set_threshold(20_000)  # at the default, collections take a quarter of the start
