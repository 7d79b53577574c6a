"""Things to plug the host into: a pseudo-terminal with a port behind it, and devices with quirks."""

import os
import select
import threading
import tty
from contextlib import contextmanager

from cobs import cobs

from nibblemi.fewbit.fixed import Block
from nibblemi.fewbit.layout import fit
from nibblemi.link.wire import frame
from nibblemi.options import Options
from nibblemi.quantiser.encoding import encode
from nibblemi.ranking import shape_of
from nibblemi_sim.protocol_sim import Serial as Sim


@contextmanager
def pseudo_terminal(answer):
    """Yields a terminal's name. `answer(received)` gives the bytes to send back, or None to pull the plug."""
    far, near = os.openpty()
    tty.setraw(near)
    done = threading.Event()

    def serve():
        with open(far, "r+b", buffering=0) as end:
            while not done.is_set():
                reply = answer(end.read(4096) if select.select([end], [], [], 0.01)[0] else b"")
                if reply is None:
                    return
                end.write(reply)

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield os.ttyname(near)
    finally:
        done.set()
        thread.join()
        os.close(near)


def through(port):
    """An `answer` that a simulated port gives."""

    def answer(received):
        port.write(received)
        return port.read(port.in_waiting)

    return answer


def message_in(framed):
    return cobs.decode(framed.strip(b"\0"))[:-4]


class Tampered(Sim):
    """sim://, with `change(request, reply)` giving each reply's message, or None to lose it."""

    def __init__(self, change, url="sim://"):
        self.change = change
        super().__init__(url)

    def write(self, data):
        unread = super().read(self.in_waiting)
        super().write(data)
        reply = self.change(message_in(data), message_in(super().read(self.in_waiting)))
        self._replies += unread + (b"" if reply is None else frame(reply))
        return len(data)


def firmware_job(X, y, **options):
    """What live firmware would hold, still empty, and the rows to push into it."""
    settings = Options(**{"bits": 8, "layout": "pairs", "k": 4} | options)
    coded = encode(X, y, settings)
    return Block(fit(shape_of(coded), settings)), coded
