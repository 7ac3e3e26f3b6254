"""libibumad for the small clients that tests run on a fabric, where it is the replacement."""

import ctypes
import struct

library = ctypes.CDLL("libibumad.so.3", use_errno=True)
HEADER = 64
DIRECTED, VENDOR = 0x81, 0x30


def node_info_request(tid, path=()):
    mad = struct.pack(">BBBBHBBQH14xHH92xB", 1, DIRECTED, 1, 1, 0, 0, len(path), tid, 0x11,
                      0xFFFF, 0xFFFF, 0)
    return (mad + bytes(path)).ljust(256, b"\0")


def vendor_mad(method, tid, data=b""):
    """With RMPP's Active flag if there is more than one MAD of it."""
    return struct.pack(">BBBB4xQ10xB10x3s", 1, VENDOR, 1, method, tid, len(data) > 216,
                       b"\x00\x14\x05") + data


def tid_of(mad):
    return struct.unpack_from(">Q", mad, 8)[0]


class Port:
    """An open port with one agent."""

    def __init__(self, mgmt_class=DIRECTED, methods=0, rmpp=True):
        self.id = library.umad_open_port(None, 0)
        assert self.id >= 0
        self.qp = int(mgmt_class != DIRECTED)
        mask = (ctypes.c_long * 2)(methods, 0)
        self.agent = library.umad_register(self.id, mgmt_class, 1, int(self.qp and rmpp), mask)
        assert self.agent >= 0

    def send(self, mad, lid=0xFFFF, timeout=5000):
        buffer = ctypes.create_string_buffer(bytes(HEADER) + mad)
        library.umad_set_addr(buffer, lid, self.qp, 0, 0)
        return library.umad_send(self.id, self.agent, buffer, len(mad), timeout, 0)

    def receive(self, timeout=-1, room=256):
        """What umad_recv returned, the status, the length that it set, and the MAD."""
        buffer = ctypes.create_string_buffer(HEADER + room)
        length = ctypes.c_int(room)
        result = library.umad_recv(self.id, buffer, ctypes.byref(length), timeout)
        return result, library.umad_status(buffer), length.value, buffer.raw[HEADER:][:length.value]

    def ask(self, tid):
        assert self.send(node_info_request(tid, [1])) == 0
        result, status, _, mad = self.receive()
        assert (result, status, tid_of(mad) & 0xFFFFFFFF) == (self.agent, 0, tid)
