"""Times are UTC text of one width, so that they sort the same in Python and in every database."""

from datetime import UTC, datetime, timedelta


def stamp(moment: datetime) -> str:
    """`2026-01-02T03:04:05.000000Z`. A moment without a zone is taken as UTC."""
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(timespec="microseconds") + "Z"


def now(plus: timedelta = timedelta()) -> str:
    return stamp(datetime.now(UTC) + plus)


def readable(time: str | None) -> str:
    return f"{time[:10]} {time[11:16]} UTC" if time else ""
