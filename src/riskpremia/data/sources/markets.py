"""Six government bond markets, each from its own publisher's files.

Files are downloaded and cached. Every function also takes `data`, a folder that holds the
publishers' files, for machines without internet.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from riskpremia.data.choices import MarketCode, check_choice
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.maturities import parse_maturities
from riskpremia.data.parsing import ecb_spf, spf
from riskpremia.data.parsing.files import File, list_files
from riskpremia.data.parsing.quotes import CurveOptions
from riskpremia.data.parsing.table import read_table
from riskpremia.data.readers import read_panel, read_surveys
from riskpremia.data.screening import Screening
from riskpremia.data.sources import us
from riskpremia.data.sources.download import Publication, download_notes
from riskpremia.data.sources.recipes import recorded
from riskpremia.data.surveys import Surveys
from riskpremia.errors import OptionError


@dataclass(frozen=True)
class OfficialData:
    """What is particular to a market. Its files' conventions are known to the reader.

    Attributes
    ----------
    credit
        The publisher and, after a comma, what the curve is.
    yields, surveys, floor
        Where its curve, its public survey, and the policy rate that bounds its yields are found.
    start, maturities
        The first date and the maturities, in years, that are read unless others are asked for.
    """

    credit: str
    yields: Publication
    start: str | None = None
    maturities: tuple[float, ...] = (0.25, 0.5, 1, 2, 3, 5, 7, 10)
    surveys: Publication | None = None
    floor: Publication | None = None


_ECB_SURVEY = Publication(
    {
        "SPF_individual_forecasts.zip": "https://www.ecb.europa.eu/stats/prices/indic/forecast/"
        "shared/files/SPF_individual_forecasts.zip"
    },
    mark=f"SPF_individual_forecasts|{ecb_spf.OPENING}",
    check=read_surveys,
)
_DEPOSIT_RATE = Publication({"ECBDFR.csv": f"{us.FRED}ECBDFR"}, mark="^ECBDFR")
_BUNDESBANK_KEYS = [
    f"D.I.ZST.{parameter}.EUR.S1311.B.A604._Z.R.A.A._Z._Z.A"
    for parameter in ("B0", "B1", "B2", "B3", "T1", "T2")
]
_JAPAN = "https://www.mof.go.jp/english/policy/jgbs/reference/interest_rate/"

_MARKETS = {
    "ea": OfficialData(
        "European Central Bank, zero-coupon curve of AAA government bonds",
        Publication(
            {
                "YC.B.U2.EUR.4F.G_N_A.SV_C_YM.csv": "https://data-api.ecb.europa.eu/service/data/"
                "YC/B.U2.EUR.4F.G_N_A.SV_C_YM.BETA0+BETA1+BETA2+BETA3+TAU1+TAU2"
                "?format=csvdata&detail=dataonly"
            },
            mark=r"G_N_A\.SV_C_YM\.(SR_|BETA|TAU)",
        ),
        surveys=_ECB_SURVEY,
        floor=_DEPOSIT_RATE,
    ),
    "de": OfficialData(
        "Deutsche Bundesbank, zero-coupon curve of federal securities",
        Publication(
            {
                f"BBSIS.{key}.csv": "https://api.statistiken.bundesbank.de/rest/download/BBSIS/"
                f"{key}?format=csv&lang=en"
                for key in _BUNDESBANK_KEYS
            },
            mark=r"BBSIS\.\w\.I\.ZST\.\w+\.EUR\.S1311",
        ),
        maturities=(0.5, 1, 2, 3, 5, 7, 10),  # below six months the fitted curve is erratic
        surveys=_ECB_SURVEY,
        floor=_DEPOSIT_RATE,
    ),
    "uk": OfficialData(
        "Bank of England, zero-coupon curve of gilts",
        Publication(
            {
                "glcnominalmonthedata.zip": "https://www.bankofengland.co.uk/-/media/boe/files/"
                "statistics/yield-curves/glcnominalmonthedata.zip"
            },
            mark="^GLC ?Nominal|UK nominal spot curve",
        ),
        start="1992-10",  # inflation targeting
    ),
    "jp": OfficialData(
        "Ministry of Finance, par yields of Japanese government bonds",
        Publication(
            {"jgbcme_all.csv": f"{_JAPAN}historical/jgbcme_all.csv"},
            mark="^jgbcm",
            latest={"jgbcme.csv": f"{_JAPAN}jgbcme.csv"},
        ),
        start="1990",
    ),
    "au": OfficialData(
        "Reserve Bank of Australia, zero-coupon curve of government bonds",
        Publication(
            {"f17-yields.csv": "https://www.rba.gov.au/statistics/tables/csv/f17-yields.csv"},
            mark=r"^f17(hist|-yields)|FZCY\d+D",
        ),
    ),
}


@recorded
def curve(
    market: MarketCode,
    data: File | None = None,
    *,
    start: When = None,
    end: When = None,
    maturities: Iterable[str | float] | None = None,
    keep_outliers: bool = False,
) -> Curve:
    """A market's zero-coupon curve.

    Parameters
    ----------
    market
        "us", "ea" (euro area), "de", "uk", "jp" or "au".
    data
        A folder with the publisher's files, in it or in folders up to two levels below it.
        Without one, they are downloaded.
    start, end
        The first and last dates. The US starts in July 1990 unless told otherwise, the UK in
        October 1992, Japan in 1990, and the others with their data.
    maturities
        In years, or like "3m". By default, up to eight from the market's shortest to ten years.
    keep_outliers
        Use every yield as published, even one that its neighbours contradict.
    """
    if market == "us":
        return us.curve(
            data,
            start=start or us.DEFAULT_START,
            end=end,
            maturities=us.DEFAULT_MATURITIES if maturities is None else maturities,
            keep_outliers=keep_outliers,
        )
    known = _known(market)
    wanted = known.maturities if maturities is None else parse_maturities(maturities)
    files = known.yields.files(data)
    panel = read_panel(list_files(files), CurveOptions(maturities=wanted))
    if maturities is None:  # users' exports may hold only some
        wanted = tuple(years for years in panel.maturities if years in wanted) or wanted
    source = replace(panel.source, name=known.credit).noting(*download_notes(files, data))
    screening = Screening(start or known.start, end, wanted, keep_outliers)
    return Curve.from_panel(replace(panel, source=source), "percent", screening)


@recorded
def surveys(
    market: MarketCode,
    data: File | None = None,
    *,
    series: Iterable[str] | str | None = None,
    keep_outliers: bool = False,
) -> Surveys:
    """A market's Survey of Professional Forecasters: the Philadelphia Fed's, or the ECB's.

    Parameters
    ----------
    market
        "us", or "ea" or "de" for the ECB's survey.
    data, keep_outliers
        As for `curve`.
    series
        Their names, or "all". By default, the forecasts of rates that anchor the term premium.
    """
    if market == "us":
        return us.surveys(data, series=series or spf.DEFAULT_SERIES, keep_outliers=keep_outliers)
    if (published := _known(market).surveys) is None:
        raise OptionError(f"No public survey is known for '{market}'. Give your own `surveys`.")
    files = published.files(data)
    found = read_surveys(files, keep_outliers=keep_outliers)
    found = found.with_source(found.source.noting(*download_notes(files, data)))
    if series == "all":
        return found
    return found.select(series or set(found.series) & set(ecb_spf.DEFAULT_SERIES))


def has_surveys(market: MarketCode, data: File | None = None) -> bool:
    """Whether a market has a public survey and, if `data` is given, that folder holds it.

    Parameters
    ----------
    market, data
        As for `curve`. The US always counts as having one.
    """
    published = None if market == "us" else _known(market).surveys
    return market == "us" or bool(published and (data is None or published.among(data)))


def floor(market: MarketCode, data: File | None = None) -> pd.Series | None:
    """The policy rate that bounds a market's yields from below, in percent by date, if any.

    For "ea" and "de" it is the ECB's deposit rate, from FRED's ECBDFR.

    Parameters
    ----------
    market, data
        As for `curve`.
    """
    if market == "us" or (published := _known(market).floor) is None:
        return None
    table = read_table(published.files(data)[0])
    return table.series(table.value_columns[0])


def _known(market: MarketCode) -> OfficialData:
    check_choice("`market`", market, MarketCode)
    return _MARKETS[market]
