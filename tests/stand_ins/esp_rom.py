"""An ESP32's serial boot loader, as far as esptool needs it to write flash. After that it is the flashed board."""

import hashlib
import struct
import zlib

from nibblemi import _core

MEM_END, SYNC, READ_REG = 0x06, 0x08, 0x0A
DEFLATED_BEGIN, DEFLATED_DATA, FLASH_MD5, SECURITY_INFO = 0x10, 0x11, 0x13, 0x14
CHIP_IDS = {"esp32": 0, "esp32c3": 5}
# The chip's magic number, a UART divider for 40 MHz, and the ID of a 4 MB flash chip.
REGISTERS = {
    "esp32": {0x40001000: 0x00F01D83, 0x3FF40014: 347, 0x3FF42080: 0x164020},
    "esp32c3": {0x40001000: 0x1B31506F, 0x60000014: 347, 0x60002058: 0x164020},
}


def _slip(packet):
    return b"\xc0" + packet.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc") + b"\xc0"


class EspRom:
    """An `answer` for benches.pseudo_terminal. `written` has the bytes at each offset."""

    def __init__(self, chip, board):
        self.chip, self.written = chip, {}
        self._device = _core.device_new(board, 8192, 256)
        self._unfinished = b""
        self._in_stub = self._running = False

    def __call__(self, received):
        # esptool's reset through RTS does not show on a pseudo-terminal. The host's first frame stands for it.
        self._running |= bool(self.written) and not self._unfinished and received.startswith(b"\0")
        if self._running:
            return _core.device_feed(self._device, received)
        *packets, self._unfinished = (self._unfinished + received).split(b"\xc0")
        unescaped = (packet.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb") for packet in packets if packet)
        return b"".join(self._answer(packet[1], packet[8:]) for packet in unescaped)

    def _answer(self, command, data):
        value, body, failed = 0, b"", False
        if command == SYNC:
            value = 0x20120707
        elif command == READ_REG:
            value = REGISTERS[self.chip].get(int.from_bytes(data, "little"), 0)
        elif command == SECURITY_INFO:
            failed = self.chip == "esp32"
            body = b"" if failed else bytes(12) + struct.pack("<2I", CHIP_IDS[self.chip], 0)
        elif command == DEFLATED_BEGIN:
            self._offset, self._inflater = struct.unpack_from("<4I", data)[3], zlib.decompressobj()
            self.written[self._offset] = b""
        elif command == DEFLATED_DATA:
            self.written[self._offset] += self._inflater.decompress(data[16:])
        elif command == FLASH_MD5:
            body = hashlib.md5(self.written.get(struct.unpack_from("<I", data)[0], b"")).digest()
        body += bytes([failed, 5 * failed]) + (b"" if self._in_stub else bytes(2))
        reply = _slip(struct.pack("<BBHI", 1, command, len(body), value) + body)
        self._in_stub |= command == MEM_END
        return reply * (8 if command == SYNC else 1) + (_slip(b"OHAI") if command == MEM_END else b"")
