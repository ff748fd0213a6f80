"""What the client and an oracle's server share of addresses and secrets."""

import ipaddress
import os
from pathlib import Path
from typing import TypeAlias

from solvent.errors import BadInput

FilePath: TypeAlias = str | os.PathLike[str]


def read_token(file: FilePath) -> str:
    token = Path(file).read_text(encoding="utf-8-sig").strip()
    # gRPC would log a header that it refuses.
    if not token or not all("!" <= character <= "~" for character in token):
        raise BadInput(f"{file} must hold one token of printable ASCII characters")
    return token


def is_loopback(address: str, *, or_any_interface: bool = False) -> bool:
    if address.startswith("unix:"):
        return True
    host = address.rpartition(":")[0].strip("[]").lower()
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return number.is_loopback or (or_any_interface and number.is_unspecified)
