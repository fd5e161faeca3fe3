"""The one way to get outside data: pooch, and the user's cache folder."""

from __future__ import annotations

import io
import logging
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import platformdirs

from labkit._files import user_path
from labkit.errors import FileError

#: How the line begins that a lesson prints when its real data cannot be had. `labkit check` looks for it.
SKIPPED_WITHOUT_DATA = "Skipped, for want of the real data"


def cache_folder() -> Path:
    """Where labkit keeps what it could fetch or work out again."""
    return Path(os.environ.get("LABKIT_CACHE_DIR") or platformdirs.user_cache_dir("labkit", appauthor=False))


def real_data_folder() -> Path:
    """The local copy that LABKIT_DATA_DIR names, or else the folder that real data is downloaded to."""
    named = os.environ.get("LABKIT_DATA_DIR")
    if not named:
        return cache_folder() / "real-data"
    return user_path(named).absolute()


def download(
    address: str,
    hashes: Mapping[str, str | None],
    folder: Path,
    *,
    max_bytes: int,
    retries: int = 2,
    patience: float = 30,
    on_each: Callable[[], object] = lambda: None,
) -> None:
    """Save each file `address`/NAME in `folder`.

    Args:
        address: of the folder on the server.
        hashes: each file's SHA-256 by its name, or None where the caller checks the file.
        folder: where to save them. A file appears there only once it is whole and has its hash.
        max_bytes: the most that one file may hold.
        retries: how many more times a request that fails is made.
        patience: how many seconds the server may stay silent.
        on_each: called when a file has arrived.
    """
    import pooch  # slow to import

    urls = {name: f"{address}/{quote(name)}" for name in hashes}
    files = pooch.Pooch(folder, address, registry=dict(hashes), urls=urls, retry_if_failed=retries)
    downloader = partial(_within_limit, max_bytes=max_bytes, patience=patience)
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.WARNING)  # or it prints a line for each file
    try:
        with ThreadPoolExecutor(8) as pool:
            for _ in pool.map(lambda name: _fetch(files, name, downloader), urls):
                on_each()
    finally:
        logger.setLevel(level)


def _fetch(files: Any, name: str, downloader: Callable[..., None]) -> None:
    import requests

    try:
        # pooch makes the folder too, but fails if another thread has just done so.
        (files.abspath / name).parent.mkdir(parents=True, exist_ok=True)
        files.fetch(name, downloader=downloader)
        return
    except requests.HTTPError as error:
        assert error.response is not None
        why = f"the server answered {error.response.status_code} {error.response.reason}"
        if error.response.status_code in (403, 429):
            why += ". It limits the requests from one network, so try again in an hour"
    except requests.exceptions.ChunkedEncodingError:
        why = "the download was cut short"
    except requests.exceptions.SSLError:
        why = "its certificate was refused. If your network inspects traffic, set REQUESTS_CA_BUNDLE to its certificate"
    except requests.RequestException as error:
        why = f"there was no usable answer ({type(error).__name__}). Check the address and the connection"
    except ValueError:  # pooch's way of saying that a hash differs
        why = "what arrived is not the expected file. The network may want you to sign in first"
    except OSError as error:
        why = f"it cannot be saved in {files.abspath} ({error.strerror or error})"
    raise FileError(f"Cannot download {files.get_url(name)}: {why}.")


def _within_limit(url: str, path: str, files: Any, *, max_bytes: int, patience: float) -> None:
    """A downloader for pooch that stops at `max_bytes`."""
    import pooch

    class LimitedFile(io.FileIO):
        def write(self, content: Any, /) -> int:
            if self.tell() + len(content) > max_bytes:
                raise FileError(f"{url} is over the limit of {max_bytes / 1e6:g} MB.")
            return super().write(content)

    with LimitedFile(path, "w") as file:
        pooch.HTTPDownloader(timeout=patience, chunk_size=65536)(url, file, files)
