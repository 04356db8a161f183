#!/usr/bin/env python3
"""Scores a container, and then labels it.

Usage: client.py /run/blpd/blpd.sock
"""
import json
import socket
import sys
from typing import Any


class Refused(Exception):
    """Its arguments are the error's code and message."""


class Blpd:
    def __init__(self, path: str) -> None:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(path)
            self.stream = connection.makefile("rwb")

    def call(self, op: str, **members: Any) -> Any:
        self.stream.write(json.dumps({"op": op, **members}, allow_nan=False).encode() + b"\n")
        self.stream.flush()
        line = self.stream.readline()
        if not line:
            raise ConnectionError("blpd closed the connection")
        reply = json.loads(line)
        if not reply["ok"]:
            raise Refused(reply["error"]["code"], reply["error"]["message"])
        return reply


if __name__ == "__main__":
    blpd = Blpd(sys.argv[1] if len(sys.argv) > 1 else "blpd.sock")
    score = blpd.call("score", id="c17", data={"origin": "BR", "weight_kg": 1200})
    print(f"p = {score['p']:g}{': alarm' if score['alarm'] else ''}")
    # Once it has been inspected. Sending this again after a lost connection is safe.
    blpd.call("label", id="c17", label=False)
