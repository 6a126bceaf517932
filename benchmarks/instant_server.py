"""A chat completions server that costs almost no CPU, since it never parses a request.

It prints its port, and replies "A" after the seconds in the path: /0/v1 at once, /1/v1 after one.
Each line on its standard input gets the counts since the last, as JSON. Only the benchmark's
questions count, and not the calls with which a tool gets to know a server.
"""

import asyncio
import json
import re
import sys
import time
from contextlib import suppress

from measure import OPTIONS

IMAGE_TOKENS = 200
arrivals, images, departures = [], [], []


async def converse(reader, writer):
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            head = await reader.readuntil(b"\r\n\r\n")
            if head.startswith(b"GET"):  # It lists no models.
                writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                continue
            arrived = time.time()
            body = await reader.readexactly(int(re.search(rb"(?i)content-length: *(\d+)", head)[1]))
            count = body.count(b"data:image/")
            await asyncio.sleep(float(head.split(b"/")[1]))
            writer.write(response(100 + IMAGE_TOKENS * count))
            if OPTIONS[0].encode() in body:
                arrivals.append(arrived)
                images.append(count)
                departures.append(time.time())


def response(tokens):
    choice = {"index": 0, "message": {"role": "assistant", "content": "A"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    body = json.dumps({"model": "instant", "choices": [choice], "usage": usage})
    head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


async def main():
    server = await asyncio.start_server(converse, "127.0.0.1", 0, limit=1 << 22, backlog=256)
    print(server.sockets[0].getsockname()[1], flush=True)
    while await asyncio.to_thread(sys.stdin.readline):
        counts = {"calls": len(images), "images": sum(images)}
        counts |= {"first": min(arrivals, default=0), "last": max(departures, default=0)}
        print(json.dumps(counts), flush=True)
        for each in (arrivals, images, departures):
            each.clear()


asyncio.run(main())
