"""A made-up table with words and gaps, whose label follows from `sex` and `age`."""

import numpy as np
import pandas as pd


def passengers(rows=200, gaps=True):
    rng = np.random.default_rng(0)
    sex, age = rng.choice(["female", "male"], rows), rng.uniform(1, 70, rows).round(1)
    frame = pd.DataFrame({"sex": sex, "age": age, "fare": rng.uniform(5, 90, rows).round(2)})
    frame["port"] = rng.choice(["Cork", "Dover", "Hull"], rows, p=[0.2, 0.6, 0.2])
    frame["saved"] = np.where(sex == "female", age < 55, age < 15).astype(int)
    if gaps:
        frame.loc[::5, "age"] = np.nan
    return frame
