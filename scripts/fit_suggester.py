"""Fit the suggester's weights, and measure them on sites that the fit has not seen.

    python scripts/fit_suggester.py [--write] [--leave-out] FIT.json.xz [TEST.json.xz...]

Only the first file is fitted on. build_suggester_data.py makes both, and the same files give the same weights.
A data file is a JSON list of sites: {"site": NAME, "pages": [{"path", "title", "text"}], "moved": [{"from", "to"}],
"gone": [PATH]}. `moved` are redirects that the site's owners wrote; for a `gone` path any redirect is wrong.
Needs numpy, which comes with the `semantic` extra.
"""

import argparse
import json
import lzma
import random
import re
import string
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np

from mendlink.suggest import weights
from mendlink.suggest.features import ConfidenceFeatures, Match, confidence_of
from mendlink.suggest.index import Index, IndexedPage, Query
from mendlink.suggest.pages import SitePage
from mendlink.suggest.ranking import Ranker
from mendlink.suggest.suggester import Suggester

RANK_PENALTY = 0.001
SURE_PENALTY = 0.0001
# What each kind of case weighs in a site. Owners write no redirects for typos, so those cases are made up,
# as are small sites, from a few pages of a large one.
KINDS = {"moved": 1.0, "gone": 1.0, "mangled": 0.3, "moved, then gone": 0.15, "small site": 0.3}
SMALL_SITES = (3, 5, 8, 12, 20)  # Their numbers of pages.

Model = tuple[dict[str, float], dict[str, float]]


@dataclass
class Case:
    kind: str
    index: Index
    query: Query
    matches: list[tuple[IndexedPage, Match]]
    rows: np.ndarray
    right: int | None  # The right page's place among the matches.
    weight: float = 0


def mangle(page: SitePage, rng: random.Random) -> str:
    """The page's path with a typo, or as another kind of site would have written it."""
    folder, _, name = re.sub(r"(/index)?(\.\w{3,4})?/?$", "", page.path).rpartition("/")
    at, letter = rng.randrange(max(len(name) - 1, 1)), rng.choice(string.ascii_lowercase)
    title = re.findall(r"\w+", page.title.replace("'", ""))
    return rng.choice(
        [
            f"{folder}/{name[:at]}{name[at + 1 :]}",
            f"{folder}/{name[:at]}{letter}{name[at:]}",
            f"{folder}/{name[:at]}{letter}{name[at + 1 :]}",
            f"{folder}/{name[:at]}{name[at : at + 2][::-1]}{name[at + 2 :]}",
            f"{folder}/{name.removesuffix('s') if name.endswith('s') else name + 's'}",
            f"{folder[:-2]}{folder[-1:]}/{name}",
            f"{folder}/{name[: max(16, len(name) * 3 // 4)]}",
            f"{folder}/{rng.randrange(10, 9999)}-{name}.html",
            f"{folder}/{'-'.join(title).lower()}/",
            f"/index.php?title={'_'.join(title)}",
            f"/articles/{rng.randrange(100, 9999)}/{name}.aspx",
        ]
    )


def cases_of(site: dict) -> list[Case]:
    pages = [SitePage(**page) for page in site["pages"]]
    suggester, rng = Suggester(pages), random.Random(site["site"])
    asked = [(suggester, "moved", pair["from"], pair["to"]) for pair in site["moved"]]
    asked += [(suggester, "gone", path, None) for path in site["gone"]]
    asked += [(suggester, "mangled", mangle(page, rng), page.path) for page in rng.choices(pages, k=150)]
    for size in SMALL_SITES:
        start = rng.randrange(len(pages) - 2 * size)
        kept, removed = pages[start : start + 2 * size : 2], pages[start + 1 : start + 2 * size : 2]
        small = Suggester(kept)
        asked += [(small, "small site", mangle(page, rng), page.path) for page in rng.choices(kept, k=8)]
        asked += [(small, "small site", page.path, None) for page in rng.choices(removed, k=8)]
    cases = []
    for asked_of, kind, path, target in asked:
        index, query, found = asked_of.examine(path)
        variants = [(kind, found)]
        if kind in ("moved", "mangled"):
            # Without these the fit would learn that whatever is asked for in an old scheme still exists.
            variants.append(("moved, then gone", {e: match for e, match in found.items() if e.page.path != target}))
        for label, matches in variants:
            paths, rows = [entry.page.path for entry in matches], list(matches.values())
            right = paths.index(target) if target in paths else None
            cases.append(Case(label, index, query, list(matches.items()), np.array(rows, dtype=float), right))
    for kind, share in KINDS.items():
        alike = [case for case in cases if case.kind == kind]
        for case in alike:
            # Sites count alike, except that a small one's cases must not count for too much each.
            case.weight = share / max(len(alike), 60)
    return cases


