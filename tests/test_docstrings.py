"""Every public call says what it does, and has a Parameters section that names each argument."""

import inspect
import re

import riskpremia as rp
from riskpremia.results import Summarized

FOR_LOADING = "saved"  # the argument of the hooks that only `rp.load` calls


def members(owner):
    return [getattr(owner, name) for name in dir(owner) if not name.startswith("_")]


def is_ours(call):
    return (getattr(call, "__module__", None) or "").startswith("riskpremia.")


def subclasses(kind):
    return [kind, *(each for sub in kind.__subclasses__() for each in subclasses(sub))]


def undocumented(call, texts):
    """The arguments of `call` that no Parameters section of `texts` names."""
    sections = r"^(?:Parameters|Attributes)\n-+\n(.*?)(?=^\w+\n-+\n|\Z)"
    entries = "\n".join(s for text in texts for s in re.findall(sections, text, re.M | re.S))
    named = {"self", *re.findall(r"\w+", " ".join(re.findall(r"^\S.*", entries, re.M)))}
    arguments = inspect.signature(call).parameters
    if not any(texts):
        return ["(no docstring)"]
    return [] if FOR_LOADING in arguments else [name for name in arguments if name not in named]


def test_functions_and_charts_document_their_arguments():
    sources = [f for m in (rp.us, rp.markets) for f in members(m) if inspect.getmodule(f) is m]
    calls = [*members(rp), *members(rp.charts), *members(rp.samples), *sources]
    functions = [call for call in calls if inspect.isfunction(call)]
    assert {rp.load, rp.charts.fan, rp.samples.rstar, rp.us.curve} <= set(functions)
    lacking = {
        f"{f.__module__}.{f.__name__}": undocumented(f, [inspect.getdoc(f) or ""])
        for f in functions
    }
    assert not {name: arguments for name, arguments in lacking.items() if arguments}


def test_classes_and_results_document_the_arguments_of_their_methods():
    """A method that overrides another may leave its arguments to that one's docstring."""
    named = [kind for kind in members(rp) if inspect.isclass(kind)]
    results, lacking = list(filter(is_ours, subclasses(Summarized))), {}
    for kind in named:
        if kind not in results and not issubclass(kind, Exception):  # users do not build these
            lacking[kind.__name__] = undocumented(kind, [inspect.getdoc(kind)])
    for kind in [*named, *results]:
        for method in filter(is_ours, filter(inspect.isroutine, members(kind))):
            if inspect.isfunction(method) or inspect.ismethod(method):
                versions = (getattr(base, method.__name__, None) for base in kind.__mro__)
                texts = [inspect.cleandoc(v.__doc__) for v in versions if v and v.__doc__]
                lacking[method.__qualname__] = undocumented(method, texts)
    assert {"AffineModel", "AffineModel.fit", "RealTime.accuracy"} <= set(lacking)
    assert not {name: arguments for name, arguments in lacking.items() if arguments}
