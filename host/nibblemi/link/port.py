"""Opens a pyserial port, and says why that failed."""

import errno
import sys
from contextlib import suppress

import serial

from ..boards import boards_on
from ..errors import DeviceError, NibblemiError, OptionError

if "nibblemi_sim" not in serial.protocol_handler_packages:
    serial.protocol_handler_packages.append("nibblemi_sim")

# One read waits this long. It is set once, since each change reconfigures the port.
POLL_SECONDS = 0.01

if sys.platform == "win32":
    PORT_ERRORS: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    PORT_ERRORS = (OSError, termios.error)


def open_port(
    url: str, baud: int, timeout: float, dtr: bool | None = None, rts: bool | None = None
) -> serial.SerialBase:
    """For this process alone, and where the system allows it, without resetting the board."""
    try:
        port = serial.serial_for_url(url, baud, timeout=POLL_SECONDS, exclusive=True, do_not_open=True)
        if not url.lower().startswith("rfc2217://"):  # which refuses the setting
            port.write_timeout = timeout
        # Only Windows can open a port with these low, which spares most boards a reset. A few need DTR to send.
        usual = sys.platform != "win32" or any(board.needs_dtr for board in boards_on(url) or ())
        port.dtr = usual if dtr is None else dtr
        port.rts = usual if rts is None else rts
        port.open()
    except NibblemiError:
        raise
    except Exception as error:  # given a malformed URL, pyserial's handlers raise all kinds
        if "not known" in str(error):
            raise OptionError(
                f"{url} is no kind of port. Give a name such as /dev/ttyUSB0 or COM3, auto, sim://, an emulated "
                "board such as qemu://stm32f405, or a pyserial URL such as socket://HOST:PORT."
            ) from error
        raise DeviceError(f"Cannot open {url}: {_cause(error)}") from error
    _keep_dtr_on_close(port)
    return port


def _cause(error: Exception) -> str:
    # On Windows pyserial gives only the text of the system's error, and a port in use shows as denied access.
    number, text = getattr(error, "errno", None), str(error)
    if number == errno.ENOENT or "FileNotFoundError" in text:
        return "there is no such port. Check the cable and the name; `nibblemi ports` lists them."
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in text:
        return "it is in use. Close the serial monitor or other program that has it."
    if number in (errno.EACCES, errno.EPERM):
        return (
            "permission denied. Join the group that owns it, as with `sudo usermod -aG dialout $USER`, "
            "and log in again."
        )
    if number == errno.EISDIR or "Could not configure port" in text:
        return "it is not a serial port. `nibblemi ports` lists them."
    return text


def _keep_dtr_on_close(port: serial.SerialBase) -> None:
    """POSIX raises DTR at each open, and an Arduino resets on that edge. If DTR never fell, there is no edge."""
    if sys.platform != "win32" and isinstance(port, serial.Serial):
        with suppress(termios.error):
            attributes = termios.tcgetattr(port.fd)
            attributes[2] &= ~termios.HUPCL
            termios.tcsetattr(port.fd, termios.TCSANOW, attributes)
