"""Relays connections to some servers on loopback, and delays what passes in each direction.

Usage: relay.py SECONDS HOST:PORT,... It prints its own addresses, in the same order.
"""

import asyncio
import contextlib
import sys
from functools import partial


async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
    loop = asyncio.get_running_loop()
    with contextlib.suppress(ConnectionError):
        while data := await reader.read(1 << 16):
            loop.call_later(delay, writer.write, data)
    loop.call_later(delay, writer.close)


async def connect(
    address: str, delay: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    host, port = address.rsplit(":", 1)
    far_reader, far_writer = await asyncio.open_connection(host, port)
    await asyncio.gather(forward(reader, far_writer, delay), forward(far_reader, writer, delay))


async def serve(delay: float, addresses: list[str]) -> None:
    servers = [
        await asyncio.start_server(partial(connect, address, delay), "127.0.0.1", 0)
        for address in addresses
    ]
    own = (f"127.0.0.1:{server.sockets[0].getsockname()[1]}" for server in servers)
    print("relay listening on", ",".join(own), flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1]), sys.argv[2].split(",")))
