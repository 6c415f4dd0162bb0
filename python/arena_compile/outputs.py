"""Writes all of a compile's files, or none."""

import contextlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from arena_compile.tools import Error, show

STANDARD_OUTPUT = Path("-")


def check_paths(paths: Iterable[Path], sources: Iterable[Path] = ()) -> None:
    """Finds the usual mistakes before the work starts."""
    taken = set(map(os.path.realpath, sources))
    for path in paths:
        folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
        if not os.path.isdir(folder):
            raise Error(f"cannot write {show(path)}: {show(os.path.relpath(folder))} is not a folder")
        if os.path.isdir(path):
            raise Error(f"cannot write {show(path)}: it is a folder")
        if os.path.realpath(path) in taken:
            raise Error(f"cannot write {show(path)}: it is the model, or another of the outputs")
        taken.add(os.path.realpath(path))


def write_files(files: dict[Path, bytes]) -> None:
    drafts: dict[Path, Path] = {}
    try:
        with contextlib.ExitStack() as undo:
            for path, contents in files.items():
                if path == STANDARD_OUTPUT:
                    sys.stdout.buffer.write(contents)
                elif path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
                    path.write_bytes(contents)
                else:
                    final = Path(os.path.realpath(path))
                    for folder in reversed(final.parents):
                        if not folder.exists():
                            folder.mkdir(exist_ok=True)
                            undo.callback(folder.rmdir)
                    # A name that is too long must fail now, and not once other files are in place.
                    final.exists()
                    drafts[final] = final.with_name(f".arena-compile-{os.getpid()}-{len(drafts)}")
                    with drafts[final].open("wb") as draft:
                        undo.callback(drafts[final].unlink)
                        draft.write(contents)
            undo.pop_all()
        for path, draft_path in drafts.items():
            draft_path.replace(path)
    except OSError as error:
        raise Error(f"cannot write {show(path)}: {error.strerror}") from None
