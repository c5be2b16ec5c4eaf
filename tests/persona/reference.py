"""Writes reference.json, the values that statistics.test.ts compares with.

pip install scipy scikit-learn krippendorff pingouin && python reference.py
"""

import json
import random
from importlib.metadata import version
from pathlib import Path

import krippendorff
import pandas
import pingouin
from scipy import stats
from sklearn.metrics import accuracy_score

GRADES = [0, 0.5, 1]
draw = random.Random(7)


def near(score: float, slip: float, scale: list[float]) -> float:
    return draw.choice(scale) if draw.random() < slip else score


def band(score: float) -> str:
    return {0: "none", 1: "full"}.get(score, "partial")


def case(name: str, human: list[float], judge: list[float]) -> dict[str, object]:
    ratings = pandas.DataFrame(
        {"episode": [*range(len(human))] * 2, "rater": ["h"] * len(human) + ["j"] * len(human), "score": human + judge}
    )
    iccs = pingouin.intraclass_corr(ratings, targets="episode", raters="rater", ratings="score")
    return {
        "name": name,
        "human": human,
        "judge": judge,
        "accuracy": accuracy_score([*map(band, human)], [*map(band, judge)]),
        "pearson": stats.pearsonr(human, judge).statistic,
        "spearman": stats.spearmanr(human, judge).statistic,
        "alpha": krippendorff.alpha([human, judge], level_of_measurement="interval"),
        "icc": iccs[iccs["Type"].isin(["ICC2", "ICC(A,1)"])]["ICC"].item(),
    }


truth = [draw.choice(GRADES) for _ in range(30)]
people = [[None if draw.random() < 0.3 else near(score, 0.3, GRADES) for score in truth] for _ in range(4)]
reference = {
    "packages": {name: version(name) for name in ["scipy", "scikit-learn", "krippendorff", "pingouin"]},
    "cases": [
        case("a close judge", truth, [near(score, 0.2, GRADES) for score in truth]),
        case("a judge on a finer scale", truth, [near(score, 0.6, [0, 0.125, 0.25, 0.75, 1]) for score in truth]),
        case("a lenient judge", truth, [min(1, score + 0.5) for score in truth]),
        case("a contrary judge", truth, [near(1 - score, 0.3, GRADES) for score in truth]),
        case("five episodes", [0, 0.5, 1, 1, 0], [0.25, 0.5, 1, 0.75, 0]),
    ],
    "people": {
        "scores": people,
        "alpha": krippendorff.alpha(pandas.DataFrame(people, dtype=float).to_numpy(), level_of_measurement="interval"),
    },
}
Path(__file__).with_name("reference.json").write_text(json.dumps(reference))
