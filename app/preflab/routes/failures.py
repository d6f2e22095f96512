"""The Failure lab's calls. They are public, store nothing, and never open the database."""

import msgspec
from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from preflab.course.catalogue import served_folder
from preflab.failures import checking, demonstrations
from preflab.failures.case import LONGEST_RECORD
from preflab.failures.catalogue import read_catalogue
from preflab.failures.homework import make_homework
from preflab.routes.calls import body_of, reply


class Edited(Struct):
    text: str
    contract: bool = True


class Order(Struct):
    seed: int
    rows: int
    faults: int
    kinds: list[str]


async def check(request: Request) -> Response:
    edited = await body_of(request, Edited, limit=6 * LONGEST_RECORD + 100)
    return reply(await run_in_threadpool(checking.check, edited.text, contract=edited.contract))


async def demonstration(request: Request) -> Response:
    return reply(await run_in_threadpool(demonstrations.slider, request.path_params["id"]))


async def homework(request: Request) -> Response:
    order = await body_of(request, Order, limit=4096)
    made = await run_in_threadpool(
        lambda: make_homework(read_catalogue(served_folder()), **msgspec.structs.asdict(order))
    )
    return reply({"records": made.records_file().decode(), "key": made.key_file().decode()})


ROUTES = [
    Route("/api/failures/check", check, methods=["POST"]),
    Route("/api/failures/demonstrations/{id}", demonstration, methods=["POST"]),
    Route("/api/failures/homework", homework, methods=["POST"]),
]
