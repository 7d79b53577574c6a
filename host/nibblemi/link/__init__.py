"""The host's end of the serial protocol.

From the bottom up: `wire` (frames), `port` (pyserial), `channel` (time-outs and retries), `queries` (what a device
reports), `stream` and `transfer` (a job's bytes, and sending them), `live` and `trust` (a device's own job), and
`device`.
"""

from .device import Device, connect
from .handshake import DeviceInfo
from .live import Calibrating
from .transfer import transfer_seconds
from .trust import doubts

__all__ = ["Calibrating", "Device", "DeviceInfo", "connect", "doubts", "transfer_seconds"]
