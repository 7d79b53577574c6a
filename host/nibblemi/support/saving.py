"""Files are written whole or not at all."""

import os
import secrets
import threading
from pathlib import Path

from ..errors import NibblemiError

# Windows refuses to replace a file while another thread is replacing it.
_replacing = threading.Lock()


def save(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write `content` (text as UTF-8) beside `path`, then move it into place. Of several writers, the last wins."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if target.exists() and not target.is_file():
            raise NibblemiError(f"Cannot write {os.fspath(path)}: it is not a regular file.")
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            with _replacing:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise NibblemiError(f"Cannot write {os.fspath(path)}: {error.strerror}.") from error
