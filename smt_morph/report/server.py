"""The web server of `smt-morph serve`. It is for the user of this machine alone."""

import asyncio
import json
import socket
from collections.abc import Awaitable, Callable
from textwrap import shorten

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from smt_morph.report.answers import Answers, Question
from smt_morph.support.errors import InputError

LOOPBACK = "127.0.0.1"
MOST_BYTES = 32_768
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}


def web_app(answers: Answers) -> Starlette:
    one_at_a_time = asyncio.Lock()

    async def page(request: Request) -> Response:
        return HTMLResponse(answers.page, headers=PAGE_HEADERS)

    def endpoint(kind: str) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            try:
                question = Question.parse(await _read_json(request), "the request")
                async with one_at_a_time:
                    found = await asyncio.to_thread(answers.kinds[kind], question)
            except InputError as error:
                raise HTTPException(400, shorten(str(error), 200, placeholder=" …")) from None
            return JSONResponse(found)

        return answer

    routes = [Route(f"/api/{kind}", endpoint(kind), methods=["POST"]) for kind in answers.kinds]
    # Another site could point its own name at loopback; the Host header gives that away.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    return Starlette(routes=[Route("/", page), *routes], middleware=[hosts])


async def _read_json(request: Request) -> dict[str, object]:
    # A browser sends this type for another site only with our leave, which is never given.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "send JSON, as application/json")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MOST_BYTES:
            raise HTTPException(413, f"a request may have {MOST_BYTES:,} bytes")
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("the request is not JSON") from None


def listen(port: int) -> socket.socket:
    """A socket on loopback; port 0 is any that is free."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = error.strerror.partition(" (")[0] if error.strerror else error
        raise InputError(f"cannot listen on port {port}: {cause}; choose another --port") from None


def web_server(answers: Answers) -> uvicorn.Server:
    """Start it with `run([listen(port)])`."""
    return uvicorn.Server(
        uvicorn.Config(web_app(answers), log_level="warning", proxy_headers=False)
    )
