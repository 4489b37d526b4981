"""HTTP clients that cost little, since they share the machine with what they measure."""

import asyncio
import re
import time

_CONTENT_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


def request(path, body, content_type, token=""):
    head = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body


def events_request(ledger, lines, token):
    path = f"/api/v1/ledgers/{ledger}/events"
    return request(path, b"".join(lines), "application/x-ndjson", token)


def send_all(port, requests, clients):
    """Each client keeps its connection, and waits for every answer. Returns the seconds taken."""

    async def client(unsent):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for each in unsent:
            writer.write(each)
            head = await reader.readuntil(b"\r\n\r\n")
            length = _CONTENT_LENGTH.search(head)
            body = await (
                reader.readexactly(int(length[1])) if length else reader.readuntil(b"0\r\n\r\n")
            )
            assert head.startswith(b"HTTP/1.1 20"), head + body
        writer.close()

    async def together():
        unsent, began = iter(requests), time.perf_counter()
        await asyncio.gather(*(client(unsent) for _ in range(clients)))
        return time.perf_counter() - began

    return asyncio.run(together())
