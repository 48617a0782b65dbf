"""The ECB's Survey of Professional Forecasters: a file of individual answers for each round."""

import csv
import datetime
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskpremia.data.dates import MONTHS
from riskpremia.data.frequency import DAYS_PER_YEAR
from riskpremia.data.parsing.files import Located, read_bytes
from riskpremia.data.parsing.grid import as_utf8
from riskpremia.data.source import Source
from riskpremia.errors import DataError

SOURCE = Source(
    "Survey of Professional Forecasters, European Central Bank",
    compounding="as quoted (policy rate), annual (inflation)",
    notes=("Means of the answers, dated in each quarter's middle month, after their release.",),
    market="Euro area",
)
DEFAULT_SERIES = ("MRO quarter +1", "MRO quarter +3", "MRO year +2", "MRO long run")
OPENING = "INFLATION EXPECTATIONS; YEAR-ON-YEAR CHANGE IN HICP"

_FEWEST_ANSWERS = 5
_QUESTIONS = {"INFLATION EXPECTATIONS": ("HICP", "POINT"), "ASSUMPTIONS": ("MRO", "IR")}
_TARGET = re.compile(rf"(?i)(\d{{4}})(?:Q([1-4])|({'|'.join(MONTHS)}))?")


def is_round(file: Located) -> bool:
    """Whether a file holds one round's answers. A pipe is not looked into: it reads only once."""
    return file.is_file() and OPENING.encode() in read_bytes(file, 100)


def survey_rows(files: list[Located]) -> pd.DataFrame:
    """Survey rows from the rounds' files: the mean forecasts of the policy rate and inflation."""
    texts = ((file.name, as_utf8(file.name, read_bytes(file)).decode()) for file in files)
    rows = pd.DataFrame([row for name, text in texts for row in _round_rows(name, text)])
    if rows.empty:
        raise DataError(f"{files[-1].name} holds no forecasts yet. Give earlier rounds too.")
    return rows


def _round_rows(name: str, text: str) -> Iterator[dict[str, object]]:
    """Survey rows from one round's file, which is called like 2024Q2.csv."""
    if not (found := re.search(r"(?i)(\d{4})[-_ ]?Q([1-4])", name)):
        raise DataError(f"{name} does not say which round it holds. Name it like 2024Q2.csv.")
    first_month = 12 * int(found[1]) + 3 * int(found[2]) - 3  # months are counted from the year 0
    # Results came out with the middle month's Bulletin and, since 2015, by its first days.
    early = int(found[1]) >= 2015
    day = _day(first_month + 1, 15) if early else _day(first_month + 2) - datetime.timedelta(1)
    for (subject, target), answers in _answers(name, text).items():
        question, *months = _window(subject, target, first_month)
        start, end = ((_day(month) - day).days / DAYS_PER_YEAR for month in months)
        if len(answers) >= _FEWEST_ANSWERS and end > 0 and day <= datetime.date.today():
            mean = statistics.fmean(answers)
            yield {
                "date": pd.Timestamp(day),
                "variable": "policy_rate" if subject == "MRO" else "inflation",
                "start": start,
                "end": end,
                "value": mean if subject == "MRO" else 100 * np.log1p(mean / 100),
                "series": f"{subject} {question}",
            }


def _answers(name: str, text: str) -> dict[tuple[str, str], list[float]]:
    """The point forecasts, by subject and target period. Each section has its own columns."""
    answers, subject, column, position = defaultdict(list), "", "", 0
    separator = ";" if "TARGET_PERIOD;" in text else ","
    for number, row in enumerate(csv.reader(text.splitlines(), delimiter=separator), 1):
        first = row[0] if row else ""
        try:
            if first == "TARGET_PERIOD":
                position = row.index(column) if column in row else 0
            elif first[:1].isalpha():
                subject, column = _QUESTIONS.get(first.split(";")[0], ("", "none"))
            elif subject and position and _TARGET.fullmatch(first) and row[position].strip():
                answers[subject, first].append(float(row[position].replace(",", ".")))
        except (ValueError, IndexError):
            raise DataError(f"{name}, row {number} is damaged. Download the file again.") from None
    return answers


def _window(subject: str, target: str, first_month: int) -> tuple[str, int, int]:
    """A question's name, its first month, and the month after its last."""
    year, quarter, month = next(_TARGET.finditer(target)).groups()
    opens, ahead = 12 * int(year), int(year) - first_month // 12
    if quarter:
        opens += 3 * int(quarter) - 3
        return f"quarter {(opens - first_month) // 3:+d}", opens, opens + 3
    if month:  # the twelve months that end with this one
        opens += MONTHS.index(month.lower()) - 11
        return f"12 months {round((opens - first_month) / 12):+d}", opens, opens + 12
    opens -= 6 * (subject == "HICP")  # a year's average prices on the year before's: June to June
    return "long run" if ahead > 3 else f"year {ahead:+d}", opens, opens + 12


def _day(month: int, day: int = 1) -> datetime.date:
    return datetime.date(month // 12, month % 12 + 1, day)
