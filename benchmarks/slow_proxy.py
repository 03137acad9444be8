"""Pass TCP connections on, with a delay each way: slow_proxy.py SECONDS HOST PORT TO_HOST TO_PORT."""

import asyncio
import socket
import sys
from contextlib import closing, suppress

SECONDS_OF_SILENCE = 30


async def copy(reader, writer, delay):
    """Dask has the kernel end a connection after 30 silent seconds. The proxy's own connections must do the same."""
    own, loop, queue = writer.get_extra_info("socket"), asyncio.get_running_loop(), asyncio.Queue()
    own.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    own.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 10)
    own.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 2)
    own.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * SECONDS_OF_SILENCE)

    async def receive():
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                queue.put_nowait((loop.time() + delay, data))
        queue.put_nowait(None)

    async def send():
        with closing(writer):
            while waiting := await queue.get():
                await asyncio.sleep(waiting[0] - loop.time())
                writer.write(waiting[1])

    await asyncio.gather(receive(), send())


async def serve(delay, host, port, to_host, to_port):
    async def connect(reader, writer):
        with closing(writer), suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection(to_host, to_port)
            await asyncio.gather(copy(reader, far_writer, float(delay)), copy(far_reader, writer, float(delay)))

    await (await asyncio.start_server(connect, host, port)).serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
