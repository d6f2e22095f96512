"""The learner's kit as a download. Like the Practice page, it needs no sign-in."""

from functools import cache

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from preflab.course.catalogue import served_course
from preflab.course.kit import kit_zip
from preflab.routes.attachments import saved_as

PATH = "/api/kit.zip"


@cache
def _archive() -> bytes:
    return kit_zip(served_course())


def download(request: Request) -> Response:
    return Response(_archive(), headers=saved_as("preflab-kit.zip"), media_type="application/zip")


ROUTES = [Route(PATH, download)]