def fit_choices(options: list[np.ndarray], chosen: list[int], worth: list[float], penalty: float) -> np.ndarray:
    """Weights under which the chosen rows win their softmax: Newton's method, with an L2 penalty."""
    rows, sizes = np.concatenate(options), [len(each) for each in options]
    starts, shares = np.cumsum([0, *sizes[:-1]]), np.array(worth) / sum(worth)
    observed, row_shares = shares @ rows[starts + chosen], np.repeat(shares, sizes)
    fitted = np.zeros(rows.shape[1])
    for _ in range(50):
        odds = np.exp(rows @ fitted)
        belief = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        expected = np.add.reduceat(rows * belief[:, None], starts)
        slope = shares @ expected - observed + penalty * fitted
        curve = (rows.T * belief * row_shares) @ rows - (expected.T * shares) @ expected
        step = np.linalg.solve(curve + penalty * np.eye(len(fitted)), slope)
        fitted -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return fitted


def first_choice(case: Case, rank: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The order of the matches, and the evidence on whether the first is right."""
    scores = case.rows @ rank
    order = np.argsort(-scores, kind="stable").tolist()
    ranked = [(score, *case.matches[place]) for score, place in zip(scores[order].tolist(), order, strict=True)]
    return order, np.array([*ranked[0][2], *confidence_of(case.index, case.query, ranked)], dtype=float)


def fit(cases: list[Case]) -> Model:
    known = [case for case in cases if case.right is not None]
    rank = fit_choices([c.rows for c in known], [c.right for c in known], [c.weight for c in known], RANK_PENALTY)
    cases = [case for case in cases if case.matches]
    firsts = [first_choice(case, rank) for case in cases]
    # A logistic regression is a choice between the evidence and nothing.
    options = [np.array([evidence, 0 * evidence]) for _, evidence in firsts]
    chosen = [0 if order[0] == case.right else 1 for case, (order, _) in zip(cases, firsts, strict=True)]
    sure = fit_choices(options, chosen, [case.weight for case in cases], SURE_PENALTY)
    return (
        dict(zip(Match._fields, rank.round(2).tolist(), strict=True)),
        dict(zip(Match._fields + ConfidenceFeatures._fields, sure.round(2).tolist(), strict=True)),
    )


def measure(site: dict, model: Model, *, paths_alone: bool = False) -> dict[str, float]:
    """What the product itself answers with these weights."""
    pages = [SitePage(page["path"]) if paths_alone else SitePage(**page) for page in site["pages"]]
    suggester = Suggester(pages, ranker=Ranker(*model))
    moved = {pair["from"]: pair["to"] for pair in site["moved"]}
    answers = {path: suggester.suggest(path) for path in [*moved, *site["gone"]]}
    ranked = {path: [candidate.path for candidate in answers[path].candidates] for path in moved}
    redirects = [answer.redirect == moved.get(path) for path, answer in answers.items() if answer.redirect]
    return {
        "top-1": mean(to in ranked[path][:1] for path, to in moved.items()),
        "top-5": mean(to in ranked[path] for path, to in moved.items()),
        "redirected": sum(redirects) / len(moved),
        "precision": mean(redirects or [1]),
    }


def show(name: str, results: list[dict[str, float]]) -> None:
    print(f"{name:48}", *(f"{key} {mean(each[key] for each in results):6.1%}" for key in results[0]), sep="  ")


def write(model: Model) -> None:
    text = '"""What each piece of evidence is worth. Written by scripts/fit_suggester.py; do not edit."""\n'
    for title, fitted in zip(("RANK", "SURE"), model, strict=True):
        lines = "".join(f'    "{name}": {value + 0:.2f},\n' for name, value in fitted.items())
        text += f"\n{title} = {{\n{lines}}}\n"
    Path(weights.__file__).write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fit", type=Path)
    parser.add_argument("test", nargs="*", type=Path)
    parser.add_argument("--leave-out", action="store_true", help="also measure each site with a fit on the others")
    parser.add_argument("--write", action="store_true", help="replace src/mendlink/suggest/weights.py")
    arguments = parser.parse_args()
    files = {path: json.loads(lzma.decompress(path.read_bytes())) for path in [arguments.fit, *arguments.test]}
    cases = {site["site"]: cases_of(site) for site in files[arguments.fit]}
    model = fit([case for each in cases.values() for case in each])
    if arguments.write:
        write(model)
    if arguments.leave_out:
        left_out = []
        for site in files[arguments.fit]:
            others = [case for name, each in cases.items() if name != site["site"] for case in each]
            left_out.append(measure(site, fit(others)))
            show(f"  {site['site']}", left_out[-1:])
        show(f"{arguments.fit.name}: each site left out", left_out)
    for path, sites in files.items():
        results = [measure(site, model) for site in sites]
        for site, result in zip(sites, results, strict=True) if path != arguments.fit else ():
            show(f"  {site['site']}", [result])
        show(path.name, results)
        show(f"{path.name}: paths alone", [measure(site, model, paths_alone=True) for site in sites])


if __name__ == "__main__":
    main()
