"""Fetch the TransRisk tables from a pinned commit. They carry no licence, so none is bundled."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pooch

from verify._core.errors import InputError
from verify._report.fico.transrisk import CUMULATIVE, DEFAULTS, TOTALS


@dataclass(frozen=True)
class Origin:
    """A folder on the web, and the SHA-256 of each file in it."""

    url: str
    hashes: Mapping[str, str]


PINNED = Origin(
    "https://raw.githubusercontent.com/fairmlbook/fairmlbook.github.io/"
    "a76b9802cd20d599ce0669ab60e4cd8ae14ddc79/code/creditscore/data/",
    {
        TOTALS: "60ba4af53f9e61dedad3a5c4246390e666760e7552c98b08084dd3abf6b73f13",
        CUMULATIVE: "04c9691aa4b9fad43cc9722bc35a7d3f3f02ae1d724d49ae9d3bbe153f5b4f67",
        DEFAULTS: "77af654ac4173978c3cdb3a9186becb12ec35666d9e34e5b666a6a3972692ff9",
    },
)
_SECONDS = 20


def fetch(origin: Origin) -> Path:
    """The folder in the user's cache that holds the checked files, or $VERIFY_CACHE if set."""
    registry = {name: f"sha256:{digest}" for name, digest in origin.hashes.items()}
    store = pooch.create(
        pooch.os_cache("verify"), origin.url, registry=registry, env="VERIFY_CACHE"
    )
    for name in registry:
        try:
            store.fetch(name, downloader=pooch.HTTPDownloader(timeout=_SECONDS))
        except (OSError, ValueError) as error:
            raise InputError(f"{name} {_cause(error, origin, Path(store.abspath))}") from None
    return Path(store.abspath)


def _cause(error: Exception, origin: Origin, cache: Path) -> str:
    by_hand = (
        f"Get {', '.join(origin.hashes)} from {origin.url} into a folder, "
        "and pass it as --data FOLDER"
    )
    if not isinstance(error, OSError):
        wrong = "was downloaded, but its SHA-256 is not the pinned one, so it was discarded"
        return f"{wrong}. {by_hand}"
    # Every error of the network has this attribute, and no error of the disk has.
    if not hasattr(error, "response"):
        reason = error.strerror or getattr(error.__cause__, "strerror", None) or error
        advice = "Set VERIFY_CACHE to a folder that can be"
        return f"can't be kept: the cache {cache} can't be written ({reason}). {advice}"
    if error.response is not None:
        return f"can't be downloaded: the server answered {error.response.status_code}. {by_hand}"
    return f"can't be downloaded: there is no connection. {by_hand}"
