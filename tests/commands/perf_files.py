"""Writes recordings as perf does, with what the real ones lack."""

import struct
import subprocess

IP, TID, TIME, ADDR, READ, BRANCH_STACK = 1, 2, 4, 8, 16, 1 << 11
USER, ANY, ANY_CALL, COUNTERS = 1, 8, 16, 1 << 19
WRONG_PATH = 1 << 24
KERNEL = 0xFFFFFFFF81000000
ROUND = struct.pack("<IHH", 68, 0, 8)


def record(kind, body, misc=0):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def packed(records, piece=1000):
    stream = subprocess.run(["zstd", "-c"], input=b"".join(records), capture_output=True, check=True).stdout
    pieces = (stream[at:at + piece] for at in range(0, len(stream), piece))
    return [struct.pack("<IHH", 81, 0, 8 + len(each)) + each for each in pieces]


class Event:
    """Makes records, each later than the one before."""

    def __init__(self, is_bts=False, branches=USER | ANY):
        self.branches = 0 if is_bts else branches
        fields = IP | TID | TIME | (ADDR if is_bts else BRANCH_STACK)
        start = struct.pack("<IIQQQQQ", 0, 128, 4, 1 if is_bts else 1009, fields, 0, 1 << 18)
        self.attribute = (start + bytes(24) + struct.pack("<Q", self.branches)).ljust(128, b"\0")
        self.time = 0

    def who(self, process, thread=None):
        self.time += 1
        return struct.pack("<IIQ", process, thread or process, self.time)

    def other(self, kind, body, process, misc=0):
        return record(kind, body + bytes(-len(body) % 8) + self.who(process), misc)

    def mapping(self, process, start, path, offset=0, size=1 << 20, build_id=b""):
        identity = struct.pack("<B3x20s", len(build_id), build_id)
        body = struct.pack("<IIQQQ", process, process, start, size, offset) + identity + struct.pack("<II", 5, 2)
        return self.other(10, body + bytes(path) + b"\0", process, 2 | bool(build_id) << 14)

    def fork(self, parent, child):
        return self.other(7, struct.pack("<IIIIQ", child, parent, child, parent, self.time), parent)

    def exec(self, process):
        return self.other(3, struct.pack("<II", process, process) + b"other\0", process, 1 << 13)

    def lost(self, count):
        return self.other(2, struct.pack("<QQ", 0, count), 1)

    def throttle(self):
        return self.other(5, bytes(24), 1)

    def stack(self, process, branches):
        """Takes them oldest first: from, to and perhaps flags."""
        entries = b"".join(struct.pack("<QQQ", *(*each, 0)[:3]) for each in reversed(branches))
        counters = bytes(8 * len(branches)) if self.branches & COUNTERS else b""
        return record(9, bytes(8) + self.who(process) + struct.pack("<Q", len(branches)) + entries + counters, 2)

    def branch(self, process, thread, start, end):
        return record(9, struct.pack("<Q", start) + self.who(process, thread) + struct.pack("<Q", end), 2)

    def pipe(self, records):
        return b"PERFILE2" + struct.pack("<Q", 16) + record(64, self.attribute) + b"".join(records)

    def file(self, records, build_ids=(), is_finished=True):
        data, attributes = b"".join(records), self.attribute + bytes(16)
        start = 104 + len(attributes)
        ids = b"".join(record(0, struct.pack("<i24s", -1, id) + bytes(path) + b"\0", 2) for path, id in build_ids)
        sizes = 104, len(attributes), 104, len(attributes), start, len(data) * is_finished, 0, 0, 4 * bool(ids), 0, 0, 0
        features = struct.pack("<QQ", start + len(data) + 16, len(ids)) + ids if ids else b""
        return b"PERFILE2" + struct.pack("<12Q", *sizes) + attributes + data + features
