"""Our columns beside those of the user's table."""

import numpy as np
import pandas as pd


def side_by_side(ours: pd.DataFrame, theirs: pd.DataFrame, ours_first: bool = False) -> pd.DataFrame:
    """Where names clash, the user's column gets a suffix: a script that asks for ours must not get an older one."""
    names, taken = list(theirs.columns), {*ours.columns, *theirs.columns}
    for place in np.flatnonzero(theirs.columns.isin(ours.columns)):
        while names[place] in taken:
            names[place] += "_in_file"
        taken.add(names[place])
    theirs = theirs.set_axis(names, axis=1)
    return pd.concat([ours, theirs] if ours_first else [theirs, ours], axis=1)
