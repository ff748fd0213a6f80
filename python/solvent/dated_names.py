"""Dates inside names, by the rules of trainer/tasks/dated_names.h."""

import contextlib
import re
from datetime import datetime, timedelta
from typing import NamedTuple

YEAR = r"(?:19|2[01])\d\d"
MONTH = "(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*"
# The groups are the day, the time of day and the offset from UTC.
DATE = re.compile(
    rf"(?<!\d)({YEAR}[-_/.]\d\d?[-_/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{YEAR}|\d\d?[-_ ]{MONTH}[-_ ]{YEAR}"
    rf"|{MONTH}[_ ]\d\d?,?[_ ]{YEAR}|{YEAR}\d{{4}}|{YEAR}-\d\d)"
    r"(?:([t_ ]?\d\d?:\d\d?(?::\d\d)?(?: ?[ap]m)?|[t_]\d\d_\d\d(?:_\d\d)?|t(?:\d\d){1,3})"
    r"(?:\.0+|_0{3,9})?(z| ?utc|[-+]\d\d:?\d\d)?)?(?!\d)"
)
# PuLP names a variable after the tuple of its indices, which Python writes as it would in code.
PYTHON_TYPES = {
    r"(?:timestamp|np\.datetime64)\(|,.tz='[^']*'": "(",
    r"datetime\.date\((\d+),.(\d+),.(\d+)\)": r"\1-\2-\3",
    r"datetime\.datetime\((\d+),.(\d+),.(\d+),.(\d+),.(\d+)\)": r"\1-\2-\3 \4:\5",
}


class Reading(NamedTuple):
    """A name with each date in one spelling. The last two are empty unless a date has an offset."""

    local: str
    utc: str = ""
    with_offset: str = ""


def readings_of(name: str) -> set[Reading]:
    """None for a name without a date, and two if the day or the month may come first."""
    name = name.lower()
    for pattern, plain in PYTHON_TYPES.items():
        name = re.sub(pattern, plain, name)
    orders = (False, True) if re.search(r"(?<!\d)\d\d?[-/]\d\d?[-/]\d{4}", name) else (False,)
    return {reading for month_first in orders if (reading := _read(name, month_first))}


def _read(name: str, month_first: bool) -> Reading | None:
    local = utc = with_offset = ""
    end, has_offset = 0, False
    for date in DATE.finditer(name):
        day_text, clock_text, offset_text = date.groups("")
        day, clock = _day_of(day_text, month_first), _clock_of(clock_text)
        if day is None or clock is None:
            continue
        offset = (_clock_of(offset_text) or timedelta()) * (-1 if "-" in offset_text else 1)
        before, end = name[end : date.start()], date.end()
        local += before + _spell(day + clock)
        utc += before + _spell(day + clock - offset)
        with_offset += before + _spell(day + clock) + offset_text
        has_offset |= bool(offset_text)
    forms = (local, utc, with_offset) if has_offset else (local,)
    return Reading(*(form + name[end:] for form in forms)) if end else None


def _day_of(text: str, month_first: bool) -> datetime | None:
    either = "%m-%d-%Y" if month_first and "." not in text else "%d-%m-%Y"
    for form in ("%Y-%m-%d", either, "%d-%b-%Y", "%b-%d-%Y", "%Y-%m", "%Y%m%d"):
        with contextlib.suppress(ValueError):
            day = re.sub(r"(?<=[a-z]{3})[a-z]+", "", re.sub(r"[_/., ]+", "-", text))
            return datetime.strptime(day, form)
    return None


def _clock_of(text: str) -> timedelta | None:
    hours, minutes, seconds, *_ = [*map(int, re.findall(r"\d\d?", text)), 0, 0, 0]
    if hours > 23 or minutes > 59 or seconds > 59:
        return None
    if text.endswith("m"):
        hours = hours % 12 + 12 * text.endswith("pm")
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _spell(time: datetime) -> str:
    """Zeros at the end are left out, so that a day is its own midnight."""
    clock = "%H_%M_%S_" if time.second else "%H_%M_" if time.hour or time.minute else ""
    return time.strftime(f"_%Y_%m_%d_{clock}")
